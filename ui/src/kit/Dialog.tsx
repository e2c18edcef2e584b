import { Dialog as Base } from "@kobalte/core/dialog";
import { type JSX, onCleanup, type ParentProps, Show } from "solid-js";
import { t } from "../i18n";
import { Button } from "./Button";
import { XIcon } from "./icons";

interface DialogProps {
  title: string;
  size?: "wide";
  /** The button that does what the dialog is for. A way out is added beside it. */
  confirm?: JSX.Element;
  /** The words on that way out, where "Cancel" would be wrong. */
  dismiss?: string;
  onClose: () => void;
}

/** Open for as long as it is rendered. */
export function Dialog(props: ParentProps<DialogProps>) {
  const opener = document.activeElement;
  onCleanup(() => queueMicrotask(() => opener instanceof HTMLElement && opener.focus()));

  return (
    <Base open onOpenChange={(open) => open || props.onClose()}>
      <Base.Portal>
        <Base.Overlay class="dialog-backdrop" />
        <Base.Content class="dialog" data-size={props.size}>
          <header>
            <Base.Title class="truncate">{props.title}</Base.Title>
          </header>
          <div class="dialog-body">{props.children}</div>
          <Show when={"confirm" in props}>
            <footer>
              <Button onClick={() => props.onClose()}>{props.dismiss ?? t().common.cancel}</Button>
              {props.confirm}
            </footer>
          </Show>
          <Base.CloseButton class="icon-button dialog-close" aria-label={t().common.close}>
            <XIcon />
          </Base.CloseButton>
        </Base.Content>
      </Base.Portal>
    </Base>
  );
}
