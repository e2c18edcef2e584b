import { allow, answers, button, composer, pane, startSession, turnsEnded } from "../support/app";
import { expect, test } from "../support/fixtures";

test("what an engine writes never becomes HTML, an image or a script link", async ({ stage, app }) => {
  const say = [
    "<script>document.title = 'ran'</script>",
    'Inline <img src="x" onerror="document.title = \'ran\'"> and &lt;b&gt; &amp; more.',
    "![chart](https://shop.example/chart.png) [run](javascript:alert(1)) [docs](https://shop.example/docs)",
  ].join("\n\n");
  await stage.script("markup", [{ think: "<b>bold</b>", say }]);
  await startSession(pane(app), "Claude Code", "<i>slanted</i> PLAY:markup");
  await turnsEnded(pane(app));

  await expect(answers(app)).toContainText("<script>document.title = 'ran'</script>");
  await expect(answers(app)).toContainText("and <b> & more.");
  await expect(app.locator("main script, main img, main b, main i")).toHaveCount(0);
  await expect(app.getByRole("link")).toHaveText(["chart", "docs"]);
  await expect(app.getByRole("link", { name: "docs" })).toHaveAttribute("target", "_blank");
  await expect(app).toHaveTitle("Troupe");
});

test("the Enter that ends an input method's composition does not send", async ({ app }) => {
  await composer(app).fill("你好");
  const chromium = { key: "Enter", keyCode: 13, isComposing: true };
  const webkit = { key: "Enter", keyCode: 229, isComposing: false };
  await composer(app).dispatchEvent("compositionstart");
  await composer(app).dispatchEvent("keydown", chromium);
  await composer(app).dispatchEvent("compositionend");
  await composer(app).dispatchEvent("keydown", webkit);

  await composer(app).press("Shift+Enter");
  await composer(app).pressSequentially("world");
  await composer(app).press("Enter");
  await expect(app.locator('[data-item="user"]')).toHaveText("你好\nworld");
  await expect(composer(app)).toHaveValue("");
});

test("the view follows the stream until the user scrolls up", async ({ stage, app }) => {
  const paragraphs = (name: string) =>
    Array.from({ length: 60 }, (_, index) => `${name} ${index}.`).join("\n\n");
  await stage.script("long", [
    { say: paragraphs("Early"), tool: { read: "README.md" } },
    { gate: { name: "rest" }, say: paragraphs("Late") },
  ]);
  await startSession(pane(app), "Claude Code", "PLAY:long");
  await stage.reached("long", 1);
  await expect(app.getByText("Early 59.")).toBeInViewport();

  await app.getByRole("log").hover();
  await app.mouse.wheel(0, -10_000);
  await expect(app.getByText("Early 0.")).toBeInViewport();
  await stage.openGate("rest");
  await turnsEnded(pane(app));
  await expect(app.getByText("Early 0.")).toBeInViewport();

  await button(app, "Jump to the end").click();
  await expect(app.getByText("Late 59.")).toBeInViewport();
});

test("a command's output is followed while it runs", async ({ stage, app }) => {
  const command = "for n in $(seq 1 1000000); do echo row $n; [ $n -lt 300 ] || sleep 1; done";
  await stage.script("count", [{ tool: { escalated_shell: command } }]);
  await startSession(pane(app), "Codex", "PLAY:count");
  await allow(app, "seq 1");
  await expect(app.getByText(/^row 3\d[1-9]$/).last()).toBeInViewport();
  await button(app, "Stop").click();
  await turnsEnded(pane(app));
});

test("a huge diff and a huge output are whole, with little of them in the page", async ({ stage, app }) => {
  const text = Array.from({ length: 5000 }, (_, index) => `row ${index + 1}\n`).join("");
  await stage.script("huge", [
    { tool: { write: { path: "rows.txt", text } } },
    { tool: { shell: "seq 1 30000" } },
  ]);
  await startSession(pane(app), "Codex", "PLAY:huge");

  const showsEnd = async (name: string, last: string) => {
    const lines = app.getByRole("group", { name });
    await expect(async () => {
      await lines.evaluate((element) => element.scrollTo(0, element.scrollHeight));
      expect(await lines.getByText(last, { exact: true }).count()).toBe(1);
    }).toPass();
    expect(await app.locator("main *").count()).toBeLessThan(1000);
  };
  await showsEnd("Changes to rows.txt", "row 5000");
  await allow(app, "rows.txt");
  await allow(app, "seq 1 30000");
  await button(app, /^Show the whole output/).click();
  await showsEnd("Output", "30000");
});

test("a long session opens by its link at the end, and loads older pages on the way up", async ({
  stage,
  page,
}) => {
  const steps = Array.from({ length: 80 }, (_, index) => ({
    think: `Thought ${index}.`,
    say: `Answer ${index}.`,
    tool: { read: "README.md" },
  }));
  await stage.script("long", [...steps, { say: "The last word." }]);
  const { id } = await stage.troupe<{ id: string }>(
    "chat",
    "--engine",
    "claude",
    "The first word. PLAY:long",
  );

  await page.goto(`${await stage.link()}&session=${id}`);
  await expect(page.getByText("The last word.")).toBeInViewport();
  await page.getByRole("log").hover();
  await expect(async () => {
    await page.mouse.wheel(0, -1500);
    expect(await page.locator('[data-item="user"]').count()).toBe(1);
  }).toPass({ intervals: [50] });
  expect(await page.locator("[data-item]").count()).toBeLessThan(100);
});
