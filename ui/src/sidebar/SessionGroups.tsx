import { createMemo, For, Match, Show, Switch } from "solid-js";
import { query } from "../api/connection";
import type { EngineId, Session, SessionId } from "../api/protocol.generated";
import { engineName, engines, findEngine } from "../engines/doctor";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { IconButton } from "../kit/Button";
import { createClock } from "../kit/clock";
import { formatAge, MINUTE } from "../kit/format";
import { CircleAlertIcon, Columns2Icon, HandIcon, PlusIcon } from "../kit/icons";
import { Mark, Spinner } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { dispatch, host } from "../state/host";
import { layout, openDraft, openPage, openSession } from "../workspace/layout";
import { paneKey } from "../workspace/panes";

export function SessionGroups(props: { project: string }) {
  const now = createClock(MINUTE);
  const sessions = createMemo(() =>
    Object.values(host.sessions)
      .filter((session) => session.project === props.project && session.run === null)
      .toSorted((a, b) => b.updated_at - a.updated_at),
  );
  const groups = () => {
    const offered = engines().filter((engine) => engine.status !== "disabled");
    const used = sessions().map((session) => session.engine);
    return [...new Set([...offered.map((engine) => engine.id), ...used.toSorted()])];
  };
  const loadOlder = createAction(async (after: SessionId) => {
    const { project } = props;
    const page = await query("session/list", { project, after });
    if (host.overview?.project === project) dispatch({ type: "older_sessions", page });
  });

  return (
    <>
      <For each={groups()}>
        {(engine) => (
          <section aria-label={engineName(engine)}>
            <GroupHeading engine={engine} />
            <For each={sessions().filter((session) => session.engine === engine)}>
              {(session) => <SessionRow session={session} now={now()} />}
            </For>
          </section>
        )}
      </For>
      <Show when={host.overview?.project === props.project && host.olderSessionsAfter}>
        {(after) => (
          <button type="button" class="nav-row indented muted" onClick={() => loadOlder.start(after())}>
            {loadOlder.busy() ? t().common.loading : t().sidebar.older}
          </button>
        )}
      </Show>
      <ErrorNote error={loadOlder.error()} />
    </>
  );
}

function GroupHeading(props: { engine: EngineId }) {
  const step = () => {
    const status = findEngine(props.engine)?.status ?? "ready";
    return status === "ready" ? undefined : t().engines.step[status];
  };
  return (
    <div class="sidebar-heading">
      <h2 class="grow">
        <EngineLabel engine={props.engine} />
      </h2>
      <Show
        when={step()}
        fallback={
          <IconButton
            icon={PlusIcon}
            label={t().sidebar.newWith(engineName(props.engine))}
            onClick={() => openDraft({ engine: props.engine }, "here")}
          />
        }
      >
        <button type="button" class="link" onClick={() => openPage({ kind: "settings" })}>
          {step()}
        </button>
      </Show>
    </div>
  );
}

function SessionRow(props: { session: Session; now: number }) {
  const isOpen = () => !layout().page && layout().panes.some((pane) => paneKey(pane) === props.session.id);
  const title = () => props.session.title || t().sidebar.newSession;

  return (
    <div class="with-action">
      <button
        type="button"
        class="nav-row indented"
        title={title()}
        aria-current={isOpen()}
        onClick={(event) => openSession(props.session.id, event.metaKey || event.ctrlKey ? "beside" : "here")}
      >
        <span class="truncate grow">{title()}</span>
        <Switch fallback={<span class="hint">{formatAge(props.now - props.session.updated_at)}</span>}>
          <Match when={props.session.status === "waiting"}>
            <Mark tone="waiting" icon={HandIcon} label={t().inbox.title} />
          </Match>
          <Match when={props.session.status === "running"}>
            <Mark tone="accent" icon={Spinner} label={t().turn.working} />
          </Match>
          <Match when={props.session.outcome === "failed"}>
            <Mark tone="bad" icon={CircleAlertIcon} label={t().turn.failed} />
          </Match>
        </Switch>
      </button>
      <Show when={!isOpen()}>
        <IconButton
          icon={Columns2Icon}
          label={t().sidebar.openBeside}
          onClick={() => openSession(props.session.id, "beside")}
        />
      </Show>
    </div>
  );
}
