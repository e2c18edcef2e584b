import { For, Show } from "solid-js";
import type { Access, Contract, EngineId } from "../../api/protocol.generated";
import { EngineChoice, roleOptions } from "../../engines/choices";
import { engineOfRole, findRole } from "../../engines/doctor";
import { EngineLabel } from "../../engines/EngineLabel";
import { t } from "../../i18n";
import { Button, IconButton } from "../../kit/Button";
import { Field, TextArea } from "../../kit/fields";
import { firstLine } from "../../kit/format";
import { PlusIcon, TrashIcon, XIcon } from "../../kit/icons";
import { Choice, Menu, MenuItem } from "../../kit/Menu";
import { labelOf, taskLabel } from "../contract";
import { ChecksField, ListField } from "./ListField";

export function engineOf(contract: Contract): EngineId | null {
  return contract.engine ?? engineOfRole(contract.role);
}

export function accessOf(contract: Contract): Access | undefined {
  return contract.access ?? findRole(contract.role)?.access;
}

interface ContractProps {
  contract: Contract;
  tasks: Contract[];
  onChange: (changes: Partial<Contract>) => void;
}

export function TaskForm(props: ContractProps & { onRemove: () => void; onClose: () => void }) {
  return (
    <>
      <header>
        <input
          class="title-input grow"
          aria-label={t().common.title}
          placeholder={firstLine(props.contract.objective) || t().editor.untitledTask}
          value={props.contract.title ?? ""}
          onInput={(event) => props.onChange({ title: event.currentTarget.value || null })}
        />
        <IconButton icon={XIcon} label={t().editor.backToPlan} onClick={() => props.onClose()} />
      </header>
      <Field label={t().editor.objective}>
        <TextArea
          class="input objective"
          aria-label={t().editor.objective}
          placeholder={t().editor.objectivePlaceholder}
          value={props.contract.objective}
          onInput={(objective) => props.onChange({ objective })}
        />
      </Field>
      <Field label={t().editor.roleAndEngine}>
        <div class="halves">
          <Choice
            label={t().roles.one}
            options={roleOptions()}
            value={props.contract.role}
            onChange={(role) => props.onChange({ role })}
          />
          <EngineChoice
            label={t().engines.one}
            unset={{ label: t().editor.byRole, engine: engineOfRole(props.contract.role) }}
            value={props.contract.engine}
            onChange={(engine) => props.onChange({ engine })}
          />
        </div>
      </Field>
      <Dependencies contract={props.contract} tasks={props.tasks} onChange={props.onChange} />
      <Show when={accessOf(props.contract) !== "read-only" || props.contract.allowed_writes.length > 0}>
        <ListField
          look="mono"
          label={t().editor.mayWrite}
          hint={props.contract.allowed_writes.length === 0 ? t().editor.anywhereHint : undefined}
          placeholder={t().editor.addPath}
          initial={props.contract.allowed_writes}
          onChange={(allowed_writes) => props.onChange({ allowed_writes })}
        />
      </Show>
      <ListField
        label={t().editor.doneWhen}
        placeholder={t().editor.addCriterion}
        initial={props.contract.acceptance_criteria}
        onChange={(acceptance_criteria) => props.onChange({ acceptance_criteria })}
      />
      <ChecksField
        label={t().editor.checks}
        checks={props.contract.checks}
        onChange={(checks) => props.onChange({ checks })}
      />
      <Field label={t().editor.review}>
        <div class="card">
          <label class="card-row">
            <input
              type="checkbox"
              checked={props.contract.independent_review_required}
              onChange={(event) =>
                props.onChange({ independent_review_required: event.currentTarget.checked })
              }
            />
            <span class="grow">{t().editor.requireReview}</span>
            <Show when={props.contract.independent_review_required && engineOfRole("reviewer")}>
              {(engine) => <EngineLabel engine={engine()} />}
            </Show>
          </label>
        </div>
      </Field>
      <div class="row">
        <Button icon={TrashIcon} onClick={() => props.onRemove()}>
          {t().editor.remove}
        </Button>
      </div>
    </>
  );
}

function Dependencies(props: ContractProps) {
  const chosen = () => props.contract.depends_on;
  const others = () => props.tasks.filter(({ id }) => id !== props.contract.id && !chosen().includes(id));

  return (
    <Field label={t().editor.after}>
      <div class="input chips">
        <For each={chosen()} fallback={<span class="muted">{t().editor.noDependencies}</span>}>
          {(id) => (
            <span class="chip">
              <span class="truncate">{labelOf(props.tasks, id)}</span>
              <IconButton
                icon={XIcon}
                label={t().editor.removeDependency(labelOf(props.tasks, id))}
                onClick={() => props.onChange({ depends_on: chosen().filter((other) => other !== id) })}
              />
            </span>
          )}
        </For>
        <Menu
          class="icon-button push"
          label={t().editor.addDependency}
          trigger={<PlusIcon />}
          disabled={others().length === 0}
        >
          <For each={others()}>
            {(task) => (
              <MenuItem onSelect={() => props.onChange({ depends_on: [...chosen(), task.id] })}>
                {taskLabel(task)}
              </MenuItem>
            )}
          </For>
        </Menu>
      </div>
    </Field>
  );
}
