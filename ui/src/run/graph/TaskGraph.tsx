import { createMemo, createSignal, Index, type JSX, onCleanup, Show } from "solid-js";
import type { Contract, EngineId } from "../../api/protocol.generated";
import { EngineLabel } from "../../engines/EngineLabel";
import { t } from "../../i18n";
import type { Tone } from "../../kit/marks";
import { taskLabel } from "../contract";
import { type Arrangement, arrange, dependencyIndexes, NODE } from "./arrange";

/** Below this the text is hard to read, so the graph scrolls instead. */
const SMALLEST_SCALE = 0.7;

interface TaskGraphProps {
  tasks: Contract[];
  selected: number | undefined;
  onSelect: (index: number | undefined) => void;
  engineOf: (index: number) => EngineId | null | undefined;
  toneOf: (index: number) => Tone | undefined;
  /** The last line of a task's card. */
  children: (contract: () => Contract, index: number) => JSX.Element;
}

export function TaskGraph(props: TaskGraphProps) {
  const [room, setRoom] = createSignal({ width: Infinity, height: Infinity });
  const observer = new ResizeObserver(([entry]) => {
    if (entry) setRoom({ width: entry.target.clientWidth, height: entry.target.clientHeight });
  });
  onCleanup(() => observer.disconnect());

  const dependencies = createMemo(() => dependencyIndexes(props.tasks), [], {
    equals: (a, b) => JSON.stringify(a) === JSON.stringify(b),
  });
  const across = createMemo(() => arrange(dependencies(), "LR"));
  const down = createMemo(() => arrange(dependencies(), "TB"));
  const fit = ({ width, height }: Arrangement) => Math.min(1, room().width / width, room().height / height);
  const shown = createMemo(() =>
    fit(across()) < SMALLEST_SCALE && fit(down()) > fit(across()) ? down() : across(),
  );
  const scale = () => Math.max(SMALLEST_SCALE, fit(shown()));

  return (
    <div
      ref={(element) => observer.observe(element, { box: "border-box" })}
      class="graph"
      role="group"
      aria-label={t().run.graph}
      onClick={(event) => event.target.closest(".task-node") || props.onSelect(undefined)}
    >
      <div class="graph-room" style={box(shown(), scale())}>
        <div class="graph-sheet" style={{ ...box(shown(), 1), scale: scale() }}>
          <svg width={shown().width} height={shown().height} aria-hidden="true">
            <Index each={shown().edges}>
              {(edge) => (
                <path
                  d={edge().path}
                  classList={{
                    backwards: edge().backwards,
                    near: edge().from === props.selected || edge().to === props.selected,
                  }}
                />
              )}
            </Index>
          </svg>
          <Index each={props.tasks}>
            {(contract, index) => (
              <button
                type="button"
                class="task-node"
                data-state={props.toneOf(index)}
                aria-pressed={props.selected === index}
                style={{
                  ...box(NODE, 1),
                  left: `${shown().corners[index]?.x}px`,
                  top: `${shown().corners[index]?.y}px`,
                }}
                onClick={() => props.onSelect(index)}
              >
                <strong class="truncate" title={taskLabel(contract())}>
                  {taskLabel(contract())}
                </strong>
                <span class="row">
                  <span class="muted truncate">{contract().role}</span>
                  <Show when={props.engineOf(index)}>{(engine) => <EngineLabel engine={engine()} />}</Show>
                </span>
                <span class="row muted">{props.children(contract, index)}</span>
              </button>
            )}
          </Index>
        </div>
      </div>
    </div>
  );
}

function box(size: { width: number; height: number }, scale: number): JSX.CSSProperties {
  return { width: `${Math.floor(size.width * scale)}px`, height: `${Math.floor(size.height * scale)}px` };
}
