import { button, choose, composer, pane, send, sidebar } from "../support/app";
import { expect, test } from "../support/fixtures";

test("a role that is bound to an engine and a model uses them", async ({ stage, app }) => {
  await stage.script("explore", [{ say: "Mapped." }]);
  await button(sidebar(app), "Settings").click();
  const explorer = app.getByRole("listitem", { name: "explorer" });
  await expect(explorer).toContainText("Read-only");
  await choose(explorer, "Engine", "Codex");
  await explorer.getByRole("textbox", { name: "Model" }).fill("small-model");
  await app.keyboard.press("Enter");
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
