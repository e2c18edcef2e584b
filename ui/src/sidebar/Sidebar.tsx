import { type Component, createSignal, For, lazy, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { RunHeadline } from "../api/protocol.generated";
import { engines, isPresent } from "../engines/doctor";
import { t } from "../i18n";
import { IconButton } from "../kit/Button";
import { firstLine } from "../kit/format";
import {
  Columns2Icon,
  HandIcon,
  ImportIcon,
  InboxIcon,
  PanelLeftIcon,
  SettingsIcon,
  SquarePenIcon,
  WorkflowIcon,
} from "../kit/icons";
import { Mark, Pill } from "../kit/marks";
import { ProjectSwitcher } from "../projects/ProjectSwitcher";
import { RUN_LOOKS } from "../run/looks";
import { host } from "../state/host";
import {
  drawerOpen,
  layout,
  openDraft,
  openPage,
  openRun,
  setDrawerOpen,
  setSidebarHidden,
} from "../workspace/layout";
import { SessionGroups } from "./SessionGroups";
import "./sidebar.css";

const ImportDialog = lazy(() => import("../import/ImportDialog"));

export function Sidebar(props: { project: string }) {
  const [importing, setImporting] = createSignal(false);
  const runs = () =>
    Object.values(host.headlines)
      .filter((run) => run.project === props.project)
      .toSorted((a, b) => b.created_at - a.created_at);

  return (
    <nav class="sidebar" aria-label={t().sidebar.label}>
      <header>
        <ProjectSwitcher project={props.project} />
        <IconButton
          icon={PanelLeftIcon}
          label={t().sidebar.hide}
          onClick={() => (drawerOpen() ? setDrawerOpen(false) : setSidebarHidden(true))}
        />
      </header>
      <div class="sidebar-block">
        <div class="with-action">
          <button type="button" class="nav-row" onClick={() => openDraft({}, "here")}>
            <SquarePenIcon />
            {t().sidebar.newSession}
          </button>
          <IconButton
            icon={Columns2Icon}
            label={t().session.newBeside}
            onClick={() => openDraft({}, "beside")}
          />
        </div>
        <PageRow page="goal" icon={WorkflowIcon} label={t().sidebar.newRun} />
        <PageRow page="inbox" icon={InboxIcon} label={t().inbox.title}>
          <Show when={host.requests.length > 0}>
            <Pill tone="waiting">{host.requests.length}</Pill>
          </Show>
        </PageRow>
      </div>
      <div class="sidebar-block sidebar-lists">
        <Show when={runs().length > 0}>
          <section aria-label={t().sidebar.runs}>
            <h2 class="sidebar-heading muted">
              <WorkflowIcon />
              {t().sidebar.runs}
            </h2>
            <For each={runs()}>{(run) => <RunRow run={run} />}</For>
          </section>
        </Show>
        <SessionGroups project={props.project} />
      </div>
      <div class="sidebar-block">
        <Show when={engines().some((engine) => isPresent(engine) && engine.abilities.includes("import"))}>
          <button type="button" class="nav-row" onClick={() => setImporting(true)}>
            <ImportIcon />
            {t().imports.open}
          </button>
        </Show>
        <PageRow page="settings" icon={SettingsIcon} label={t().settings.title} />
      </div>
      <Show when={importing()}>
        <ImportDialog project={props.project} onClose={() => setImporting(false)} />
      </Show>
    </nav>
  );
}

function PageRow(
  props: ParentProps<{ page: "goal" | "inbox" | "settings"; icon: Component; label: string }>,
) {
  return (
    <button
      type="button"
      class="nav-row"
      aria-current={layout().page?.kind === props.page}
      onClick={() => openPage({ kind: props.page })}
    >
      <Dynamic component={props.icon} />
      <span class="grow">{props.label}</span>
      {props.children}
    </button>
  );
}

function RunRow(props: { run: RunHeadline }) {
  const isOpen = () => {
    const { page } = layout();
    return page?.kind === "run" && page.run === props.run.id;
  };
  const running = () => props.run.status === "running";
  const waits = () => running() && host.requests.some((request) => request.run === props.run.id);

  return (
    <button
      type="button"
      class="nav-row indented"
      aria-current={isOpen()}
      onClick={() => openRun(props.run.id)}
    >
      <span class="truncate grow">{firstLine(props.run.goal) || t().run.untitled}</span>
      <Show when={running()}>
        <span class="hint">
          {props.run.accepted}/{props.run.total}
        </span>
      </Show>
      <Show
        when={waits()}
        fallback={<Mark {...RUN_LOOKS[props.run.status]} label={t().run.status[props.run.status]} />}
      >
        <Mark tone="waiting" icon={HandIcon} label={t().inbox.title} />
      </Show>
    </button>
  );
}
