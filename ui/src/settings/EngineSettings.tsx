import { createSignal, For, Index, onMount, Show } from "solid-js";
import { mutate, query } from "../api/connection";
import type { Ability, Engine, EngineId, Probe, Profile } from "../api/protocol.generated";
import { doctor, engineChanged, engineName, engines, findEngine, isPresent, probes } from "../engines/doctor";
import { EngineLabel } from "../engines/EngineLabel";
import { EngineRemedy, EngineStatusPill } from "../engines/EngineList";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Field } from "../kit/fields";
import { formatDuration } from "../kit/format";
import { ChevronRightIcon, PencilIcon, PlusIcon, RotateCcwIcon, TrashIcon } from "../kit/icons";
import { Loading, Pill } from "../kit/marks";
import { ErrorNote, Note } from "../kit/Note";
import { host } from "../state/host";
import { Guards } from "./Guards";
import { ANY_AGENT, ProfileDialog } from "./ProfileDialog";

export function EngineSettings() {
  const [adding, setAdding] = createSignal(false);
  return (
    <Show when={doctor()} fallback={<Loading label={t().engines.looking} />}>
      <div class="card">
        <ul class="engine-entries" aria-label={t().engines.title}>
          <For each={engines().map((engine) => engine.id)}>
            {(id) => <Show when={findEngine(id)}>{(engine) => <Entry engine={engine()} />}</Show>}
          </For>
        </ul>
        <div class="card-row roomy">
          <p class="hint grow">{t().profiles.addHint}</p>
          <Button icon={PlusIcon} onClick={() => setAdding(true)}>
            {t().profiles.add}
          </Button>
        </div>
      </div>
      <Show when={adding()}>
        <ProfileDialog onClose={() => setAdding(false)} />
      </Show>
    </Show>
  );
}

/** Read anew for each change, since the user may also edit the file. */
async function readProfile(id: EngineId): Promise<Profile> {
  const profile = (await query("profile/list", {})).profiles.find((listed) => listed.id === id);
  if (!profile) throw new Error(t().profiles.gone);
  return profile;
}

function Entry(props: { engine: Engine }) {
  const { id } = props.engine;
  const [open, setOpen] = createSignal(false);
  const [wanted, setWanted] = createSignal<boolean>();
  // The sidebar sends the user here for an engine that has gone missing.
  onMount(() => {
    const isUsed = Object.values(host.sessions).some((session) => session.engine === id);
    setOpen(isUsed && props.engine.status === "missing");
  });

  const turn = createAction(async (enabled: boolean) => {
    setWanted(enabled);
    try {
      await mutate("profile/save", { profile: { ...(await readProfile(id)), enabled } });
      await engineChanged(id);
    } finally {
      setWanted(undefined);
    }
  });
  const summary = () => {
    const { base, version, billing } = props.engine;
    const baseName = base === ANY_AGENT ? t().profiles.agent : engineName(base);
    return [base !== id && baseName, version, billing && t().engines.billing[billing]]
      .filter(Boolean)
      .join(" · ");
  };

  return (
    <li aria-label={props.engine.name} data-status={props.engine.status}>
      <div class="card-row roomy">
        <button type="button" class="row grow" aria-expanded={open()} onClick={() => setOpen(!open())}>
          <ChevronRightIcon class="chevron" />
          <EngineLabel engine={id} />
          <span class="hint truncate grow">{summary()}</span>
          <EngineStatusPill engine={props.engine} />
        </button>
        <input
          class="switch"
          type="checkbox"
          role="switch"
          aria-label={t().engines.use(props.engine.name)}
          checked={wanted() ?? props.engine.status !== "disabled"}
          onClick={(event) =>
            turn.busy() ? event.preventDefault() : turn.start(event.currentTarget.checked)
          }
        />
      </div>
      <div class="engine-details">
        <ErrorNote error={turn.error()} />
        <Show when={isPresent(props.engine) || (open() && props.engine.status === "missing")}>
          <EngineRemedy engine={props.engine} />
        </Show>
        <Show when={probes[id]}>{(probe) => <ProbeResult probe={probe()} />}</Show>
        <Show when={open()}>
          <Details engine={props.engine} />
          <Changes engine={props.engine} />
        </Show>
      </div>
    </li>
  );
}

function ProbeResult(props: { probe: Probe }) {
  return (
    <Show
      when={props.probe.class}
      fallback={<p data-tone="good">{t().engines.answered(formatDuration(props.probe.duration_ms))}</p>}
    >
      {(failed) => (
        <Note tone="bad" headline={t().engines.probe[failed()]} message={props.probe.failure?.message} />
      )}
    </Show>
  );
}

function Details(props: { engine: Engine }) {
  const abilities = () =>
    props.engine.abilities.filter(
      (ability): ability is Exclude<Ability, "read_only_unfenced"> => ability !== "read_only_unfenced",
    );
  return (
    <>
      <Show when={props.engine.copies.length > 0}>
        <Field label={t().engines.copies}>
          <Index each={props.engine.copies}>
            {(copy) => (
              <div class="row wrap">
                <code>{copy().path}</code>
                <span class="hint">{copy().version}</span>
                <Show when={props.engine.copies.length > 1 && copy().path === props.engine.path}>
                  <Pill tone="accent">{t().engines.inUse}</Pill>
                </Show>
              </div>
            )}
          </Index>
        </Field>
      </Show>
      <Field label={t().engines.abilities}>
        <div class="row wrap abilities">
          <For each={abilities()}>{(ability) => <Pill tone="neutral">{t().abilities[ability]}</Pill>}</For>
        </div>
      </Field>
      <Field label={t().guards.title}>
        <Guards engine={props.engine.id} />
      </Field>
    </>
  );
}

function Changes(props: { engine: Engine }) {
  const { id } = props.engine;
  const isOwn = props.engine.base !== id;
  const [editing, setEditing] = createSignal<Profile>();
  const [removing, setRemoving] = createSignal(false);
  const words = () => (isOwn ? t().profiles.remove : t().profiles.reset);

  const edit = createAction(async () => setEditing(await readProfile(id)));
  const remove = createAction(async () => {
    await mutate("profile/remove", { engine: id });
    await engineChanged(id);
    setRemoving(false);
  });

  return (
    <>
      <div class="row">
        <Button icon={PencilIcon} onClick={() => edit.start()}>
          {t().common.edit}
        </Button>
        <Button look="quiet" icon={isOwn ? TrashIcon : RotateCcwIcon} onClick={() => setRemoving(true)}>
          {words().action}
        </Button>
      </div>
      <ErrorNote error={edit.error()} />
      <Show when={editing()}>
        {(profile) => <ProfileDialog profile={profile()} onClose={() => setEditing(undefined)} />}
      </Show>
      <Show when={removing()}>
        <Dialog
          title={words().title(props.engine.name)}
          onClose={() => setRemoving(false)}
          confirm={
            <Button look="danger" busy={remove.busy()} onClick={() => remove.start()}>
              {words().action}
            </Button>
          }
        >
          <p>{words().text}</p>
          <ErrorNote error={remove.error()} />
        </Dialog>
      </Show>
    </>
  );
}
