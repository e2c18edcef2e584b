// What stays below a session's transcript: its todo list, its queue and its composer.

import { createMemo, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Session, SessionUpdate } from "../api/protocol.generated";
import { ApprovalChoice } from "../engines/choices";
import { can, engineName } from "../engines/doctor";
import { EngineLabel } from "../engines/EngineLabel";
import { TuningChoices } from "../engines/tuning";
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
import { ContextUse } from "./ContextUse";
import { type Prompt, unsentPrompt } from "./drafts";
import { PromptComposer } from "./PromptComposer";
import { Queue } from "./Queue";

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
  const { id: session, engine } = props.session;
  const unsent = unsentPrompt(session);
  const idle = () => props.session.status === "idle";
  let area: HTMLTextAreaElement | undefined;

  const send = createAction(async (how: "send" | "queue" | "steer", prompt: Prompt) => {
    await mutate(`session/${how}`, { session, ...prompt });
    unsent.clear(prompt);
  });
  const steer = (prompt: Prompt) => {
    area?.focus();
    send.start("steer", prompt);
  };
  const update = (changes: Omit<SessionUpdate, "session">) =>
    mutate("session/update", { session, ...changes }).catch(toastError);
  const details = () => {
    const { role, access } = props.session;
    return [role, access === "read-only" && t().roles.access[access]].filter(Boolean).join(" · ");
  };
  const placeholder = () => {
    if (!idle()) return t().queue.placeholder;
    const reply = t().session.reply(engineName(engine));
    return can(engine, "commands") ? t().commands.offer(reply) : reply;
  };

  return (
    <>
      <Queue session={props.session} onEdit={() => area?.focus()} />
      <ErrorNote error={send.error()} />
      <PromptComposer
        ref={(element) => (area = element)}
        engine={engine}
        unsent={unsent}
        placeholder={placeholder()}
        takesFocus={props.focused}
        busy={send.busy()}
        status={
          <Show when={props.session.context}>
            {(context) => <ContextUse session={props.session} context={context()} />}
          </Show>
        }
        queues={!idle()}
        stop={<StopButton session={props.session} />}
        onSubmit={(prompt) => send.start(idle() ? "send" : "queue", prompt)}
        onSteer={!idle() && can(engine, "steering") ? steer : undefined}
      >
        <EngineLabel engine={engine} />
        <Show when={details()}>
          <span class="hint truncate">{details()}</span>
        </Show>
        <TuningChoices
          engine={engine}
          value={props.session}
          disabled={!idle()}
          onChange={(tuning) => update({ tuning })}
        />
        <ApprovalChoice
          look="quiet"
          value={props.session.approval}
          disabled={!idle()}
          onChange={(approval) => update({ approval })}
        />
      </PromptComposer>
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
