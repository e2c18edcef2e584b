import type { EngineId } from "../api/protocol.generated";
import { engineName, findEngine } from "./doctor";

export function EngineDot(props: { engine: EngineId | null | undefined }) {
  return <span class="engine-dot" data-engine={findEngine(props.engine)?.base ?? props.engine} />;
}

export function EngineLabel(props: { engine: EngineId }) {
  return (
    <span class="engine-label">
      <EngineDot engine={props.engine} />
      <span class="truncate">{engineName(props.engine)}</span>
    </span>
  );
}
