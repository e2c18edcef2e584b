import { createSignal, Show } from "solid-js";
import type { Approval, EngineId } from "../api/protocol.generated";
import { t } from "../i18n";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Choice, type ChoiceProps, type Option } from "../kit/Menu";
import { engineName, engines, isPresent, roles } from "./doctor";
import { EngineDot } from "./EngineLabel";

interface EngineChoiceProps extends ChoiceProps<EngineId | null> {
  /** Offers to name no engine, and says which one that comes to. */
  unset?: { label: string; engine: EngineId | null };
}

export function EngineChoice(props: EngineChoiceProps) {
  const offered = () =>
    engines().some((engine) => engine.status === "ready")
      ? engines().filter((engine) => isPresent(engine) || engine.id === props.value)
      : engines();
  const named = (): Option<EngineId | null>[] =>
    offered().map(({ id, name, status }) => ({
      value: id,
      label: name,
      hint: status === "ready" ? undefined : t().engines.status[status],
      mark: () => <EngineDot engine={id} />,
    }));
  const unset = (): Option<null>[] => {
    if (!props.unset) return [];
    const { label, engine } = props.unset;
    const full = engine ? `${engineName(engine)} · ${label}` : label;
    return [{ value: null, label: full, mark: () => <EngineDot engine={engine} /> }];
  };
  return <Choice {...props} options={[...unset(), ...named()]} />;
}

export function roleOptions(): Option<string>[] {
  return (roles()?.roles ?? []).map(({ name, description }) => ({
    value: name,
    label: name,
    hint: description,
  }));
}

const LEVELS: Approval[] = ["ask", "edits", "all"];

/** The highest level takes a second step, which says what it gives away. */
export function ApprovalChoice(props: Omit<ChoiceProps<Approval>, "label">) {
  const [confirming, setConfirming] = createSignal(false);
  const choose = (level: Approval) => {
    if (level === props.value) return;
    if (level === "all") setConfirming(true);
    else props.onChange(level);
  };
  const allowAll = () => {
    setConfirming(false);
    props.onChange("all");
  };

  return (
    <span class="approval" data-level={props.value}>
      <Choice
        {...props}
        label={t().approval.label}
        options={LEVELS.map((value) => ({ value, ...t().approval.levels[value] }))}
        onChange={choose}
      />
      <Show when={confirming()}>
        <Dialog
          title={t().approval.confirmTitle}
          onClose={() => setConfirming(false)}
          confirm={
            <Button look="danger" onClick={allowAll}>
              {t().approval.levels.all.label}
            </Button>
          }
        >
          <p>{t().approval.confirmText}</p>
        </Dialog>
      </Show>
    </span>
  );
}
