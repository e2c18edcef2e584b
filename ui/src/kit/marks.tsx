// Small things that show a state or a measure.

import { type Component, Index, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { t } from "../i18n";
import { createClock } from "./clock";
import { formatDuration } from "./format";

export type Tone = "neutral" | "accent" | "good" | "waiting" | "bad";

/** How a state looks wherever it is shown. */
export interface Look {
  tone: Tone;
  icon?: Component;
}

export function Spinner() {
  return <span class="spinner" aria-hidden="true" />;
}

export function Loading(props: { label?: string }) {
  return (
    <div class="loading" role="status">
      <Spinner />
      {props.label ?? t().common.loading}
    </div>
  );
}

export function Pill(props: ParentProps<Look>) {
  return (
    <span class="pill" data-tone={props.tone}>
      <Dynamic component={props.icon} />
      {props.children}
    </span>
  );
}

/** An icon in the colour of its state. */
export function Mark(props: Look & { label?: string }) {
  return (
    <span
      class="mark"
      data-tone={props.tone}
      role={props.label ? "img" : undefined}
      aria-label={props.label}
      title={props.label}
    >
      <Dynamic component={props.icon} />
    </span>
  );
}

/** Counts whole seconds until there is an end. */
export function Elapsed(props: { from: number; to: number | null }) {
  const now = createClock(1000, () => props.to === null);
  const ms = () =>
    props.to === null ? Math.round((now() - props.from) / 1000) * 1000 : props.to - props.from;
  return <span>{formatDuration(ms())}</span>;
}

export function LineCounts(props: { added: number; removed: number }) {
  return (
    <span class="line-counts">
      <Show when={props.added > 0}>
        <span data-tone="good">+{props.added}</span>
      </Show>
      <Show when={props.removed > 0}>
        <span data-tone="bad">−{props.removed}</span>
      </Show>
    </span>
  );
}

/** A sentence with `code` between backticks, as the dictionary and the host's messages write it. */
export function Phrase(props: { text: string }) {
  return (
    <Index each={props.text.split(/`([^`\n]+)`/)}>
      {(part, index) => (index % 2 === 1 ? <code>{part()}</code> : <>{part()}</>)}
    </Index>
  );
}

/** A share that is better left low. */
export function toneOfUse(percent: number): Tone {
  if (percent >= 95) return "bad";
  return percent >= 80 ? "waiting" : "neutral";
}

export function Meter(props: { label: string; percent: number; detail?: string }) {
  return (
    <div class="menu-text">
      <div class="row">
        <span class="grow">{props.label}</span>
        {Math.round(props.percent)}%
      </div>
      <div class="meter" data-tone={toneOfUse(props.percent)}>
        <div style={{ width: `${Math.min(props.percent, 100)}%` }} />
      </div>
      <p class="hint">{props.detail}</p>
    </div>
  );
}
