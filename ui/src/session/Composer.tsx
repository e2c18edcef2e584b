import { type JSX, onMount, type ParentProps } from "solid-js";
import { TextArea } from "../kit/fields";
import { onEnter } from "../kit/keyboard";
import type { Stored } from "../state/storage";

interface ComposerProps {
  draft: Stored<string>;
  label: string;
  placeholder: string;
  takesFocus: boolean;
  /** The button at the end of the bar. */
  action: JSX.Element;
  /** Not called for a blank text. */
  onSubmit: (text: string) => void;
}

/** A prompt's text, over a bar whose settings are the children. */
export function Composer(props: ParentProps<ComposerProps>) {
  let area: HTMLTextAreaElement | undefined;
  onMount(() => props.takesFocus && area?.focus());

  const text = () => props.draft[0]();
  const submit = (event?: Event) => {
    event?.preventDefault();
    area?.focus();
    if (text().trim() !== "") props.onSubmit(text());
  };

  return (
    <form class="composer" onSubmit={submit}>
      <TextArea
        ref={(element) => (area = element)}
        data-composer
        aria-label={props.label}
        placeholder={props.placeholder}
        value={text()}
        onInput={(value) => props.draft[1](value)}
        onKeyDown={onEnter(submit)}
      />
      <div class="composer-bar">
        <div class="composer-settings">{props.children}</div>
        {props.action}
      </div>
    </form>
  );
}
