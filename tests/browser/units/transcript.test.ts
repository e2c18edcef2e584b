import { expect, test } from "@playwright/test";
import type { Item, Page, Session, Tool } from "../../../ui/src/api/protocol.generated";
import { readHunks } from "../../../ui/src/diff/hunks";
import { outputLines } from "../../../ui/src/kit/lines";
import { createHostState } from "../../../ui/src/state/reducer";
import { outline, unfinishedSteps } from "../../../ui/src/transcript/rows";

const SESSION: Session = {
  id: "s-1",
  project: "/shop",
  engine: "claude",
  title: "",
  role: null,
  model: null,
  effort: null,
  mode: null,
  queue: [],
  context: null,
  access: "write",
  approval: "ask",
  workdir: "/shop",
  run: null,
  parent: null,
  is_fork: false,
  status: "running",
  outcome: null,
  created_at: 0,
  updated_at: 0,
};

const COMMAND: Tool = {
  kind: "command",
  name: "Bash",
  subject: "rm notes",
  input: null,
  changes: [],
  status: "running",
  exit_code: null,
};

function text(position: number): Item {
  return {
    position,
    turn: 1,
    parent: null,
    started_at: 0,
    ended_at: null,
    text: "",
    full_bytes: null,
    images: [],
    kind: "text",
  };
}

function page(items: Item[]): Page {
  return { session: SESSION, items, turns: [], has_older: (items[0]?.position ?? 0) > 0 };
}

function watching(items: Item[]) {
  const [state, apply] = createHostState();
  apply({ type: "page", page: page(items) });
  const transcript = state.transcripts[SESSION.id];
  if (!transcript) throw new Error("A snapshot must make a transcript.");
  return { transcript, apply };
}

test("deltas append, and a dropped item leaves the transcript", () => {
  const { transcript, apply } = watching([text(0)]);
  apply({ type: "item", session: "s-1", item: text(1) });
  for (const word of ["Hello", " there"]) apply({ type: "delta", session: "s-1", position: 1, text: word });
  apply({ type: "dropped", session: "s-1", position: 0 });
  expect(transcript.order).toEqual([1]);
  expect(transcript.items[1]?.text).toBe("Hello there");
});

test("older items join only where they meet the loaded ones", () => {
  const { transcript, apply } = watching([text(4), text(5)]);
  apply({ type: "item", session: "s-1", item: text(1) });
  apply({ type: "older_items", before: 2, page: page([text(0), text(1)]) });
  expect(transcript.order).toEqual([4, 5]);
  apply({ type: "older_items", before: 4, page: page([text(2), text(3)]) });
  expect(transcript.order).toEqual([2, 3, 4, 5]);
});

test("a sub-agent's permission stands at the top in place of its tool, until it is answered", () => {
  const origin = {
    id: "q-1",
    project: "/shop",
    session: "s-1",
    run: null,
    engine: null,
    title: "",
    created_at: 0,
    always: null,
  };
  const request = { ...origin, kind: "permission", tool: COMMAND, reason: null } as const;
  const asking = { ...text(2), parent: 0, kind: "request", request, resolution: null } as const;
  const { transcript, apply } = watching([
    { ...text(0), kind: "tool", tool: { ...COMMAND, kind: "agent" } },
    { ...text(1), parent: 0, kind: "tool", tool: COMMAND },
    asking,
  ]);
  expect(outline(transcript)).toMatchObject({ rows: [0, 2, "turn 1"], children: new Map() });

  apply({ type: "item", session: "s-1", item: { ...asking, resolution: { type: "withdrawn" } } });
  expect(outline(transcript)).toMatchObject({ rows: [0, "turn 1"], children: new Map([[0, [1]]]) });
});

test("a todo list is docked only in its own turn", () => {
  const { transcript, apply } = watching([
    { ...text(0), kind: "plan", steps: [{ text: "Fix", status: "active" }] },
  ]);
  expect(unfinishedSteps(transcript)).toHaveLength(1);
  apply({ type: "item", session: "s-1", item: { ...text(1), turn: 2 } });
  expect(unfinishedSteps(transcript)).toBeUndefined();
});

test("of todo lists in a row only the last is shown", () => {
  const list = (position: number): Item => ({ ...text(position), kind: "plan", steps: [] });
  const { transcript } = watching([list(0), list(1), text(2), list(3)]);
  expect(outline(transcript).rows).toEqual([1, 2, 3, "turn 1"]);
});

test("a diff's lines are counted once, however long, and none is lost", () => {
  const long = "x".repeat(5000);
  const { lines, added, removed } = readHunks(`@@ -1,2 +1,2 @@\n same\n--- dashes\n+${long}\n`);
  expect({ added, removed }).toEqual({ added: 1, removed: 1 });
  expect(lines.map((line) => line.text).join("")).toBe(`same-- dashes${long}`);
});

test("output loses its terminal colours", () => {
  expect(outputLines("\u001b[32mpass\u001b[0m 3\r\nfail 0\n")).toEqual([
    { text: "pass 3" },
    { text: "fail 0" },
  ]);
});
