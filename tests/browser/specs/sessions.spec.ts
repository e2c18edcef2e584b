import {
  answers,
  button,
  choose,
  composer,
  pane,
  permission,
  send,
  sidebar,
  startSession,
  turnsEnded,
} from "../support/app";
import { expect, test } from "../support/fixtures";

const FIX = { path: "src/cart.js", old: "  return cart.length;", new: "  return units(cart);" };

test("two engines stream side by side, and go on after a restart", async ({ stage, app }) => {
  const markdown =
    "| Case | Items |\n|---|---|\n| Tea | 3 |\n\n```js\nconst units = 3;\n```\n\nSo far so good";
  await stage.script("look", [
    { think: "The count is suspect.", tool: { shell: "grep -n length src/cart.js" } },
    { say: markdown, gate_after: { name: "end" } },
  ]);
  await stage.script("recall", [{ say: "I remember." }]);
  const [left, right] = [pane(app, 0), pane(app, 1)];
  await startSession(left, "Claude Code", "Remember the word walrus. PLAY:look");
  await button(left, "Open a new pane beside").click();
  await startSession(right, "Codex", "Remember the word heron. PLAY:look");

  for (const side of [left, right]) {
    await expect(answers(side)).toContainText("So far so good");
    await expect(side.locator('[data-item="reasoning"]')).toContainText("The count is suspect.");
    await expect(side.locator('[data-item="tool"]')).toContainText("grep -n length src/cart.js");
    await expect(side.getByRole("cell")).toHaveText(["Tea", "3"]);
    await expect(side.getByText("const", { exact: true })).toHaveAttribute("style", /keyword/);
    await expect(button(side, "Stop")).toBeVisible();
  }
  await expect(sidebar(app).getByRole("img", { name: "Working" })).toHaveCount(2);
  await stage.openGate("end");
  await Promise.all([turnsEnded(left), turnsEnded(right)]);
  await expect(left.getByRole("group", { name: "Output" })).toContainText("return cart.length");

  await composer(left).fill("Which word was it? PLAY:recall");
  await stage.troupe("host", "stop");
  await expect(app.getByText("Reconnecting")).toBeVisible();
  await stage.troupe("host", "start");
  await expect(app.getByText("Reconnecting")).toBeHidden();
  await app.reload();

  await expect(sidebar(app).getByRole("region", { name: "Codex" })).toContainText("heron");
  await expect(composer(left)).toHaveValue("Which word was it? PLAY:recall");
  await composer(left).press("Enter");
  await send(right, "Which word was it? PLAY:recall");
  await Promise.all([turnsEnded(left, 2), turnsEnded(right, 2)]);
  const recalls = (await stage.calls()).filter((call) => call.script === "recall");
  expect(recalls.find((call) => call.engine === "claude")?.text).toContain("walrus");
  expect(recalls.find((call) => call.engine === "codex")?.text).toContain("heron");

  await button(left, "Close").click();
  await expect(app.getByRole("log")).toContainText("heron");
  await sidebar(app)
    .getByRole("region", { name: "Claude Code" })
    .getByRole("button", { name: "Open beside" })
    .click();
  await expect(right).toContainText("walrus");
});

for (const engine of ["Claude Code", "Codex"] as const) {
  test(`${engine} waits for Allow and Deny, and stops when told`, async ({ stage, app }) => {
    await stage.script("work", [
      { tool: { edit: FIX } },
      { tool: { escalated_shell: "rm README.md" } },
      { say: "I will leave it", gate_after: { name: "never" } },
    ]);
    await startSession(pane(app), engine, "PLAY:work");

    await expect(permission(app)).toContainText("return units(cart);");
    await expect(app.getByRole("group", { name: "Changes to src/cart.js" })).toHaveCount(1);
    expect(await stage.git("status", "--short")).toBe("");
    await button(permission(app), "Allow").click();

    await expect(permission(app)).toContainText("rm README.md");
    await expect(app.getByRole("group", { name: "Changes to src/cart.js" })).toHaveCount(1);
    await button(permission(app), "Deny with a note").click();
    await permission(app).getByRole("textbox").fill("The readme stays");
    await permission(app).getByRole("textbox").press("Enter");
    await expect(answers(app)).toContainText("I will leave it");
    expect(await stage.git("status", "--short")).toBe(" M src/cart.js");
    expect((await stage.calls()).at(-1)?.text).toContain("The readme stays");

    await send(pane(app), "One more thing");
    await expect(app.getByRole("list", { name: "Queued follow-ups" })).toHaveText("One more thing");
    await button(app, "Stop").click();
    await expect(app.locator('[data-turn="cancelled"]')).toContainText("Stopped");
    await button(app, "Send now").click();
    await expect(app.locator('[data-item="user"]')).toHaveText(["PLAY:work", "One more thing"]);
  });
}

