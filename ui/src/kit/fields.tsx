import { createUniqueId, type JSX, type ParentProps, Show, splitProps } from "solid-js";

/** More than fills any text area up to its greatest height. */
const MIRRORED_CHARACTERS = 4000;

type NativeProps = Omit<JSX.TextareaHTMLAttributes<HTMLTextAreaElement>, "onInput" | "value">;

/** Grows with its text, by way of a hidden copy: WebKit has no `field-sizing`. */
export function TextArea(props: NativeProps & { value: string; onInput: (value: string) => void }) {
  const [own, native] = splitProps(props, ["value", "onInput", "class"]);
  return (
    <div class={`text-area ${own.class ?? ""}`} data-mirror={own.value.slice(0, MIRRORED_CHARACTERS)}>
      <textarea
        rows={1}
        value={own.value}
        onInput={(event) => own.onInput(event.currentTarget.value)}
        {...native}
      />
    </div>
  );
}

/** A labelled group in a form or a side panel. */
export function Field(props: ParentProps<{ label: JSX.Element; hint?: string }>) {
  const id = createUniqueId();
  return (
    <div class="field" role="group" aria-labelledby={id}>
      <div class="field-label" id={id}>
        {props.label}
      </div>
      {props.children}
      <Show when={props.hint}>
        <p class="hint">{props.hint}</p>
      </Show>
    </div>
  );
}
