import { type JSX, onMount, type ParentProps } from "solid-js";
import { TextArea } from "../kit/fields";
import { onEnter } from "../kit/keyboard";
import type { Stored } from "../state/storage";

interface ComposerProps {
  ref?: (area: HTMLTextAreaElement) => void;
  draft: Stored<string>;
  label: string;
  placeholder: string;
  takesFocus: boolean;
  /** The button at the end of the bar. */
  action: JSX.Element;
  /** Stands above the text. */
  header?: JSX.Element;
  /** The header holds something that can be sent without a text. */
  sendsBlank?: boolean;
  aria?: JSX.AriaAttributes;
  /** Sees each key first, and keeps one by preventing its default. */
  onKeyDown?: (event: KeyboardEvent) => void;
  /** Not called when there is nothing to send. */
  onSubmit: (text: string) => void;
}

/** A prompt's text, over a bar whose settings are the children. */
export function Composer(props: ParentProps<ComposerProps>) {
  let area: HTMLTextAreaElement | undefined;
  onMount(() => {
    if (area) props.ref?.(area);
    if (props.takesFocus) area?.focus();
  });

  const text = () => props.draft[0]();
  const submit = (event?: Event) => {
    event?.preventDefault();
    area?.focus();
    if (props.sendsBlank || text().trim() !== "") props.onSubmit(text());
  };
  const press = (event: KeyboardEvent) => {
    props.onKeyDown?.(event);
    if (!event.defaultPrevented) onEnter(submit)(event);
  };

  return (
    <form class="composer" onSubmit={submit}>
      {props.header}
      <TextArea
        {...props.aria}
        ref={(element) => (area = element)}
        data-composer
        aria-label={props.label}
        placeholder={props.placeholder}
        value={text()}
        onInput={(value) => props.draft[1](value)}
        onKeyDown={press}
      />
      <div class="composer-bar">
        <div class="composer-settings">{props.children}</div>
        {props.action}
      </div>
    </form>
  );
}
