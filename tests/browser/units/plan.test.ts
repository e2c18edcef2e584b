import { expect, test } from "@playwright/test";
import { commandLine, parseCommand } from "../../../ui/src/run/commands";
import { arrange, NODE } from "../../../ui/src/run/graph/arrange";

test("a check comes back from its command line as it was", () => {
  const command = ["sh", "-c", "test -f 'a b' && echo \"$HOME\" | wc", "", "c:\\tools", "two\nlines", "中文"];
  expect(parseCommand(commandLine(command))).toEqual(command);
});

test("what needs a shell is not taken for a command", () => {
  const lines = ["npm test && rm x", "npm test; ls", "ls | wc", "ls >out", "echo 'open"];
  expect(lines.filter(parseCommand)).toEqual([]);
});

test("every task lies after its dependencies and inside the sheet", () => {
  const dependencies = [[], [0], [0], [0, 1, 2]];
  const { corners, edges, width, height } = arrange(dependencies, "LR");
  expect(edges).toHaveLength(5);
  for (const { from, to } of edges)
    expect(corners[to]?.x).toBeGreaterThan((corners[from]?.x ?? 0) + NODE.width);
  expect(corners.filter(({ x, y }) => x + NODE.width > width || y + NODE.height > height)).toEqual([]);
});

test("a cycle is drawn, with one edge against the flow", () => {
  expect(arrange([[2], [0], [1]], "TB").edges.filter((edge) => edge.backwards)).toHaveLength(1);
});
