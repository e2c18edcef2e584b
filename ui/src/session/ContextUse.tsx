import { Show } from "solid-js";
import { mutate } from "../api/connection";
import type { Context, Session } from "../api/protocol.generated";
import { can } from "../engines/doctor";
import { t } from "../i18n";
import { formatCount } from "../kit/format";
import { ShrinkIcon } from "../kit/icons";
import { Meter, toneOfUse } from "../kit/marks";
import { Menu, MenuItem, MenuSeparator } from "../kit/Menu";
import { toastError } from "../kit/Toasts";

export function ContextUse(props: { session: Session; context: Context }) {
  const used = () => formatCount(props.context.used);
  const percent = () => Math.ceil((100 * props.context.used) / (props.context.window || Infinity));
  const brief = () => t().context.brief(props.context.window ? `${percent()}%` : used());
  const compact = () =>
    mutate("session/queue", { session: props.session.id, prompt: "/compact" }).catch(toastError);

  return (
    <Menu
      class="choice quiet"
      label={brief()}
      trigger={<span data-tone={toneOfUse(percent())}>{brief()}</span>}
    >
      <Show
        when={props.context.window}
        fallback={<p class="menu-text">{t().context.withoutWindow(used())}</p>}
      >
        {(window) => (
          <Meter
            label={t().context.label}
            percent={percent()}
            detail={t().context.of(used(), formatCount(window()))}
          />
        )}
      </Show>
      <Show when={can(props.session.engine, "compaction")}>
        <MenuSeparator />
        <MenuItem icon={ShrinkIcon} onSelect={compact}>
          {props.session.status === "idle" ? t().context.compact : t().context.compactLater}
        </MenuItem>
      </Show>
    </Menu>
  );
}
