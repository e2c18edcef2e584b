// What the window shows. Each project remembers its own.

import { createMemo, createRoot, createSignal } from "solid-js";
import type { RunId, SessionId } from "../api/protocol.generated";
import { createStored } from "../state/storage";
import {
  type DraftSettings,
  firstRow,
  type Pane,
  type PaneRow,
  type Placement,
  withDraft,
  withoutPane,
  withReplaced,
  withSession,
} from "./panes";

/** A page covers the panes, which are as they were when it is left. */
export type Page =
  | { kind: "inbox" | "settings" | "goal" }
  | { kind: "run"; run: RunId; beside: SessionId | null };

interface Layout extends PaneRow {
  page: Page | null;
}

const [project, setProject] = createStored<string | null>("project", null);
export { project };

const stored = createRoot(() =>
  createMemo(() => createStored<Layout>(`layout.${project()}`, { ...firstRow(), page: null })),
);

export const [sidebarHidden, setSidebarHidden] = createStored("sidebar-hidden", false);
/** In a narrow window the sidebar lies over the content, and only until something is picked. */
export const [drawerOpen, setDrawerOpen] = createSignal(false);

export function layout(): Layout {
  const [read] = stored();
  return read();
}

function change(changes: Partial<Layout>): void {
  const [, write] = stored();
  write({ ...layout(), ...changes });
}

function show(changes: Partial<Layout>): void {
  setDrawerOpen(false);
  change(changes);
}

export function switchProject(path: string | null): void {
  setProject(path);
}

export function openSession(session: SessionId, placement: Placement): void {
  show({ ...withSession(layout(), session, placement), page: null });
}

export function openDraft(settings: Partial<DraftSettings>, placement: Placement): void {
  show({ ...withDraft(layout(), settings, placement), page: null });
}

export function openRun(run: RunId, beside: SessionId | null = null): void {
  openPage({ kind: "run", run, beside });
}

export function openPage(page: Page | null): void {
  show({ page });
}

export function replacePane(key: string, pane: Pane): void {
  change(withReplaced(layout(), key, pane));
}

export function closePane(index: number): void {
  change(withoutPane(layout(), index));
}

export function focusPane(focused: number): void {
  if (layout().focused !== focused) change({ focused });
}
