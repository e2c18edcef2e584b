import { Show } from "solid-js";
import { mutate } from "../api/connection";
import { ApprovalChoice, EngineChoice, roleOptions } from "../engines/choices";
import { engineName, engineOfRole } from "../engines/doctor";
import { EngineDot } from "../engines/EngineLabel";
import { EngineWarning } from "../engines/EngineList";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { ArrowRightLeftIcon, SquarePenIcon } from "../kit/icons";
import { Choice } from "../kit/Menu";
import { ErrorNote } from "../kit/Note";
import { toastError } from "../kit/Toasts";
import { projectName } from "../projects/ProjectSwitcher";
import { host } from "../state/host";
import { Frame } from "../workspace/Frame";
import { project, replacePane } from "../workspace/layout";
import { type Draft, type DraftSettings, paneKey } from "../workspace/panes";
import { Composer } from "./Composer";
import { clearSent, draftText } from "./drafts";
import { SendButton } from "./SendButton";

export function DraftPane(props: { project: string; draft: Draft; focused: boolean; onClose?: () => void }) {
  const key = paneKey(props.draft);
  const draft = draftText(`${key}.${props.project}`);
  const [text, setText] = draft;
  const engine = () => props.draft.engine ?? engineOfRole(props.draft.role);
  const placeholder = () => {
    const id = engine();
    return id ? t().session.ask(engineName(id)) : t().session.prompt;
  };
  const change = (settings: Partial<DraftSettings>) => replacePane(key, { ...props.draft, ...settings });

  const start = createAction(async (prompt: string) => {
    const { role, approval, parent } = props.draft;
    const settings = { project: props.project, engine: props.draft.engine, role, approval, parent };
    const { id: session } = await mutate("session/create", settings);
    await mutate("session/send", { session, prompt }).then(() => clearSent(draft, prompt), toastError);

    // From here on the session's own composer holds what has not been sent.
    const [, setSessionText] = draftText(session);
    setSessionText(text());
    setText("");
    if (project() === settings.project) replacePane(key, { kind: "session", session });
  });

  return (
    <Frame title={t().sidebar.newSession} mark={<EngineDot engine={engine()} />} onClose={props.onClose}>
      <div class="blank">
        <Show
          when={props.draft.parent}
          fallback={
            <>
              <SquarePenIcon />
              <h2>{t().session.draftTitle(projectName(props.project))}</h2>
              <p>{t().session.draftText}</p>
            </>
          }
        >
          {(parent) => (
            <>
              <ArrowRightLeftIcon />
              <h2>{t().session.handOffTitle(host.sessions[parent()]?.title ?? "")}</h2>
              <p>{t().session.handOffText}</p>
            </>
          )}
        </Show>
      </div>
      <div class="dock">
        <EngineWarning engine={engine()} />
        <ErrorNote error={start.error()} />
        <Composer
          draft={draft}
          label={t().session.prompt}
          placeholder={placeholder()}
          takesFocus={props.focused}
          action={<SendButton text={text()} busy={start.busy()} />}
          onSubmit={start.start}
        >
          <EngineChoice
            look="quiet"
            label={t().engines.one}
            value={engine()}
            onChange={(id) => change({ engine: id })}
          />
          <Choice
            look="quiet"
            label={t().roles.one}
            options={[{ value: null, label: t().roles.none }, ...roleOptions()]}
            value={props.draft.role}
            onChange={(role) => change({ role })}
          />
          <ApprovalChoice
            look="quiet"
            value={props.draft.approval}
            onChange={(approval) => change({ approval })}
          />
        </Composer>
      </div>
    </Frame>
  );
}
