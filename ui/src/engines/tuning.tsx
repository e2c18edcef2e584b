// The pickers that an engine's catalog feeds.

import { createSignal, type ParentProps, Show } from "solid-js";
import type { EngineId, Tuning } from "../api/protocol.generated";
import { t } from "../i18n";
import { MapIcon, PencilIcon } from "../kit/icons";
import { Loading } from "../kit/marks";
import { Choice, type ChoiceProps, MenuItem, MenuSeparator, type Option } from "../kit/Menu";
import { ErrorNote } from "../kit/Note";
import { TextDialog } from "../kit/TextDialog";
import { askForCatalog, catalogOf } from "./catalog";
import { can, engineName } from "./doctor";

const PLAN_MODE = "plan";
/** Claude Code lists its default as a model of this name. */
const DEFAULT_ALIAS = "default";

export const UNTUNED: Tuning = { model: null, effort: null, mode: null };

interface TuningProps {
  engine: EngineId;
  value: Tuning;
  disabled?: boolean;
  onChange: (tuning: Tuning) => void;
}

export function TuningChoices(props: TuningProps) {
  const catalog = () => catalogOf(props.engine).catalog;
  const change = (changes: Partial<Tuning>) => {
    const { model, effort, mode } = props.value;
    props.onChange({ model, effort, mode, ...changes });
  };
  // A model that the engine does not list may take any effort that the others do.
  const effortsOf = (id: string | null) => {
    const models = catalog()?.models ?? [];
    const model = models.find((listed) => (id === null ? listed.is_default : listed.id === id));
    return model?.efforts ?? [...new Set(models.flatMap((listed) => listed.efforts))];
  };
  const chooseModel = (model: string | null) =>
    change({ model, effort: effortsOf(model).find((effort) => effort === props.value.effort) ?? null });
  const modes = (): Option<string>[] => [
    ...(can(props.engine, "plan_mode")
      ? [{ value: PLAN_MODE, ...t().tuning.plan, mark: () => <MapIcon /> }]
      : []),
    ...(catalog()?.modes ?? [])
      .filter(({ id }) => id !== PLAN_MODE)
      .map(({ id, description }) => ({ value: id, label: id, hint: description })),
  ];

  return (
    <>
      <Show when={can(props.engine, "models")}>
        <ModelChoice
          {...props}
          look="quiet"
          placeholder={t().tuning.model}
          value={props.value.model}
          onChange={chooseModel}
        />
      </Show>
      <Show when={can(props.engine, "effort")}>
        <CatalogChoice
          {...props}
          look="quiet"
          label={t().tuning.effort}
          placeholder={t().tuning.effort}
          options={effortsOf(props.value.model).map((value) => ({ value, label: value }))}
          empty={t().tuning.noEfforts}
          value={props.value.effort}
          onChange={(effort) => change({ effort })}
        />
      </Show>
      <Show when={modes().length > 0 || props.value.mode}>
        <span class="mode" data-mode={props.value.mode ?? undefined}>
          <CatalogChoice
            {...props}
            look="quiet"
            label={t().tuning.mode}
            placeholder={t().tuning.mode}
            options={modes()}
            value={props.value.mode}
            onChange={(mode) => change({ mode })}
          />
        </span>
      </Show>
    </>
  );
}

interface CatalogChoiceProps extends ChoiceProps<string | null> {
  engine: EngineId;
  placeholder: string;
}

export function ModelChoice(props: Omit<CatalogChoiceProps, "label">) {
  const [typing, setTyping] = createSignal(false);
  const models = () => catalogOf(props.engine).catalog?.models ?? [];
  const usual = () => {
    const model = models().find(({ is_default }) => is_default);
    return model?.id === DEFAULT_ALIAS ? model.description : model?.name;
  };
  const options = () =>
    models()
      .filter(({ id }) => id !== DEFAULT_ALIAS)
      .map(({ id, name, description }) => ({
        value: id,
        label: name || id,
        hint: description,
      }));

  return (
    <>
      <CatalogChoice
        {...props}
        label={t().tuning.model}
        options={options()}
        usual={usual()}
        empty={t().tuning.noModels}
      >
        <MenuSeparator />
        <MenuItem icon={PencilIcon} onSelect={() => setTyping(true)}>
          {t().tuning.otherModel}
        </MenuItem>
      </CatalogChoice>
      <Show when={typing()}>
        <TextDialog
          title={t().tuning.modelOf(engineName(props.engine))}
          label={t().tuning.model}
          initial={props.value ?? ""}
          confirm={t().tuning.useModel}
          onSubmit={props.onChange}
          onClose={() => setTyping(false)}
        />
      </Show>
    </>
  );
}

interface ListProps {
  options: Option<string>[];
  /** What the default comes to. */
  usual?: string;
  empty?: string;
}

function CatalogChoice(props: ParentProps<CatalogChoiceProps & ListProps>) {
  const options = (): Option<string | null>[] => {
    const { value } = props;
    const isListed = value === null || props.options.some((option) => option.value === value);
    return [
      { value: null, label: t().tuning.byDefault, hint: props.usual },
      ...props.options,
      ...(isListed ? [] : [{ value, label: value }]),
    ];
  };
  return (
    <Choice {...props} options={options()} onOpen={() => askForCatalog(props.engine)}>
      <CatalogState engine={props.engine} empty={props.options.length === 0 ? props.empty : undefined} />
      {props.children}
    </Choice>
  );
}

/** Says why a list from the catalog has nothing in it. */
export function CatalogState(props: { engine: EngineId; empty: string | undefined }) {
  const asked = () => catalogOf(props.engine);
  return (
    <>
      <Show when={asked().busy && !asked().catalog}>
        <Loading label={t().tuning.asking(engineName(props.engine))} />
      </Show>
      <Show when={asked().catalog && props.empty}>
        <p class="menu-text hint">{props.empty}</p>
      </Show>
      <ErrorNote error={asked().error} />
    </>
  );
}
