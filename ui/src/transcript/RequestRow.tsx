import { Index, Match, Show, Switch } from "solid-js";
import type { Answer, Request, Resolution } from "../api/protocol.generated";
import { t } from "../i18n";
import { relativePath } from "../kit/format";
import { BanIcon, CheckCheckIcon, CheckIcon, MapIcon } from "../kit/icons";
import { type Look, Mark, Pill } from "../kit/marks";
import { Markdown } from "../markdown/Markdown";
import { RequestCard } from "../requests/RequestCard";
import { RuleText } from "../requests/RuleText";
import { ActivityLine } from "./ActivityLine";
import { useDisclosure, useTranscript } from "./context";
import type { ItemOf } from "./ItemRow";
import { noteOf } from "./rows";

type Ending = Answer["type"] | "withdrawn";

const LOOKS: Record<Ending, Look> = {
  allow: { tone: "good", icon: CheckIcon },
  always: { tone: "good", icon: CheckCheckIcon },
  reply: { tone: "good", icon: CheckIcon },
  deny: { tone: "neutral", icon: BanIcon },
  withdrawn: { tone: "neutral", icon: BanIcon },
};

export function RequestRow(props: { item: ItemOf<"request"> }) {
  const { session } = useTranscript();
  return (
    <Show
      when={props.item.resolution}
      fallback={<RequestCard request={props.item.request} folder={session.workdir} />}
    >
      {(resolution) => (
        <Show
          when={props.item.request.kind === "proposal" && props.item.request}
          fallback={<Resolved request={props.item.request} resolution={resolution()} />}
        >
          {(request) => (
            <ResolvedProposal
              position={props.item.position}
              text={request().text}
              resolution={resolution()}
            />
          )}
        </Show>
      )}
    </Show>
  );
}

function endingOf(resolution: Resolution): Ending {
  return resolution.type === "answered" ? resolution.answer.type : "withdrawn";
}

function Resolved(props: { request: Request; resolution: Resolution }) {
  const { session } = useTranscript();
  const answer = () => (props.resolution.type === "answered" ? props.resolution.answer : undefined);
  const headline = () => {
    const given = answer();
    return given?.type === "always"
      ? t().rules.kept[given.reach]
      : t().requests.resolved[endingOf(props.resolution)];
  };
  const showsRule = () => answer()?.type === "always" || props.request.always?.type === "unguarded";
  const words = (index: number) => {
    const given = answer();
    return given?.type === "reply" ? given.answers[index]?.join(t().common.comma) : undefined;
  };

  return (
    <div class="activity remark">
      <Mark {...LOOKS[endingOf(props.resolution)]} />
      <div class="grow">
        <span class="muted">{headline()} </span>
        <Switch>
          <Match when={noteOf(props.resolution)}>{(note) => <q>{note()}</q>}</Match>
          <Match when={showsRule() && props.request.always}>{(rule) => <RuleText rule={rule()} />}</Match>
          <Match when={props.request.kind === "permission" && props.request.tool}>
            {(tool) => <code>{relativePath(tool().subject, session.workdir) || tool().name}</code>}
          </Match>
          <Match when={props.request.kind === "question" && props.request.questions}>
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

function ResolvedProposal(props: { position: number; text: string; resolution: Resolution }) {
  const disclosure = useDisclosure(props.position);
  const verdict = () => {
    const ending = endingOf(props.resolution);
    if (ending === "withdrawn") return t().requests.resolved.withdrawn;
    return ending === "deny" ? t().requests.proposal.sentBack : t().requests.proposal.approved;
  };
  return (
    <>
      <ActivityLine
        icon={MapIcon}
        label={t().requests.kinds.proposal}
        status={<Pill tone={LOOKS[endingOf(props.resolution)].tone}>{verdict()}</Pill>}
        disclosure={disclosure}
      >
        <div class="card">
          <div class="card-section">
            <Markdown text={props.text} />
          </div>
        </div>
      </ActivityLine>
      <Show when={noteOf(props.resolution)}>
        {(note) => (
          <div class="activity">
            <p class="activity-body">
              <q>{note()}</q>
            </p>
          </div>
        )}
      </Show>
    </>
  );
}
