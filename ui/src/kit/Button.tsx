import { type Component, createSignal, type JSX, onCleanup, Show, splitProps } from "solid-js";
import { Dynamic } from "solid-js/web";
import { t } from "../i18n";
import { CheckIcon, CopyIcon } from "./icons";
import { Spinner } from "./marks";
import { toastError } from "./Toasts";

type NativeProps = JSX.ButtonHTMLAttributes<HTMLButtonElement>;

interface ButtonProps extends NativeProps {
  look?: "primary" | "danger" | "quiet";
  icon?: Component;
  busy?: boolean;
}

export function Button(props: ButtonProps) {
  const [own, native] = splitProps(props, ["look", "icon", "busy", "disabled", "children"]);
  return (
    <button type="button" class="button" data-look={own.look} disabled={own.disabled || own.busy} {...native}>
      <Dynamic component={own.busy ? Spinner : own.icon} />
      {own.children}
    </button>
  );
}

export function IconButton(props: NativeProps & { icon: Component; label: string }) {
  const [own, native] = splitProps(props, ["icon", "label", "class"]);
  return (
    <button
      type="button"
      class={`icon-button ${own.class ?? ""}`}
      aria-label={own.label}
      title={own.label}
      {...native}
    >
      <Dynamic component={own.icon} />
    </button>
  );
}

const COPIED_MS = 1500;

export function CopyButton(props: { text: () => string; label?: string }) {
  const [copied, setCopied] = createSignal(false);
  let timer = 0;
  onCleanup(() => clearTimeout(timer));

  async function copy() {
    await navigator.clipboard.writeText(props.text());
    setCopied(true);
    clearTimeout(timer);
    timer = window.setTimeout(() => setCopied(false), COPIED_MS);
  }

  return (
    <IconButton
      icon={copied() ? CheckIcon : CopyIcon}
      label={copied() ? t().common.copied : (props.label ?? t().common.copy)}
      onClick={() => copy().catch(toastError)}
    />
  );
}

/** A command for the user to run in a terminal. */
export function CommandToCopy(props: { command: string | null | undefined }) {
  return (
    <Show when={props.command}>
      {(command) => (
        <div class="command-to-copy">
          <code>{command()}</code>
          <CopyButton text={command} label={t().common.copyCommand} />
        </div>
      )}
    </Show>
  );
}
