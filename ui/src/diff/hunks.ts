import { type Line, wrapLine } from "../kit/lines";

export interface Hunks {
  lines: Line[];
  added: number;
  removed: number;
}

const KINDS: Record<string, Line["kind"]> = { "+": "added", "-": "removed", " ": "context" };

export function readHunks(diff: string): Hunks {
  const hunks: Hunks = { lines: [], added: 0, removed: 0 };
  if (diff === "") return hunks;

  for (const [index, text] of diff.replace(/\n$/, "").split("\n").entries()) {
    // A header is worth its line only where it marks a gap.
    if (index === 0 && text.startsWith("@@")) continue;
    const kind = KINDS[text.charAt(0)];
    if (kind === "added" || kind === "removed") hunks[kind] += 1;
    hunks.lines.push(...wrapLine(kind ? { kind, text: text.slice(1) } : { kind: "hunk", text }));
  }
  return hunks;
}
