import { Index, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Answer, Tool } from "../api/protocol.generated";
import { FileDiff } from "../diff/FileDiff";
import { t } from "../i18n";
import type { Action } from "../kit/action";
import { LineList } from "../kit/LineList";
import { textLines } from "../kit/lines";
import { inputLines, TOOL_ICONS } from "../transcript/tools";
import { Decision } from "./Decision";

interface PermissionProps {
  tool: Tool;
  reason: string | null;
  folder: string;
  answer: Action<[Answer]>;
}

/** The children are further ways to allow it. */
export function Permission(props: ParentProps<PermissionProps>) {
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
      <Decision words={t().requests.permission} answer={props.answer}>
        {props.children}
      </Decision>
    </>
  );
}
