// Sends the lines of a code block to the worker as they become whole, each of them once.

import { type Accessor, createEffect, createMemo, createSignal, onCleanup } from "solid-js";
import type { Job, Reply, Span } from "./highlight.worker";

/** Bounds the nodes that one reply adds to the page. */
const BATCH_CHARACTERS = 3000;
/** The rest of a longer block stays plain. */
const MOST_CHARACTERS = 100_000;

interface Highlight {
  language: string;
  /** The start of the code that `batches` cover. */
  text: string;
  batches: Span[][];
}

const NOTHING: Highlight = { language: "", text: "", batches: [] };

const listeners = new Map<number, (spans: Span[] | null) => void>();
let worker: Worker | undefined;
let lastBlock = 0;

export function createHighlight(code: Accessor<string>, language: Accessor<string>): Accessor<Highlight> {
  const block = ++lastBlock;
  const [received, setReceived] = createSignal(NOTHING);
  const [waiting, setWaiting] = createSignal(false);
  const [unknownLanguage, setUnknownLanguage] = createSignal("");
  const valid = createMemo(() =>
    received().language === language() && code().startsWith(received().text) ? received() : NOTHING,
  );

  createEffect(() => {
    if (waiting() || language() === "" || language() === unknownLanguage()) return;
    const { text, batches } = valid();
    const end = code().lastIndexOf("\n", text.length + BATCH_CHARACTERS) + 1;
    if (end <= text.length || end > MOST_CHARACTERS) return;

    const job = { block, language: language(), lines: code().slice(text.length, end), offset: text.length };
    listeners.set(block, (spans) => {
      if (spans)
        setReceived({ language: job.language, text: text + job.lines, batches: [...batches, spans] });
      else setUnknownLanguage(job.language);
      setWaiting(false);
    });
    setWaiting(true);
    post({ type: "highlight", ...job });
  });

  onCleanup(() => listeners.delete(block) && post({ type: "forget", block }));
  return valid;
}

function post(job: Job): void {
  if (!worker) {
    worker = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }: MessageEvent<Reply>) =>
      listeners.get(data.block)?.(data.spans),
    );
  }
  worker.postMessage(job);
}
