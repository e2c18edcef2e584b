import { expect, test } from "@playwright/test";
import { matchingCommands, typedCommand } from "../../../ui/src/session/commands";

test("only a lone word after a slash is a command", () => {
  const texts = ["/", "/rev", "/review now", "/etc/hosts", "see /rev"];
  expect(texts.map(typedCommand)).toEqual(["", "rev", undefined, undefined, undefined]);
});

test("the command that was typed in full comes first", () => {
  const commands = ["code-review", "reviewer", "init", "review"].map((id) => ({ id, description: "" }));
  expect(matchingCommands(commands, "Review").map(({ id }) => id)).toEqual([
    "review",
    "reviewer",
    "code-review",
  ]);
});
