// The engines and roles of this machine. The host sends no events for them, so they are asked for.

import { type Accessor, createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import { connectionStatus, query } from "../api/connection";
import type { Doctor, DoctorDepth, Engine, EngineId, Role, Roles } from "../api/protocol.generated";
import { toastError } from "../kit/Toasts";
import { project } from "../workspace/layout";

const [doctor, setDoctor] = createSignal<Doctor>();
const [roles, setRoles] = createSignal<Roles>();
export { doctor, roles };

export async function examine(depth: DoctorDepth): Promise<void> {
  setDoctor(await query("host/doctor", { depth }));
  // The default engine is the first that is ready.
  await loadRoles();
}

export async function loadRoles(): Promise<void> {
  const asked = project();
  const found = await query("role/list", { project: asked });
  if (asked === project()) setRoles(found);
}

/** Looking at engines starts their programs, so it waits until the page has something to show. */
export function keepEnginesCurrent(ready: Accessor<boolean>): void {
  const due = createMemo(() => ready() && connectionStatus() === "online");
  createEffect(on(due, () => due() && examine("cached").catch(toastError)));
  createEffect(on(project, () => due() && loadRoles().catch(toastError), { defer: true }));

  // The user may be back from installing or signing in.
  const lookAgain = () => {
    if (engines().some((engine) => engine.status !== "ready")) examine("cached").catch(toastError);
  };
  addEventListener("focus", lookAgain);
  onCleanup(() => removeEventListener("focus", lookAgain));
}

export function engines(): Engine[] {
  return doctor()?.engines ?? [];
}

export function findEngine(id: EngineId | null | undefined): Engine | undefined {
  return engines().find((engine) => engine.id === id);
}

export function engineName(id: EngineId): string {
  return findEngine(id)?.name ?? id.charAt(0).toUpperCase() + id.slice(1);
}

export function findRole(name: string | null): Role | undefined {
  return roles()?.roles.find((role) => role.name === name);
}

/** The engine that the host picks for a role when none is named. */
export function engineOfRole(name: string | null): EngineId | null {
  return findRole(name)?.engine ?? roles()?.default_engine ?? null;
}
