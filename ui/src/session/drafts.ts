import { createStored, type Stored } from "../state/storage";

/** Shared, so that a send which ends after its pane was closed and opened again still clears the text. */
const drafts = new Map<string, Stored<string>>();

/** Text that was typed and not yet sent. It outlasts its pane and the page. */
export function draftText(key: string): Stored<string> {
  const draft = drafts.get(key) ?? createStored(`text.${key}`, "");
  drafts.set(key, draft);
  return draft;
}

/** Keeps whatever was typed while the text was on its way. */
export function clearSent([text, setText]: Stored<string>, sent: string): void {
  if (text().startsWith(sent)) setText(text().slice(sent.length));
}
