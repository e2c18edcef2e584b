import { createEffect, ErrorBoundary, Match, Show, Switch } from "solid-js";
import { connectionStatus } from "../api/connection";
import { toApiError } from "../api/error";
import { watchTopic } from "../api/topics";
import { keepEnginesCurrent } from "../engines/doctor";
import { language, t } from "../i18n";
import { Button, CommandToCopy } from "../kit/Button";
import { InfoIcon } from "../kit/icons";
import { Loading, Spinner } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { toastError, Toasts } from "../kit/Toasts";
import { Intro, Welcome } from "../projects/Welcome";
import { theme } from "../settings/theme";
import { host } from "../state/host";
import { followLinks } from "./fragment";
import { project, switchProject } from "./layout";
import { Workspace } from "./Workspace";
import "./workspace.css";

export function App() {
  const overviewError = watchTopic(() => ({ topic: "overview", project: project() }));
  const arriving = followLinks();
  const ready = () => host.overview !== undefined && !arriving();
  keepEnginesCurrent(ready);

  createEffect(() => {
    const error = overviewError();
    if (error) toastError(error);
    if (error && !host.overview) switchProject(null);
  });
  createEffect(() => {
    const [lastUsed] = host.projects;
    if (project() === null && lastUsed) switchProject(lastUsed.path);
  });
  createEffect(() => {
    document.documentElement.lang = language() === "zh" ? "zh-Hans" : "en";
    document.documentElement.dataset.theme = theme();
    document.title = host.requests.length > 0 ? `(${host.requests.length}) Troupe` : "Troupe";
  });

  return (
    <div class="app">
      <Show when={host.overview?.banner}>
        <div class="banner" data-tone="accent" role="note">
          <InfoIcon />
          {host.overview?.banner}
        </div>
      </Show>
      <Show when={connectionStatus() === "offline"}>
        <div class="banner" data-tone="waiting" role="status">
          <Spinner />
          {t().connection.offline}
        </div>
      </Show>
      <ErrorBoundary fallback={(error: unknown) => <Crashed error={error} />}>
        <Switch fallback={<Loading label={t().connection.connecting} />}>
          <Match when={connectionStatus() === "locked"}>
            <Intro title={t().connection.locked} text={t().connection.lockedHint}>
              <CommandToCopy command="troupe open" />
            </Intro>
          </Match>
          <Match when={ready() && project()} keyed>
            {(path) => <Workspace project={path} />}
          </Match>
          <Match when={ready() && host.projects.length === 0}>
            <Welcome />
          </Match>
        </Switch>
      </ErrorBoundary>
      <Toasts />
    </div>
  );
}

/** Also what a page sees whose host was upgraded, and no longer has the code that it asks for. */
function Crashed(props: { error: unknown }) {
  return (
    <Intro title={t().connection.crashed} text={t().connection.crashedHint}>
      <ErrorNote error={toApiError(props.error)} />
      <Button look="primary" onClick={() => location.reload()}>
        {t().connection.reload}
      </Button>
    </Intro>
  );
}
