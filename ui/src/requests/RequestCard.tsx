import { Match, type ParentProps, Switch } from "solid-js";
import { mutate } from "../api/connection";
import type { Answer, Request } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { ErrorNote } from "../kit/Note";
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
  return (
    <div class="card request" role="group" aria-label={t().requests.kinds[props.request.kind]}>
      {props.children}
      <Switch>
        <Match when={props.request.kind === "permission" && props.request}>
          {(request) => (
            <Permission
              tool={request().tool}
              reason={request().reason}
              folder={props.folder}
              answer={answer}
            />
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
