// Completes an engine's slash commands and skills. The focus never leaves the text.

import {
  type Accessor,
  createEffect,
  createMemo,
  createSignal,
  createUniqueId,
  For,
  type JSX,
  on,
  Show,
} from "solid-js";
import type { Choice, EngineId } from "../api/protocol.generated";
import { askForCatalog, catalogOf } from "../engines/catalog";
import { can } from "../engines/doctor";
import { CatalogState } from "../engines/tuning";
import { t } from "../i18n";
import { isComposing } from "../kit/keyboard";
import type { Stored } from "../state/storage";
import { matchingCommands, typedCommand } from "./commands";

interface Completion {
  List: () => JSX.Element;
  aria: Accessor<JSX.AriaAttributes>;
  onKeyDown: (event: KeyboardEvent) => void;
}

export function createCompletion(
  engine: Accessor<EngineId | null>,
  [text, setText]: Stored<string>,
): Completion {
  const id = createUniqueId();
  const [dismissed, setDismissed] = createSignal(false);
  const [active, setActive] = createSignal(0);
  const typed = createMemo(() => typedCommand(text()));
  /** The engine whose commands are on show. */
  const open = createMemo(() =>
    typed() !== undefined && !dismissed() && can(engine(), "commands") ? engine() : null,
  );
  const matches = createMemo(() => {
    const shown = open();
    return shown ? matchingCommands(catalogOf(shown).catalog?.commands ?? [], typed() ?? "") : [];
  });

  createEffect(on(open, (shown) => shown && askForCatalog(shown)));
  createEffect(
    on(typed, () => {
      setDismissed(false);
      setActive(0);
    }),
  );

  const complete = (command: Choice) => setText(`/${command.id} `);
  const move = (by: number) => setActive((active() + by + matches().length) % matches().length);

  function onKeyDown(event: KeyboardEvent): void {
    if (!open() || isComposing(event) || event.shiftKey) return;
    const command = matches()[active()];
    if (event.key === "Escape") setDismissed(true);
    else if (!command) return;
    else if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    // Enter on a name that is typed in full sends it.
    else if (event.key === "Tab" || (event.key === "Enter" && command.id !== typed())) complete(command);
    else return;
    event.preventDefault();
  }

  const List = () => (
    <Show when={open()}>
      {(shown) => (
        <div class="menu completion" onMouseDown={(event) => event.preventDefault()}>
          <div id={id} role="listbox" aria-label={t().commands.label}>
            <For each={matches()}>
              {(command, index) => (
                <div
                  ref={(row) =>
                    createEffect(() => index() === active() && row.scrollIntoView({ block: "nearest" }))
                  }
                  id={`${id}-${index()}`}
                  class="menu-item"
                  role="option"
                  aria-selected={index() === active()}
                  data-highlighted={index() === active() ? "" : undefined}
                  onPointerMove={() => setActive(index())}
                  onClick={() => complete(command)}
                >
                  <code class="fixed">/{command.id}</code>
                  <span class="hint truncate" title={command.description}>
                    {command.description}
                  </span>
                </div>
              )}
            </For>
          </div>
          <CatalogState engine={shown()} empty={matches().length === 0 ? t().commands.none : undefined} />
        </div>
      )}
    </Show>
  );
  const aria = () =>
    matches().length > 0 ? { "aria-controls": id, "aria-activedescendant": `${id}-${active()}` } : {};

  return { List, aria, onKeyDown };
}
