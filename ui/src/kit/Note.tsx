import { type Component, type ParentProps, Show } from "solid-js";
import type { ApiError } from "../api/protocol.generated";
import { t } from "../i18n";
import { CircleAlertIcon, InfoIcon, TriangleAlertIcon } from "./icons";
import { Mark, Phrase } from "./marks";

type NoteTone = "neutral" | "waiting" | "bad";

const ICONS: Record<NoteTone, Component> = {
  neutral: InfoIcon,
  waiting: TriangleAlertIcon,
  bad: CircleAlertIcon,
};

/** A headline in the user's language, the host's own words below it, and what can be done. */
export function Note(props: ParentProps<{ tone: NoteTone; headline: string; message?: string | null }>) {
  return (
    <div class="note" data-tone={props.tone} role={props.tone === "bad" ? "alert" : "note"}>
      <Mark tone={props.tone} icon={ICONS[props.tone]} />
      <div class="note-body">
        <strong>{props.headline}</strong>
        <Show when={props.message}>
          {(message) => (
            <p>
              <Phrase text={message()} />
            </p>
          )}
        </Show>
        {props.children}
      </div>
    </div>
  );
}

export function ErrorNote(props: ParentProps<{ error: ApiError | undefined }>) {
  return (
    <Show when={props.error}>
      {(error) => (
        <Note tone="bad" headline={t().errors[error().code]} message={error().message}>
          {props.children}
        </Note>
      )}
    </Show>
  );
}
