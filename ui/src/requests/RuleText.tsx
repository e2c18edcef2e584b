import { For, Match, Switch } from "solid-js";
import type { Rule } from "../api/protocol.generated";
import { engineName } from "../engines/doctor";
import { t } from "../i18n";
import { Phrase } from "../kit/marks";
import { commandLine } from "../run/commands";

/** What a rule lets happen unasked. */
export function RuleText(props: { rule: Rule }) {
  return (
    <Switch fallback={t().rules.edits}>
      <Match when={props.rule.type === "commands" && props.rule.commands}>
        {(commands) => (
          <For each={commands()}>
            {(command, index) => (
              <>
                {index() > 0 && t().common.comma}
                <code>{commandLine(command)}</code>
              </>
            )}
          </For>
        )}
      </Match>
      <Match when={props.rule.type === "tool" && props.rule.name}>
        {(name) => <Phrase text={t().rules.tool(name())} />}
      </Match>
      <Match when={props.rule.type === "unguarded" && props.rule.engine}>
        {(engine) => <>{t().rules.unguarded(engineName(engine()))}</>}
      </Match>
    </Switch>
  );
}
