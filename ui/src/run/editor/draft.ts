// The plan as the user edits it. It is saved behind the typing, and the host's echo never changes it.

import { type Accessor, createEffect, createSignal, on, onCleanup } from "solid-js";
import { createStore, reconcile, type SetStoreFunction } from "solid-js/store";
import { mutate } from "../../api/connection";
import { toApiError } from "../../api/error";
import type { ApiError, Plan, Run } from "../../api/protocol.generated";
import { toastError } from "../../kit/Toasts";

const SAVE_DELAY_MS = 250;

export interface PlanDraft {
  plan: Plan;
  edit: SetStoreFunction<Plan>;
  /** Rises when somebody else's edit has replaced the plan. */
  revision: Accessor<number>;
  saved: Accessor<boolean>;
  error: Accessor<ApiError | undefined>;
}

export function createPlanDraft(run: Run): PlanDraft {
  const remote = () => JSON.stringify(run.plan);
  const [plan, edit] = createStore<Plan>(JSON.parse(remote()));
  const local = () => JSON.stringify(plan);

  /** The text of the plan that the host was last sent, or sent. */
  const [agreed, setAgreed] = createSignal(local());
  const [revision, setRevision] = createSignal(1);
  const [error, setError] = createSignal<ApiError>();
  const echoes = new Set<string>();
  let saves = Promise.resolve();
  let timer = 0;

  async function save(): Promise<void> {
    const text = local();
    if (text === agreed() || run.status !== "confirming") return;
    const stored = await mutate("run/edit", { run: run.id, plan: JSON.parse(text) });
    echoes.add(JSON.stringify(stored.plan));
    setAgreed(text);
    setError(undefined);
  }

  /** One at a time, because the host may handle calls in any order. */
  function queueSave(onFailure: (failure: unknown) => void): void {
    clearTimeout(timer);
    saves = saves.then(save).catch(onFailure);
  }

  createEffect(
    on(local, () => {
      clearTimeout(timer);
      timer = window.setTimeout(queueSave, SAVE_DELAY_MS, (failure: unknown) =>
        setError(toApiError(failure)),
      );
    }),
  );
  onCleanup(() => queueSave(toastError));

  createEffect(
    on(remote, (text) => {
      if (local() !== agreed() || text === local() || echoes.has(text)) return;
      edit(reconcile(JSON.parse(text)));
      setAgreed(local());
      echoes.clear();
      setRevision(revision() + 1);
    }),
  );

  return { plan, edit, revision, error, saved: () => local() === agreed() };
}
