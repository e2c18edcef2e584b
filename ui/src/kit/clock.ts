import { type Accessor, createEffect, createSignal, onCleanup } from "solid-js";

/** The time, which moves on only while something needs it to. */
export function createClock(stepMs: number, ticking: Accessor<boolean> = () => true): Accessor<number> {
  const [now, setNow] = createSignal(Date.now());
  createEffect(() => {
    if (!ticking()) return;
    setNow(Date.now());
    const timer = setInterval(() => setNow(Date.now()), stepMs);
    onCleanup(() => clearInterval(timer));
  });
  return now;
}
