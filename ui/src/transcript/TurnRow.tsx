import { Match, onMount, Show, Switch } from "solid-js";
import type { Cause, Failure, Turn } from "../api/protocol.generated";
import { examine, findEngine } from "../engines/doctor";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, CommandToCopy, CopyButton } from "../kit/Button";
import { formatCost, formatCount } from "../kit/format";
import { ArrowRightLeftIcon, RotateCcwIcon, SquareIcon } from "../kit/icons";
import { Elapsed, Mark, Pill, Spinner } from "../kit/marks";
import { ErrorNote, Note } from "../kit/Note";
import { toastError } from "../kit/Toasts";
import { handOff, sendAgain } from "../session/actions";
import { useTranscript } from "./context";
import { answerOf } from "./rows";

/** The causes that `host/doctor` has a remedy for. */
const ENGINE_CAUSES = new Set<Cause>(["missing", "unusable", "signed_out", "auth"]);

interface TurnProps {
  turn: Turn;
  isLast: boolean;
}

export function TurnRow(props: TurnProps) {
  const { session } = useTranscript();
  return (
    <div class="turn" data-turn={props.turn.outcome ?? "running"}>
      <Show when={props.turn.outcome === null} fallback={<Ending turn={props.turn} isLast={props.isLast} />}>
        <Show when={session.status !== "waiting"}>
          <div class="turn-footer">
            <Mark tone="accent" icon={Spinner} />
            {t().turn.working}
            <Elapsed from={props.turn.started_at} to={null} />
          </div>
        </Show>
      </Show>
    </div>
  );
}

function Ending(props: TurnProps) {
  const { session, transcript } = useTranscript();
  const again = createAction(() => sendAgain(session.id, props.turn.number));
  const answer = () => answerOf(transcript, props.turn.number);
  const usage = () => {
    if (!props.turn.usage) return "";
    const { input_tokens, output_tokens, cost_usd } = props.turn.usage;
    const tokens = ` · ${t().turn.tokens(formatCount(input_tokens + output_tokens))}`;
    return cost_usd ? `${tokens} · ${formatCost(cost_usd)}` : tokens;
  };

  return (
    <>
      <Switch>
        <Match when={props.turn.failure}>
          {(failure) => <Failed failure={failure()} isLast={props.isLast} />}
        </Match>
        <Match when={props.turn.outcome === "interrupted"}>
          <Note tone="waiting" headline={t().turn.interrupted} message={t().turn.interruptedText} />
        </Match>
      </Switch>
      <div class="turn-footer">
        <Show when={props.turn.outcome === "cancelled"}>
          <Pill tone="neutral" icon={SquareIcon}>
            {t().turn.stopped}
          </Pill>
        </Show>
        <span class="truncate grow">
          <Elapsed from={props.turn.started_at} to={props.turn.ended_at ?? props.turn.started_at} />
          {usage()}
        </span>
        <Show when={answer().length > 0}>
          <CopyButton
            label={t().turn.copy}
            text={() =>
              answer()
                .map((item) => item.text)
                .join("\n\n")
            }
          />
        </Show>
        <Show when={props.isLast && !session.run}>
          <Show when={props.turn.outcome !== "completed"}>
            <Button icon={RotateCcwIcon} busy={again.busy()} onClick={() => again.start()}>
              {t().turn.sendAgain}
            </Button>
          </Show>
          <Button icon={ArrowRightLeftIcon} onClick={() => handOff(session)}>
            {t().session.handOff}
          </Button>
        </Show>
      </div>
      <ErrorNote error={again.error()} />
    </>
  );
}

function Failed(props: { failure: Failure; isLast: boolean }) {
  const { session } = useTranscript();
  const hasRemedy = () => props.isLast && ENGINE_CAUSES.has(props.failure.cause);
  // The engine may have been ready when it was last looked at.
  onMount(() => {
    if (hasRemedy() && findEngine(session.engine)?.status === "ready") examine("fresh").catch(toastError);
  });

  return (
    <Note tone="bad" headline={t().causes[props.failure.cause]} message={props.failure.message}>
      <CommandToCopy command={hasRemedy() ? findEngine(session.engine)?.remedy : null} />
    </Note>
  );
}
