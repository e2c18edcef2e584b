import { createSignal, Index, Show } from "solid-js";
import { t } from "../../i18n";
import { IconButton } from "../../kit/Button";
import { Field, TextArea } from "../../kit/fields";
import { XIcon } from "../../kit/icons";
import { onEnter } from "../../kit/keyboard";
import { commandLine, parseCommand } from "../commands";

interface ListFieldProps {
  label: string;
  hint?: string;
  /** What the empty last row says. */
  placeholder: string;
  look?: "mono";
  /** Read once: the rows keep their blanks and spaces while they are typed in. */
  initial: string[];
  problemOf?: (entry: string) => string | undefined;
  onChange: (entries: string[]) => void;
}

export function ListField(props: ListFieldProps) {
  const [rows, setRows] = createSignal([...props.initial, ""]);
  let list: HTMLElement | undefined;

  const change = (next: string[]) => {
    setRows(next.at(-1) === "" ? next : [...next, ""]);
    props.onChange(next.map((row) => row.trim()).filter((row) => row !== ""));
  };

  return (
    <Field label={props.label} hint={props.hint}>
      <div ref={(element) => (list = element)} class="card list-field">
        <Index each={rows()}>
          {(row, index) => (
            <div class="list-row">
              <TextArea
                class={`grow ${props.look ?? ""}`}
                aria-label={`${props.label} ${index + 1}`}
                aria-invalid={props.problemOf?.(row()) !== undefined}
                placeholder={props.placeholder}
                spellcheck={props.look !== "mono"}
                value={row()}
                onInput={(text) => change(rows().with(index, text))}
                onKeyDown={onEnter(() => list?.querySelectorAll("textarea")[index + 1]?.focus())}
              />
              <Show when={index < rows().length - 1}>
                <IconButton
                  icon={XIcon}
                  label={t().common.remove}
                  onClick={() => change(rows().toSpliced(index, 1))}
                />
              </Show>
              <Show when={props.problemOf?.(row())}>{(problem) => <p data-tone="bad">{problem()}</p>}</Show>
            </div>
          )}
        </Index>
      </div>
    </Field>
  );
}

interface ChecksFieldProps {
  label: string;
  hint?: string;
  checks: string[][];
  onChange: (checks: string[][]) => void;
}

/** A line that is no command becomes an empty list, which the host refuses to start. */
export function ChecksField(props: ChecksFieldProps) {
  return (
    <ListField
      look="mono"
      label={props.label}
      hint={props.hint}
      placeholder={t().editor.addCheck}
      initial={props.checks.map(commandLine)}
      problemOf={(line) => (parseCommand(line) ? undefined : t().editor.notACommand)}
      onChange={(lines) => props.onChange(lines.map((line) => parseCommand(line) ?? []))}
    />
  );
}
