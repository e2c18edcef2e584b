// What stays below a session's transcript: its todo list and its composer.

import { createMemo, createSignal, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Approval, Session } from "../api/protocol.generated";
import { ApprovalChoice } from "../engines/choices";
import { engineName } from "../engines/doctor";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, IconButton } from "../kit/Button";
import { SquareIcon, WorkflowIcon } from "../kit/icons";
import { Spinner } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { toastError } from "../kit/Toasts";
import { host } from "../state/host";
import { unfinishedSteps } from "../transcript/rows";
import { DockedSteps } from "../transcript/Steps";
import { openRun } from "../workspace/layout";
import { Composer } from "./Composer";
import { clearSent, draftText } from "./drafts";
import { SendButton } from "./SendButton";

export function SessionDock(props: { session: Session; focused: boolean }) {
  const steps = createMemo(() => {
    const transcript = host.transcripts[props.session.id];
    return transcript && unfinishedSteps(transcript);
  });
  return (
    <div class="dock">
      <Show when={steps()}>{(shown) => <DockedSteps steps={shown()} />}</Show>
      <Show when={props.session.run} fallback={<Reply session={props.session} focused={props.focused} />}>
        {(run) => (
          <div class="card">
            <div class="card-row">
              <EngineLabel engine={props.session.engine} />
              <span class="muted truncate grow">{t().session.drivenByRun}</span>
              <Button icon={WorkflowIcon} onClick={() => openRun(run())}>
                {t().session.openRun}
              </Button>
              <Show when={props.session.status !== "idle"}>
                <StopButton session={props.session} />
              </Show>
            </div>
          </div>
        )}
      </Show>
    </div>
  );
}

function Reply(props: { session: Session; focused: boolean }) {
  const session = props.session.id;
  const draft = draftText(session);
  const [text] = draft;
  const idle = () => props.session.status === "idle";
  const [tooEarly, setTooEarly] = createSignal(false);

  const send = createAction(async (prompt: string) => {
    setTooEarly(!idle());
    if (!idle()) return;
    await mutate("session/send", { session, prompt });
    clearSent(draft, prompt);
  });
  const approve = (approval: Approval) => mutate("session/update", { session, approval }).catch(toastError);
  const details = () => {
    const { model, role, access } = props.session;
    return [role, access === "read-only" && t().roles.access[access], model].filter(Boolean).join(" · ");
  };

  return (
    <>
      <ErrorNote error={send.error()} />
      <Show when={tooEarly() && !idle()}>
        <p class="hint" role="status">
          {t().session.tooEarly}
        </p>
      </Show>
      <Composer
        draft={draft}
        label={t().session.prompt}
        placeholder={idle() ? t().session.reply(engineName(props.session.engine)) : t().session.next}
        takesFocus={props.focused}
        action={
          <Show when={idle()} fallback={<StopButton session={props.session} />}>
            <SendButton text={text()} busy={send.busy()} />
          </Show>
        }
        onSubmit={send.start}
      >
        <EngineLabel engine={props.session.engine} />
        <Show when={details()}>
          <span class="hint truncate">{details()}</span>
        </Show>
        <ApprovalChoice look="quiet" value={props.session.approval} disabled={!idle()} onChange={approve} />
      </Composer>
    </>
  );
}

function StopButton(props: { session: Session }) {
  const stop = createAction(() => mutate("session/stop", { session: props.session.id }).catch(toastError));
  return (
    <IconButton
      class="stop"
      icon={stop.busy() ? Spinner : SquareIcon}
      label={t().session.stop}
      onClick={() => stop.start()}
    />
  );
}
