import { createMemo, createSignal, Index, Match, type ParentProps, Show, Switch } from "solid-js";
import { query } from "../api/connection";
import { FileDiff } from "../diff/FileDiff";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { formatCount, relativePath } from "../kit/format";
import { ChevronRightIcon, TerminalIcon } from "../kit/icons";
import { LineList } from "../kit/LineList";
import { outputLines } from "../kit/lines";
import { Elapsed, Mark, Pill, Spinner } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { ActivityLine } from "./ActivityLine";
import { useDisclosure, useTranscript } from "./context";
import type { ItemOf } from "./ItemRow";
import { inputLines, TOOL_ICONS } from "./tools";

interface ToolProps {
  item: ItemOf<"tool">;
}

/** The children are the items of a sub-agent. */
export function ToolRow(props: ParentProps<ToolProps>) {
  return (
    <Switch fallback={<Step item={props.item}>{props.children}</Step>}>
      <Match when={props.item.tool.kind === "command"}>
        <Command item={props.item} />
      </Match>
      <Match when={props.item.tool.changes.length > 0}>
        <Edit item={props.item} />
      </Match>
    </Switch>
  );
}

function Command(props: ToolProps) {
  const { open, toggle } = useDisclosure(props.item.position, () => true);
  const { outline } = useTranscript();
  const wasRun = () => props.item.tool.status !== "denied";
  // The wait for a person is not the command's time.
  const start = () => outline().permissions.get(props.item.position)?.ended_at ?? props.item.started_at;
  return (
    <div class="activity">
      <div class="card">
        <button type="button" class="card-row" aria-expanded={open()} onClick={toggle}>
          <TerminalIcon />
          <code class="grow" classList={{ truncate: !open(), command: open() }}>
            {props.item.tool.subject}
          </code>
          <Status item={props.item} />
          <Show when={wasRun()}>
            <span class="hint fixed">
              <Elapsed from={start()} to={props.item.ended_at} />
            </span>
          </Show>
          <ChevronRightIcon class="chevron" />
        </button>
        <Show when={open() && wasRun()}>
          <Output item={props.item} />
        </Show>
      </div>
    </div>
  );
}

function Edit(props: ToolProps) {
  const { session } = useTranscript();
  return (
    <div class="activity">
      <div class="card">
        <Index each={props.item.tool.changes}>
          {(change) => (
            <FileDiff
              change={change()}
              folder={session.workdir}
              folded={props.item.tool.status === "denied"}
              status={<Status item={props.item} />}
            />
          )}
        </Index>
        <Show when={props.item.tool.status === "failed"}>
          <Output item={props.item} />
        </Show>
      </div>
    </div>
  );
}

function Step(props: ParentProps<ToolProps>) {
  const { session } = useTranscript();
  const tool = () => props.item.tool;
  const isAgent = () => tool().kind === "agent";
  const disclosure = useDisclosure(props.item.position, () => isAgent() && tool().status === "running");
  const hasDetails = () => inputLines(tool()).length > 0 || props.item.text !== "";
  const label = () => {
    const { kind, name, status } = tool();
    return kind === "other" ? name : t().tools[status === "done" ? "done" : "plain"][kind];
  };

  return (
    <ActivityLine
      icon={TOOL_ICONS[tool().kind]}
      label={label()}
      subject={relativePath(tool().subject, session.workdir)}
      status={<Status item={props.item} />}
      disclosure={hasDetails() || isAgent() ? disclosure : undefined}
    >
      <div class="nested">{props.children}</div>
      <Show when={hasDetails() && !(isAgent() && tool().status === "running")}>
        <div class="card">
          <Show when={inputLines(tool()).length > 0}>
            <div class="tool-input">
              <LineList lines={inputLines(tool())} label={t().tools.input} />
            </div>
          </Show>
          <Output item={props.item} />
        </div>
      </Show>
    </ActivityLine>
  );
}

function Status(props: ToolProps) {
  const tool = () => props.item.tool;
  return (
    <Switch>
      <Match when={tool().status === "running"}>
        <Mark tone="accent" icon={Spinner} label={t().tools.status.running} />
      </Match>
      <Match when={tool().exit_code !== null && ["done", "failed"].includes(tool().status)}>
        <Pill tone={tool().status === "failed" || tool().exit_code !== 0 ? "bad" : "neutral"}>
          {t().tools.exit(tool().exit_code ?? 0)}
        </Pill>
      </Match>
      <Match when={tool().status !== "done"}>
        <Pill tone={tool().status === "stopped" ? "neutral" : "bad"}>{t().tools.status[tool().status]}</Pill>
      </Match>
    </Switch>
  );
}

function Output(props: ToolProps) {
  const { session } = useTranscript();
  const [whole, setWhole] = createSignal<string>();
  const lines = createMemo(() => outputLines(whole() ?? props.item.text));
  const load = createAction(async () => {
    setWhole(await query("item/text", { session: session.id, position: props.item.position }));
  });

  return (
    <Show when={props.item.text.trim() !== ""}>
      <LineList lines={lines()} label={t().tools.output} growing={props.item.tool.status === "running"} />
      <Show when={whole() === undefined && props.item.full_bytes}>
        {(bytes) => (
          <button type="button" class="card-row link" disabled={load.busy()} onClick={() => load.start()}>
            {t().tools.showWhole(formatCount(bytes()))}
          </button>
        )}
      </Show>
      <ErrorNote error={load.error()} />
    </Show>
  );
}
