import { Match, type ParentProps, Show, Switch } from "solid-js";
import { mutate } from "../api/connection";
import type { Answer, Request } from "../api/protocol.generated";
import { engineName } from "../engines/doctor";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { MapIcon, ShieldAlertIcon } from "../kit/icons";
import { ErrorNote } from "../kit/Note";
import { Markdown } from "../markdown/Markdown";
import { AlwaysAllow, Decision } from "./Decision";
import { Permission } from "./Permission";
import { Questions } from "./Questions";
import "./requests.css";

interface RequestCardProps {
  request: Request;
  /** Where the engine runs. */
  folder: string;
}

/** A request that waits. The children come first, to say whose it is. */
export function RequestCard(props: ParentProps<RequestCardProps>) {
  const answer = createAction((given: Answer) =>
    mutate("request/answer", { request: props.request.id, answer: given }),
  );
  const Always = () => (
    <Show when={props.request.always}>
      {(rule) => <AlwaysAllow rule={rule()} inRun={props.request.run !== null} answer={answer} />}
    </Show>
  );

  return (
    <div class="card request" role="group" aria-label={t().requests.kinds[props.request.kind]}>
      {props.children}
      <Switch>
        <Match when={props.request.always?.type === "unguarded" && engineName(props.request.always.engine)}>
          {(engine) => (
            <>
              <div class="card-row">
                <ShieldAlertIcon />
                <strong>{t().requests.unguarded.title(engine())}</strong>
              </div>
              <p class="card-row muted">
                {t().requests.unguarded[props.request.run ? "task" : "role"](engine())}
              </p>
              <Decision words={t().requests.unguarded} answer={answer}>
                <Always />
              </Decision>
            </>
          )}
        </Match>
        <Match when={props.request.kind === "proposal" && props.request}>
          {(request) => (
            <>
              <div class="card-row">
                <MapIcon />
                <strong>{t().requests.kinds.proposal}</strong>
              </div>
              <div class="card-section proposal" tabindex="0">
                <Markdown text={request().text} />
              </div>
              <Decision words={t().requests.proposal} answer={answer} />
            </>
          )}
        </Match>
        <Match when={props.request.kind === "permission" && props.request}>
          {(request) => (
            <Permission tool={request().tool} reason={request().reason} folder={props.folder} answer={answer}>
              <Always />
            </Permission>
          )}
        </Match>
        <Match when={props.request.kind === "question" && props.request.questions}>
          {(questions) => <Questions questions={questions()} answer={answer} />}
        </Match>
      </Switch>
      <ErrorNote error={answer.error()} />
    </div>
  );
}
