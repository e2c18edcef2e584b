import { type Component, type JSX, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { ChevronRightIcon } from "../kit/icons";
import type { Disclosure } from "./context";

interface ActivityProps {
  icon: Component;
  label: string;
  subject?: string;
  status?: JSX.Element;
  /** Absent if there is nothing to unfold. */
  disclosure: Disclosure | undefined;
}

/** One step of an engine's work, as a line that unfolds to its children. */
export function ActivityLine(props: ParentProps<ActivityProps>) {
  return (
    <div class="activity">
      <button
        type="button"
        class="activity-line"
        disabled={!props.disclosure}
        aria-expanded={props.disclosure?.open()}
        onClick={() => props.disclosure?.toggle()}
      >
        <Dynamic component={props.icon} />
        <span class="activity-label">{props.label}</span>
        <code class="muted truncate" title={props.subject}>
          {props.subject}
        </code>
        <Show when={props.disclosure}>
          <ChevronRightIcon class="chevron" />
        </Show>
        <span class="activity-status">{props.status}</span>
      </button>
      <Show when={props.disclosure?.open()}>
        <div class="activity-body">{props.children}</div>
      </Show>
    </div>
  );
}
