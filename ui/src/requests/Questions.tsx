import { createUniqueId, Index } from "solid-js";
import { createStore } from "solid-js/store";
import type { Answer, Question } from "../api/protocol.generated";
import { t } from "../i18n";
import type { Action } from "../kit/action";
import { Button } from "../kit/Button";
import { onEnter } from "../kit/keyboard";

interface Reply {
  chosen: string[];
  typed: string;
}

const NO_REPLY: Reply = { chosen: [], typed: "" };

export function Questions(props: { questions: Question[]; answer: Action<[Answer]> }) {
  const [replies, setReplies] = createStore(props.questions.map(() => ({ ...NO_REPLY })));
  const answers = () =>
    replies.map(({ chosen, typed }) => [...chosen, typed.trim()].filter((text) => text !== ""));
  const complete = () => answers().every((answer) => answer.length > 0);
  const submit = () => complete() && props.answer.start({ type: "reply", answers: answers() });

  return (
    <>
      <Index each={props.questions}>
        {(question, index) => (
          <QuestionForm
            question={question()}
            reply={replies[index] ?? NO_REPLY}
            onChange={(reply) => setReplies(index, reply)}
            onSubmit={submit}
          />
        )}
      </Index>
      <fieldset class="card-row request-actions" disabled={props.answer.busy()}>
        <Button look="primary" disabled={!complete()} onClick={submit}>
          {t().requests.answer}
        </Button>
        <Button onClick={() => props.answer.start({ type: "deny", note: null })}>
          {t().requests.decline}
        </Button>
      </fieldset>
    </>
  );
}

interface QuestionFormProps {
  question: Question;
  reply: Reply;
  onChange: (reply: Reply) => void;
  onSubmit: () => void;
}

function QuestionForm(props: QuestionFormProps) {
  const group = createUniqueId();
  const choose = (label: string, checked: boolean) => {
    if (!props.question.multiple) return props.onChange({ chosen: [label], typed: "" });
    const others = props.reply.chosen.filter((other) => other !== label);
    props.onChange({ chosen: checked ? [...others, label] : others, typed: props.reply.typed });
  };
  const type = (typed: string) =>
    props.onChange({ chosen: props.question.multiple ? props.reply.chosen : [], typed });

  return (
    <div class="card-section" role="group" aria-label={props.question.text}>
      <strong>{props.question.text}</strong>
      <Index each={props.question.options}>
        {(option) => (
          <label class="option">
            <input
              type={props.question.multiple ? "checkbox" : "radio"}
              name={group}
              checked={props.reply.chosen.includes(option().label)}
              onChange={(event) => choose(option().label, event.currentTarget.checked)}
            />
            <span>
              {option().label} <span class="muted">{option().description}</span>
            </span>
          </label>
        )}
      </Index>
      <input
        class="input"
        aria-label={t().requests.ownAnswer}
        placeholder={t().requests.ownAnswer}
        value={props.reply.typed}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onEnter(() => props.onSubmit())}
      />
    </div>
  );
}
