import { createSignal, lazy, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Session, SessionId } from "../api/protocol.generated";
import { can } from "../engines/doctor";
import { EngineDot } from "../engines/EngineLabel";
import { t } from "../i18n";
import { IconButton } from "../kit/Button";
import {
  ArrowRightLeftIcon,
  Columns2Icon,
  EllipsisIcon,
  GitForkIcon,
  HandIcon,
  PencilIcon,
  TerminalIcon,
} from "../kit/icons";
import { Pill } from "../kit/marks";
import { Menu, MenuItem } from "../kit/Menu";
import { TextDialog } from "../kit/TextDialog";
import { toastError } from "../kit/Toasts";
import { host } from "../state/host";
import { Transcript } from "../transcript/Transcript";
import { Frame } from "../workspace/Frame";
import { openDraft, openSession } from "../workspace/layout";
import { fork, handOff } from "./actions";
import { SessionDock } from "./SessionDock";
import "./session.css";

const TerminalDialog = lazy(() => import("./TerminalDialog"));

export function SessionPane(props: { id: SessionId; focused: boolean; onClose: () => void }) {
  const session = () => host.sessions[props.id];
  return (
    <Frame
      title={session()?.title || t().session.untitled}
      mark={<EngineDot engine={session()?.engine} />}
      actions={<Show when={session()}>{(shown) => <Actions session={shown()} />}</Show>}
      onClose={props.onClose}
    >
      <Transcript id={props.id} />
      <Show when={session()}>{(shown) => <SessionDock session={shown()} focused={props.focused} />}</Show>
    </Frame>
  );
}

function Actions(props: { session: Session }) {
  const [dialog, setDialog] = createSignal<"rename" | "terminal">();
  const close = () => setDialog(undefined);
  const running = () => props.session.status !== "idle";
  return (
    <>
      <Show when={props.session.status === "waiting"}>
        <Pill tone="waiting" icon={HandIcon}>
          {t().inbox.title}
        </Pill>
      </Show>
      <Show when={props.session.is_fork && props.session.parent}>
        {(parent) => (
          <IconButton
            icon={GitForkIcon}
            label={t().session.openOriginal}
            onClick={() => openSession(parent(), "beside")}
          />
        )}
      </Show>
      <Show when={!props.session.run}>
        <IconButton
          icon={Columns2Icon}
          label={t().session.newBeside}
          onClick={() => openDraft({}, "beside")}
        />
        <Menu class="icon-button" label={t().session.more} trigger={<EllipsisIcon />}>
          <MenuItem icon={PencilIcon} onSelect={() => setDialog("rename")}>
            {t().session.rename}
          </MenuItem>
          <MenuItem icon={ArrowRightLeftIcon} onSelect={() => handOff(props.session)}>
            {t().session.handOff}
          </MenuItem>
          <MenuItem
            icon={GitForkIcon}
            disabled={running()}
            onSelect={() => fork(props.session.id).catch(toastError)}
          >
            {t().session.fork}
          </MenuItem>
          <Show when={can(props.session.engine, "resume")}>
            <MenuItem icon={TerminalIcon} disabled={running()} onSelect={() => setDialog("terminal")}>
              {t().session.terminal}
            </MenuItem>
          </Show>
        </Menu>
      </Show>
      <Show when={dialog() === "rename"}>
        <TextDialog
          title={t().session.rename}
          label={t().common.title}
          initial={props.session.title}
          confirm={t().session.rename}
          onSubmit={(title) => mutate("session/update", { session: props.session.id, title })}
          onClose={close}
        />
      </Show>
      <Show when={dialog() === "terminal"}>
        <TerminalDialog session={props.session} onClose={close} />
      </Show>
    </>
  );
}
