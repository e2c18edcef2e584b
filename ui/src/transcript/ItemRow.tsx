import { type Component, For, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Item, Notice } from "../api/protocol.generated";
import { t } from "../i18n";
import { formatDuration } from "../kit/format";
import {
  ArrowRightLeftIcon,
  BanIcon,
  BrainIcon,
  ListChecksIcon,
  RefreshCwIcon,
  ShrinkIcon,
  TriangleAlertIcon,
} from "../kit/icons";
import { type Look, Mark, Phrase, Spinner } from "../kit/marks";
import { Markdown } from "../markdown/Markdown";
import { ActivityLine } from "./ActivityLine";
import { useDisclosure, useTranscript } from "./context";
import { Brief, Prompt } from "./prompts";
import { RequestRow } from "./RequestRow";
import { progress, StepList } from "./Steps";
import { ToolRow } from "./ToolRow";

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
