import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { addProject, askForPlan, button, composer, pane, sidebar, startSession } from "../support/app";
import { expect, test } from "../support/fixtures";

const SCRIPT_BUDGET_BYTES = 190_000;

test("a link works once, and the browser that used it stays signed in", async ({ stage, page, browser }) => {
  const link = await stage.link();
  await page.goto(new URL(link).origin);
  await expect(page.getByText("troupe open")).toBeVisible();

  await page.goto(link);
  await expect(page.getByRole("heading", { name: "Welcome to Troupe" })).toBeVisible();
  expect(page.url()).not.toContain("link=");

  const again = await page.context().newPage();
  await again.goto(link);
  await expect(again.getByRole("heading", { name: "Welcome to Troupe" })).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(link);
  await expect(stranger.getByText("troupe open")).toBeVisible();
  await stranger.close();
});

test("a project is picked by browsing, within the budget for scripts", async ({ stage, page }) => {
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
  await page.goto(await stage.link());
  await expect(page.getByRole("listitem")).toHaveText([/Claude Code.*Ready/, /Codex.*Ready/]);
  await expect(button(page, /^Not installed.*Gemini CLI/)).toHaveAttribute("aria-expanded", "false");

  await button(page, "Add a project").click();
  const path = page.getByRole("textbox", { name: "Folder path" });
  await expect(path).toHaveValue(join(stage.root, "home"));
  await path.fill(join(stage.root, "nowhere"));
  await button(page, "Add this folder").click();
  await expect(page.getByRole("alert")).toContainText("nowhere");

  await button(page, "Parent folder").click();
  await button(page, /^shop/).click();
  await expect(page.getByText("This is a git repository.")).toBeVisible();
  await button(page, "Add this folder").click();
  await expect(composer(page)).toBeFocused();
  await expect(button(page, "Project: shop")).toBeVisible();

  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(SCRIPT_BUDGET_BYTES);
});

test("a folder that is no repository keeps the goal, and can be removed", async ({ stage, app }) => {
  const notes = join(stage.root, "notes");
  await mkdir(notes);
  await composer(app).fill("A draft for the shop");
  await button(app, "Project: shop").click();
  await app.getByRole("menuitem", { name: "Add a project" }).click();
  await addProject(app, notes);

  await askForPlan(app, "Sort the notes");
  await expect(app.getByRole("alert")).toContainText("This folder is not a git repository");
  await app.reload();
  await expect(composer(app)).toHaveValue("Sort the notes");

  await button(app, "Project: notes").click();
  await app.getByRole("menuitem", { name: "Remove notes" }).click();
  await button(app, "Remove").click();
  await expect(button(app, "Project: shop")).toBeVisible();
  await expect(composer(app)).toHaveValue("A draft for the shop");
});

test.describe("with no engine ready", () => {
  test.use({ flags: ["--without=codex", "--signed-out=claude"] });

  test("each engine shows its step, and a prompt is not lost", async ({ app }) => {
    await expect(button(sidebar(app), "Sign in")).toBeVisible();
    await expect(sidebar(app).getByRole("heading")).toHaveText(["Claude Code"]);

    for (const [engine, headline, remedy] of [
      ["Claude Code", "The engine is signed out", "login"],
      ["Codex", "The engine is not installed", "npm install -g @openai/codex"],
    ] as const) {
      await button(sidebar(app), "New session").click();
      await startSession(pane(app), engine, `Hello, ${engine}`);
      await expect(app.getByRole("alert")).toContainText(headline);
      await expect(app.getByRole("alert").getByRole("code").last()).toContainText(remedy);

      await button(app, "Send again").click();
      await expect(app.locator('[data-item="user"]')).toHaveText([`Hello, ${engine}`, `Hello, ${engine}`]);
    }

    await button(sidebar(app), "Install").click();
    await expect(app.getByRole("listitem", { name: "Claude Code" })).toHaveText(/Signed out.*login/);
    await expect(app.getByRole("listitem", { name: "Codex" })).toHaveText(/Not installed.*npm install/);
  });
});
