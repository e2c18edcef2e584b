import { createSignal, For, onMount, type ParentProps, Show } from "solid-js";
import type { Answer, Reach, Rule } from "../api/protocol.generated";
import { t } from "../i18n";
import type { Action } from "../kit/action";
import { Button } from "../kit/Button";
import { ChevronDownIcon } from "../kit/icons";
import { onEnter } from "../kit/keyboard";
import { Menu, MenuItem, MenuSeparator } from "../kit/Menu";
import { RuleText } from "./RuleText";

export interface DecisionWords {
  allow: string;
  deny: string;
  /** Absent where nobody would read a note. */
  note?: { offer: string; prompt: string };
}

/** The buttons that allow or deny. The children stand between the two. */
export function Decision(props: ParentProps<{ words: DecisionWords; answer: Action<[Answer]> }>) {
  const [noting, setNoting] = createSignal(false);
  const [note, setNote] = createSignal("");
  // The next request may appear in the same place, and the second half of a double click must not allow it.
  const allow = (event: MouseEvent) => event.detail <= 1 && props.answer.start({ type: "allow" });
  const deny = () => props.answer.start({ type: "deny", note: (noting() && note().trim()) || null });

  return (
    <fieldset class="card-row request-actions" disabled={props.answer.busy()}>
      <Show when={!noting()}>
        <Button look="primary" onClick={allow}>
          {props.words.allow}
        </Button>
        {props.children}
        <Button onClick={deny}>{props.words.deny}</Button>
        <Show when={props.words.note}>
          <span class="push" />
          <Button look="quiet" onClick={() => setNoting(true)}>
            {props.words.note?.offer}
          </Button>
        </Show>
      </Show>
      <Show when={noting()}>
        <input
          ref={(input) => onMount(() => input.focus())}
          class="input grow"
          aria-label={props.words.note?.prompt}
          placeholder={props.words.note?.prompt}
          value={note()}
          onInput={(event) => setNote(event.currentTarget.value)}
          onKeyDown={onEnter(deny)}
        />
        <Button look="primary" onClick={deny}>
          {props.words.deny}
        </Button>
        <Button look="quiet" onClick={() => setNoting(false)}>
          {t().common.cancel}
        </Button>
      </Show>
    </fieldset>
  );
}

export function AlwaysAllow(props: { rule: Rule; inRun: boolean; answer: Action<[Answer]> }) {
  const reaches = (): Reach[] => (props.inRun ? ["session", "run", "project"] : ["session", "project"]);
  return (
    <Menu
      class="button"
      label={t().rules.always}
      trigger={
        <>
          {t().rules.always}
          <ChevronDownIcon class="chevron" />
        </>
      }
    >
      <div class="menu-text">
        <span class="hint">{t().rules.covers[props.rule.type]}</span>
        <p>
          <RuleText rule={props.rule} />
        </p>
      </div>
      <MenuSeparator />
      <For each={reaches()}>
        {(reach) => (
          <MenuItem onSelect={() => props.answer.start({ type: "always", reach })}>
            {t().rules.reach[reach]}
          </MenuItem>
        )}
      </For>
    </Menu>
  );
}
