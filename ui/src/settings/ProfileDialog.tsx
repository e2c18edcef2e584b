import { createSignal, For, Show } from "solid-js";
import { createStore, produce } from "solid-js/store";
import { mutate } from "../api/connection";
import type { Profile } from "../api/protocol.generated";
import { engineChanged, engineName, engines, findEngine, keyring } from "../engines/doctor";
import { EngineDot } from "../engines/EngineLabel";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Field } from "../kit/fields";
import { PlusIcon, XIcon } from "../kit/icons";
import { Choice } from "../kit/Menu";
import { ErrorNote, Note } from "../kit/Note";
import { commandLine, parseCommand } from "../run/commands";

/** The base of an agent that is not built in. */
export const ANY_AGENT = "acp";

interface Variable {
  name: string;
  value: string;
}

/** Edits a profile, or without one adds an engine. */
export function ProfileDialog(props: { profile?: Profile; onClose: () => void }) {
  const first = props.profile;
  const builtIn = engines().filter((engine) => engine.id === engine.base);
  const [saved, setSaved] = createSignal(first);
  const [form, setForm] = createStore({
    id: first?.id,
    base: first
      ? first.base
      : ((builtIn.find(({ status }) => status === "ready") ?? builtIn[0])?.id ?? ANY_AGENT),
    name: first?.name ?? "",
    command: first?.command ?? "",
    args: commandLine(first?.args ?? []),
    env: Object.entries(first?.env ?? {}).map(([name, value]) => ({ name, value })),
    secrets: (first?.secrets ?? []).map((name) => ({ name, value: "" })),
  });

  const id = () =>
    form.id ??
    form.name
      .toLowerCase()
      .match(/[a-z0-9_]+/g)
      ?.join("-") ??
    "";
  const isTaken = () => !saved() && findEngine(id()) !== undefined;
  const args = () => parseCommand(form.args);
  const complete = () =>
    id() !== "" && !isTaken() && args() && (form.base !== ANY_AGENT || form.command.trim() !== "");

  const save = createAction(async () => {
    const secrets = named(form.secrets);
    const profile: Profile = {
      id: id(),
      base: form.base,
      name: form.name,
      enabled: first?.enabled ?? true,
      command: form.command,
      args: args() ?? [],
      env: Object.fromEntries(named(form.env).map(({ name, value }) => [name, value])),
      secrets: [...new Set(secrets.map(({ name }) => name))],
    };
    const dropped = saved()?.secrets.filter((name) => !profile.secrets.includes(name)) ?? [];
    await mutate("profile/save", { profile });
    setSaved(profile);
    setForm("id", profile.id);

    // Each of these rewrites the profile, so they go one at a time.
    const values = [
      ...dropped.map((name) => ({ name, value: null })),
      ...secrets.filter(({ value }) => value !== ""),
    ];
    try {
      for (const secret of values) await mutate("secret/set", { engine: profile.id, ...secret });
    } finally {
      await engineChanged(profile.id);
    }
    props.onClose();
  });

  const bases = () => [
    ...builtIn.map((engine) => ({
      value: engine.id,
      label: engine.name,
      mark: () => <EngineDot engine={engine.id} />,
    })),
    { value: ANY_AGENT, label: t().profiles.anyAgent, mark: () => <EngineDot engine={null} /> },
  ];
  const hostVariables = () =>
    named(form.secrets).map(
      ({ name }) => `\`TROUPE_SECRET_${id().toUpperCase().replaceAll("-", "_")}_${name}\``,
    );

  return (
    <Dialog
      title={first ? t().profiles.edit(engineName(first.id)) : t().profiles.add}
      onClose={props.onClose}
      confirm={
        <Button look="primary" disabled={!complete()} busy={save.busy()} onClick={() => save.start()}>
          {t().common.save}
        </Button>
      }
    >
      <div class="field-pair">
        <TextField label={t().profiles.name} value={form.name} onInput={(name) => setForm("name", name)} />
        <TextField
          code
          label={t().profiles.id}
          disabled={saved() !== undefined}
          problem={isTaken() && t().profiles.taken}
          value={id()}
          onInput={(typed) => setForm("id", typed)}
        />
      </div>
      <Show when={form.base !== null}>
        <Field label={t().profiles.base}>
          <Choice
            label={t().profiles.base}
            options={bases()}
            value={form.base}
            onChange={(base) => setForm("base", base)}
          />
        </Field>
      </Show>
      <div class="field-pair">
        <TextField
          code
          label={t().profiles.command}
          placeholder={form.base === ANY_AGENT ? t().profiles.required : (form.base ?? id())}
          value={form.command}
          onInput={(command) => setForm("command", command)}
        />
        <TextField
          code
          label={t().profiles.args}
          problem={!args() && t().profiles.badArgs}
          value={form.args}
          onInput={(line) => setForm("args", line)}
        />
      </div>
      <Variables
        words={t().profiles.env}
        variables={form.env}
        onChange={(change) => setForm("env", produce(change))}
      />
      <Variables
        secret
        words={t().profiles.secrets}
        kept={first?.secrets}
        variables={form.secrets}
        onChange={(change) => setForm("secrets", produce(change))}
      />
      <Show when={!save.error() && keyring()?.available === false && hostVariables().length > 0}>
        <Note
          tone="waiting"
          headline={t().keyring.none}
          message={t().keyring.instead(hostVariables().join(t().common.comma))}
        />
      </Show>
      <Show when={save.error()}>
        <div ref={(note) => queueMicrotask(() => note.scrollIntoView({ block: "nearest" }))}>
          <ErrorNote error={save.error()} />
        </div>
      </Show>
    </Dialog>
  );
}

