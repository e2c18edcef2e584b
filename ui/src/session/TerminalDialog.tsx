import { createSignal, onMount, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Session } from "../api/protocol.generated";
import { engineName } from "../engines/doctor";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { CommandToCopy } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Loading } from "../kit/marks";
import { ErrorNote } from "../kit/Note";

export default function TerminalDialog(props: { session: Session; onClose: () => void }) {
  const [line, setLine] = createSignal<string>();
  const release = createAction(async () =>
    setLine((await mutate("session/export", { session: props.session.id })).line),
  );
  onMount(() => release.start());

  return (
    <Dialog title={t().session.terminal} onClose={props.onClose}>
      <Show when={line()} fallback={release.busy() && <Loading />}>
        <p>{t().session.terminalText(engineName(props.session.engine))}</p>
        <CommandToCopy command={line()} />
        <p class="hint">{t().session.terminalHint}</p>
      </Show>
      <ErrorNote error={release.error()} />
    </Dialog>
  );
}
