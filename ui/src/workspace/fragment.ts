// Links into the page: `#link=CODE`, `#session=ID` and `#run=ID`.

import { type Accessor, createEffect, createSignal, onCleanup } from "solid-js";
import { connectionStatus, query } from "../api/connection";
import { toastError } from "../kit/Toasts";
import { dispatchNow } from "../state/host";
import { openRun, openSession, switchProject } from "./layout";

/** Removes the value from the address, so that neither a reload nor the history repeats it. */
export function takeFromFragment(name: string): string | null {
  const values = new URLSearchParams(location.hash.slice(1));
  const value = values.get(name);
  if (value === null) return null;
  values.delete(name);
  history.replaceState(null, "", values.size > 0 ? `#${values}` : location.pathname);
  return value;
}

/** Tells whether the page is still on its way to what it was opened for. */
export function followLinks(): Accessor<boolean> {
  const [arriving, setArriving] = createSignal(location.hash !== "");
  const follow = () => {
    if (connectionStatus() === "locked" && location.hash.includes("link=")) return location.reload();
    if (connectionStatus() !== "online") return;
    takeFromFragment("link");
    void openTarget()
      .catch(toastError)
      .finally(() => setArriving(false));
  };
  createEffect(follow);
  addEventListener("hashchange", follow);
  onCleanup(() => removeEventListener("hashchange", follow));
  return arriving;
}

async function openTarget(): Promise<void> {
  const session = takeFromFragment("session");
  const run = takeFromFragment("run");
  if (session) {
    const page = await query("session/get", { session });
    dispatchNow({ type: "page", page });
    switchProject(page.session.project);
    openSession(session, "here");
  } else if (run) {
    switchProject((await query("run/get", { run })).project);
    openRun(run);
  }
}
