import { test as base, expect, type Page } from "@playwright/test";
import { addProject, button, composer } from "./app";
import { Stage } from "./stage";

interface Fixtures {
  /** For `troupe-stage serve`. */
  flags: string[];
  stage: Stage;
  /** Signed in, with the sample project added. */
  app: Page;
}

export { expect };

export const test = base.extend<Fixtures>({
  flags: [[], { option: true }],

  stage: async ({ flags }, use) => {
    const stage = await Stage.start(flags);
    await use(stage);
    await stage.stop();
  },

  // Whatever a test does, the page must throw nothing and ask nothing of anybody but its host.
  page: async ({ page }, use) => {
    const faults: string[] = [];
    const hosts = new Set<string>();
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on("request", (request) => hosts.add(new URL(request.url()).host));
    page.on("websocket", (socket) => hosts.add(new URL(socket.url()).host));
    await use(page);
    expect(faults).toEqual([]);
    expect([...hosts]).toEqual([expect.stringMatching(/^127\.0\.0\.1:\d+$/)]);
  },

  app: async ({ stage, page }, use) => {
    await page.goto(await stage.link());
    await button(page, "Add a project").click();
    await addProject(page, stage.project);
    await expect(composer(page)).toBeVisible();
    await use(page);
  },
});
