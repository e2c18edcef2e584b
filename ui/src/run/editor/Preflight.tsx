// What a person should know before starting a plan.

import { For, Index, Show } from "solid-js";
import type { Approval, Plan, Run, TaskId } from "../../api/protocol.generated";
import { ApprovalChoice } from "../../engines/choices";
import { doctor, engineOfRole } from "../../engines/doctor";
import { EngineWarning } from "../../engines/EngineList";
import { t } from "../../i18n";
import { shortCommit } from "../../kit/format";
import { GitBranchIcon, HandIcon, TerminalIcon, TriangleAlertIcon } from "../../kit/icons";
import { Mark, Phrase } from "../../kit/marks";
import { Note } from "../../kit/Note";
import { describeProblem, planCommands, tasksOf } from "./edits";
import { engineOf } from "./TaskForm";

interface PreflightProps {
  run: Run;
  plan: Plan;
  approval: Approval;
  onApproval: (approval: Approval) => void;
  onSelect: (task: TaskId | undefined) => void;
}

export function Preflight(props: PreflightProps) {
  const engines = () => {
    const reviewed = props.plan.tasks.some((task) => task.independent_review_required);
    return [...new Set([...props.plan.tasks.map(engineOf), reviewed ? engineOfRole("reviewer") : null])];
  };

  const unfenced = () => doctor()?.fence.available === false;
  const lowered = () => unfenced() && props.approval === "all";

  return (
    <>
      <Show when={props.run.problems.length > 0}>
        <Note tone="bad" headline={t().editor.cannotStart}>
          <Index each={props.run.problems}>
            {(problem) => (
              <button type="button" class="problem" onClick={() => props.onSelect(tasksOf(problem())[0])}>
                {describeProblem(problem(), props.plan.tasks)}
              </button>
            )}
          </Index>
        </Note>
      </Show>
      <For each={engines()}>{(engine) => <EngineWarning engine={engine} />}</For>
      <div class="card">
        <div class="card-row">
          <GitBranchIcon />
          <p>
            <Phrase
              text={t().editor.startsFrom(
                props.run.base.branch ?? "HEAD",
                shortCommit(props.run.base.commit),
              )}
            />
          </p>
        </div>
        <Show when={props.run.base.dirty}>
          <Caution text={t().editor.dirty} />
        </Show>
        <Show when={unfenced()}>
          <Caution text={t().fence.without} />
        </Show>
        <Show when={planCommands(props.plan).length > 0}>
          <div class="card-row">
            <TerminalIcon />
            <p class="commands">
              {t().editor.unasked}
              <For each={planCommands(props.plan)}>{(command) => <code>{command}</code>}</For>
            </p>
          </div>
        </Show>
        <div class="card-row">
          <HandIcon />
          <p class="grow">{t().editor.unaskedAt[lowered() ? "edits" : props.approval]}</p>
          <ApprovalChoice look="quiet" value={props.approval} onChange={props.onApproval} />
        </div>
        <Show when={lowered()}>
          <Caution text={t().fence.lowersAll} />
        </Show>
      </div>
    </>
  );
}

function Caution(props: { text: string }) {
  return (
    <div class="card-row">
      <Mark tone="waiting" icon={TriangleAlertIcon} />
      <p>{props.text}</p>
    </div>
  );
}
