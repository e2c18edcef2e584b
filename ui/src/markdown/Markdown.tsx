// Markdown as DOM nodes. No text of an engine is ever parsed as HTML, and no image is loaded.

import type { MarkedToken, Token, Tokens } from "marked";
import {
  type Component,
  createComputed,
  createSignal,
  Index,
  onCleanup,
  type ParentProps,
  Show,
} from "solid-js";
import { Dynamic } from "solid-js/web";
import { t } from "../i18n";
import { createBlockReader } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import { safeAddress } from "./links";
import "./markdown.css";

/** A block this long that is still open, such as an endless list, is read less often the longer it gets. */
const LONG_BLOCK_CHARACTERS = 4000;
const CHARACTERS_PER_MS_OF_REST = 100;
const LONGEST_REST_MS = 500;
/** The browser lays out and paints a group that has not changed as one piece. */
const BLOCKS_IN_A_GROUP = 16;

export function Markdown(props: { text: string }) {
  const read = createBlockReader();
  const [groups, setGroups] = createSignal<Token[][]>([]);
  const [resting, setResting] = createSignal(false);
  let shown: string | undefined;
  let timer = 0;
  onCleanup(() => clearTimeout(timer));

  createComputed(() => {
    if (resting() || props.text === shown) return;
    shown = props.text;
    const blocks = read(shown);
    setGroups(inGroups(blocks));

    const open = blocks.at(-1);
    if (!open || open.type === "code" || open.raw.length < LONG_BLOCK_CHARACTERS) return;
    setResting(true);
    timer = window.setTimeout(
      () => setResting(false),
      Math.min(LONGEST_REST_MS, open.raw.length / CHARACTERS_PER_MS_OF_REST),
    );
  });

  return (
    <div class="markdown">
      <Index each={groups()}>
        {(blocks) => (
          <div class="blocks">
            <Nodes tokens={blocks()} />
          </div>
        )}
      </Index>
    </div>
  );
}

function inGroups(blocks: Token[]): Token[][] {
  return Array.from({ length: Math.ceil(blocks.length / BLOCKS_IN_A_GROUP) }, (_, group) =>
    blocks.slice(group * BLOCKS_IN_A_GROUP, (group + 1) * BLOCKS_IN_A_GROUP),
  );
}

/** By index, so that a growing block updates its text nodes in place and keeps the selection. */
function Nodes(props: { tokens: Token[] | undefined }) {
  return (
    <Index each={props.tokens}>
      {(token) => <Dynamic component={rendererOf(token().type)} token={token()} />}
    </Index>
  );
}

type Renderer<Kind> = Component<{ token: Kind }>;
type Renderers = { [Type in MarkedToken["type"]]?: Renderer<Extract<MarkedToken, { type: Type }>> };

function rendererOf(type: string): Renderer<Token> {
  return (RENDERERS as Record<string, Renderer<Token> | undefined>)[type] ?? Raw;
}

function Raw(props: { token: Token }) {
  return <>{props.token.raw}</>;
}

function wrappedIn(tag: string): Renderer<{ tokens: Token[] }> {
  return (props) => (
    <Dynamic component={tag}>
      <Nodes tokens={props.token.tokens} />
    </Dynamic>
  );
}

const RENDERERS: Renderers = {
  paragraph: wrappedIn("p"),
  blockquote: wrappedIn("blockquote"),
  list_item: wrappedIn("li"),
  strong: wrappedIn("strong"),
  em: wrappedIn("em"),
  del: wrappedIn("del"),
  table: Table,
  space: () => null,
  def: () => null,
  hr: () => <hr />,
  br: () => <br />,
  escape: (props) => <>{props.token.text}</>,
  codespan: (props) => <code>{props.token.text}</code>,
  code: (props) => <CodeBlock token={props.token} />,
  checkbox: (props) => (
    <input type="checkbox" disabled checked={props.token.checked} aria-label={t().items.steps.done} />
  ),
  html: (props) => <span classList={{ "raw-block": props.token.block }}>{props.token.text}</span>,
  image: (props) => <Link href={props.token.href}>{props.token.text || props.token.href}</Link>,
  link: (props) => (
    <Link href={props.token.href}>
      <Nodes tokens={props.token.tokens} />
    </Link>
  ),
  text: (props) => (
    <Show when={props.token.tokens} fallback={decodeEntities(props.token.text)}>
      <Nodes tokens={props.token.tokens} />
    </Show>
  ),
  // Levels 1 and 2 are the page's own.
  heading: (props) => (
    <Dynamic component={`h${Math.min(props.token.depth + 2, 6)}`}>
      <Nodes tokens={props.token.tokens} />
    </Dynamic>
  ),
  list: (props) => (
    <Dynamic component={props.token.ordered ? "ol" : "ul"} start={props.token.start || undefined}>
      <Nodes tokens={props.token.items} />
    </Dynamic>
  ),
};

function Link(props: ParentProps<{ href: string }>) {
  return (
    <Show when={safeAddress(props.href)} fallback={<span title={props.href}>{props.children}</span>}>
      {(address) => (
        <a href={address()} title={address()} target="_blank" rel="noopener noreferrer">
          {props.children}
        </a>
      )}
    </Show>
  );
}

function Table(props: { token: Tokens.Table }) {
  return (
    <div class="table-frame">
      <table>
        <thead>
          <TableRow cells={props.token.header} />
        </thead>
        <tbody>
          <Index each={props.token.rows}>{(cells) => <TableRow cells={cells()} />}</Index>
        </tbody>
      </table>
    </div>
  );
}

function TableRow(props: { cells: Tokens.TableCell[] }) {
  return (
    <tr>
      <Index each={props.cells}>
        {(cell) => (
          <Dynamic component={cell().header ? "th" : "td"} style={{ "text-align": cell().align ?? "start" }}>
            <Nodes tokens={cell().tokens} />
          </Dynamic>
        )}
      </Index>
    </tr>
  );
}

/** The parser sees one entity at a time, and an entity cannot hold markup. */
function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
  );
}
