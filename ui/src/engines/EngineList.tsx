import { createSignal, Index, Show } from "solid-js";
import type { Engine, EngineId } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, CommandToCopy } from "../kit/Button";
import { CheckIcon, ChevronRightIcon, RefreshCwIcon } from "../kit/icons";
import { Loading, Phrase, Pill } from "../kit/marks";
import { ErrorNote, Note } from "../kit/Note";
import { doctor, engines, examine, findEngine, isPresent } from "./doctor";
import { EngineLabel } from "./EngineLabel";

/** The engines that were found. The others are folded away, unless there is nothing else. */
export function EngineList() {
  const present = () => engines().filter(isPresent);
  const missing = () => engines().filter((engine) => engine.status === "missing");
  const [toggled, setToggled] = createSignal<boolean>();
  const open = () => toggled() ?? present().length === 0;

  return (
    <Show when={doctor()} fallback={<Loading label={t().engines.looking} />}>
      <ul class="card" aria-label={t().engines.title}>
        <Index each={present()}>{(engine) => <EngineEntry engine={engine()} />}</Index>
      </ul>
      <Show when={missing().length > 0}>
        <div class="card">
          <button
            type="button"
            class="card-row roomy"
            aria-expanded={open()}
            onClick={() => setToggled(!open())}
          >
            <span class="fixed">{t().engines.status.missing}</span>
            <span class="muted truncate grow">
              {missing()
                .map((engine) => engine.name)
                .join(t().common.comma)}
            </span>
            <ChevronRightIcon class="chevron" />
          </button>
          <Index each={open() ? missing() : []}>
            {(engine) => (
              <div class="card-row install">
                <EngineLabel engine={engine().id} />
                <Show when={engine().remedy} fallback={<span class="hint">{t().engines.noInstaller}</span>}>
                  <CommandToCopy command={engine().remedy} />
                </Show>
              </div>
            )}
          </Index>
        </div>
      </Show>
    </Show>
  );
}

function EngineEntry(props: { engine: Engine }) {
  return (
    <li class="card-section">
      <div class="row">
        <EngineLabel engine={props.engine.id} />
        <span class="muted grow">{props.engine.version}</span>
        <EngineStatusPill engine={props.engine} />
      </div>
      <EngineRemedy engine={props.engine} />
    </li>
  );
}

export function EngineStatusPill(props: { engine: Engine }) {
  const ready = () => props.engine.status === "ready";
  const unready = () => (isPresent(props.engine) ? "waiting" : "neutral");
  return (
    <Pill tone={ready() ? "good" : unready()} icon={ready() ? CheckIcon : undefined}>
      {t().engines.status[props.engine.status]}
    </Pill>
  );
}

export function EngineRemedy(props: { engine: Engine }) {
  return (
    <Show when={props.engine.status !== "ready"}>
      <p class="muted">
        <Phrase text={props.engine.problem ?? ""} />
      </p>
      <CommandToCopy command={props.engine.remedy} />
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
