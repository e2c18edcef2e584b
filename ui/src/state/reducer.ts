// The host's state as this page knows it, and the one place where events change it.

import { createStore, reconcile } from "solid-js/store";
import type {
  EngineLimits,
  Event,
  Item,
  Overview,
  Page,
  Project,
  Request,
  Run,
  RunHeadline,
  RunId,
  Session,
  SessionId,
  Sessions,
  Turn,
} from "../api/protocol.generated";

export interface Transcript {
  /** The positions of `items`, rising. */
  order: number[];
  items: Record<number, Item>;
  turns: Record<number, Turn>;
  hasOlder: boolean;
}

export interface HostState {
  /** Absent until the first overview has arrived. */
  overview?: { project: string | null; banner: string | null };
  projects: Project[];
  requests: Request[];
  limits: EngineLimits[];
  sessions: Record<SessionId, Session>;
  /** Where the overview's list of sessions goes on, if it does. */
  olderSessionsAfter: SessionId | null;
  headlines: Record<RunId, RunHeadline>;
  transcripts: Record<SessionId, Transcript | undefined>;
  runs: Record<RunId, Run | undefined>;
}

/** The host's events, and what the page adds itself: pages that it asked for, and views that it closed. */
export type Change =
  | Event
  | { type: "older_sessions"; page: Sessions }
  | { type: "older_items"; before: number; page: Page }
  | { type: "transcript_closed"; session: SessionId };

/** Changes only the fields that differ, so that the views of everything else stay as they are. */
function merged<Value>(value: Value) {
  return reconcile<Value, Value | undefined>(value, { merge: true });
}

export function createHostState(): [HostState, (change: Change) => void] {
  const [state, set] = createStore<HostState>({
    projects: [],
    requests: [],
    limits: [],
    sessions: {},
    olderSessionsAfter: null,
    headlines: {},
    transcripts: {},
    runs: {},
  });

  function apply(change: Change): void {
    switch (change.type) {
      case "overview":
        return putOverview(change.overview);
      case "projects":
        return set("projects", reconcile(change.projects, { key: "path" }));
      case "inbox":
        return set("requests", reconcile(change.requests));
      case "limits":
        return set("limits", reconcile(change.limits, { key: "engine" }));
      case "run_headline":
        return set("headlines", change.run.id, merged(change.run));
      case "run":
        return set("runs", change.run.id, merged(change.run));
      case "session":
        return putSession(change.session);
      case "older_sessions":
        return putSessions(change.page);
      case "page":
        putSession(change.page.session);
        return set("transcripts", change.page.session.id, merged(transcriptOf(change.page)));
      case "older_items":
        return putOlderItems(change.before, change.page);
      case "transcript_closed":
        return set("transcripts", change.session, undefined);
      default:
        return applyToTranscript(change);
    }
  }

  function applyToTranscript(event: Extract<Event, { session: SessionId }>): void {
    const transcript = state.transcripts[event.session];
    if (!transcript) return;
    const [, update] = createStore(transcript);

    switch (event.type) {
      case "turn":
        return update("turns", event.turn.number, merged(event.turn));
      case "delta":
        if (transcript.items[event.position]) {
          update("items", event.position, "text", (text) => text + event.text);
        }
        return;
      case "dropped":
        return update("order", (order) => order.filter((position) => position !== event.position));
      case "item": {
        const { position } = event.item;
        // It belongs to a page that is not loaded, and would hide the gap before that page.
        if (transcript.hasOlder && position < (transcript.order[0] ?? 0)) return;
        update("items", position, merged(event.item));
        if (transcript.order.lastIndexOf(position) < 0) {
          update("order", (order) => [...order, position].toSorted((a, b) => a - b));
        }
      }
    }
  }

  function putOverview(overview: Overview): void {
    apply({ type: "projects", projects: overview.projects });
    apply({ type: "inbox", requests: overview.requests });
    apply({ type: "limits", limits: overview.limits });
    for (const run of overview.runs) apply({ type: "run_headline", run });
    putSessions({ sessions: overview.sessions, has_older: overview.has_older_sessions });
    set("overview", { project: overview.project, banner: overview.banner });
  }

  function putSessions({ sessions, has_older }: Sessions): void {
    sessions.forEach(putSession);
    set("olderSessionsAfter", has_older ? (sessions.at(-1)?.id ?? null) : null);
  }

  function putSession(session: Session): void {
    set("sessions", session.id, merged(session));
  }

  function putOlderItems(before: number, page: Page): void {
    const transcript = state.transcripts[page.session.id];
    // A new snapshot came while the page was on its way, so the two no longer meet.
    if (transcript?.order[0] !== before) return;

    const [, update] = createStore(transcript);
    const older = transcriptOf(page);
    update("items", older.items);
    for (const turn of page.turns) update("turns", turn.number, (known) => known ?? turn);
    update({ order: [...older.order, ...transcript.order], hasOlder: older.hasOlder });
  }

  return [state, apply];
}

function transcriptOf(page: Page): Transcript {
  return {
    order: page.items.map((item) => item.position),
    items: Object.fromEntries(page.items.map((item) => [item.position, item])),
    turns: Object.fromEntries(page.turns.map((turn) => [turn.number, turn])),
    hasOlder: page.has_older,
  };
}
