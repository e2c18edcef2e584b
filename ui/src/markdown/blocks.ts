import { Lexer, type Token } from "marked";

/** The last block may yet turn out to continue the one before it, as "2" does when it becomes "2." */
const OPEN_BLOCKS = 2;

/**
 * Reads a growing text into blocks. Closed blocks are read once and keep their identity, so the cost
 * of a call depends on the open ones alone.
 */
export function createBlockReader(): (text: string) => Token[] {
  let closed: Token[] = [];
  let closedText = "";
  let hasDefinitions = false;

  return function read(raw) {
    const text = raw.includes("\r") ? raw.replace(/\r\n?/g, "\n") : raw;
    if (hasDefinitions || !text.startsWith(closedText)) {
      closed = [];
      closedText = "";
    }

    const rest = text.slice(closedText.length);
    const tokens = Lexer.lex(rest);
    // A link's definition can change any block before it.
    if (!hasDefinitions && Object.keys(tokens.links).length > 0) {
      hasDefinitions = true;
      return read(text);
    }

    const blocks = tokens.filter(isShown);
    const all = [...closed, ...blocks];
    const firstOpen = blocks.length > OPEN_BLOCKS ? blocks.at(-OPEN_BLOCKS) : undefined;
    const closing = firstOpen ? tokens.slice(0, tokens.indexOf(firstOpen)) : [];
    const closingText = closing.map((token) => token.raw).join("");
    // The lexer rewrites the source of a few odd blocks, and then the place to go on from is unknown.
    if (rest.startsWith(closingText)) {
      closed = [...closed, ...closing.filter(isShown)];
      closedText = text.slice(0, closedText.length + closingText.length);
    }
    return all;
  };
}

function isShown(token: Token): boolean {
  return token.type !== "space" && token.type !== "def";
}
