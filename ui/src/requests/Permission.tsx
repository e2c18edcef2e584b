import { createSignal, Index, onMount, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Answer, Tool } from "../api/protocol.generated";
import { FileDiff } from "../diff/FileDiff";
import { t } from "../i18n";
import type { Action } from "../kit/action";
import { Button } from "../kit/Button";
import { onEnter } from "../kit/keyboard";
import { LineList } from "../kit/LineList";
import { textLines } from "../kit/lines";
import { inputLines, TOOL_ICONS } from "../transcript/tools";

interface PermissionProps {
  tool: Tool;
  reason: string | null;
  folder: string;
  answer: Action<[Answer]>;
}

export function Permission(props: PermissionProps) {
  const [noting, setNoting] = createSignal(false);
  // The next request may appear in the same place, and the second half of a double click must not allow it.
  const allow = (event: MouseEvent) => event.detail <= 1 && props.answer.start({ type: "allow" });
  const deny = (note: string) => props.answer.start({ type: "deny", note: note.trim() || null });

  return (
    <>
      <Show when={props.tool.kind !== "edit" || props.tool.changes.length === 0}>
        <div class="card-row">
          <Dynamic component={TOOL_ICONS[props.tool.kind]} />
          <strong>{props.tool.kind === "other" ? props.tool.name : t().tools.plain[props.tool.kind]}</strong>
        </div>
        <Show when={props.tool.subject !== ""}>
          <LineList lines={textLines(props.tool.subject)} label={t().requests.subject} />
        </Show>
      </Show>
      <Index each={props.tool.changes}>
        {(change) => <FileDiff change={change()} folder={props.folder} />}
      </Index>
      <Show when={inputLines(props.tool).length > 0}>
        <div class="tool-input">
          <LineList lines={inputLines(props.tool)} label={t().tools.input} />
        </div>
      </Show>
      <Show when={props.reason}>
        <p class="card-row muted">{props.reason}</p>
      </Show>
      <fieldset class="card-row request-actions" disabled={props.answer.busy()}>
        <Show when={!noting()} fallback={<DenyNote onDeny={deny} onCancel={() => setNoting(false)} />}>
          <Button look="primary" onClick={allow}>
            {t().requests.allow}
          </Button>
          <Button onClick={() => deny("")}>{t().requests.deny}</Button>
          <span class="push" />
          <Button look="quiet" onClick={() => setNoting(true)}>
            {t().requests.denyWithNote}
          </Button>
        </Show>
      </fieldset>
    </>
  );
}

function DenyNote(props: { onDeny: (note: string) => void; onCancel: () => void }) {
  const [note, setNote] = createSignal("");
  return (
    <>
      <input
        ref={(input) => onMount(() => input.focus())}
        class="input grow"
        aria-label={t().requests.note}
        placeholder={t().requests.note}
        onInput={(event) => setNote(event.currentTarget.value)}
        onKeyDown={onEnter(() => props.onDeny(note()))}
      />
      <Button look="primary" onClick={() => props.onDeny(note())}>
        {t().requests.deny}
      </Button>
      <Button look="quiet" onClick={() => props.onCancel()}>
        {t().common.cancel}
      </Button>
    </>
  );
}
