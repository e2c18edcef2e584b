import { mutate, query } from "../api/connection";
import type { Session, SessionId } from "../api/protocol.generated";
import { engines } from "../engines/doctor";
import { dispatchNow, host } from "../state/host";
import { openDraft, openSession } from "../workspace/layout";

/** Opens a draft beside the session, on another engine if one is ready. */
export function handOff(session: Session): void {
  const other = engines().find(({ id, status }) => status === "ready" && id !== session.engine);
  openDraft({ parent: session.id, engine: other?.id ?? session.engine }, "beside");
}

export async function fork(session: SessionId): Promise<void> {
  const copy = await mutate("session/fork", { session });
  if (!host.sessions[copy.id]) dispatchNow({ type: "session", session: copy });
  openSession(copy.id, "beside");
}

export async function loadOlderItems(session: SessionId): Promise<void> {
  const before = host.transcripts[session]?.order[0];
  if (before === undefined) return;
  dispatchNow({ type: "older_items", before, page: await query("session/get", { session, before }) });
}

export async function sendAgain(session: SessionId, turn: number): Promise<void> {
  const transcript = host.transcripts[session];
  if (!transcript) return;
  const prompt = Object.values(transcript.items).find((item) => item.kind === "user" && item.turn === turn);
  if (prompt) {
    await mutate("session/send", { session, prompt: prompt.text, images: prompt.images });
  } else if (transcript.hasOlder) {
    await loadOlderItems(session);
    await sendAgain(session, turn);
  }
}
