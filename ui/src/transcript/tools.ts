import type { Component } from "solid-js";
import type { Tool, ToolKind } from "../api/protocol.generated";
import {
  BotIcon,
  FileTextIcon,
  GlobeIcon,
  PencilIcon,
  SearchIcon,
  TerminalIcon,
  WrenchIcon,
} from "../kit/icons";
import { type Line, textLines } from "../kit/lines";

export const TOOL_ICONS: Record<ToolKind, Component> = {
  read: FileTextIcon,
  edit: PencilIcon,
  command: TerminalIcon,
  search: SearchIcon,
  fetch: GlobeIcon,
  agent: BotIcon,
  other: WrenchIcon,
};

/** The arguments that the subject and the changes leave unsaid, with texts as they are written. */
export function inputLines({ input, subject }: Tool): Line[] {
  if (input === null) return [];
  if (typeof input !== "object" || Array.isArray(input)) return textLines(JSON.stringify(input, null, 2));
  return Object.entries(input)
    .filter(([, value]) => value !== subject && value !== null)
    .flatMap(([name, value]) =>
      textLines(`${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`),
    );
}
