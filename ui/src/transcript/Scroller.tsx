// Virtualised history above a plain tail, which can stream without being measured.

import { createEffect, createMemo, For, type JSX, on, Show, untrack } from "solid-js";
import { Virtualizer } from "virtua/solid";
import { t } from "../i18n";
import { IconButton } from "../kit/Button";
import { createFollower } from "../kit/follow";
import { ArrowDownIcon } from "../kit/icons";
import type { Row } from "./rows";

/** Few, so that a session opens with little more rendered than is in view. */
const FIRST_TAIL_ROWS = 6;
const TAIL_ROWS = 24;
const TYPICAL_ROW_PX = 80;

interface ScrollerProps {
  rows: Row[];
  /** A new turn brings the view back to the end. */
  turn: number | undefined;
  wantsOlder: boolean;
  onNearTop: () => void;
  children: (row: Row) => JSX.Element;
}

interface Split {
  history: Row[];
  tail: Row[];
  /** Rows were added above, so the position must be kept from the end. */
  prepended: boolean;
}

export function Scroller(props: ScrollerProps) {
  const { following, nearTop, jumpToEnd, attach } = createFollower();
  let viewport: HTMLElement | undefined;

  const split = createMemo<Split>(
    (before) => {
      const { rows } = props;
      const kept = rows.findIndex((row) => row === before.tail[0]);
      // A row that moves into the history is rendered anew, which must not happen under the reader's eyes.
      const mayMove = untrack(following) && getSelection()?.type !== "Range";
      const moves = kept < 0 || (mayMove && rows.length - kept > 2 * TAIL_ROWS);
      const start = moves ? Math.max(0, rows.length - (kept < 0 ? FIRST_TAIL_ROWS : TAIL_ROWS)) : kept;
      const prepended = !moves && rows[0] !== (before.history[0] ?? before.tail[0]);
      return { history: rows.slice(0, start), tail: rows.slice(start), prepended };
    },
    { history: [], tail: [], prepended: false },
  );

  createEffect(on(() => props.turn, jumpToEnd, { defer: true }));
  createEffect(() => props.wantsOlder && nearTop() && untrack(props.onNearTop));

  return (
    <>
      <div
        ref={(element) => attach((viewport = element))}
        class="scroller"
        role="log"
        aria-label={t().session.transcript}
        aria-live="off"
        tabindex="0"
      >
        <div class="column">
          <Virtualizer
            data={split().history}
            shift={split().prepended}
            scrollRef={viewport}
            itemSize={TYPICAL_ROW_PX}
          >
            {(row) => props.children(row)}
          </Virtualizer>
          <For each={split().tail}>{(row) => props.children(row)}</For>
        </div>
      </div>
      <Show when={!following()}>
        <IconButton class="to-end" icon={ArrowDownIcon} label={t().session.toEnd} onClick={jumpToEnd} />
      </Show>
    </>
  );
}
