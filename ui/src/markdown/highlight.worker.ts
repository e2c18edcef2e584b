import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState } from "@shikijs/core";
import { createJavaScriptRegexEngine } from "@shikijs/engine-javascript";
import { findGrammar } from "./grammars";

interface Lines {
  block: number;
  language: string;
  /** Whole lines, each with its line break. */
  lines: string;
  /** Where in the block they start. */
  offset: number;
}

export type Job = ({ type: "highlight" } & Lines) | { type: "forget"; block: number };

export interface Span {
  text: string;
  color?: string;
}

export interface Reply {
  block: number;
  /** Null if the language cannot be highlighted. */
  spans: Span[] | null;
}

// The colours are CSS variables, so a change of theme needs no new highlighting.
const theme = createCssVariablesTheme({ name: "troupe", variablePrefix: "--code-" });
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** Where each block's last line left the grammar. */
const states = new Map<number, GrammarState | undefined>();
let queue = Promise.resolve();

addEventListener("message", ({ data: job }: MessageEvent<Job>) => {
  queue = queue.then(() => handle(job));
});

async function handle(job: Job): Promise<void> {
  if (job.type === "forget") {
    states.delete(job.block);
    return;
  }
  const spans = await highlight(job).catch((error: unknown) => {
    console.warn(`Code in ${job.language} stays plain.`, error);
    return null;
  });
  postMessage({ block: job.block, spans } satisfies Reply);
}

async function highlight({ block, language, lines, offset }: Lines): Promise<Span[] | null> {
  const grammar = findGrammar(language);
  if (!grammar) return null;
  if (!highlighter.getLoadedLanguages().includes(grammar.name)) await highlighter.loadLanguage(grammar.load);

  const { tokens, grammarState } = highlighter.codeToTokens(lines.slice(0, -1), {
    lang: grammar.name,
    theme: "troupe",
    grammarState: offset > 0 ? states.get(block) : undefined,
    // A grammar's first line also compiles its patterns, and a limit would cut it short on a busy machine.
    tokenizeTimeLimit: 0,
    tokenizeMaxLineLength: 1000,
  });
  states.set(block, grammarState);
  return tokens.flatMap((line) => [
    ...line.map(({ content, color }) => ({ text: content, color })),
    { text: "\n" },
  ]);
}
