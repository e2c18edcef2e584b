import { createSignal, Index, Show } from "solid-js";
import type { Step, StepStatus } from "../api/protocol.generated";
import { t } from "../i18n";
import { CheckIcon, ChevronRightIcon, CircleDotIcon, CircleIcon, ListChecksIcon } from "../kit/icons";
import { type Look, Mark } from "../kit/marks";

const LOOKS: Record<StepStatus, Look> = {
  pending: { tone: "neutral", icon: CircleIcon },
  active: { tone: "accent", icon: CircleDotIcon },
  done: { tone: "good", icon: CheckIcon },
};

export function progress(steps: Step[]): string {
  return t().common.of(steps.filter((step) => step.status === "done").length, steps.length);
}

export function StepList(props: { steps: Step[] }) {
  return (
    <ol class="steps" aria-label={t().items.todos}>
      <Index each={props.steps}>
        {(step) => (
          <li class="remark" classList={{ muted: step().status === "done" }}>
            <Mark {...LOOKS[step().status]} label={t().items.steps[step().status]} />
            {step().text}
          </li>
        )}
      </Index>
    </ol>
  );
}

export function DockedSteps(props: { steps: Step[] }) {
  const [open, setOpen] = createSignal(false);
  const withStatus = (status: StepStatus) => props.steps.find((step) => step.status === status);
  return (
    <div class="card">
      <button type="button" class="card-row" aria-expanded={open()} onClick={() => setOpen(!open())}>
        <ListChecksIcon />
        <span class="muted fixed">{progress(props.steps)}</span>
        <span class="truncate grow">{(withStatus("active") ?? withStatus("pending"))?.text}</span>
        <ChevronRightIcon class="chevron" />
      </button>
      <Show when={open()}>
        <div class="card-section docked-steps">
          <StepList steps={props.steps} />
        </div>
      </Show>
    </div>
  );
}