test("a question is answered from the list of what needs you", async ({ stage, app }) => {
  await stage.script("ask", [
    { tool: { question: { text: "Which currency?", options: ["Euro", "Yen"] } } },
    { say: "Noted." },
  ]);
  await startSession(pane(app), "Claude Code", "Prices PLAY:ask");
  await button(sidebar(app), "Needs you 1").click();
  await app.getByRole("radio", { name: "Yen" }).check();
  await button(app, "Answer").click();
  await expect(app.getByText("Nothing needs you")).toBeVisible();

  await button(app, "Close").click();
  await expect(app.locator('[data-item="request"]')).toContainText("Which currency? Yen");
  await expect(answers(app)).toHaveText("Noted.");
});

test("a session is renamed, and handed off with a brief", async ({ stage, app }) => {
  await stage.script("find", [{ say: "The cause is the rounding." }]);
  await stage.script("mend", [{ say: "Mended." }]);
  await startSession(pane(app), "Claude Code", "PLAY:find");
  await turnsEnded(pane(app));

  await button(app, "More actions").click();
  await app.getByRole("menuitem", { name: "Rename" }).click();
  await app.getByRole("textbox", { name: "Title" }).fill("Rounding");
  await app.keyboard.press("Enter");
  await expect(button(sidebar(app), /^Rounding/)).toBeVisible();

  await button(app, "Hand off").click();
  await send(pane(app, 1), "PLAY:mend");
  await expect(button(pane(app, 1), /Handed off from Claude Code/)).toBeVisible();
  expect(await stage.reached("mend", 0)).toMatchObject({
    engine: "codex",
    text: expect.stringContaining("The cause is the rounding."),
  });
});

test("allowing everything takes a second, explained step", async ({ stage, app }) => {
  await stage.script("remove", [{ tool: { shell: "rm README.md" } }]);
  await choose(pane(app), "Approval", "Allow everything");
  await expect(app.getByRole("dialog")).toContainText("any command");
  await button(app, "Cancel").click();
  await expect(button(app, "Approval: Ask first")).toBeVisible();

  await choose(pane(app), "Approval", "Allow everything");
  await button(app.getByRole("dialog"), "Allow everything").click();
  await startSession(pane(app), "Claude Code", "PLAY:remove");
  await turnsEnded(pane(app));
  expect(await stage.git("status", "--short")).toBe(" D README.md");
});

test("a failed turn names its cause, and a turn that the host left is interrupted", async ({
  stage,
  app,
}) => {
  await stage.script("refused", [{ error: { status: 401, type: "authentication_error" } }]);
  await stage.script("long", [{ say: "Half of an answer", gate_after: { name: "never" } }]);
  await startSession(pane(app), "Codex", "PLAY:refused");
  await expect(app.getByRole("alert")).toContainText("The provider refused the sign-in");
  await expect(sidebar(app).getByRole("img", { name: "Failed" })).toBeVisible();

  await send(pane(app), "PLAY:long");
  await expect(answers(app)).toHaveText("Half of an answer");
  await stage.troupe("host", "stop");
  await stage.troupe("host", "start");
  await expect(app.getByText("This turn was interrupted")).toBeVisible();
  await expect(answers(app)).toHaveText("Half of an answer");
});
