// Makes docs/screenshot.png from the demo.

import { join } from "node:path";
import { allow, button, pane, permission, startSession, turnsEnded } from "../support/app";
import { expect, test } from "../support/fixtures";
import { CHECKOUT } from "../support/stage";

test.use({ flags: ["--demo"], colorScheme: "dark" });

test("two sessions side by side", async ({ stage, page }) => {
  await page.goto(await stage.link());
  const [left, right] = [pane(page, 0), pane(page, 1)];
  await startSession(left, "Claude Code", "The cart's item count is wrong. Find out why.");
  await allow(left, "src/cart.js");
  await turnsEnded(left);
  await button(left, "Open a new pane beside").click();
  await startSession(right, "Codex", "Some prices lose a digit. Fix it.");
  await expect(permission(right)).toContainText("padStart");

  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(CHECKOUT, "docs/screenshot.png") });
});
