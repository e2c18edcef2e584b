import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { button, choose, composer, pane, pick, send, sidebar, turnsEnded } from "../support/app";
import { expect, test } from "../support/fixtures";

test("a role that is bound to an engine and a model uses them", async ({ stage, app }) => {
  await stage.script("explore", [{ say: "Mapped." }]);
  await button(sidebar(app), "Settings").click();
  const explorer = app.getByRole("listitem", { name: "explorer" });
  await expect(explorer).toContainText("Read-only");
  await choose(explorer, "Engine", "Codex");
  await pick(explorer, "Model: Default", "Another model…");
  await app.getByRole("textbox", { name: "Model" }).fill("small-model");
  await app.keyboard.press("Enter");
  await expect(button(explorer, "Model: small-model")).toBeVisible();
  await button(explorer, "What keeps a role read-only").click();
  await expect(app.getByRole("menu")).toContainText("The fence keeps it from writing");
  await app.keyboard.press("Escape");
  await button(explorer, "Read the prompt").click();
  await expect(app.getByRole("dialog", { name: "explorer" }).getByRole("paragraph").first()).toBeVisible();

  await app.reload();
  await expect(button(explorer, "Engine: Codex")).toBeVisible();
  await button(sidebar(app), "New session").click();
  await choose(pane(app), "Role", "explorer");
  await send(pane(app), "PLAY:explore");
  expect(await stage.reached("explore", 0)).toMatchObject({
    engine: "codex",
    text: expect.stringContaining("small-model"),
  });
});

test("the default engine is chosen, and the engines' models are tested", async ({ app }) => {
  await button(sidebar(app), "Settings").click();
  await choose(pane(app), "Default engine", "Codex");
  await expect(button(app.getByRole("listitem", { name: "coder" }), "Engine: Codex · default")).toBeVisible();
  await button(app, "Test the models").click();
  await expect(app.getByText("Its model answered")).toHaveCount(2);

  await button(app, "Close").click();
  await expect(composer(app)).toHaveAttribute("placeholder", "Ask Codex");
});

test("an engine is turned off, and a profile is added, used and removed", async ({ stage, app }) => {
  await stage.script("hello", [{ say: "Hello." }]);
  await button(sidebar(app), "Settings").click();
  await app.getByRole("switch", { name: "Use Codex" }).uncheck();
  await expect(sidebar(app).getByRole("heading")).toHaveText(["Claude Code"]);

  await button(app, "Add an engine").click();
  const dialog = app.getByRole("dialog");
  const field = (name: string) =>
    dialog.getByLabel(name, { exact: true }).and(dialog.locator("input")).last();
  await field("Name").fill("Codex");
  await expect(dialog).toContainText("Another engine has this id.");
  await field("Name").fill("At work");
  await button(dialog, "Add a variable").click();
  await field("Variable").fill("ANTHROPIC_MODEL");
  await field("Value").fill("work-model");
  await button(dialog, "Add a secret").click();
  await field("Variable").fill("RELAY_TOKEN");
  await field("Value").fill("walrus");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText(
    /keyring cannot be used.*TROUPE_SECRET_AT_WORK_RELAY_TOKEN/,
  );
  expect(await readFile(join(stage.data, "config.toml"), "utf8")).not.toContain("walrus");
  await button(dialog, "Remove").last().click();
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();

  await button(sidebar(app), "New At work session").click();
  await expect(pane(app).locator(".engine-dot").first()).toHaveAttribute("data-engine", "claude");
  await send(pane(app), "PLAY:hello");
  expect((await stage.reached("hello", 0)).text).toContain("work-model");
  await turnsEnded(pane(app));

  await button(sidebar(app), "Settings").click();
  const entry = app.getByRole("listitem", { name: "At work" });
  await button(entry, /^At work.*Billed/).click();
  await expect(entry.getByRole("group", { name: "Abilities" })).toContainText("Plan mode");
  await button(entry, "Edit").click();
  await expect(field("Value")).toHaveValue("work-model");
  await choose(dialog, "Based on", "Any ACP agent");
  await expect(button(dialog, "Save")).toBeDisabled();
  await field("Command").fill("goose");
  await button(dialog, "Save").click();
  await expect(entry).toContainText(/ACP agent.*Not installed/);
  await button(entry, "Remove").click();
  await button(dialog, "Remove").click();
  await expect(entry).toBeHidden();
  await expect(button(sidebar(app), /^PLAY:hello/)).toBeVisible();
});

test.describe("on a narrow, dark screen in Chinese", () => {
  test.use({
    locale: "zh-CN",
    colorScheme: "dark",
    viewport: { width: 390, height: 840 },
    flags: ["--demo"],
  });

  test("language and theme follow the system until they are set", async ({ stage, page }) => {
    await page.goto(await stage.link());
    await expect(page.getByRole("note")).toContainText("scripted");
    await expect(page.locator("body")).toHaveCSS("background-color", "rgb(19, 20, 23)");
    await expect(button(page, "发送")).toBeInViewport({ ratio: 1 });

    await button(page, "显示侧边栏").click();
    await button(sidebar(page), "设置").click();
    await expect(sidebar(page)).toBeHidden();
    await choose(pane(page), "主题", "浅色");
    await choose(pane(page), "语言", "English");
    await page.reload();
    await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
    await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  });
});
