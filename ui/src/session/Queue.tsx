import { For, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Queued, Session } from "../api/protocol.generated";
import { t } from "../i18n";
import { Thumbnails } from "../images/Thumbnails";
import { createAction } from "../kit/action";
import { Button, IconButton } from "../kit/Button";
import { ListEndIcon, PencilIcon, XIcon } from "../kit/icons";
import { ErrorNote } from "../kit/Note";
import { type Prompt, unsentPrompt } from "./drafts";

/** The follow-ups that wait for the turn. One that is edited goes back into the composer. */
export function Queue(props: { session: Session; onEdit: () => void }) {
  const session = props.session.id;
  const unsent = unsentPrompt(session);
  const held = () => props.session.status === "idle";

  const takeOut = createAction(async (queued: Queued, next?: (prompt: Prompt) => unknown) => {
    const prompt = { prompt: queued.prompt, images: [...queued.images] };
    await mutate("session/unqueue", { session, queued: queued.id });
    await next?.(prompt);
  });
  const edit = (prompt: Prompt) => {
    unsent.add(prompt);
    props.onEdit();
  };
  const send = (prompt: Prompt) =>
    mutate("session/queue", { session, ...prompt }).catch((failure: unknown) => {
      unsent.add(prompt);
      throw failure;
    });

  return (
    <>
      <ErrorNote error={takeOut.error()} />
      <Show when={props.session.queue.length > 0}>
        <Show when={held()}>
          <p class="hint">{t().queue.held}</p>
        </Show>
        <ol class="card queue" aria-label={t().queue.label}>
          <For each={props.session.queue}>
            {(queued) => (
              <li class="card-row">
                <ListEndIcon />
                <Thumbnails images={queued.images} />
                <span class="truncate grow" title={queued.prompt}>
                  {queued.prompt}
                </span>
                <fieldset class="row fixed" disabled={takeOut.busy()}>
                  <Show when={held()}>
                    <Button onClick={() => takeOut.start(queued, send)}>{t().queue.sendNow}</Button>
                  </Show>
                  <IconButton
                    icon={PencilIcon}
                    label={t().common.edit}
                    onClick={() => takeOut.start(queued, edit)}
                  />
                  <IconButton icon={XIcon} label={t().common.remove} onClick={() => takeOut.start(queued)} />
                </fieldset>
              </li>
            )}
          </For>
        </ol>
      </Show>
    </>
  );
}
