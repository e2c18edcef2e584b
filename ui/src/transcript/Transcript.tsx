import { createMemo, onCleanup, Show } from "solid-js";
import { createStore } from "solid-js/store";
import type { Session, SessionId } from "../api/protocol.generated";
import { watchTopic } from "../api/topics";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { Loading } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { loadOlderItems } from "../session/actions";
import { dispatch, host } from "../state/host";
import type { Transcript as Loaded } from "../state/reducer";
import { TranscriptContext, type TranscriptScope } from "./context";
import { ItemRow } from "./ItemRow";
import { outline, turnOf } from "./rows";
import { Scroller } from "./Scroller";
import { TurnRow } from "./TurnRow";
import "./transcript.css";

export function Transcript(props: { id: SessionId }) {
  const { id } = props;
  const error = watchTopic(() => ({ topic: "session", session: id }));
  onCleanup(() => dispatch({ type: "transcript_closed", session: id }));

  return (
    <div class="transcript">
      <ErrorNote error={error()} />
      <Show when={host.transcripts[id]} keyed fallback={error() ? undefined : <Loading />}>
        {(transcript) => (
          <Show when={host.sessions[id]} keyed>
            {(session) => <Rows session={session} transcript={transcript} />}
          </Show>
        )}
      </Show>
    </div>
  );
}

function Rows(props: { session: Session; transcript: Loaded }) {
  const { session, transcript } = props;
  const [toggled, toggle] = createStore<Record<number, boolean>>({});
  const scope: TranscriptScope = {
    session,
    transcript,
    outline: createMemo(() => outline(transcript)),
    toggled: (position) => toggled[position],
    toggle,
  };
  const loadOlder = createAction(() => loadOlderItems(session.id));
  const lastTurn = createMemo(() => transcript.items[transcript.order.at(-1) ?? -1]?.turn);

  return (
    <TranscriptContext.Provider value={scope}>
      <ErrorNote error={loadOlder.error()}>
        <Button onClick={() => loadOlder.start()}>{t().common.retry}</Button>
      </ErrorNote>
      <Scroller
        rows={scope.outline().rows}
        turn={lastTurn()}
        wantsOlder={transcript.hasOlder && !loadOlder.busy() && !loadOlder.error()}
        onNearTop={loadOlder.start}
      >
        {(row) =>
          typeof row === "number" ? (
            <ItemRow position={row} />
          ) : (
            <Show when={transcript.turns[turnOf(row)]}>
              {(turn) => <TurnRow turn={turn()} isLast={turn().number === lastTurn()} />}
            </Show>
          )
        }
      </Scroller>
    </TranscriptContext.Provider>
  );
}
