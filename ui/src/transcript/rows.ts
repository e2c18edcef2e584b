// Which rows a transcript has. Nothing here reads an item's text, so a delta recomputes none of it.

import type { Item, Resolution, Step, Tool } from "../api/protocol.generated";
import type { Transcript } from "../state/reducer";

/** An item by its position, or the end of a turn by its number. */
export type Row = number | `turn ${number}`;

export interface Outline {
  rows: Row[];
  /** The items of each sub-agent, by the position of its tool. */
  children: Map<number, number[]>;
  /** The permission that was asked for each tool, by the tool's position. */
  permissions: Map<number, Item>;
  /** The prompts that joined a turn under way. */
  steered: Set<number>;
}

export function outline(transcript: Transcript): Outline {
  const items = itemsOf(transcript);
  const { permissions, hidden } = pairPermissions(items);
  const rows: Row[] = [];
  const children = new Map<number, number[]>();

  const listOf = (item: Item): Row[] => {
    // What waits for a person is never folded away inside a sub-agent.
    if (item.parent === null || !transcript.items[item.parent] || isWaiting(item)) return rows;
    const siblings = children.get(item.parent) ?? [];
    children.set(item.parent, siblings);
    return siblings;
  };

  for (const [index, item] of items.entries()) {
    const next = items[index + 1];
    if (!hidden.has(item.position) && !isRevisedBy(item, next)) listOf(item).push(item.position);
    if (next?.turn !== item.turn) rows.push(`turn ${item.turn}`);
  }
  const prompts = items.filter((item) => item.kind === "user" && item.parent === null);
  const steered = prompts.filter((item, index) => prompts[index - 1]?.turn === item.turn);
  return { rows, children, permissions, steered: new Set(steered.map((item) => item.position)) };
}

/** A permission's card stands in for its tool while it waits. Then only a note or a new rule is left to show. */
function pairPermissions(items: Item[]): { permissions: Map<number, Item>; hidden: Set<number> } {
  const permissions = new Map<number, Item>();
  const hidden = new Set<number>();
  for (const [index, item] of items.entries()) {
    if (item.kind !== "request" || item.request.kind !== "permission") continue;
    const tool = toolAskedFor(item.request.tool, item.turn, items.slice(0, index));
    if (!tool) continue;
    permissions.set(tool.position, item);
    if (item.resolution === null) hidden.add(tool.position);
    else if (!noteOf(item.resolution) && !keepsRule(item.resolution)) hidden.add(item.position);
  }
  return { permissions, hidden };
}

export function noteOf(resolution: Resolution): string | null {
  return resolution.type === "answered" && resolution.answer.type === "deny" ? resolution.answer.note : null;
}

export function turnOf(row: `turn ${number}`): number {
  return Number(row.slice("turn ".length));
}

/** The last turn's todo list, unless all of it is done. */
export function unfinishedSteps(transcript: Transcript): Step[] | undefined {
  const items = itemsOf(transcript);
  const list = items.findLast((item) => item.kind === "plan" && item.parent === null);
  if (list?.kind !== "plan" || list.turn !== items.at(-1)?.turn) return undefined;
  return list.steps.some((step) => step.status !== "done") ? list.steps : undefined;
}

export function answerOf(transcript: Transcript, turn: number): Item[] {
  return itemsOf(transcript).filter(
    (item) => item.turn === turn && item.kind === "text" && item.parent === null,
  );
}

function itemsOf({ order, items }: Transcript): Item[] {
  return order.flatMap((position) => items[position] ?? []);
}

/** Some engines build a todo list one entry at a time. */
function isRevisedBy(item: Item, next: Item | undefined): boolean {
  return item.kind === "plan" && next?.kind === "plan" && next.parent === item.parent;
}

function keepsRule(resolution: Resolution): boolean {
  return resolution.type === "answered" && resolution.answer.type === "always";
}

function isWaiting(item: Item): boolean {
  return item.kind === "request" && item.resolution === null;
}

function toolAskedFor(asked: Tool, turn: number, earlier: Item[]): Item | undefined {
  return earlier.findLast(
    (item) =>
      item.turn === turn &&
      item.kind === "tool" &&
      item.tool.kind === asked.kind &&
      item.tool.subject === asked.subject,
  );
}
