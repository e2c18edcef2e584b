import {
  answers,
  button,
  choose,
  composer,
  pane,
  permission,
  pick,
  send,
  sidebar,
  turnsEnded,
} from "../support/app";
import { expect, test } from "../support/fixtures";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

for (const engine of ["Claude Code", "Codex"] as const) {
  test(`${engine} is tuned, takes an image, and is steered and queued for`, async ({ stage, app }) => {
    await stage.script("look", [{ gate: { name: "look" }, tool: { read: "README.md" } }, { say: "Seen." }]);
    await stage.script("next", [{ say: "And the next." }]);
    await choose(pane(app), "Engine", engine);
    await choose(pane(app), "Effort", "low");

    const picker = app.locator('input[type="file"]');
    await picker.setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") });
    await expect(app.getByRole("alert")).toContainText("notes.txt is not a PNG");
    await composer(app).evaluate((area, data) => {
      const clipboardData = new DataTransfer();
      const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
      clipboardData.items.add(new File([bytes], "pixel.png", { type: "image/png" }));
      area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, PIXEL);
    await expect(app.getByRole("img", { name: "Image 1" })).toBeVisible();
    await send(pane(app), "What is this? PLAY:look");
    const { text } = await stage.reached("look", 0);
    expect(text).toMatch(/"effort": ?"low"/);
    expect(text).toContain("image/png");

    await app.reload();
    await expect(app.getByRole("log").getByRole("img", { name: "Image 1" })).toHaveAttribute(
      "src",
      /^data:image\/png/,
    );
    const queued = app.getByRole("list", { name: "Queued follow-ups" }).getByRole("listitem");
    await send(pane(app), "Never mind");
    await expect(composer(app)).toHaveValue("");
    await send(pane(app), "Then");
    await expect(queued).toHaveText(["Never mind", "Then"]);
    await expect(composer(app)).toHaveValue("");
    await button(queued.first(), "Remove").click();
    await expect(queued).toHaveCount(1);
    await button(queued, "Edit").click();
    await expect(composer(app)).toHaveValue("Then");
    await app.keyboard.type(" PLAY:next");
    await app.keyboard.press("Enter");
    await expect(queued).toHaveText(["Then PLAY:next"]);
    await expect(composer(app)).toHaveValue("");
    await composer(app).fill("Mind the walrus");
    await button(app, "Steer").click();
    await expect(composer(app)).toHaveValue("");
    await stage.openGate("look");
    await turnsEnded(pane(app), 2);
    await expect(app.locator('[data-item="user"]')).toHaveText([
      /What is this/,
      /During the turn.*Mind the walrus/,
      "Then PLAY:next",
    ]);

    await composer(app).fill("/compa");
    await expect(app.getByRole("option", { selected: true })).toContainText("/compact");
    await composer(app).press("Enter");
    await expect(composer(app)).toHaveValue("/compact ");
    await composer(app).clear();
    await pick(app, /context$/, "Compact");
    await expect(app.locator('[data-item="notice"]').last()).toContainText("Context shortened.");
  });

  test(`${engine} proposes a plan, keeps a rule, delegates and is forked`, async ({ stage, app }) => {
    await stage.script("first", [
      { tool: { propose: "Remove the **cart**." } },
      { say: "I will think again." },
    ]);
    await stage.script("second", [
      { tool: { propose: "## Notes\n\n1. Add a note\n2. Have it checked" } },
      {
        tool: {
          todos: [
            { text: "Add a note", status: "in_progress" },
            { text: "Have it checked", status: "pending" },
          ],
        },
      },
      { tool: { escalated_shell: "touch note.txt" } },
      { tool: { escalated_shell: "touch note.txt" } },
      { tool: { agent: "PLAY:helper" } },
      { say: "Added." },
    ]);
    await stage.script("helper", [
      { tool: { shell: "ls src" } },
      { say: "The note is fine.", gate_after: { name: "helper" } },
    ]);
    await stage.script("recall", [{ say: "I remember." }]);
    const proposal = app.getByRole("group", { name: "Proposed plan" });

    await choose(pane(app), "Engine", engine);
    await button(app, "Mode: Default").click();
    await app.getByRole("menuitemradio", { name: "Plan", exact: true }).click();
    await send(pane(app), "Remember the heron. PLAY:first");
    await expect(proposal.getByRole("strong").last()).toHaveText("cart");
    await button(proposal, "Keep planning with a note").click();
    await proposal.getByRole("textbox").fill("The cart stays");
    await app.keyboard.press("Enter");
    await turnsEnded(pane(app));
    await expect(app.getByRole("log")).toContainText(/Sent back.*The cart stays/);

    await send(pane(app), "PLAY:second");
    await button(sidebar(app), "Needs you 1").click();
    await button(proposal, "Approve").click();
    await button(permission(app), "Always allow").click();
    await expect(app.getByRole("menu")).toContainText("touch note.txt");
    await app.getByRole("menuitem", { name: "In this project" }).click();
    await button(app, "Close").click();
    await expect(app.locator(".nested")).toContainText(/ls src.*cart\.js/);
    await expect(button(app, /^0 of 2 Add a note/)).toBeVisible();
    await stage.openGate("helper");
    await expect(answers(app).last()).toHaveText("Added.");
    await expect(button(app, "Mode: Default")).toBeEnabled();
    await expect(button(app, "Hand off")).toBeInViewport({ ratio: 1 });

    await pick(app, "More actions", "Continue in the terminal");
    await expect(app.getByRole("dialog").getByRole("code")).toContainText(/^cd .*shop && .*resume/);
    await app.keyboard.press("Escape");
    await pick(app, "More actions", "Fork");
    await send(pane(app, 1), "PLAY:recall");
    expect((await stage.reached("recall", 0)).text).toContain("heron");
    await expect(answers(pane(app, 1)).last()).toHaveText("I remember.");
    await expect(pane(app, 1)).not.toContainText("Handed off");
    await expect(pane(app, 0)).not.toContainText("I remember.");

    await button(sidebar(app), "Settings").click();
    const rules = app.getByRole("list", { name: /^Always allowed/ });
    await button(rules.getByRole("listitem").filter({ hasText: "touch note.txt" }), "Remove").click();
    await expect(rules).toContainText("Nothing yet.");
  });
}

test.describe("with a subscription", () => {
  test.use({ flags: ["--subscribed"] });

  test("sessions from the engines' own command lines are imported once, and go on", async ({
    stage,
    app,
  }) => {
    await stage.script("recall", [{ say: "I remember." }]);
    await Promise.all([
      stage.engine("claude", "-p", "Remember the walrus"),
      stage.engine("codex", "exec", "Remember the heron"),
    ]);
    await button(sidebar(app), "Import sessions").click();
    const dialog = app.getByRole("dialog");
    await dialog.getByRole("checkbox", { name: /walrus.*Claude Code/ }).check();
    await button(dialog, "Import 1 session").click();
    await expect(dialog).toContainText("1 new · 1 already here");
    await choose(dialog, "Engine", "Codex");
    await expect(dialog).toContainText("1 new · 0 already here");
    await dialog.getByRole("checkbox", { name: "Select all" }).check();
    await button(dialog, "Import 1 session").click();
    await choose(dialog, "Engine", "All engines");
    await expect(dialog).toContainText("0 new · 2 already here");

    await button(dialog, /walrus/).click();
    await expect(sidebar(app).getByRole("region", { name: "Codex" })).toContainText("heron");
    await send(pane(app), "PLAY:recall");
    expect((await stage.reached("recall", 0)).text).toContain("walrus");
    await button(sidebar(app).getByRole("region", { name: "Claude Code" }), /% of limit$/).click();
    await expect(app.getByRole("menu")).toContainText(/5-hour limit.*Resets/);
  });
});
