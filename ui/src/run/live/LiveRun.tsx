import { createEffect, createSignal, Match, on, Show, Switch } from "solid-js";
import type { Run, Task } from "../../api/protocol.generated";
import { t } from "../../i18n";
import { Button } from "../../kit/Button";
import { FileDiffIcon, GitMergeIcon } from "../../kit/icons";
import { Elapsed, Pill } from "../../kit/marks";
import { TaskGraph } from "../graph/TaskGraph";
import { TASK_LOOKS } from "../looks";
import { CancelButton, RetryButton, RunFrame } from "../RunFrame";
import { ChangesDialog, MergeDialog } from "./dialogs";
import { RunDetails } from "./RunDetails";
import { canMerge, canRetry, hasAcceptedWork, unmetDependencies } from "./standing";
import { TaskDetails } from "./TaskDetails";

export function LiveRun(props: { run: Run }) {
  const [selected, setSelected] = createSignal<number>();
  const [dialog, setDialog] = createSignal<"changes" | "merge">();
  const running = () => props.run.status === "running";
  const chosen = () => {
    const index = selected() ?? -1;
    const [task, contract] = [props.run.tasks[index], props.run.plan.tasks[index]];
    return task && contract && { task, contract };
  };
  // The report is what there is to read once the run has ended.
  createEffect(
    on(
      () => props.run.status,
      () => setSelected(undefined),
      { defer: true },
    ),
  );

  return (
    <RunFrame
      run={props.run}
      actions={
        <>
          <Show when={hasAcceptedWork(props.run)}>
            <Button look="quiet" icon={FileDiffIcon} onClick={() => setDialog("changes")}>
              {t().run.changes}
            </Button>
          </Show>
          <Show when={!running() && props.run.tasks.some((task) => canRetry(props.run, task))}>
            <RetryButton run={props.run} label={t().run.retryAll} />
          </Show>
          <Show when={running()}>
            <CancelButton run={props.run} />
          </Show>
          <Show when={canMerge(props.run)}>
            <Button look="primary" icon={GitMergeIcon} onClick={() => setDialog("merge")}>
              {t().merge.button}
            </Button>
          </Show>
        </>
      }
    >
      <div class="run-body">
        <div class="canvas">
          <TaskGraph
            tasks={props.run.plan.tasks}
            selected={selected()}
            onSelect={setSelected}
            engineOf={(index) => props.run.tasks[index]?.engine}
            toneOf={(index) => (props.run.tasks[index]?.status === "blocked" ? "waiting" : undefined)}
          >
            {(_contract, index) => (
              <Show when={props.run.tasks[index]}>
                {(task) => <Progress task={task()} unmet={unmetDependencies(props.run, index)} />}
              </Show>
            )}
          </TaskGraph>
        </div>
        <aside class="inspector" aria-label={t().run.details}>
          <Show when={chosen()} keyed fallback={<RunDetails run={props.run} />}>
            {({ task, contract }) => (
              <TaskDetails
                run={props.run}
                task={task}
                contract={contract}
                onClose={() => setSelected(undefined)}
              />
            )}
          </Show>
        </aside>
      </div>
      <Show when={dialog() === "changes"}>
        <ChangesDialog run={props.run} title={t().run.acceptedChanges} onClose={() => setDialog(undefined)} />
      </Show>
      <Show when={dialog() === "merge"}>
        <MergeDialog run={props.run} onClose={() => setDialog(undefined)} />
      </Show>
    </RunFrame>
  );
}

function Progress(props: { task: Task; unmet: number }) {
  return (
    <>
      <Pill {...TASK_LOOKS[props.task.status]}>{t().task.status[props.task.status]}</Pill>
      <span class="truncate">
        <Switch>
          <Match when={props.task.status === "waiting"}>
            {props.unmet > 0 && t().task.waitsFor(props.unmet)}
          </Match>
          <Match when={props.task.failure}>{(failure) => t().task.failures[failure()]}</Match>
          <Match when={props.task.attempts > 1}>{t().task.attempts(props.task.attempts)}</Match>
          <Match when={props.task.history.at(-1)}>
            {(attempt) => <Elapsed from={attempt().started_at} to={attempt().ended_at} />}
          </Match>
        </Switch>
      </span>
    </>
  );
}
