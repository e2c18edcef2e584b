import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Run } from "../../../ui/src/api/protocol.generated";
import {
  answers,
  askForPlan,
  button,
  choose,
  composer,
  details,
  pane,
  permission,
  pick,
  sidebar,
  task,
} from "../support/app";
import { expect, test } from "../support/fixtures";
import { sayJson, type Stage, type Step } from "../support/stage";

function contract(id: string, more: object = {}) {
  return { id, title: `Task ${id}`, role: "coder", engine: "claude", objective: `PLAY:${id}`, ...more };
}

function writes(path: string): Step[] {
  return [{ tool: { write: { path, text: `${path}\n` } } }, { say: `Wrote ${path}.` }];
}

async function draftPlan(stage: Stage, page: Page, tasks: object[]): Promise<void> {
  await stage.script("plan", [sayJson({ checks: [["node", "--test"]], tasks })], "# Write the plan");
  await stage.script("report", [{ say: "All is **in order**." }], "# Report on the run");
  await askForPlan(page, "Document the shop");
  await expect(status(page)).toContainText("Confirm the plan");
}

function status(page: Page) {
  return pane(page).getByRole("status").first();
}

test("a plan runs on both engines, and reaches the checkout only by Merge", async ({ stage, app }) => {
  await stage.script("map", [{ say: "There are no docs yet." }]);
  await stage.script("left", [
    { gate: { name: "middle" }, tool: { read: "README.md" } },
    ...writes("docs/left.md"),
  ]);
  await stage.script("right", [
    { gate: { name: "middle" }, tool: { read: "README.md" } },
    ...writes("docs/right.md"),
  ]);
  await stage.script("join", writes("docs/index.md"));
  await stage.script("review", [sayJson({ verdict: "pass", summary: "Tidy." })], "# Review this commit");
  await draftPlan(stage, app, [
    contract("map", { role: "explorer" }),
    contract("left", { depends_on: ["map"], allowed_writes: ["docs/left.md"] }),
    contract("right", { depends_on: ["map"], allowed_writes: ["docs/right.md"] }),
    contract("join", { depends_on: ["left", "right"], checks: [["test", "-f", "docs/left.md"]] }),
  ]);
  await task(app, "Task right").click();
  await choose(details(app), "Engine", "Codex");
  await task(app, "Task join").click();
  await details(app).getByRole("checkbox").check();
  expect((await stage.calls()).map((call) => call.script)).not.toContain("map");
  await button(app, "Start 4 tasks").click();

  await expect(task(app, "Task left")).toContainText("Running");
  await expect(task(app, "Task right")).toContainText(/Codex.*Running/);
  await expect(task(app, "Task join")).toContainText(/Waiting.*for 2 tasks/);
  await task(app, "Task map").click();
  await button(app, "Open session").click();
  await expect(answers(pane(app, 1))).toHaveText("There are no docs yet.");
  await expect(composer(app)).toHaveCount(0);
  await button(pane(app, 1), "Close").click();

  await stage.openGate("middle");
  await expect(status(app)).toContainText("Accepted");
  await expect(details(app).getByRole("group", { name: "Report" })).toContainText("All is in order.");
  await task(app, "Task join").click();
  await expect(details(app).getByRole("group", { name: /^Attempt 1/ })).toContainText(
    /test -f docs\/left.md.*exit 0.*Review of \w{7}: pass.*node --test/,
  );
  await button(details(app), /^1 file/).click();
  await expect(app.getByRole("group", { name: "Changes to docs/index.md" })).toHaveText("docs/index.md");
  await app.keyboard.press("Escape");

  await button(app, "Merge").click();
  await expect(app.getByRole("dialog").getByRole("listitem")).toHaveCount(3);
  expect(await stage.git("ls-files", "--cached", "--others", "docs")).toBe("");
  await button(app, "Merge into main").click();
  await expect(status(app)).toContainText("Merged");
  expect(await stage.read("docs/right.md")).toBe("docs/right.md\n");

  await button(app, "Clean up worktrees").click();
  await button(app.getByRole("dialog"), "Remove").click();
  await expect(app.getByRole("dialog")).toBeHidden();
  expect((await stage.git("worktree", "list")).split("\n")).toHaveLength(1);
});

