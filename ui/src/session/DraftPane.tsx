import { Show } from "solid-js";
import { mutate } from "../api/connection";
import { ApprovalChoice, EngineChoice, roleOptions } from "../engines/choices";
import { engineName, engineOfRole, findRole } from "../engines/doctor";
import { EngineDot } from "../engines/EngineLabel";
import { EngineWarning } from "../engines/EngineList";
import { TuningChoices, UNTUNED } from "../engines/tuning";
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
import { type Prompt, unsentPrompt } from "./drafts";
import { PromptComposer } from "./PromptComposer";

export function DraftPane(props: { project: string; draft: Draft; focused: boolean; onClose?: () => void }) {
  const key = paneKey(props.draft);
  const unsent = unsentPrompt(`${key}.${props.project}`);
  const engine = () => props.draft.engine ?? engineOfRole(props.draft.role);
  const placeholder = () => {
    const id = engine();
    return id ? t().session.ask(engineName(id)) : t().session.prompt;
  };
  /** With what the role brings, as the host will fill it in. */
  const shownTuning = () => {
    const { model, effort, mode } = props.draft.tuning ?? UNTUNED;
    const role = engine() === engineOfRole(props.draft.role) ? findRole(props.draft.role) : undefined;
    return { model: model ?? role?.model ?? null, effort: effort ?? role?.effort ?? null, mode };
  };
  const change = (settings: Partial<DraftSettings>) => {
    const next = { ...props.draft, ...settings };
    // A model belongs to its engine.
    const staysOnEngine = (next.engine ?? engineOfRole(next.role)) === engine();
    replacePane(key, staysOnEngine ? next : { ...next, tuning: undefined });
  };

  const start = createAction(async (prompt: Prompt) => {
    const { role, approval, parent, tuning } = props.draft;
    const settings = { project: props.project, engine: props.draft.engine, role, approval, parent, tuning };
    const { id: session } = await mutate("session/create", settings);
    await mutate("session/send", { session, ...prompt }).then(() => unsent.clear(prompt), toastError);

    // From here on the session's own composer holds what has not been sent.
    unsentPrompt(session).add(unsent.read());
    unsent.clear(unsent.read());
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
        <PromptComposer
          engine={engine()}
          unsent={unsent}
          placeholder={placeholder()}
          takesFocus={props.focused}
          busy={start.busy()}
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
          <Show when={engine()}>
            {(id) => (
              <TuningChoices engine={id()} value={shownTuning()} onChange={(tuning) => change({ tuning })} />
            )}
          </Show>
          <ApprovalChoice
            look="quiet"
            value={props.draft.approval}
            onChange={(approval) => change({ approval })}
          />
        </PromptComposer>
      </div>
    </Frame>
  );
}
