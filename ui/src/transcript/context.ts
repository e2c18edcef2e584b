import { createContext, useContext } from "solid-js";
import type { Session } from "../api/protocol.generated";
import type { Transcript } from "../state/reducer";
import type { Outline } from "./rows";

export interface TranscriptScope {
  session: Session;
  transcript: Transcript;
  outline: () => Outline;
  /** What the user has opened or folded. It is kept here because rows out of view are unmounted. */
  toggled: (position: number) => boolean | undefined;
  toggle: (position: number, open: boolean) => void;
}

export const TranscriptContext = createContext<TranscriptScope>();

export function useTranscript(): TranscriptScope {
  const scope = useContext(TranscriptContext);
  if (!scope) throw new Error("A transcript's row was rendered outside a transcript.");
  return scope;
}

export interface Disclosure {
  open: () => boolean;
  toggle: () => void;
}

export function useDisclosure(position: number, openAtFirst: () => boolean = () => false): Disclosure {
  const scope = useTranscript();
  const open = () => scope.toggled(position) ?? openAtFirst();
  return { open, toggle: () => scope.toggle(position, !open()) };
}
