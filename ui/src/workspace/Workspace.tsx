import { createEffect, For, lazy, Match, Show, Switch } from "solid-js";
import { Inbox } from "../requests/Inbox";
import { DraftPane } from "../session/DraftPane";
import { SessionPane } from "../session/SessionPane";
import { Sidebar } from "../sidebar/Sidebar";
import { closePane, drawerOpen, focusPane, layout, openRun, setDrawerOpen, sidebarHidden } from "./layout";
import { paneKey } from "./panes";

const GoalPage = lazy(() => import("../run/GoalPage"));
const RunPage = lazy(() => import("../run/RunPage"));
const Settings = lazy(() => import("../settings/Settings"));

export function Workspace(props: { project: string }) {
  const runPage = () => {
    const { page } = layout();
    return page?.kind === "run" ? page : undefined;
  };

  return (
    <div class="workspace" classList={{ "sidebar-hidden": sidebarHidden(), "drawer-open": drawerOpen() }}>
      <Sidebar project={props.project} />
      <div class="drawer-backdrop" aria-hidden="true" onClick={() => setDrawerOpen(false)} />
      <main class="panes">
        <Switch fallback={<Panes project={props.project} />}>
          <Match when={layout().page?.kind === "inbox"}>
            <Inbox />
          </Match>
          <Match when={layout().page?.kind === "settings"}>
            <Settings project={props.project} />
          </Match>
          <Match when={layout().page?.kind === "goal"}>
            <GoalPage project={props.project} />
          </Match>
          <Match when={runPage()?.run} keyed>
            {(run) => (
              <>
                <div class="pane-slot wide" classList={{ focused: !runPage()?.beside }}>
                  <RunPage id={run} />
                </div>
                <Show when={runPage()?.beside} keyed>
                  {(session) => (
                    <div class="pane-slot focused">
                      <SessionPane id={session} focused onClose={() => openRun(run)} />
                    </div>
                  )}
                </Show>
              </>
            )}
          </Match>
        </Switch>
      </main>
    </div>
  );
}

function Panes(props: { project: string }) {
  return (
    <For each={layout().panes.map(paneKey)}>
      {(key, index) => {
        const focused = () => layout().focused === index();
        const close = () => closePane(index());
        const draft = () =>
          layout()
            .panes.filter((pane) => pane.kind === "draft")
            .find((pane) => paneKey(pane) === key);
        const reveal = (slot: HTMLElement) =>
          createEffect(() => focused() && slot.scrollIntoView({ inline: "nearest" }));

        return (
          <div
            ref={reveal}
            class="pane-slot"
            classList={{ focused: focused() }}
            onFocusIn={() => focusPane(index())}
            onPointerDown={() => focusPane(index())}
          >
            <Show
              when={key.startsWith("draft.")}
              fallback={<SessionPane id={key} focused={focused()} onClose={close} />}
            >
              <Show when={draft()}>
                {(shown) => (
                  <DraftPane
                    project={props.project}
                    draft={shown()}
                    focused={focused()}
                    onClose={layout().panes.length > 1 ? close : undefined}
                  />
                )}
              </Show>
            </Show>
          </div>
        );
      }}
    </For>
  );
}
