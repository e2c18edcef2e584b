import { For, Show } from "solid-js";
import type { Request } from "../api/protocol.generated";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { Button } from "../kit/Button";
import { InboxIcon, WorkflowIcon } from "../kit/icons";
import { Pill } from "../kit/marks";
import { projectName } from "../projects/ProjectSwitcher";
import { host } from "../state/host";
import { Frame } from "../workspace/Frame";
import { openPage, openRun, openSession, switchProject } from "../workspace/layout";
import { RequestCard } from "./RequestCard";

export function Inbox() {
  return (
    <Frame title={t().inbox.title} mark={<InboxIcon />} onClose={() => openPage(null)}>
      <Show
        when={host.requests.length > 0}
        fallback={
          <div class="blank">
            <InboxIcon />
            <h2>{t().inbox.empty}</h2>
            <p>{t().inbox.emptyText}</p>
          </div>
        }
      >
        <div class="page">
          <For each={host.requests}>{(request) => <Entry request={request} />}</For>
        </div>
      </Show>
    </Frame>
  );
}

function Entry(props: { request: Request }) {
  const isPlan = () => props.request.kind === "plan";
  const open = () => {
    const { project, run, session } = props.request;
    switchProject(project);
    if (run) openRun(run, isPlan() ? null : session);
    else if (session) openSession(session, "here");
  };

  return (
    <RequestCard request={props.request} folder={props.request.project}>
      <div class="card-row">
        <Show when={!isPlan() && props.request.engine} fallback={<WorkflowIcon />}>
          {(engine) => <EngineLabel engine={engine()} />}
        </Show>
        <span class="truncate grow" classList={{ muted: !isPlan() }}>
          {props.request.title}
        </span>
        <Show when={host.projects.length > 1}>
          <Pill tone="neutral">{projectName(props.request.project)}</Pill>
        </Show>
        <Button look={isPlan() ? "primary" : "quiet"} onClick={open}>
          {isPlan() ? t().inbox.reviewPlan : t().common.open}
        </Button>
      </div>
    </RequestCard>
  );
}
