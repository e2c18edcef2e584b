import { onMount, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { EngineId, Prerequisite } from "../api/protocol.generated";
import { EngineChoice } from "../engines/choices";
import { doctor, examine, keyring, loadRoles, roles } from "../engines/doctor";
import { CheckAgain } from "../engines/EngineList";
import { languageSetting, setLanguageSetting, t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { SettingsIcon } from "../kit/icons";
import { Phrase, Pill } from "../kit/marks";
import { Choice } from "../kit/Menu";
import { ErrorNote } from "../kit/Note";
import { toastError } from "../kit/Toasts";
import { Frame } from "../workspace/Frame";
import { openPage } from "../workspace/layout";
import { EngineSettings } from "./EngineSettings";
import { RoleList } from "./RoleList";
import { RuleList } from "./RuleList";
import { Setting } from "./Setting";
import { setTheme, theme } from "./theme";
import "./settings.css";

export default function Settings(props: { project: string }) {
  return (
    <Frame title={t().settings.title} mark={<SettingsIcon />} onClose={() => openPage(null)}>
      <div class="page">
        <Engines />
        <div class="section-heading">
          <h2>{t().roles.title}</h2>
        </div>
        <RoleList />
        <div class="section-heading">
          <h2>{t().rules.title}</h2>
        </div>
        <RuleList project={props.project} />
        <Machine />
        <Appearance />
      </div>
    </Frame>
  );
}

function Engines() {
  const probe = createAction(() => examine("probe"));
  const prefer = createAction(async (engine: EngineId | null) => {
    await mutate("engine/prefer", { engine });
    await loadRoles();
  });
  const preferred = () => roles()?.preferred_engine ?? null;

  return (
    <>
      <div class="section-heading">
        <h2>{t().engines.title}</h2>
        <Button title={t().settings.probeHint} busy={probe.busy()} onClick={() => probe.start()}>
          {t().settings.probe}
        </Button>
        <CheckAgain />
      </div>
      <ErrorNote error={probe.error() ?? prefer.error()} />
      <EngineSettings />
      <div class="card">
        <Setting name={t().settings.defaultEngine} text={t().settings.defaultEngineHint}>
          <EngineChoice
            label={t().settings.defaultEngine}
            unset={{
              label: t().settings.automatic,
              engine: preferred() ? null : (roles()?.default_engine ?? null),
            }}
            value={preferred()}
            onChange={prefer.start}
          />
        </Setting>
      </div>
    </>
  );
}

function Machine() {
  onMount(() => keyring() || examine("fresh").catch(toastError));
  return (
    <Show when={doctor()}>
      {(found) => (
        <>
          <div class="section-heading">
            <h2>{t().settings.machine}</h2>
          </div>
          <div class="card">
            <Requirement name="Git" state={found().git} text={t().settings.git} />
            <Requirement
              name={t().fence.name}
              state={found().fence}
              text={found().fence.available ? t().fence.holds : t().fence.without}
            />
            <Show when={keyring()}>
              {(state) => (
                <Requirement
                  name={t().keyring.name}
                  state={state()}
                  text={state().available ? t().keyring.holds : t().keyring.without}
                />
              )}
            </Show>
          </div>
        </>
      )}
    </Show>
  );
}

function Requirement(props: { name: string; state: Prerequisite; text: string }) {
  return (
    <div class="card-section">
      <div class="row">
        <strong class="fixed">{props.name}</strong>
        <span class="muted grow">
          <Phrase text={props.state.detail} />
        </span>
        <Pill tone={props.state.available ? "good" : "waiting"}>
          {props.state.available ? t().settings.available : t().settings.unavailable}
        </Pill>
      </div>
      <p class="hint">
        <Phrase text={props.text} />
      </p>
    </div>
  );
}

function Appearance() {
  return (
    <>
      <div class="section-heading">
        <h2>{t().settings.appearance}</h2>
      </div>
      <div class="card">
        <Setting name={t().settings.language}>
          <Choice
            label={t().settings.language}
            options={[
              { value: "system", label: t().settings.system },
              { value: "en", label: "English" },
              { value: "zh", label: "简体中文" },
            ]}
            value={languageSetting()}
            onChange={setLanguageSetting}
          />
        </Setting>
        <Setting name={t().settings.theme}>
          <Choice
            label={t().settings.theme}
            options={(["system", "light", "dark"] as const).map((value) => ({
              value,
              label: t().settings[value],
            }))}
            value={theme()}
            onChange={setTheme}
          />
        </Setting>
      </div>
    </>
  );
}
