import { createSignal, Show } from "solid-js";
import { mutate } from "../../api/connection";
import type { Contract, Run } from "../../api/protocol.generated";
import { t } from "../../i18n";
import { createAction } from "../../kit/action";
import { Button } from "../../kit/Button";
import { Field, TextArea } from "../../kit/fields";
import { LockIcon, PencilIcon, PlayIcon, PlusIcon } from "../../kit/icons";
import { ErrorNote } from "../../kit/Note";
import { TaskGraph } from "../graph/TaskGraph";
import { CancelButton, RunFrame, SessionButton } from "../RunFrame";
import { createPlanDraft, type PlanDraft } from "./draft";
import { newTask, tasksOf, withoutTask } from "./edits";
import { ChecksField } from "./ListField";
import { Preflight } from "./Preflight";
import { accessOf, engineOf, TaskForm } from "./TaskForm";

export function PlanEditor(props: { run: Run }) {
  const draft = createPlanDraft(props.run);
  const { plan, edit } = draft;
  const [selected, setSelected] = createSignal<Contract>();
  const [approval, setApproval] = createSignal(props.run.approval);
  const selectedIndex = () => {
    const index = plan.tasks.findIndex((task) => task === selected());
    return index < 0 ? undefined : index;
  };
  const isTroubled = (index: number) =>
    props.run.problems.some((problem) => tasksOf(problem).some((id) => id === plan.tasks[index]?.id));

  const start = createAction(() => mutate("run/confirm", { run: props.run.id, plan, approval: approval() }));
  const add = () => {
    edit("tasks", plan.tasks.length, newTask(plan.tasks));
    setSelected(plan.tasks.at(-1));
  };

  return (
    <RunFrame
      run={props.run}
      actions={
        <>
          <Button icon={PlusIcon} onClick={add}>
            {t().editor.add}
          </Button>
          <CancelButton run={props.run} />
          <Button
            look="primary"
            icon={PlayIcon}
            disabled={props.run.problems.length > 0}
            busy={start.busy()}
            onClick={() => start.start()}
          >
            {t().editor.start(plan.tasks.length)}
          </Button>
        </>
      }
    >
      <div class="run-body">
        <div class="canvas">
          <TaskGraph
            tasks={plan.tasks}
            selected={selectedIndex()}
            onSelect={(index) => setSelected(index === undefined ? undefined : plan.tasks[index])}
            engineOf={(index) => plan.tasks[index] && engineOf(plan.tasks[index])}
            toneOf={(index) => (isTroubled(index) ? "bad" : undefined)}
          >
            {(contract) => <Scope contract={contract()} />}
          </TaskGraph>
          <div class="canvas-footer">
            <ErrorNote error={start.error() ?? draft.error()} />
            <Preflight
              run={props.run}
              plan={plan}
              approval={approval()}
              onApproval={setApproval}
              onSelect={(id) => setSelected(plan.tasks.find((task) => task.id === id))}
            />
          </div>
        </div>
        <aside class="inspector" aria-label={t().run.details} aria-busy={!draft.saved()}>
          <Show when={draft.revision()} keyed>
            {(_revision) => (
              <Show
                when={selectedIndex() !== undefined && selected()}
                keyed
                fallback={<PlanForm run={props.run} draft={draft} />}
              >
                {(contract) => (
                  <TaskForm
                    contract={contract}
                    tasks={plan.tasks}
                    onChange={(changes) => edit("tasks", plan.tasks.indexOf(contract), changes)}
                    onRemove={() => edit({ tasks: withoutTask(plan.tasks, plan.tasks.indexOf(contract)) })}
                    onClose={() => setSelected(undefined)}
                  />
                )}
              </Show>
            )}
          </Show>
        </aside>
      </div>
    </RunFrame>
  );
}

function Scope(props: { contract: Contract }) {
  return (
    <Show
      when={accessOf(props.contract) !== "read-only"}
      fallback={
        <>
          <LockIcon />
          {t().roles.access["read-only"]}
        </>
      }
    >
      <PencilIcon />
      <Show when={props.contract.allowed_writes.length > 0} fallback={t().editor.anywhere}>
        <code class="truncate">{props.contract.allowed_writes.join(", ")}</code>
      </Show>
    </Show>
  );
}

function PlanForm(props: { run: Run; draft: PlanDraft }) {
  return (
    <>
      <header>
        <h2>{t().editor.plan}</h2>
      </header>
      <p class="muted">{t().editor.planHint}</p>
      <Field label={t().goal.label}>
        <TextArea
          class="input"
          aria-label={t().goal.label}
          value={props.draft.plan.goal}
          onInput={(goal) => props.draft.edit({ goal })}
        />
      </Field>
      <ChecksField
        label={t().run.planChecks}
        hint={t().editor.planChecksHint}
        checks={props.draft.plan.checks}
        onChange={(checks) => props.draft.edit({ checks })}
      />
      <div class="row">
        <SessionButton run={props.run} session={props.run.planner?.session} label={t().planning.session} />
      </div>
    </>
  );
}
