import { Index, Show } from "solid-js";
import type { Engine, EngineId, Probe } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, CommandToCopy } from "../kit/Button";
import { formatDuration } from "../kit/format";
import { CheckIcon, RefreshCwIcon } from "../kit/icons";
import { Loading, Phrase, Pill } from "../kit/marks";
import { ErrorNote, Note } from "../kit/Note";
import { doctor, engines, examine, findEngine } from "./doctor";
import { EngineLabel } from "./EngineLabel";

export function EngineList() {
  return (
    <Show when={doctor()} fallback={<Loading label={t().engines.looking} />}>
      <ul class="card" aria-label={t().engines.title}>
        <Index each={engines()}>{(engine) => <EngineEntry engine={engine()} />}</Index>
      </ul>
    </Show>
  );
}

function EngineEntry(props: { engine: Engine }) {
  const ready = () => props.engine.status === "ready";
  return (
    <li class="card-section">
      <div class="row">
        <EngineLabel engine={props.engine.id} />
        <span class="muted grow">{props.engine.version}</span>
        <Pill tone={ready() ? "good" : "waiting"} icon={ready() ? CheckIcon : undefined}>
          {t().engines.status[props.engine.status]}
        </Pill>
      </div>
      <Show when={props.engine.path}>
        <code class="hint">{props.engine.path}</code>
      </Show>
      <Show when={!ready()}>
        <p class="muted">
          <Phrase text={props.engine.problem ?? ""} />
        </p>
        <CommandToCopy command={props.engine.remedy} />
      </Show>
      <Show when={props.engine.probe}>{(probe) => <ProbeResult probe={probe()} />}</Show>
    </li>
  );
}

function ProbeResult(props: { probe: Probe }) {
  return (
    <Show
      when={props.probe.failure}
      fallback={<p data-tone="good">{t().engines.answered(formatDuration(props.probe.duration_ms))}</p>}
    >
      {(failure) => <Note tone="bad" headline={t().causes[failure().cause]} message={failure().message} />}
    </Show>
  );
}

export function CheckAgain() {
  const check = createAction(() => examine("fresh"));
  return (
    <>
      <Button icon={RefreshCwIcon} busy={check.busy()} onClick={() => check.start()}>
        {t().engines.checkAgain}
      </Button>
      <ErrorNote error={check.error()} />
    </>
  );
}

/** Shows nothing while the engine is ready. */
export function EngineWarning(props: { engine: EngineId | null }) {
  const unready = () => {
    const engine = findEngine(props.engine);
    return engine?.status === "ready" ? undefined : engine;
  };
  return (
    <Show when={unready()}>
      {(engine) => (
        <Note tone="waiting" headline={t().engines.notReady(engine().name)} message={engine().problem}>
          <CommandToCopy command={engine().remedy} />
          <CheckAgain />
        </Note>
      )}
    </Show>
  );
}
