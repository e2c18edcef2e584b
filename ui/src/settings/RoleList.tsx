import { createSignal, Index, onMount, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { EngineId, Role } from "../api/protocol.generated";
import { EngineChoice } from "../engines/choices";
import { loadRoles, roles } from "../engines/doctor";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { FileTextIcon, LockIcon, PencilIcon } from "../kit/icons";
import { Loading, Pill } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { Markdown } from "../markdown/Markdown";
import { project } from "../workspace/layout";
import { Setting } from "./Setting";

export function RoleList() {
  // Roles are files, which the user may have edited since they were last read.
  const load = createAction(loadRoles);
  onMount(() => load.start());

  return (
    <>
      <ErrorNote error={load.error()} />
      <Show when={roles()} fallback={load.busy() && <Loading />}>
        <ul class="card" aria-label={t().roles.title}>
          <Index each={roles()?.roles}>{(role) => <RoleEntry role={role()} />}</Index>
        </ul>
      </Show>
    </>
  );
}

function RoleEntry(props: { role: Role }) {
  const [reading, setReading] = createSignal(false);
  const bind = createAction(async (engine: EngineId | null, model: string | null) => {
    await mutate("role/bind", { role: props.role.name, engine, model, project: project() });
    await loadRoles();
  });

  const name = () => (
    <>
      {props.role.name}
      <Pill tone="neutral" icon={props.role.access === "write" ? PencilIcon : LockIcon}>
        {t().roles.access[props.role.access]}
      </Pill>
      <Show when={props.role.source !== "built_in"}>
        <Pill tone="accent">{t().roles.sources[props.role.source]}</Pill>
      </Show>
    </>
  );

  return (
    <li aria-label={props.role.name}>
      <Setting name={name()} text={props.role.description}>
        <EngineChoice
          label={t().engines.one}
          unset={{ label: t().roles.byDefault, engine: roles()?.default_engine ?? null }}
          value={props.role.engine}
          // A model's name means nothing to another engine.
          onChange={(engine) => bind.start(engine, engine === props.role.engine ? props.role.model : null)}
        />
        <input
          class="input"
          aria-label={t().roles.model}
          placeholder={t().roles.defaultModel}
          title={props.role.engine ? undefined : t().roles.modelNeedsEngine}
          spellcheck={false}
          disabled={props.role.engine === null}
          value={props.role.model ?? ""}
          onChange={(event) => bind.start(props.role.engine, event.currentTarget.value.trim() || null)}
        />
        <IconButton icon={FileTextIcon} label={t().roles.readPrompt} onClick={() => setReading(true)} />
      </Setting>
      <ErrorNote error={bind.error()} />
      <Show when={reading()}>
        <Dialog size="wide" title={props.role.name} onClose={() => setReading(false)}>
          <Markdown text={props.role.prompt} />
        </Dialog>
      </Show>
    </li>
  );
}
