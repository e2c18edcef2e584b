// Which of the layers that keep a role read-only hold for an engine on this machine.

import { Index } from "solid-js";
import type { EngineId } from "../api/protocol.generated";
import { can, doctor } from "../engines/doctor";
import { t } from "../i18n";
import { CheckIcon, MinusIcon } from "../kit/icons";
import { Mark } from "../kit/marks";

export function guardOf(engine: EngineId | null): "fenced" | "switches" | "unguarded" {
  if (doctor()?.fence.available !== false) return "fenced";
  return can(engine, "read_only_unfenced") ? "switches" : "unguarded";
}

export function Guards(props: { engine: EngineId }) {
  const layers = () => [
    { holds: can(props.engine, "read_only_unfenced"), words: t().guards.switches },
    { holds: doctor()?.fence.available, words: t().guards.fence },
    { holds: doctor()?.git.available, words: t().guards.comparison },
  ];
  return (
    <div class="steps">
      <Index each={layers()}>
        {(layer) => (
          <p class="remark">
            <Mark tone={layer().holds ? "good" : "waiting"} icon={layer().holds ? CheckIcon : MinusIcon} />
            {layer().words[layer().holds ? "holds" : "lacks"]}
          </p>
        )}
      </Index>
      <p class="hint">{t().guards.result[guardOf(props.engine)]}</p>
    </div>
  );
}
