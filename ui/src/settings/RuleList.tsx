import { createSignal, For, onMount, Show } from "solid-js";
import { mutate, query } from "../api/connection";
import type { KeptRule } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { IconButton } from "../kit/Button";
import { firstLine, formatMoment } from "../kit/format";
import { TrashIcon } from "../kit/icons";
import { Loading } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { RuleText } from "../requests/RuleText";
import { host } from "../state/host";

export function RuleList(props: { project: string }) {
  const [rules, setRules] = createSignal<KeptRule[]>();
  const load = createAction(async (removed?: KeptRule) => {
    if (removed) await mutate("rule/remove", { rule: removed.id });
    setRules((await query("rule/list", { project: props.project })).rules);
  });
  onMount(() => load.start());

  return (
    <>
      <ErrorNote error={load.error()} />
      <Show when={rules()} fallback={load.busy() && <Loading />}>
        <ul class="card" aria-label={t().rules.title}>
          <For each={rules()} fallback={<li class="card-row roomy muted">{t().rules.none}</li>}>
            {(kept) => (
              <li class="card-row roomy">
                <div class="grow">
                  <p>
                    <RuleText rule={kept.rule} />
                  </p>
                  <p class="hint truncate">
                    {reachOf(kept)} · {formatMoment(kept.created_at)}
                  </p>
                </div>
                <IconButton
                  icon={TrashIcon}
                  label={t().common.remove}
                  disabled={load.busy()}
                  onClick={() => load.start(kept)}
                />
              </li>
            )}
          </For>
        </ul>
      </Show>
    </>
  );
}

function reachOf({ reach, owner }: KeptRule): string {
  if (reach === "project") return t().rules.reach.project;
  const title = reach === "run" ? host.headlines[owner]?.goal : host.sessions[owner]?.title;
  return t().rules.owner[reach](firstLine(title ?? owner));
}
