// What an engine was told: by the user, or by the host on the user's behalf.

import { createMemo, type ParentProps, Show } from "solid-js";
import type { Item } from "../api/protocol.generated";
import { EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { Thumbnails } from "../images/Thumbnails";
import { ArrowRightLeftIcon, ChevronRightIcon, CornerDownRightIcon, WorkflowIcon } from "../kit/icons";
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

/** A fork or a restart also needs one, on an engine that cannot take its conversation along. */
export function Brief(props: { item: Item }) {
  const { session } = useTranscript();
  const handedOffFrom = () =>
    props.item.turn === 1 && !session.is_fork && host.sessions[session.parent ?? ""];
  return (
    <Composed item={props.item} name={t().items.notices.brief}>
      <ArrowRightLeftIcon />
      <span class="muted">{handedOffFrom() ? t().items.handedOverFrom : t().items.fromBrief}</span>
      <Show when={handedOffFrom()}>{(from) => <EngineLabel engine={from().engine} />}</Show>
    </Composed>
  );
}

function Typed(props: { item: Item }) {
  const { open, toggle } = useDisclosure(props.item.position);
  const { outline } = useTranscript();
  const text = createMemo(() => props.item.text.trim());
  const preview = createMemo(() => text().slice(0, PREVIEW_CHARACTERS).split("\n", PREVIEW_LINES).join("\n"));
  const isCut = () => preview().length < text().length;

  return (
    <div class="prompt" classList={{ whole: open() }}>
      <Show when={outline().steered.has(props.item.position)}>
        <div class="row hint">
          <CornerDownRightIcon />
          {t().items.steered}
        </div>
      </Show>
      <Thumbnails images={props.item.images} />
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
