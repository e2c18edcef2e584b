import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error("Chromium was not found. Install it, or set CHROMIUM to its path.");
  return found;
}

export default defineConfig({
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  // Real engines start slowly on a small, busy machine. No test waits for these to pass.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    locale: "en-US",
    viewport: { width: 1440, height: 860 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium() },
  },
  projects: [
    { name: "units", testDir: "units" },
    { name: "specs", testDir: "specs" },
    { name: "screenshot", testDir: "screenshot" },
  ],
});