function named(variables: Variable[]): Variable[] {
  return variables
    .map(({ name, value }) => ({ name: name.trim(), value }))
    .filter(({ name, value }) => name || value);
}

interface TextFieldProps {
  label: string;
  value: string;
  code?: boolean;
  placeholder?: string;
  disabled?: boolean;
  problem?: string | false;
  onInput: (value: string) => void;
}

function TextField(props: TextFieldProps) {
  return (
    <Field label={props.label}>
      <input
        class="input"
        classList={{ mono: props.code }}
        aria-label={props.label}
        aria-invalid={Boolean(props.problem)}
        placeholder={props.placeholder}
        spellcheck={false}
        disabled={props.disabled}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
      <Show when={props.problem}>
        <p class="hint" data-tone="bad">
          {props.problem}
        </p>
      </Show>
    </Field>
  );
}

interface VariablesProps {
  words: { label: string; hint: string; add: string };
  variables: Variable[];
  secret?: boolean;
  /** The secrets that may have a value already, which nothing can read back. */
  kept?: string[];
  onChange: (change: (variables: Variable[]) => void) => void;
}

function Variables(props: VariablesProps) {
  const set = (index: number, part: Partial<Variable>) =>
    props.onChange((all) => Object.assign(all[index] ?? {}, part));
  return (
    <Field label={props.words.label}>
      <For each={props.variables}>
        {(variable, index) => {
          const isKept = props.kept?.includes(variable.name);
          const isNew = variable.name === "";
          return (
            <div class="row">
              <input
                ref={(input) => isNew && queueMicrotask(() => input.focus())}
                class="input mono grow"
                aria-label={t().profiles.variable}
                placeholder={t().profiles.variable}
                spellcheck={false}
                disabled={isKept}
                value={variable.name}
                onInput={(event) => set(index(), { name: event.currentTarget.value })}
              />
              <input
                class="input mono grow"
                type={props.secret ? "password" : "text"}
                autocomplete="off"
                aria-label={t().profiles.value}
                placeholder={isKept ? t().profiles.unchanged : t().profiles.value}
                spellcheck={false}
                value={variable.value}
                onInput={(event) => set(index(), { value: event.currentTarget.value })}
              />
              <IconButton
                icon={XIcon}
                label={t().common.remove}
                onClick={() => props.onChange((all) => all.splice(index(), 1))}
              />
            </div>
          );
        }}
      </For>
      <div class="row">
        <p class="hint grow">{props.words.hint}</p>
        <Button icon={PlusIcon} onClick={() => props.onChange((all) => all.push({ name: "", value: "" }))}>
          {props.words.add}
        </Button>
      </div>
    </Field>
  );
}
