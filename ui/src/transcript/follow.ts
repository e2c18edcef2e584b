import { type Accessor, createSignal, onCleanup, onMount } from "solid-js";

const END_SLACK_PX = 6;
const NEAR_TOP_PX = 800;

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

  function measure(): void {
    if (!viewport) return;
    const { scrollTop: top, scrollHeight: height, clientHeight } = viewport;
    if (height - top - clientHeight <= END_SLACK_PX) setFollowing(true);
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
    // What the user unfolds must stay under the pointer.
    element.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]')) setFollowing(false);
    });

    const observer = new ResizeObserver(() => (following() ? jumpToEnd() : measure()));
    onMount(() => {
      jumpToEnd();
      for (const observed of [element, ...element.children]) observer.observe(observed);
    });
    onCleanup(() => observer.disconnect());
  }

  return { following, nearTop, jumpToEnd, attach };
}
