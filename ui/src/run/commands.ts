// Checks are written as command lines, and run as argument lists without a shell.

import { join, split } from "shlex";

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
const SHELL_OPERATOR = /[|&;<>]/;

export function commandLine(command: string[]): string {
  return join(command);
}

/** Undefined for an open quote, and for what only a shell would understand. */
export function parseCommand(line: string): string[] | undefined {
  if (SHELL_OPERATOR.test(line.replace(QUOTED, ""))) return undefined;
  try {
    return split(line);
  } catch {
    return undefined;
  }
}
