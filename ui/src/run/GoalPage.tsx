import { createSignal } from "solid-js";
import { mutate } from "../api/connection";
import type { EngineId } from "../api/protocol.generated";
import { EngineChoice } from "../engines/choices";
import { engineOfRole } from "../engines/doctor";
import { EngineWarning } from "../engines/EngineList";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { WorkflowIcon } from "../kit/icons";
import { ErrorNote } from "../kit/Note";
import { Composer } from "../session/Composer";
import { clearSent, draftText } from "../session/drafts";
import { Frame } from "../workspace/Frame";
import { layout, openPage, openRun } from "../workspace/layout";
import "./run.css";

export default function GoalPage(props: { project: string }) {
  const draft = draftText(`goal.${props.project}`);
  const [text] = draft;
  const [chosen, setChosen] = createSignal<EngineId | null>(null);
  const engine = () => chosen() ?? engineOfRole("planner");

  const plan = createAction(async (goal: string) => {
    const run = await mutate("run/plan", { project: props.project, goal, engine: chosen() });
    clearSent(draft, goal);
    if (layout().page?.kind === "goal") openRun(run.id);
  });

  return (
    <Frame title={t().sidebar.newRun} mark={<WorkflowIcon />} onClose={() => openPage(null)}>
      <div class="page goal">
        <header>
          <h2>{t().goal.title}</h2>
          <p class="muted">{t().goal.text}</p>
        </header>
        <Composer
          draft={draft}
          label={t().goal.label}
          placeholder={t().goal.placeholder}
          takesFocus
          action={
            <Button type="submit" look="primary" disabled={text().trim() === ""} busy={plan.busy()}>
              {t().goal.plan}
            </Button>
          }
          onSubmit={plan.start}
        >
          <span class="hint">{t().goal.planner}</span>
          <EngineChoice look="quiet" label={t().goal.planner} value={engine()} onChange={setChosen} />
        </Composer>
        <ErrorNote error={plan.error()} />
        <EngineWarning engine={engine()} />
        <ol class="goal-steps">
          {t().goal.steps.map((step) => (
            <li>
              <strong>{step.name}</strong>
              <p class="hint">{step.text}</p>
            </li>
          ))}
        </ol>
      </div>
    </Frame>
  );
}
