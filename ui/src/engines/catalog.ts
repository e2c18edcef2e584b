// What each engine offers in a project. Asking starts the engine, so nothing here asks by itself.

import { createStore } from "solid-js/store";
import { query } from "../api/connection";
import { toApiError } from "../api/error";
import type { ApiError, Catalog, EngineId } from "../api/protocol.generated";
import { project } from "../workspace/layout";

interface Asked {
  catalog?: Catalog;
  error?: ApiError;
  busy?: boolean;
}

const [asked, setAsked] = createStore<Record<string, Asked | undefined>>({});

export function catalogOf(engine: EngineId): Asked {
  return asked[keyOf(engine)] ?? {};
}

/** What is known stays in view meanwhile. The host answers at once if the engine has told already. */
export async function askForCatalog(engine: EngineId): Promise<void> {
  const [key, path] = [keyOf(engine), project()];
  if (path === null || asked[key]?.busy) return;
  setAsked(key, { busy: true, error: undefined });
  try {
    setAsked(key, { catalog: await query("engine/catalog", { engine, project: path }), busy: false });
  } catch (failure) {
    setAsked(key, { error: toApiError(failure), busy: false });
  }
}

function keyOf(engine: EngineId): string {
  return `${engine} ${project()}`;
}
