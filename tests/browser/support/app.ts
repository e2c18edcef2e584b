// What a user does in the window, found by roles and names alone.

import { expect, type Locator, type Page } from "@playwright/test";

export type EngineName = "Claude Code" | "Codex";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function sidebar(page: Page): Locator {
  return page.getByRole("navigation");
}

export function pane(page: Page, index = 0): Locator {
  return page.getByRole("main").getByRole("region").nth(index);
}

export function composer(within: Page | Locator): Locator {
  return within.locator("[data-composer]");
}

export function answers(within: Page | Locator): Locator {
  return within.locator('[data-item="text"]');
}

export function permission(within: Page | Locator): Locator {
  return within.getByRole("group", { name: "Permission request" });
}

/** Waits for the request that shows this text. */
export async function allow(within: Page | Locator, text: string): Promise<void> {
  await button(permission(within).filter({ hasText: text }), "Allow").click();
}

export async function choose(within: Locator, label: string, option: string): Promise<void> {
  await button(within, new RegExp(`^${label}: `)).click();
  await within.page().getByRole("menuitemradio", { name: option, exact: true }).click();
  await expect(within.page().getByRole("menu")).toBeHidden();
}

export async function pick(within: Page | Locator, menu: string | RegExp, item: string): Promise<void> {
  const trigger = button(within, menu);
  await trigger.click();
  await trigger.page().getByRole("menuitem", { name: item, exact: true }).click();
}

export async function send(within: Locator, prompt: string): Promise<void> {
  await composer(within).fill(prompt);
  await composer(within).press("Enter");
}

export async function startSession(draft: Locator, engine: EngineName, prompt: string): Promise<void> {
  await choose(draft, "Engine", engine);
  await send(draft, prompt);
  await expect(draft.getByRole("log")).toBeVisible();
}

export async function turnsEnded(within: Locator, count = 1): Promise<void> {
  await expect(within.locator('[data-turn]:not([data-turn="running"])')).toHaveCount(count);
  await expect(button(within, "Send")).toBeVisible();
}

export async function addProject(page: Page, path: string): Promise<void> {
  const picker = page.getByRole("dialog", { name: "Add a project" });
  await expect(picker.getByRole("textbox")).not.toHaveValue("");
  await picker.getByRole("textbox").fill(path);
  await button(picker, "Add this folder").click();
  await expect(picker).toBeHidden();
}

export async function askForPlan(page: Page, goal: string): Promise<void> {
  await button(sidebar(page), "New team run").click();
  await page.getByRole("textbox", { name: "Goal" }).fill(goal);
  await button(page, "Draft a plan").click();
}

export function task(page: Page, title: string): Locator {
  return page.getByRole("group", { name: "Tasks" }).getByRole("button", { name: title });
}

export function details(page: Page): Locator {
  return page.getByRole("complementary");
}
