import { Match, Show, Switch } from "solid-js";
import type { Run, RunId } from "../api/protocol.generated";
import { watchTopic } from "../api/topics";
import { t } from "../i18n";
import { WorkflowIcon } from "../kit/icons";
import { Loading } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { host } from "../state/host";
import { Frame } from "../workspace/Frame";
import { openPage } from "../workspace/layout";
import { PlanEditor } from "./editor/PlanEditor";
import { LiveRun } from "./live/LiveRun";
import { Planning, Unstarted } from "./Planning";
import "./run.css";

export default function RunPage(props: { id: RunId }) {
  const error = watchTopic(() => ({ topic: "run", run: props.id }));
  return (
    <Show
      when={host.runs[props.id]}
      keyed
      fallback={
        <Frame title={t().run.untitled} mark={<WorkflowIcon />} onClose={() => openPage(null)}>
          <Show when={error()} fallback={<Loading />}>
            <div class="page">
              <ErrorNote error={error()} />
            </div>
          </Show>
        </Frame>
      }
    >
      {(run) => <Phase run={run} />}
    </Show>
  );
}

function Phase(props: { run: Run }) {
  return (
    <Switch fallback={<LiveRun run={props.run} />}>
      <Match when={props.run.status === "planning"}>
        <Planning run={props.run} />
      </Match>
      <Match when={props.run.status === "confirming"}>
        <PlanEditor run={props.run} />
      </Match>
      <Match when={props.run.started_at === null}>
        <Unstarted run={props.run} />
      </Match>
    </Switch>
  );
}
