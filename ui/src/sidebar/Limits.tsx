import { Index, Show } from "solid-js";
import type { EngineId, Limit } from "../api/protocol.generated";
import { t } from "../i18n";
import { DAY, formatMoment, HOUR, MINUTE } from "../kit/format";
import { Meter, toneOfUse } from "../kit/marks";
import { Menu } from "../kit/Menu";
import { host } from "../state/host";

/** The fullest window of an engine's subscription, which opens to all of them. */
export function Limits(props: { engine: EngineId; now: number }) {
  // Engines report only during a turn, and a figure from before its window's end says nothing after it.
  const limits = () =>
    host.limits
      .find(({ engine }) => engine === props.engine)
      ?.limits.filter(({ resets_at }) => resets_at === null || resets_at > props.now) ?? [];
  const fullest = () => Math.round(Math.max(...limits().map((limit) => limit.used_percent)));

  return (
    <Show when={limits().length > 0}>
      <Menu
        class="choice quiet limits"
        label={t().limits.brief(fullest())}
        trigger={<span data-tone={toneOfUse(fullest())}>{t().limits.brief(fullest())}</span>}
      >
        <Index each={limits()}>
          {(limit) => (
            <Meter
              label={nameOf(limit(), limits())}
              percent={limit().used_percent}
              detail={resetOf(limit())}
            />
          )}
        </Index>
      </Menu>
    </Show>
  );
}

/** By its length, unless only the engine's own name tells it from another. */
function nameOf({ name, window_minutes }: Limit, all: Limit[]): string {
  const isAlone = all.filter((limit) => limit.window_minutes === window_minutes).length === 1;
  if (window_minutes === null || !isAlone) return name.replaceAll("_", " ");
  const ms = window_minutes * MINUTE;
  return ms >= DAY
    ? t().limits.days(Math.round(ms / DAY))
    : t().limits.hours(Math.round((10 * ms) / HOUR) / 10);
}

function resetOf({ resets_at }: Limit): string | undefined {
  return resets_at === null ? undefined : t().limits.resets(formatMoment(resets_at));
}
