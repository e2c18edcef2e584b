// A run before it has a plan to confirm.

import { Show } from "solid-js";
import type { Run } from "../api/protocol.generated";
import { engineName } from "../engines/doctor";
import { EngineWarning } from "../engines/EngineList";
import { t } from "../i18n";
import { Field } from "../kit/fields";
import { Loading, Mark, Spinner } from "../kit/marks";
import { Note } from "../kit/Note";
import { Markdown } from "../markdown/Markdown";
import { Transcript } from "../transcript/Transcript";
import { CancelButton, RetryButton, RunFrame, SessionButton } from "./RunFrame";

export function Planning(props: { run: Run }) {
  return (
    <RunFrame run={props.run} actions={<CancelButton run={props.run} />}>
      <Show when={props.run.planner?.session} keyed fallback={<Loading label={t().planning.starting} />}>
        {(session) => <Transcript id={session} />}
      </Show>
      <div class="dock">
        <div class="card">
          <div class="card-row roomy">
            <Mark tone="accent" icon={Spinner} />
            {t().planning.working(engineName(props.run.planner?.engine ?? ""))}
          </div>
        </div>
      </div>
    </RunFrame>
  );
}

/** The planner failed, or the run was cancelled before it started. */
export function Unstarted(props: { run: Run }) {
  const failed = () => props.run.status === "failed";
  return (
    <RunFrame run={props.run} actions={undefined}>
      <div class="page">
        <Note
          tone={failed() ? "bad" : "neutral"}
          headline={failed() ? t().planning.failed : t().planning.cancelled}
          message={props.run.error}
        >
          <div class="row wrap">
            <RetryButton run={props.run} label={t().planning.again} />
            <SessionButton
              run={props.run}
              session={props.run.planner?.session}
              label={t().planning.session}
            />
          </div>
        </Note>
        <EngineWarning engine={props.run.planner?.engine ?? null} />
        <Field label={t().goal.label}>
          <p class="as-written">{props.run.plan.goal}</p>
        </Field>
        <Show when={props.run.planner?.reply}>
          {(reply) => (
            <Field label={t().planning.reply}>
              <div class="card">
                <div class="card-section">
                  <Markdown text={reply()} />
                </div>
              </div>
            </Field>
          )}
        </Show>
      </div>
    </RunFrame>
  );
}