test("a plan is edited, refused while it has a cycle, and saved as it is shown", async ({ stage, app }) => {
  await writeFile(join(stage.project, "README.md"), "Unsaved\n");
  await draftPlan(stage, app, [
    contract("first", { stop_conditions: ["Stop at the tests"], timeout_seconds: 600 }),
    contract("second", { depends_on: ["first"] }),
    contract("third", { depends_on: ["second"] }),
  ]);
  await expect(app.getByText("Your checkout has uncommitted changes")).toBeVisible();
  const field = (name: string) => details(app).getByRole("textbox", { name, exact: true });

  await task(app, "Task first").click();
  await button(app, "Add a dependency").click();
  await app.getByRole("menuitem", { name: "Task second" }).click();
  await expect(app.getByRole("alert")).toContainText(/wait for each other: Task \w+ → Task \w+ → Task/);
  await expect(button(app, "Start 3 tasks")).toBeDisabled();
  await task(app, "Task second").click();
  await button(app, "Remove task").click();
  await expect(button(app, "Start 2 tasks")).toBeEnabled();

  await task(app, "Task first").click();
  await field("Checks 1").fill("npm test && rm -r src");
  await expect(app.getByRole("alert")).toContainText("A check of “Task first” is not a command");
  await field("Checks 1").fill("grep -q 'two words' README.md");
  await field("May write 1").fill("docs/**");
  await field("Done when 1").pressSequentially("It reads well", { delay: 60 });

  await button(app, "Add task").click();
  await expect(app.getByRole("alert")).toContainText("has no objective");
  await field("Title").fill("Look around");
  await field("Objective").fill("Map the code");
  await choose(details(app), "Role", "explorer");
  await expect(details(app)).toHaveAttribute("aria-busy", "false");

  const { requests } = await stage.troupe<{ requests: { run: string }[] }>("inbox");
  const id = requests[0]?.run ?? "";
  expect((await stage.troupe<Run>("show", id)).plan.tasks).toMatchObject([
    {
      id: "first",
      depends_on: [],
      checks: [["grep", "-q", "two words", "README.md"]],
      allowed_writes: ["docs/**"],
      acceptance_criteria: ["It reads well"],
      stop_conditions: ["Stop at the tests"],
      timeout_seconds: 600,
    },
    { id: "third", depends_on: [] },
    { title: "Look around", role: "explorer", objective: "Map the code" },
  ]);

  await app.evaluate(() => localStorage.clear());
  await app.goto("about:blank");
  await app.goto(`${await stage.link()}&run=${id}`);
  await expect(task(app, "Look around")).toContainText("Read-only");
});

test("a task's request is answered in the run, and a cancelled run is retried", async ({ stage, app }) => {
  await stage.script("done", writes("done.md"));
  await stage.script("slow", [{ gate: { name: "slow" }, say: "Nothing to see." }]);
  await draftPlan(stage, app, [contract("done"), contract("slow", { role: "explorer" })]);
  await choose(pane(app), "Approval", "Ask first");
  await button(app, "Start 2 tasks").click();

  await expect(task(app, "Task done")).toContainText("Needs you");
  await task(app, "Task done").click();
  await button(permission(details(app)), "Allow").click();
  await expect(task(app, "Task done")).toContainText("Accepted");

  await button(app, "Cancel run").click();
  await button(app, "Stop all tasks").click();
  await expect(status(app)).toContainText("Cancelled");
  await expect(button(app, "Merge")).toBeVisible();

  await stage.openGate("slow");
  await task(app, "Task slow").click();
  await button(details(app), "Retry").click();
  await expect(status(app)).toContainText("Accepted");
});

test("a planner's reply that is no plan is shown, and it can be asked again", async ({ stage, app }) => {
  await stage.script(
    "chatter",
    [{ say: "I would rather chat." }, { say: "Still no plan." }],
    "# Write the plan",
  );
  await askForPlan(app, "Document the shop");
  await expect(app.getByRole("alert")).toContainText("The planner gave no plan");
  await expect(app.getByRole("group", { name: "What the planner replied" })).toContainText("Still no plan.");
  await expect(app.getByRole("group", { name: "Goal" })).toContainText("Document the shop");

  const plan = {
    ...sayJson({ tasks: [contract("only")] }),
    think: "One task will do.",
    gate_after: { name: "plan" },
  };
  await stage.script("plan", [plan], "# Write the plan");
  await button(app, "Plan again").click();
  await expect(app.getByRole("log")).toContainText("One task will do.");
  await stage.openGate("plan");
  await expect(button(app, "Start 1 task")).toBeEnabled();
});

test.describe("without a fence", () => {
  test.use({ flags: ["--unfenced"] });

  test("the plan says what changes, and a task asks before it starts", async ({ stage, app }) => {
    await stage.script("first", writes("first.md"));
    await stage.script("second", writes("second.md"));
    await draftPlan(stage, app, [contract("first"), contract("second", { depends_on: ["first"] })]);
    await choose(pane(app), "Approval", "Allow everything");
    await button(app.getByRole("dialog"), "Allow everything").click();
    await expect(app.getByText("counts as “Allow edits”")).toBeVisible();
    await expect(app.getByText("each asks before it starts")).toBeVisible();
    await button(app, "Start 2 tasks").click();

    await task(app, "Task first").click();
    await expect(permission(app)).toContainText("Start Claude Code without a fence?");
    await pick(permission(app), "Always allow", "In this team run");
    await expect(status(app)).toContainText("Accepted");

    await button(sidebar(app), "Settings").click();
    await expect(app.getByRole("list", { name: /^Always allowed/ })).toContainText(
      /Starting Claude Code without a fence.*Document the shop/,
    );
  });
});
