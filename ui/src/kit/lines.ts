export interface Line {
  text: string;
  kind?: "added" | "removed" | "context" | "hunk";
}

/** One line of megabytes would stall the layout, so it is shown as several. */
const LONGEST_LINE = 2000;

// oxlint-disable-next-line no-control-regex -- these are the sequences to remove
const TERMINAL_ESCAPE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g;

export function textLines(text: string): Line[] {
  return text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .flatMap((line) => wrapLine({ text: line }));
}

/** What a program printed, without the sequences meant for a terminal. */
export function outputLines(output: string): Line[] {
  return textLines(output.replace(TERMINAL_ESCAPE, "").trimEnd());
}

export function wrapLine(line: Line): Line[] {
  if (line.text.length <= LONGEST_LINE) return [line];
  const pieces = line.text.match(new RegExp(`.{1,${LONGEST_LINE}}`, "gsu")) ?? [];
  return pieces.map((text) => ({ text, kind: line.kind }));
}
