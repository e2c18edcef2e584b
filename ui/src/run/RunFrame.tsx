import { createSignal, type JSX, type ParentProps, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Run, SessionId, TaskId } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { firstLine } from "../kit/format";
import { MessagesSquareIcon, RotateCcwIcon, WorkflowIcon } from "../kit/icons";
import { Elapsed, Pill } from "../kit/marks";
import { toastError } from "../kit/Toasts";
import { Frame } from "../workspace/Frame";
import { openRun } from "../workspace/layout";
import { RUN_LOOKS } from "./looks";

export function RunFrame(props: ParentProps<{ run: Run; actions: JSX.Element }>) {
  const accepted = () => props.run.tasks.filter((task) => task.status === "accepted").length;
  return (
    <Frame
      title={firstLine(props.run.plan.goal) || t().run.untitled}
      mark={<WorkflowIcon />}
      actions={props.actions}
      status={
        <div class="row fixed" role="status">
          <Pill tone={RUN_LOOKS[props.run.status].tone}>
            {t().run.status[props.run.status]}
            <Show when={props.run.status === "running" || props.run.status === "partial"}>
              {` · ${t().common.of(accepted(), props.run.tasks.length)}`}
            </Show>
          </Pill>
          <Show when={props.run.started_at}>
            {(from) => (
              <span class="hint" aria-live="off">
                <Elapsed from={from()} to={props.run.ended_at} />
              </span>
            )}
          </Show>
        </div>
      }
    >
      {props.children}
    </Frame>
  );
}

export function CancelButton(props: { run: Run }) {
  const cancel = createAction(() => mutate("run/cancel", { run: props.run.id }).catch(toastError));
  const [asking, setAsking] = createSignal(false);
  const confirm = () => {
    setAsking(false);
    cancel.start();
  };
  const words = () => (props.run.status === "confirming" ? t().run.discard : t().run.cancel);

  return (
    <>
      <Button
        busy={cancel.busy()}
        onClick={() => (props.run.status === "planning" ? confirm() : setAsking(true))}
      >
        {words().button}
      </Button>
      <Show when={asking()}>
        <Dialog
          title={words().title}
          onClose={() => setAsking(false)}
          confirm={
            <Button look="danger" onClick={confirm}>
              {words().confirm}
            </Button>
          }
        >
          <p>{words().text}</p>
        </Dialog>
      </Show>
    </>
  );
}

export function RetryButton(props: { run: Run; task?: TaskId; label: string }) {
  const retry = createAction(async () => {
    // The planner's session is about to be shown in the page itself.
    if (props.run.started_at === null) openRun(props.run.id);
    await mutate("run/retry", { run: props.run.id, task: props.task }).catch(toastError);
  });
  return (
    <Button icon={RotateCcwIcon} busy={retry.busy()} onClick={() => retry.start()}>
      {props.label}
    </Button>
  );
}

/** Opens one of the run's sessions beside it. */
export function SessionButton(props: { run: Run; session: SessionId | null | undefined; label: string }) {
  return (
    <Show when={props.session}>
      {(session) => (
        <Button icon={MessagesSquareIcon} onClick={() => openRun(props.run.id, session())}>
          {props.label}
        </Button>
      )}
    </Show>
  );
}
