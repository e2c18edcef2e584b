import { createSignal, For, Show } from "solid-js";
import type { Contract, Run, Task } from "../../api/protocol.generated";
import { t } from "../../i18n";
import { Button, IconButton } from "../../kit/Button";
import { Field } from "../../kit/fields";
import { FileDiffIcon, XIcon } from "../../kit/icons";
import { LineCounts, Pill } from "../../kit/marks";
import { Note } from "../../kit/Note";
import { Markdown } from "../../markdown/Markdown";
import { RequestCard } from "../../requests/RequestCard";
import { host } from "../../state/host";
import { taskLabel } from "../contract";
import { TASK_LOOKS } from "../looks";
import { RetryButton, SessionButton } from "../RunFrame";
import { AttemptEvidence } from "./Attempt";
import { ChangesDialog } from "./dialogs";
import { canRetry, totalOf } from "./standing";

export function TaskDetails(props: { run: Run; task: Task; contract: Contract; onClose: () => void }) {
  const [showingDiff, setShowingDiff] = createSignal(false);
  const work = () => props.task.history.findLast((attempt) => attempt.work)?.work;
  const files = () => work()?.files ?? [];
  const requests = () => {
    const sessions = [props.task.session, props.task.history.at(-1)?.reviewer?.session];
    return host.requests.filter(({ session }) => session !== null && sessions.includes(session));
  };
  // An attempt's own rejection is shown with its evidence.
  const unexplained = () =>
    props.task.message !== props.task.history.at(-1)?.rejection?.message && props.task.failure;

  return (
    <>
      <header>
        <h2 class="grow">{taskLabel(props.contract)}</h2>
        <Pill {...TASK_LOOKS[props.task.status]}>{t().task.status[props.task.status]}</Pill>
        <IconButton icon={XIcon} label={t().run.backToOverview} onClick={() => props.onClose()} />
      </header>
      <div class="row wrap">
        <SessionButton run={props.run} session={props.task.session} label={t().task.openSession} />
        <Show when={files().length > 0}>
          <Button icon={FileDiffIcon} onClick={() => setShowingDiff(true)}>
            {t().diff.files(files().length)} <LineCounts {...totalOf(files())} />
          </Button>
        </Show>
        <Show when={canRetry(props.run, props.task)}>
          <RetryButton run={props.run} task={props.task.id} label={t().common.retry} />
        </Show>
      </div>
      <For each={requests()}>
        {(request) => <RequestCard request={request} folder={props.task.worktree ?? ""} />}
      </For>
      <Show when={unexplained()}>
        {(failure) => (
          <Note tone="bad" headline={t().task.failures[failure()]} message={props.task.message} />
        )}
      </Show>
      <For each={props.task.history.toReversed()}>
        {(attempt) => (
          <AttemptEvidence run={props.run} task={props.task} contract={props.contract} attempt={attempt} />
        )}
      </For>
      <Show when={work()?.report.summary}>
        {(summary) => (
          <Field label={t().task.reported}>
            <div class="muted">
              <Markdown text={summary()} />
            </div>
          </Field>
        )}
      </Show>
      <Field label={t().editor.objective}>
        <p class="as-written muted">{props.contract.objective}</p>
      </Field>
      <Show when={showingDiff()}>
        <ChangesDialog
          run={props.run}
          task={props.task.id}
          title={taskLabel(props.contract)}
          onClose={() => setShowingDiff(false)}
        />
      </Show>
    </>
  );
}
