// Where the tasks and the lines between them go. Tasks are known by index, because a draft may repeat an id.

import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Contract } from "../../api/protocol.generated";

export const NODE = { width: 226, height: 96 };
const MARGIN = 24;

export type Direction = "LR" | "TB";

export interface Edge {
  from: number;
  to: number;
  path: string;
  /** It runs against the flow, which only the edge that closes a cycle does. */
  backwards: boolean;
}

export interface Arrangement {
  width: number;
  height: number;
  /** The top left corner of each task. */
  corners: Point[];
  edges: Edge[];
}

/** For each task, the indexes of the others that it depends on. */
export function dependencyIndexes(tasks: Contract[]): number[][] {
  return tasks.map((task, own) =>
    tasks.flatMap((other, index) => (index !== own && task.depends_on.includes(other.id) ? [index] : [])),
  );
}

export function arrange(dependencies: number[][], direction: Direction): Arrangement {
  if (dependencies.length === 0) return { width: 0, height: 0, corners: [], edges: [] };

  const graph = new Graph();
  const size = {
    rankdir: direction,
    nodesep: direction === "LR" ? 48 : 20,
    ranksep: 44,
    width: 0,
    height: 0,
  };
  graph.setGraph(Object.assign(size, { marginx: MARGIN, marginy: MARGIN }));
  const pairs = dependencies.flatMap((sources, to) =>
    sources.map((from) => ({ from, to, points: [] as Point[] })),
  );
  const centres = dependencies.map(() => ({ ...NODE, x: 0, y: 0 }));
  for (const [index, centre] of centres.entries()) graph.setNode(String(index), centre);
  for (const pair of pairs) graph.setEdge(String(pair.from), String(pair.to), pair);
  layout(graph);

  const [along, reach] =
    direction === "LR" ? (["x", NODE.width / 2] as const) : (["y", NODE.height / 2] as const);
  const shifted = ({ x, y }: Point, by: number): Point =>
    along === "x" ? { x: x + by, y } : { x, y: y + by };

  const edges = pairs.flatMap(({ from, to, points }): Edge[] => {
    const [source, target] = [centres[from], centres[to]];
    if (!source || !target) return [];
    const backwards = source[along] > target[along];
    const step = backwards ? -reach : reach;
    // Of dagre's inner points, every second one is a lane that it kept free through a rank of tasks.
    const lanes = points.slice(1, -1).filter((_, index) => index % 2 === 1);
    const stops = [
      shifted(source, step),
      ...lanes.flatMap((lane) => [shifted(lane, -step), shifted(lane, step)]),
      shifted(target, -step),
    ];
    const path = stops.map((stop, index) => {
      const before = stops[index - 1];
      if (!before) return `M ${stop.x} ${stop.y}`;
      const half = (stop[along] - before[along]) / 2;
      const curve = [shifted(before, half), shifted(stop, -half), stop];
      return `C ${curve.map(({ x, y }) => `${x} ${y}`).join(" ")}`;
    });
    return [{ from, to, backwards, path: path.join(" ") }];
  });

  const corners = centres.map(({ x, y }) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2 }));
  return { width: size.width, height: size.height, corners, edges };
}
