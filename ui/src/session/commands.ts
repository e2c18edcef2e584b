import type { Choice } from "../api/protocol.generated";

/** The start of a command's name, while that is all the text there is. */
export function typedCommand(text: string): string | undefined {
  return /^\/([^\s/]*)$/.exec(text)?.[1];
}

/** The exact name first, then those that start with what was typed, then those that contain it. */
export function matchingCommands(commands: Choice[], typed: string): Choice[] {
  const wanted = typed.toLowerCase();
  const rank = ({ id }: Choice) =>
    Number(id.toLowerCase() !== wanted) + Number(!id.toLowerCase().startsWith(wanted));
  return commands.filter(({ id }) => id.toLowerCase().includes(wanted)).toSorted((a, b) => rank(a) - rank(b));
}
