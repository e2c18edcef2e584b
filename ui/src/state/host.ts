import { batch } from "solid-js";
import { type Change, createHostState } from "./reducer";

/** A hidden tab gets no frames, but its title and its state must stay true. */
const HIDDEN_FLUSH_MS = 100;

const [host, apply] = createHostState();
export { host };

let queue: Change[] = [];
let frame = 0;
let timer = 0;

/** Applies a change with the next frame, together with all others that arrive before it. */
export function dispatch(change: Change): void {
  if (queue.push(change) > 1) return;
  frame = requestAnimationFrame(flush);
  timer = window.setTimeout(flush, HIDDEN_FLUSH_MS);
}

/** For a caller that reads the state next. Earlier changes still come first. */
export function dispatchNow(change: Change): void {
  queue.push(change);
  flush();
}

function flush(): void {
  cancelAnimationFrame(frame);
  clearTimeout(timer);
  const changes = queue;
  queue = [];
  batch(() => changes.forEach(apply));
}
