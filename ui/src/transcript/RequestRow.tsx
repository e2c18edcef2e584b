import { Index, Match, Show, Switch } from "solid-js";
import type { Resolution } from "../api/protocol.generated";
import { t } from "../i18n";
import { relativePath } from "../kit/format";
import { BanIcon, CheckIcon } from "../kit/icons";
import { Mark } from "../kit/marks";
import { RequestCard } from "../requests/RequestCard";
import { useTranscript } from "./context";
import type { ItemOf } from "./ItemRow";
import { noteOf } from "./rows";

export function RequestRow(props: { item: ItemOf<"request"> }) {
  const { session } = useTranscript();
  return (
    <Show
      when={props.item.resolution}
      fallback={<RequestCard request={props.item.request} folder={session.workdir} />}
    >
      {(resolution) => <Resolved item={props.item} resolution={resolution()} />}
    </Show>
  );
}

function Resolved(props: { item: ItemOf<"request">; resolution: Resolution }) {
  const { session } = useTranscript();
  const answer = () => (props.resolution.type === "answered" ? props.resolution.answer : undefined);
  const granted = () => answer()?.type === "allow" || answer()?.type === "reply";
  const words = (index: number) => {
    const given = answer();

    return given?.type === "reply" ? given.answers[index]?.join(", ") : undefined;
  };

  return (
    <div class="activity remark">
      <Mark tone={granted() ? "good" : "neutral"} icon={granted() ? CheckIcon : BanIcon} />
      <div class="grow">
        <span class="muted">{t().requests.resolved[answer()?.type ?? "withdrawn"]} </span>
        <Switch>
          <Match when={props.item.request.kind === "permission" && props.item.request.tool}>
            {(tool) => (
              <Show
                when={noteOf(props.resolution)}
                fallback={<code>{relativePath(tool().subject, session.workdir)}</code>}
              >
                {(note) => <q>{note()}</q>}
              </Show>
            )}
          </Match>
          <Match when={props.item.request.kind === "question" && props.item.request.questions}>
            {(questions) => (
              <Index each={questions()}>
                {(question, index) => (
                  <p>
                    {question().text} <strong>{words(index)}</strong>
                  </p>
                )}
              </Index>
            )}
          </Match>
        </Switch>
      </div>
    </div>
  );
}
