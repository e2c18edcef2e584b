// The row of panes as plain data, and how opening and closing change it.

import type { Approval, EngineId, SessionId, Tuning } from "../api/protocol.generated";

export interface DraftSettings {
  /** Null for the role's binding, and then the default engine. */
  engine: EngineId | null;
  role: string | null;
  approval: Approval;
  parent: SessionId | null;
  /** Absent until something is picked. */
  tuning?: Tuning;
}

/** A session that does not exist until its first prompt. Its slot names the stored text. */
export type Draft = { kind: "draft"; slot: number } & DraftSettings;
export type Pane = Draft | { kind: "session"; session: SessionId };

export interface PaneRow {
  panes: Pane[];
  focused: number;
}

export type Placement = "here" | "beside";

export function paneKey(pane: Pane): string {
  return pane.kind === "draft" ? `draft.${pane.slot}` : pane.session;
}

export function firstRow(): PaneRow {
  return { panes: [newDraft([], {})], focused: 0 };
}

/** Takes the lowest free slot, which brings back the text of a draft that was closed unsent. */
export function newDraft(open: Pane[], settings: Partial<DraftSettings>): Draft {
  let slot = 0;
  const taken = new Set(open.flatMap((pane) => (pane.kind === "draft" ? [pane.slot] : [])));
  while (taken.has(slot)) slot += 1;
  return { kind: "draft", slot, engine: null, role: null, approval: "ask", parent: null, ...settings };
}

/** A session that is already open gets the focus instead. */
export function withSession(row: PaneRow, session: SessionId, placement: Placement): PaneRow {
  const open = row.panes.findIndex((pane) => paneKey(pane) === session);
  return open >= 0 ? { ...row, focused: open } : placed(row, { kind: "session", session }, placement);
}

export function withDraft(row: PaneRow, settings: Partial<DraftSettings>, placement: Placement): PaneRow {
  const staying = placement === "here" ? row.panes.toSpliced(row.focused, 1) : row.panes;
  return placed(row, newDraft(staying, settings), placement);
}

export function withReplaced(row: PaneRow, key: string, next: Pane): PaneRow {
  return { ...row, panes: row.panes.map((pane) => (paneKey(pane) === key ? next : pane)) };
}

export function withoutPane(row: PaneRow, index: number): PaneRow {
  if (row.panes.length === 1) return firstRow();
  const panes = row.panes.toSpliced(index, 1);
  return { panes, focused: Math.max(0, row.focused >= index ? row.focused - 1 : row.focused) };
}

function placed({ panes, focused }: PaneRow, pane: Pane, placement: Placement): PaneRow {
  if (placement === "here") return { panes: panes.with(focused, pane), focused };
  return { panes: panes.toSpliced(focused + 1, 0, pane), focused: focused + 1 };
}
