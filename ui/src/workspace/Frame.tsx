import { type JSX, type ParentProps, Show } from "solid-js";
import { t } from "../i18n";
import { IconButton } from "../kit/Button";
import { PanelLeftIcon, XIcon } from "../kit/icons";
import { setDrawerOpen, setSidebarHidden } from "./layout";

interface FrameProps {
  title: string;
  mark: JSX.Element;
  /** Follows the title. */
  status?: JSX.Element;
  actions?: JSX.Element;
  onClose?: () => void;
}

/** A pane or a page: a header, and the content below it. */
export function Frame(props: ParentProps<FrameProps>) {
  return (
    <section class="frame" aria-label={props.title}>
      <header class="frame-header">
        <IconButton
          class="show-sidebar"
          icon={PanelLeftIcon}
          label={t().sidebar.show}
          onClick={() => setSidebarHidden(false)}
        />
        <IconButton
          class="show-drawer"
          icon={PanelLeftIcon}
          label={t().sidebar.show}
          onClick={() => setDrawerOpen(true)}
        />
        {props.mark}
        <h1 class="truncate" title={props.title}>
          {props.title}
        </h1>
        {props.status}
        <div class="frame-actions">
          {props.actions}
          <Show when={props.onClose}>
            <IconButton icon={XIcon} label={t().common.close} onClick={() => props.onClose?.()} />
          </Show>
        </div>
      </header>
      {props.children}
    </section>
  );
}
