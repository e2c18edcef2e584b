import { Index, Show } from "solid-js";
import { Virtualizer } from "virtua/solid";
import { createFollower } from "./follow";
import type { Line } from "./lines";

const MOST_PLAIN_LINES = 200;
const MOST_PLAIN_CHARACTERS = 20_000;

/**
 * Output or a diff, whole and wrapped. Of a long one, only what is in view is in the document.
 * One that is still growing when it appears keeps its end in view.
 */
export function LineList(props: { lines: Line[]; label: string; growing?: boolean }) {
  const isLong = () =>
    props.lines.length > MOST_PLAIN_LINES ||
    props.lines.reduce((sum, line) => sum + line.text.length, 0) > MOST_PLAIN_CHARACTERS;

  let viewport: HTMLElement | undefined;
  const attach = (element: HTMLElement) => {
    viewport = element;
    if (props.growing) createFollower().attach(element);
  };

  return (
    <div ref={attach} class="lines" role="group" aria-label={props.label} tabindex="0">
      <div>
        <Show when={isLong()} fallback={<Index each={props.lines}>{(line) => <Row line={line()} />}</Index>}>
          <Virtualizer scrollRef={viewport} data={props.lines.map((_, index) => index)}>
            {(index) => <Row line={props.lines[index]} />}
          </Virtualizer>
        </Show>
      </div>
    </div>
  );
}

function Row(props: { line: Line | undefined }) {
  return (
    <div class="line" data-kind={props.line?.kind}>
      {props.line?.text}
    </div>
  );
}
