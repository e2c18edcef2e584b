import { createSignal, Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Session, SessionId } from "../api/protocol.generated";
import { EngineDot } from "../engines/EngineLabel";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { ArrowRightLeftIcon, Columns2Icon, EllipsisIcon, HandIcon, PencilIcon } from "../kit/icons";
import { onEnter } from "../kit/keyboard";
import { Pill } from "../kit/marks";
import { Menu, MenuItem } from "../kit/Menu";
import { ErrorNote } from "../kit/Note";
import { host } from "../state/host";
import { Transcript } from "../transcript/Transcript";
import { Frame } from "../workspace/Frame";
import { openDraft } from "../workspace/layout";
import { handOff } from "./actions";
import { SessionDock } from "./SessionDock";
import "./session.css";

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
  const [renaming, setRenaming] = createSignal(false);
  return (
    <>
      <Show when={props.session.status === "waiting"}>
        <Pill tone="waiting" icon={HandIcon}>
          {t().inbox.title}
        </Pill>
      </Show>
      <Show when={!props.session.run}>
        <IconButton
          icon={Columns2Icon}
          label={t().session.newBeside}
          onClick={() => openDraft({}, "beside")}
        />
        <Menu class="icon-button" label={t().session.more} trigger={<EllipsisIcon />}>
          <MenuItem icon={PencilIcon} onSelect={() => setRenaming(true)}>
            {t().session.rename}
          </MenuItem>
          <MenuItem icon={ArrowRightLeftIcon} onSelect={() => handOff(props.session)}>
            {t().session.handOff}
          </MenuItem>
        </Menu>
      </Show>
      <Show when={renaming()}>
        <RenameDialog session={props.session} onClose={() => setRenaming(false)} />
      </Show>
    </>
  );
}

function RenameDialog(props: { session: Session; onClose: () => void }) {
  const [title, setTitle] = createSignal(props.session.title);
  const rename = createAction(async () => {
    await mutate("session/update", { session: props.session.id, title: title().trim() });
    props.onClose();
  });
  const blank = () => title().trim() === "";

  return (
    <Dialog
      title={t().session.rename}
      onClose={props.onClose}
      confirm={
        <Button look="primary" disabled={blank()} busy={rename.busy()} onClick={() => rename.start()}>
          {t().session.rename}
        </Button>
      }
    >
      <input
        class="input"
        aria-label={t().common.title}
        value={title()}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => setTitle(event.currentTarget.value)}
        onKeyDown={onEnter(() => blank() || rename.start())}
      />
      <ErrorNote error={rename.error()} />
    </Dialog>
  );
}
