import type { JSX, ParentProps } from "solid-js";

/** A name and what it means, with the controls that change it as children. */
export function Setting(props: ParentProps<{ name: JSX.Element; text?: string }>) {
  return (
    <div class="card-row roomy setting">
      <div class="setting-words">
        <strong class="row">{props.name}</strong>
        <p class="hint">{props.text}</p>
      </div>
      <div class="setting-controls">{props.children}</div>
    </div>
  );
}
