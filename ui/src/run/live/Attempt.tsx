// The evidence that the host gathered on one attempt, in the order in which it did.

import { createSignal, Index, type ParentProps, Show } from "solid-js";
import type { Attempt, Check, Contract, Finding, Run, Task, Verdict } from "../../api/protocol.generated";
import { EngineLabel } from "../../engines/EngineLabel";
import { t } from "../../i18n";
import { Field } from "../../kit/fields";
import { formatDuration, shortCommit } from "../../kit/format";
import {
  BanIcon,
  CheckIcon,
  ChevronRightIcon,
  RotateCcwIcon,
  TriangleAlertIcon,
  XIcon,
} from "../../kit/icons";
import { LineList } from "../../kit/LineList";
import { outputLines } from "../../kit/lines";
import { Elapsed, type Look, Mark, Phrase, Pill, Spinner } from "../../kit/marks";
import { openRun } from "../../workspace/layout";
import { commandLine } from "../commands";
import { TASK_LOOKS } from "../looks";
import { stayedInScope } from "./standing";

const PASSED: Look = { tone: "good", icon: CheckIcon };
const FAILED: Look = { tone: "bad", icon: XIcon };
const WORKING: Look = { tone: "accent", icon: Spinner };
const UNFINISHED: Look = { tone: "neutral", icon: BanIcon };

const VERDICT_LOOKS: Record<Verdict, Look> = {
  pass: PASSED,
  partial: { tone: "waiting", icon: TriangleAlertIcon },
  rework: { tone: "bad", icon: RotateCcwIcon },
  fail: FAILED,
};

interface AttemptProps {
  run: Run;
  task: Task;
  contract: Contract;
  attempt: Attempt;
}

export function AttemptEvidence(props: AttemptProps) {
  const label = () => {
    const { number, work } = props.attempt;
    return t().task.attempt(number) + (work ? ` · \`${shortCommit(work.commit)}\`` : "");
  };
  const scope = () => {
    const count = props.attempt.work?.files.length ?? 0;
    if (count === 0) return t().task.changedNothing;
    const paths = props.contract.allowed_writes.map((path) => `\`${path}\``);
    return paths.length > 0
      ? t().task.stayedInside(paths.join(t().common.comma))
      : t().task.changed(t().diff.files(count));
  };
  const isOpen = () => props.attempt.ended_at === null;

  return (
    <Field label={<Phrase text={label()} />}>
      <div class="card">
        <Show when={stayedInScope(props.attempt)}>
          <Fact look={PASSED} text={scope()} />
        </Show>
        <Index each={props.attempt.checks}>{(check) => <CheckRow check={check()} />}</Index>
        <ReviewRows run={props.run} attempt={props.attempt} />
        <Show when={props.attempt.candidate?.checks.length}>
          <p class="card-row hint">{t().task.combined}</p>
          <Index each={props.attempt.candidate?.checks}>{(check) => <CheckRow check={check()} />}</Index>
        </Show>
        <Show when={props.attempt.rejection}>
          {(rejection) => (
            <div class="card-row top">
              <Mark {...FAILED} />
              <div class="grow">
                <strong>{t().task.failures[rejection().class]}</strong>
                <p class="muted as-written">
                  <Phrase text={rejection().message} />
                </p>
              </div>
            </div>
          )}
        </Show>
        <Show when={isOpen() && props.task.status !== "reviewing"}>
          <Fact look={TASK_LOOKS[props.task.status]} text={t().task.status[props.task.status]}>
            <span class="hint">
              <Elapsed from={props.attempt.started_at} to={null} />
            </span>
          </Fact>
        </Show>
        <Show when={!isOpen() && !props.attempt.work && !props.attempt.rejection}>
          <Fact look={UNFINISHED} text={t().task.unfinished} />
        </Show>
      </div>
    </Field>
  );
}

function Fact(props: ParentProps<{ look: Look; text: string }>) {
  return (
    <div class="card-row">
      <Mark {...props.look} />
      <p class="grow">
        <Phrase text={props.text} />
      </p>
      {props.children}
    </div>
  );
}

export function CheckRow(props: { check: Check }) {
  const [open, setOpen] = createSignal(false);
  const passed = () => props.check.exit_code === 0;
  const ending = () =>
    props.check.exit_code === null ? t().task.noExit : t().tools.exit(props.check.exit_code);

  return (
    <>
      <button type="button" class="card-row" aria-expanded={open()} onClick={() => setOpen(!open())}>
        <Mark {...(passed() ? PASSED : FAILED)} label={passed() ? t().task.passed : t().task.status.failed} />
        <code class="grow">{commandLine(props.check.command)}</code>
        <span class="hint fixed">
          {ending()} · {formatDuration(props.check.duration_ms)}
        </span>
        <ChevronRightIcon class="chevron" />
      </button>
      <Show when={open()}>
        <LineList lines={outputLines(props.check.output || t().task.noOutput)} label={t().tools.output} />
      </Show>
    </>
  );
}

function ReviewRows(props: { run: Run; attempt: Attempt }) {
  const look = () => {
    if (props.attempt.review) return VERDICT_LOOKS[props.attempt.review.verdict];
    return props.attempt.ended_at === null ? WORKING : UNFINISHED;
  };
  const text = () => {
    const { review, work } = props.attempt;
    return (
      t().task.reviewOf(shortCommit(work?.commit ?? "")) + (review ? t().task.verdicts[review.verdict] : "")
    );
  };

  return (
    <Show when={props.attempt.reviewer}>
      {(reviewer) => (
        <>
          <Fact look={look()} text={text()}>
            <button
              type="button"
              class="choice quiet"
              title={t().task.openReview}
              onClick={() => openRun(props.run.id, reviewer().session)}
            >
              <EngineLabel engine={reviewer().engine} />
            </button>
          </Fact>
          <Show when={props.attempt.review?.verdict === "pass" && props.attempt.review.summary}>
            {(summary) => <p class="card-row muted">{summary()}</p>}
          </Show>
          <Index each={props.attempt.review?.findings}>
            {(finding) => <FindingRow finding={finding()} />}
          </Index>
        </>
      )}
    </Show>
  );
}

function FindingRow(props: { finding: Finding }) {
  const tones = { P0: "bad", P1: "bad", P2: "waiting", P3: "neutral", info: "neutral" } as const;
  return (
    <div class="card-row top">
      <Pill tone={tones[props.finding.severity]}>{props.finding.severity}</Pill>
      <div class="grow">
        <p>
          <Phrase text={props.finding.claim} />
        </p>
        <code class="muted">{props.finding.evidence.join(", ")}</code>
      </div>
    </div>
  );
}
