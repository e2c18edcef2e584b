import type { ImageId } from "../api/protocol.generated";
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

export interface Prompt {
  prompt: string;
  images: ImageId[];
}

/** A prompt that is being written. */
export interface Unsent {
  text: Stored<string>;
  images: Stored<ImageId[]>;
  read: () => Prompt;
  isBlank: () => boolean;
  /** Takes out what was sent. */
  clear: (sent: Prompt) => void;
  /** Puts a prompt after what is there. */
  add: (more: Prompt) => void;
}

const prompts = new Map<string, Unsent>();

export function unsentPrompt(key: string): Unsent {
  const unsent = prompts.get(key) ?? createUnsent(key);
  prompts.set(key, unsent);
  return unsent;
}

function createUnsent(key: string): Unsent {
  const [text, setText] = draftText(key);
  const [images, setImages] = createStored<ImageId[]>(`images.${key}`, []);
  return {
    text: [text, setText],
    images: [images, setImages],
    read: () => ({ prompt: text(), images: images() }),
    isBlank: () => text().trim() === "" && images().length === 0,
    clear(sent) {
      clearSent([text, setText], sent.prompt);
      setImages(images().filter((image) => !sent.images.includes(image)));
    },
    add(more) {
      setText([text(), more.prompt].filter((part) => part !== "").join("\n\n"));
      setImages([...new Set([...images(), ...more.images])]);
    },
  };
}
