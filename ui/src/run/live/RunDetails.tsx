import { createSignal, For, Index, Match, Show, Switch } from "solid-js";
import type { Check, Run, Summary } from "../../api/protocol.generated";
import { t } from "../../i18n";
import { Button } from "../../kit/Button";
import { Field } from "../../kit/fields";
import { shortCommit } from "../../kit/format";
import { BrushCleaningIcon, GitBranchIcon, GitMergeIcon } from "../../kit/icons";
import { Mark, Phrase, Spinner } from "../../kit/marks";
import { Note } from "../../kit/Note";
import { Markdown } from "../../markdown/Markdown";
import { RequestCard } from "../../requests/RequestCard";
import { host } from "../../state/host";
import { SessionButton } from "../RunFrame";
import { CheckRow } from "./Attempt";
import { CleanupDialog } from "./dialogs";
import { canCleanUp, hasAcceptedWork } from "./standing";

export function RunDetails(props: { run: Run }) {
  const [cleaning, setCleaning] = createSignal(false);
  const requests = () => host.requests.filter(({ run, kind }) => run === props.run.id && kind !== "plan");

  return (
    <>
      <header>
        <h2>{t().run.overview}</h2>
      </header>
      <Show when={props.run.error}>
        <Note tone="bad" headline={t().run.failed} message={props.run.error} />
      </Show>
      <For each={requests()}>
        {(request) => (
          <RequestCard
            request={request}
            folder={props.run.tasks.find((task) => task.session === request.session)?.worktree ?? ""}
          >
            <p class="card-row muted">{request.title}</p>
          </RequestCard>
        )}
      </For>
      <Whereabouts run={props.run} />
      <Show when={props.run.summary} fallback={<p class="muted">{t().run.selectHint}</p>}>
        {(summary) => <Report summary={summary()} running={props.run.status === "running"} />}
      </Show>
      <Show when={props.run.plan.checks.length > 0}>
        <Show when={hasAcceptedWork(props.run)}>
          <Checks label={t().run.checksOnTip(shortCommit(props.run.tip))} checks={props.run.tip_checks} />
        </Show>
        <Show
          when={props.run.base_checks}
          fallback={props.run.status === "running" && <Working text={t().run.checkingBase} />}
        >
          {(checks) => (
            <Checks
              label={t().run.checksOnBase(shortCommit(props.run.base.commit))}
              hint={checks().some((check) => check.exit_code !== 0) ? t().run.baseFails : undefined}
              checks={checks()}
            />
          )}
        </Show>
      </Show>
      <Field label={t().goal.label}>
        <p class="as-written">{props.run.plan.goal}</p>
      </Field>
      <div class="row wrap">
        <SessionButton run={props.run} session={props.run.planner?.session} label={t().planning.session} />
        <SessionButton run={props.run} session={props.run.summary?.session} label={t().run.summarizer} />
        <Show when={canCleanUp(props.run)}>
          <Button icon={BrushCleaningIcon} onClick={() => setCleaning(true)}>
            {t().cleanup.button}
          </Button>
        </Show>
      </div>
      <Show when={cleaning()}>
        <CleanupDialog run={props.run} onClose={() => setCleaning(false)} />
      </Show>
    </>
  );
}

function Whereabouts(props: { run: Run }) {
  const text = () => {
    const { merge, branch } = props.run;
    return merge ? t().merge.done(merge.branch ?? "HEAD", shortCommit(merge.commit)) : `\`${branch}\``;
  };
  return (
    <div class="card">
      <div class="card-row">
        <Mark
          tone={props.run.merge ? "good" : "neutral"}
          icon={props.run.merge ? GitMergeIcon : GitBranchIcon}
        />
        <div>
          <Phrase text={text()} />
          <Show when={!props.run.merge}>
            <p class="hint">{t().run.untouched}</p>
          </Show>
        </div>
      </div>
    </div>
  );
}

function Report(props: { summary: Summary; running: boolean }) {
  return (
    <Switch>
      <Match when={props.summary.text}>
        {(text) => (
          <Field label={t().run.report}>
            <Markdown text={text()} />
          </Field>
        )}
      </Match>
      <Match when={props.summary.error}>
        <Note tone="waiting" headline={t().run.noReport} message={props.summary.error} />
      </Match>
      <Match when={props.running}>
        <Working text={t().run.summarizing} />
      </Match>
    </Switch>
  );
}

function Working(props: { text: string }) {
  return (
    <p class="row muted">
      <Mark tone="accent" icon={Spinner} />
      {props.text}
    </p>
  );
}

function Checks(props: { label: string; hint?: string; checks: Check[] }) {
  return (
    <Field label={<Phrase text={props.label} />} hint={props.hint}>
      <div class="card">
        <Index each={props.checks}>{(check) => <CheckRow check={check()} />}</Index>
      </div>
    </Field>
  );
}
