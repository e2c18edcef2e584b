import { createMemo, createSignal, For, Match, Show, Switch } from "solid-js";
import { query } from "../api/connection";
import type { EngineId, Session, SessionId } from "../api/protocol.generated";
import { doctor, engineName, engines, findEngine, isPresent } from "../engines/doctor";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { IconButton } from "../kit/Button";
import { createClock } from "../kit/clock";
import { formatAge, MINUTE } from "../kit/format";
import { CircleAlertIcon, Columns2Icon, GitForkIcon, HandIcon, PlusIcon } from "../kit/icons";
import { Mark, Spinner } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { dispatch, host } from "../state/host";
import { layout, openDraft, openPage, openSession } from "../workspace/layout";
import { paneKey } from "../workspace/panes";
import { Limits } from "./Limits";

/** An engine with thousands of imported sessions must not bury the others. */
const FIRST_ROWS = 10;
const MORE_ROWS = 100;

export function SessionGroups(props: { project: string }) {
  const now = createClock(MINUTE);
  const [rows, setRows] = createSignal(FIRST_ROWS);
  const sessions = createMemo(() =>
    Object.values(host.sessions)
      .filter((session) => session.project === props.project && session.run === null)
      .toSorted((a, b) => b.updated_at - a.updated_at),
  );
  const groups = createMemo(() => {
    const used = new Set(sessions().map((session) => session.engine));
    const known = engines().filter((engine) => isPresent(engine) || used.has(engine.id));
    return [...new Set([...known.map((engine) => engine.id), ...[...used].toSorted()])];
  });
  const loadOlder = createAction(async (after: SessionId) => {
    const { project } = props;
    const page = await query("session/list", { project, after });
    if (host.overview?.project === project) dispatch({ type: "older_sessions", page });
    setRows(rows() + MORE_ROWS);
  });

  return (
    <>
      <For each={groups()}>
        {(engine) => <Group engine={engine} sessions={sessions()} rows={rows()} now={now()} />}
      </For>
      <Show when={doctor() && groups().length === 0}>
        <button type="button" class="nav-row link" onClick={() => openPage({ kind: "settings" })}>
          {t().sidebar.noEngine}
        </button>
      </Show>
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

function Group(props: { engine: EngineId; sessions: Session[]; rows: number; now: number }) {
  const [more, setMore] = createSignal(0);
  const own = createMemo(() => props.sessions.filter((session) => session.engine === props.engine));
  const shown = createMemo(() => {
    const [most, open] = [props.rows + more(), new Set(layout().panes.map(paneKey))];
    return own().filter(({ id, status }, index) => index < most || status !== "idle" || open.has(id));
  });

  return (
    <section aria-label={engineName(props.engine)}>
      <GroupHeading engine={props.engine} now={props.now} />
      <For each={shown()}>{(session) => <SessionRow session={session} now={props.now} />}</For>
      <Show when={shown().length < own().length}>
        <button type="button" class="nav-row indented muted" onClick={() => setMore(more() + MORE_ROWS)}>
          {t().sidebar.more}
        </button>
      </Show>
    </section>
  );
}

function GroupHeading(props: { engine: EngineId; now: number }) {
  const step = () => {
    const status = findEngine(props.engine)?.status ?? "ready";
    return status === "ready" ? undefined : t().engines.step[status];
  };
  return (
    <div class="sidebar-heading">
      <h2 class="grow">
        <EngineLabel engine={props.engine} />
      </h2>
      <Limits engine={props.engine} now={props.now} />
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
        <Show when={props.session.is_fork}>
          <Mark tone="neutral" icon={GitForkIcon} label={t().session.forked} />
        </Show>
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
