// The engines and roles of this machine. The host sends no events for them, so they are asked for.

import { type Accessor, createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import { createStore } from "solid-js/store";
import { connectionStatus, query } from "../api/connection";
import type {
  Ability,
  Doctor,
  DoctorDepth,
  Engine,
  EngineId,
  Prerequisite,
  Probe,
  Role,
  Roles,
} from "../api/protocol.generated";
import { toastError } from "../kit/Toasts";
import { project } from "../workspace/layout";

const [doctor, setDoctor] = createSignal<Doctor>();
const [roles, setRoles] = createSignal<Roles>();
// Only the deeper examinations find these, and a lighter one must not wipe them.
const [keyring, setKeyring] = createSignal<Prerequisite>();
const [probes, setProbes] = createStore<Record<EngineId, Probe | null>>({});
export { doctor, keyring, probes, roles };

let lastAsked = 0;
let lastShown = 0;

export async function examine(depth: DoctorDepth): Promise<void> {
  const asked = ++lastAsked;
  const found = await query("host/doctor", { depth });
  if (found.keyring) setKeyring(found.keyring);
  if (depth === "probe") for (const { id, probe } of found.engines) setProbes(id, probe);
  // A slow examination knows nothing of a setting that was changed while it ran.
  if (asked > lastShown) setDoctor(found);
  lastShown = Math.max(lastShown, asked);
  // The default engine is the first that is ready.
  await loadRoles();
}

export function engineChanged(id: EngineId): Promise<void> {
  setProbes(id, null);
  return examine("cached");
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

/** Installed and turned on, though perhaps not ready. */
export function isPresent(engine: Engine): boolean {
  return engine.status !== "missing" && engine.status !== "disabled";
}

export function can(id: EngineId | null, ability: Ability): boolean {
  return findEngine(id)?.abilities.includes(ability) ?? false;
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
