import { type Accessor, createSignal, onCleanup, onMount } from "solid-js";

const END_SLACK_PX = 6;
const NEAR_TOP_PX = 800;
/** How long the virtualiser may go on correcting the offset after rows have changed their size. */
const SETTLING_MS = 200;
const GESTURE_MS = 1000;

export interface Follower {
  following: Accessor<boolean>;
  nearTop: Accessor<boolean>;
  jumpToEnd: () => void;
  /** The `ref` of the scrolling element, whose one child holds the content. */
  attach: (viewport: HTMLElement) => void;
}

/** Keeps a scrolling element at its end as it grows, until the user scrolls up. */
export function createFollower(): Follower {
  const [following, setFollowing] = createSignal(true);
  const [nearTop, setNearTop] = createSignal(false);
  let viewport: HTMLElement | undefined;
  let last = { top: 0, height: 0 };
  let resizedAt = -Infinity;
  let gesturedAt = -Infinity;

  const isSettling = () =>
    performance.now() - resizedAt < SETTLING_MS && performance.now() - gesturedAt > GESTURE_MS;

  function measure(): void {
    if (!viewport) return;
    const { scrollTop: top, scrollHeight: height, clientHeight } = viewport;
    if (height - top - clientHeight <= END_SLACK_PX) setFollowing(true);
    else if (following() && isSettling()) viewport.scrollTo({ top: height });
    // Content that shrinks also lowers the offset, and that is not the user's doing.
    else if (top < last.top - Math.max(0, last.height - height) - 1) setFollowing(false);
    last = { top, height };
    setNearTop(top < NEAR_TOP_PX);
  }

  function jumpToEnd(): void {
    viewport?.scrollTo({ top: viewport.scrollHeight });
    measure();
  }

  function attach(element: HTMLElement): void {
    viewport = element;
    element.addEventListener("scroll", measure, { passive: true });
    const gesture = () => (gesturedAt = performance.now());
    for (const type of ["wheel", "touchmove", "keydown"])
      element.addEventListener(type, gesture, { passive: true });
    // The scroll bar, and a selection that is dragged past the edge.
    element.addEventListener("pointerdown", ({ target }) => target === element && gesture());
    element.addEventListener("pointermove", ({ buttons }) => buttons !== 0 && gesture());
    // What the user unfolds must stay under the pointer.
    element.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]:not([aria-haspopup])'))
        setFollowing(false);
    });

    const observer = new ResizeObserver(() => {
      resizedAt = performance.now();
      if (following()) jumpToEnd();
      else measure();
    });
    onMount(() => {
      jumpToEnd();
      for (const observed of [element, ...element.children]) observer.observe(observed);
    });
    onCleanup(() => observer.disconnect());
  }

  return { following, nearTop, jumpToEnd, attach };
}
