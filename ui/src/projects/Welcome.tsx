import { createSignal, type ParentProps, Show } from "solid-js";
import { CheckAgain, EngineList } from "../engines/EngineList";
import { t } from "../i18n";
import { Button } from "../kit/Button";
import { FolderPlusIcon } from "../kit/icons";
import { FolderPicker } from "./FolderPicker";

export function Welcome() {
  const [picking, setPicking] = createSignal(false);
  return (
    <Intro title={t().welcome.title} text={t().welcome.text}>
      <div class="section-heading">
        <h2>{t().engines.title}</h2>
        <CheckAgain />
      </div>
      <EngineList />
      <div class="section-heading">
        <h2>{t().welcome.project}</h2>
      </div>
      <div class="card">
        <div class="card-row roomy">
          <p class="muted grow">{t().welcome.projectHint}</p>
          <Button look="primary" icon={FolderPlusIcon} onClick={() => setPicking(true)}>
            {t().projects.add}
          </Button>
        </div>
      </div>
      <Show when={picking()}>
        <FolderPicker onClose={() => setPicking(false)} />
      </Show>
    </Intro>
  );
}

/** A page that stands alone, before there is a workspace to show. */
export function Intro(props: ParentProps<{ title: string; text: string }>) {
  return (
    <main class="intro">
      <div class="intro-column">
        <header>
          <img src="/icon.svg" alt="" width="56" height="56" />
          <h1>{props.title}</h1>
          <p class="muted">{props.text}</p>
        </header>
        {props.children}
      </div>
    </main>
  );
}
