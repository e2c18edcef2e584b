// What an engine was told: by the user, or by the host on the user's behalf.

import { createMemo, type ParentProps, Show } from "solid-js";
import type { Item } from "../api/protocol.generated";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { ArrowRightLeftIcon, ChevronRightIcon, WorkflowIcon } from "../kit/icons";
import { LineList } from "../kit/LineList";
import { textLines } from "../kit/lines";
import { host } from "../state/host";
import { useDisclosure, useTranscript } from "./context";

const PREVIEW_CHARACTERS = 1500;
const PREVIEW_LINES = 14;

export function Prompt(props: { item: Item }) {
  return (
    <Show when={useTranscript().session.run} fallback={<Typed item={props.item} />}>
      <Composed item={props.item} name={t().session.prompt}>
        <WorkflowIcon />
        <span class="muted">{t().items.fromRun}</span>
      </Composed>
    </Show>
  );
}

export function Brief(props: { item: Item }) {
  const { session } = useTranscript();
  const parent = () => host.sessions[session.parent ?? ""];
  return (
    <Composed item={props.item} name={t().items.notices.brief}>
      <ArrowRightLeftIcon />
      <span class="muted">{parent() ? t().items.handedOverFrom : t().items.handedOver}</span>
      <Show when={parent()}>{(from) => <EngineLabel engine={from().engine} />}</Show>
    </Composed>
  );
}

function Typed(props: { item: Item }) {
  const { open, toggle } = useDisclosure(props.item.position);
  const text = createMemo(() => props.item.text.trim());
  const preview = createMemo(() => text().slice(0, PREVIEW_CHARACTERS).split("\n", PREVIEW_LINES).join("\n"));
  const isCut = () => preview().length < text().length;

  return (
    <div class="prompt" classList={{ whole: open() }}>
      <Show when={open()} fallback={<p>{isCut() ? `${preview()}…` : preview()}</p>}>
        <LineList lines={textLines(text())} label={t().session.prompt} />
      </Show>
      <Show when={isCut()}>
        <button type="button" class="link" aria-expanded={open()} onClick={toggle}>
          {open() ? t().common.showLess : t().common.showAll}
        </button>
      </Show>
    </div>
  );
}

/** Folded at first. The children say where it comes from. */
function Composed(props: ParentProps<{ item: Item; name: string }>) {
  const { open, toggle } = useDisclosure(props.item.position);
  return (
    <div class="card composed">
      <button type="button" class="card-row" aria-expanded={open()} onClick={toggle}>
        {props.children}
        <span class="hint push">{props.name}</span>
        <ChevronRightIcon class="chevron" />
      </button>
      <Show when={open()}>
        <LineList lines={textLines(props.item.text)} label={props.name} />
      </Show>
    </div>
  );
}
