// Which rows a transcript has. Nothing here reads an item's text, so a delta recomputes none of it.

import type { Item, Step, Tool } from "../api/protocol.generated";
import type { Transcript } from "../state/reducer";

/** An item by its position, or the end of a turn by its number. */
export type Row = number | `turn ${number}`;

export interface Outline {
  rows: Row[];
  /** The items of each sub-agent, by the position of its tool. */
  children: Map<number, number[]>;
  /** The permissions whose tool has a row of its own, which shows the command or the diff. */
  withTool: Set<number>;
}

export function outline(transcript: Transcript): Outline {
  const items = itemsOf(transcript);
  const result: Outline = { rows: [], children: new Map(), withTool: new Set() };

  // While a permission waits, its card stands in for the tool.
  const hidden = new Set<number>();
  for (const [index, item] of items.entries()) {
    if (item.kind !== "request" || item.request.kind !== "permission") continue;
    const tool = toolAskedFor(item.request.tool, item.turn, items.slice(0, index));
    if (tool) result.withTool.add(item.position);
    if (tool && isWaiting(item)) hidden.add(tool.position);
  }

  for (const [index, item] of items.entries()) {
    // What waits for a person is never folded away inside a sub-agent.
    const parent = isWaiting(item) || item.parent === null ? undefined : transcript.items[item.parent];
    if (!hidden.has(item.position)) {
      if (!parent) result.rows.push(item.position);
      else if (!result.children.get(parent.position)?.push(item.position)) {
        result.children.set(parent.position, [item.position]);
      }
    }
    if (items[index + 1]?.turn !== item.turn) result.rows.push(`turn ${item.turn}`);
  }
  return result;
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
