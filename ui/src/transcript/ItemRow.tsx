import { type Component, For, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Item, Notice } from "../api/protocol.generated";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { formatDuration } from "../kit/format";
import {
  ArrowRightLeftIcon,
  BanIcon,
  BrainIcon,
  ChevronRightIcon,
  ListChecksIcon,
  RefreshCwIcon,
  ShrinkIcon,
  TriangleAlertIcon,
} from "../kit/icons";
import { LineList } from "../kit/LineList";
import { textLines } from "../kit/lines";
import { type Look, Mark, Phrase, Spinner } from "../kit/marks";
import { Markdown } from "../markdown/Markdown";
import { host } from "../state/host";
import { ActivityLine } from "./ActivityLine";
import { useDisclosure, useTranscript } from "./context";
import { RequestRow } from "./RequestRow";
import { progress, StepList } from "./Steps";
import { ToolRow } from "./ToolRow";

/** A longer prompt is folded to this many characters. */
const PROMPT_PREVIEW = 1500;

export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

const RENDERERS: { [Kind in Item["kind"]]: Component<{ item: ItemOf<Kind> }> } = {
  user: Prompt,
  text: (props) => <Markdown text={props.item.text} />,
  reasoning: Reasoning,
  plan: Todos,
  request: (props) => <RequestRow item={props.item} />,
  tool: (props) => (
    <ToolRow item={props.item}>
      <For each={useTranscript().outline().children.get(props.item.position)}>
        {(position) => <ItemRow position={position} />}
      </For>
    </ToolRow>
  ),
  notice: (props) => (
    <Show when={props.item.notice === "brief"} fallback={<NoticeLine item={props.item} />}>
      <Brief item={props.item} />
    </Show>
  ),
};

export function ItemRow(props: { position: number }) {
  const { transcript } = useTranscript();
  return (
    <Show when={transcript.items[props.position]} keyed>
      {(item) => (
        <div class="item" data-item={item.kind}>
          <Dynamic component={RENDERERS[item.kind] as Component<{ item: Item }>} item={item} />
        </div>
      )}
    </Show>
  );
}

function Prompt(props: { item: Item }) {
  const { open, toggle } = useDisclosure(props.item.position);
  return (
    <div class="prompt" classList={{ whole: open() }}>
      <Show when={open()} fallback={<p>{props.item.text.slice(0, PROMPT_PREVIEW).trim()}</p>}>
        <LineList lines={textLines(props.item.text)} label={t().session.prompt} />
      </Show>
      <Show when={props.item.text.length > PROMPT_PREVIEW}>
        <button type="button" class="link" aria-expanded={open()} onClick={toggle}>
          {open() ? t().common.showLess : t().common.showAll}
        </button>
      </Show>
    </div>
  );
}

function Reasoning(props: { item: Item }) {
  const disclosure = useDisclosure(props.item.position, () => true);
  const label = () => {
    const { started_at, ended_at } = props.item;
    if (ended_at === null) return t().items.thinking;
    return ended_at - started_at < 1000
      ? t().items.thought
      : t().items.thoughtFor(formatDuration(ended_at - started_at));
  };
  return (
    <ActivityLine
      icon={props.item.ended_at === null ? Spinner : BrainIcon}
      label={label()}
      disclosure={props.item.text === "" ? undefined : disclosure}
    >
      <div class="muted">
        <Markdown text={props.item.text} />
      </div>
    </ActivityLine>
  );
}

function Todos(props: { item: ItemOf<"plan"> }) {
  const disclosure = useDisclosure(props.item.position);
  return (
    <ActivityLine
      icon={ListChecksIcon}
      label={t().items.todos}
      status={progress(props.item.steps)}
      disclosure={disclosure}
    >
      <StepList steps={props.item.steps} />
    </ActivityLine>
  );
}

const NOTICE_LOOKS: Record<Notice, Look> = {
  retrying: { tone: "waiting", icon: RefreshCwIcon },
  compacted: { tone: "neutral", icon: ShrinkIcon },
  brief: { tone: "neutral", icon: ArrowRightLeftIcon },
  refused: { tone: "bad", icon: BanIcon },
  warning: { tone: "waiting", icon: TriangleAlertIcon },
};

function NoticeLine(props: { item: ItemOf<"notice"> }) {
  return (
    <div class="activity remark">
      <Mark {...NOTICE_LOOKS[props.item.notice]} />
      <p>
        {t().items.notices[props.item.notice]}{" "}
        <span class="muted">
          <Phrase text={props.item.text} />
        </span>
      </p>
    </div>
  );
}

function Brief(props: { item: Item }) {
  const { session } = useTranscript();
  const { open, toggle } = useDisclosure(props.item.position);
  const parent = () => host.sessions[session.parent ?? ""];
  return (
    <div class="card brief">
      <button type="button" class="card-row" aria-expanded={open()} onClick={toggle}>
        <ArrowRightLeftIcon />
        <span class="muted">{parent() ? t().items.handedOverFrom : t().items.handedOver}</span>
        <Show when={parent()}>{(from) => <EngineLabel engine={from().engine} />}</Show>
        <span class="hint push">{t().items.notices.brief}</span>
        <ChevronRightIcon class="chevron" />
      </button>
      <Show when={open()}>
        <LineList lines={textLines(props.item.text)} label={t().items.notices.brief} />
      </Show>
    </div>
  );
}
