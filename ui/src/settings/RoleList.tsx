import { createSignal, Index, onMount, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { EngineId, Role } from "../api/protocol.generated";
import { EngineChoice } from "../engines/choices";
import { can, engineOfRole, loadRoles, roles } from "../engines/doctor";
import { EngineLabel } from "../engines/EngineLabel";
import { ModelChoice } from "../engines/tuning";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { ChevronDownIcon, FileTextIcon, LockIcon, PencilIcon, ShieldAlertIcon } from "../kit/icons";
import { Loading, Pill } from "../kit/marks";
import { Menu } from "../kit/Menu";
import { ErrorNote } from "../kit/Note";
import { Markdown } from "../markdown/Markdown";
import { project } from "../workspace/layout";
import { guardOf, Guards } from "./Guards";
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
  const bind = createAction(async (bound: EngineId | null, model: string | null) => {
    await mutate("role/bind", { role: props.role.name, engine: bound, model, project: project() });
    await loadRoles();
  });

  const engine = () => engineOfRole(props.role.name) ?? "";
  const unguarded = () => guardOf(engine()) === "unguarded";

  const name = () => (
    <>
      {props.role.name}
      <Show
        when={props.role.access === "read-only"}
        fallback={
          <Pill tone="neutral" icon={PencilIcon}>
            {t().roles.access.write}
          </Pill>
        }
      >
        <Menu
          class="guard"
          label={t().guards.title}
          trigger={
            <Pill tone={unguarded() ? "waiting" : "neutral"} icon={unguarded() ? ShieldAlertIcon : LockIcon}>
              {unguarded() ? t().guards.unguarded : t().roles.access["read-only"]}
              <ChevronDownIcon />
            </Pill>
          }
        >
          <div class="menu-text">
            <EngineLabel engine={engine()} />
            <Guards engine={engine()} />
          </div>
        </Menu>
      </Show>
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
          onChange={(id) => bind.start(id, id === props.role.engine ? props.role.model : null)}
        />
        <span title={props.role.engine ? undefined : t().roles.modelNeedsEngine}>
          <ModelChoice
            engine={engine()}
            placeholder={t().roles.defaultModel}
            disabled={props.role.engine === null || !can(engine(), "models")}
            value={props.role.model}
            onChange={(model) => bind.start(props.role.engine, model)}
          />
        </span>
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
