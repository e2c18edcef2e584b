// Errors of actions that have no place of their own to show them. They stay until they are dismissed.

import { createSignal, For } from "solid-js";
import { toApiError } from "../api/error";
import type { ApiError } from "../api/protocol.generated";
import { t } from "../i18n";
import { XIcon } from "./icons";
import { ErrorNote } from "./Note";

const MOST_SHOWN = 3;

const [errors, setErrors] = createSignal<ApiError[]>([]);

export function toastError(failure: unknown): void {
  const error = toApiError(failure);
  setErrors((shown) =>
    [...shown.filter(({ message }) => message !== error.message), error].slice(-MOST_SHOWN),
  );
}

export function Toasts() {
  return (
    <div class="toasts">
      <For each={errors()}>
        {(error) => (
          <div class="toast">
            <ErrorNote error={error} />
            <button
              type="button"
              class="icon-button"
              aria-label={t().common.dismiss}
              onClick={() => setErrors((shown) => shown.filter((other) => other !== error))}
            >
              <XIcon />
            </button>
          </div>
        )}
      </For>
    </div>
  );
}
