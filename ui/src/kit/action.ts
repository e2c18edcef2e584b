import { type Accessor, createSignal } from "solid-js";
import { toApiError } from "../api/error";
import type { ApiError } from "../api/protocol.generated";

export interface Action<Arguments extends unknown[]> {
  /** Does nothing while an earlier start is still under way. */
  start: (...values: Arguments) => void;
  busy: Accessor<boolean>;
  /** Of the last start. */
  error: Accessor<ApiError | undefined>;
}

/** Something that the user starts and that may take time or fail. */
export function createAction<Arguments extends unknown[]>(
  work: (...values: Arguments) => Promise<unknown>,
): Action<Arguments> {
  const [busy, setBusy] = createSignal(false);
  const [error, setError] = createSignal<ApiError>();

  function start(...values: Arguments): void {
    if (busy()) return;
    setBusy(true);
    setError(undefined);
    work(...values)
      .catch((failure: unknown) => setError(toApiError(failure)))
      .finally(() => setBusy(false));
  }
  return { start, busy, error };
}
