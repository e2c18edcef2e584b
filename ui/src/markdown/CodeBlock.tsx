import type { Tokens } from "marked";
import { createMemo, For } from "solid-js";
import { t } from "../i18n";
import { CopyButton } from "../kit/Button";
import { createHighlight } from "./highlight";

const CLOSING_FENCE = /\n\s*(?:`{3,}|~{3,})\s*$/;

export function CodeBlock(props: { token: Tokens.Code }) {
  const language = createMemo(() => props.token.lang?.match(/^[\w#+-]+/)?.[0].toLowerCase() ?? "");
  // Only whole lines are highlighted, and the fence is what ends the last one.
  const code = createMemo(
    () => props.token.text + (CLOSING_FENCE.test(props.token.raw.slice(-80)) ? "\n" : ""),
  );
  const highlight = createHighlight(code, language);

  return (
    <div class="code-block">
      <div class="code-tools">
        <span>{language()}</span>
        <CopyButton text={() => props.token.text} label={t().common.copyCode} />
      </div>
      <pre tabindex="0">
        <code>
          <For each={highlight().batches}>
            {(spans) => (
              <span>
                {spans.map(({ text, color }) => (
                  <span style={{ color }}>{text}</span>
                ))}
              </span>
            )}
          </For>
          <span>{code().slice(highlight().text.length)}</span>
        </code>
      </pre>
    </div>
  );
}
