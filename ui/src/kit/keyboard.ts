/** What browsers report for a key that an input method has handled. */
const INPUT_METHOD_KEY_CODE = 229;

/**
 * Chromium sends the key that ends a composition before `compositionend`, with `isComposing` set.
 * WebKit sends it afterwards, when only its key code tells it from a plain one.
 */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE;
}

/** A `keydown` handler for Enter, unless that asks for a new line or picks an input method's candidate. */
export function onEnter(submit: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    submit();
  };
}
