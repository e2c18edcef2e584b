import { createMemo, createSignal, type JSX, Show } from "solid-js";
import type { FileChange } from "../api/protocol.generated";
import { t } from "../i18n";
import { relativePath } from "../kit/format";
import { ChevronRightIcon, PencilIcon } from "../kit/icons";
import { LineList } from "../kit/LineList";
import { LineCounts } from "../kit/marks";
import { readHunks } from "./hunks";

interface FileDiffProps {
  change: FileChange;
  /** Paths inside it are shown relative to it. */
  folder: string;
  folded?: boolean;
  status?: JSX.Element;
}

/** A header and the hunks, as two parts of a card. */
export function FileDiff(props: FileDiffProps) {
  const hunks = createMemo(() => readHunks(props.change.diff));
  const path = () => relativePath(props.change.path, props.folder);
  const [toggled, setToggled] = createSignal<boolean>();
  const open = () => toggled() ?? !props.folded;

  return (
    <>
      <button type="button" class="card-row" aria-expanded={open()} onClick={() => setToggled(!open())}>
        <PencilIcon />
        <strong>{t().diff.kinds[props.change.kind]}</strong>
        <code class="grow">{path()}</code>
        {props.status}
        <LineCounts added={hunks().added} removed={hunks().removed} />
        <ChevronRightIcon class="chevron" />
      </button>
      <Show when={open()}>
        <Show when={hunks().lines.length > 0} fallback={<p class="card-row muted">{t().diff.noText}</p>}>
          <LineList lines={hunks().lines} label={t().diff.of(path())} />
        </Show>
      </Show>
    </>
  );
}
