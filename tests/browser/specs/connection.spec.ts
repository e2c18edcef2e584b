import { button, composer, pane, send, sidebar, turnsEnded } from "../support/app";
import { expect, test } from "../support/fixtures";

test("a prompt whose reply was lost with the connection is sent again, and runs once", async ({ app }) => {
  const sends: { id: number; key: string }[] = [];
  await app.routeWebSocket("**/ws", (socket) => {
    const host = socket.connectToServer();
    socket.onMessage((message) => {
      const call = JSON.parse(String(message));
      if (call.method === "session/send") sends.push(call);
      host.send(message);
    });
    host.onMessage(async (message) => {
      if (sends.length === 1 && JSON.parse(String(message)).id === sends[0]?.id) await socket.close();
      else socket.send(message);
    });
  });
  await app.reload();

  await send(pane(app), "Only once");
  await turnsEnded(pane(app));
  expect(sends).toEqual([sends[0], sends[0]]);
  await expect(app.locator('[data-item="user"]')).toHaveText(["Only once"]);
  await expect(composer(app)).toHaveValue("");
});

test("a prompt that is sent while the host is away waits for it", async ({ stage, app }) => {
  await stage.troupe("host", "stop");
  await expect(app.getByText("Reconnecting")).toBeVisible();
  await send(pane(app), "Are you there?");
  await expect(composer(app)).toHaveValue("Are you there?");

  await stage.troupe("host", "start");
  await turnsEnded(pane(app));
  await expect(button(sidebar(app), /^Are you there/)).toBeVisible();
});
