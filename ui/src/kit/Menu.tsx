import { DropdownMenu } from "@kobalte/core/dropdown-menu";
import { type Component, createSignal, Index, type JSX, onMount, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { CheckIcon, ChevronDownIcon } from "./icons";

interface MenuProps {
  label: string;
  trigger: JSX.Element;
  class: string;
  disabled?: boolean;
  onOpen?: () => void;
}

export function Menu(props: ParentProps<MenuProps>) {
  // A dialog hides all that is outside it from the keyboard and from screen readers.
  const [dialog, setDialog] = createSignal<Element>();
  const findDialog = (trigger: HTMLElement) =>
    onMount(() => setDialog(trigger.closest(".dialog") ?? undefined));

  return (
    <DropdownMenu
      gutter={4}
      placement="bottom-start"
      fitViewport
      modal={false}
      onOpenChange={(open) => open && props.onOpen?.()}
    >
      <DropdownMenu.Trigger
        ref={findDialog}
        class={props.class}
        aria-label={props.label}
        disabled={props.disabled}
      >
        {props.trigger}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal mount={dialog()}>
        <DropdownMenu.Content class="menu">{props.children}</DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu>
  );
}

export function MenuItem(props: ParentProps<{ icon?: Component; disabled?: boolean; onSelect: () => void }>) {
  // A closing menu gives the focus back to its trigger, and would take it from what the item opens.
  const selectOnceClosed = () => setTimeout(() => setTimeout(props.onSelect));
  return (
    <DropdownMenu.Item class="menu-item" disabled={props.disabled} onSelect={selectOnceClosed}>
      <Dynamic component={props.icon} />
      <span class="truncate">{props.children}</span>
    </DropdownMenu.Item>
  );
}

export function MenuSeparator() {
  return <DropdownMenu.Separator class="menu-separator" />;
}

export interface Option<Value> {
  value: Value;
  label: string;
  hint?: string;
  mark?: () => JSX.Element;
}

interface OptionsProps<Value> {
  options: Option<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}

export function MenuOptions<Value>(props: OptionsProps<Value>) {
  const chosen = () => props.options.findIndex((option) => option.value === props.value);
  return (
    <DropdownMenu.RadioGroup value={String(chosen())}>
      <Index each={props.options}>
        {(option, index) => (
          <DropdownMenu.RadioItem
            class="menu-item"
            value={String(index)}
            textValue={option().label}
            closeOnSelect
            onSelect={() => props.onChange(option().value)}
          >
            {option().mark?.()}
            <div class="grow">
              <DropdownMenu.ItemLabel>{option().label}</DropdownMenu.ItemLabel>
              <Show when={option().hint}>
                <DropdownMenu.ItemDescription class="hint">{option().hint}</DropdownMenu.ItemDescription>
              </Show>
            </div>
            <span class="menu-check">
              <DropdownMenu.ItemIndicator as={CheckIcon} />
            </span>
          </DropdownMenu.RadioItem>
        )}
      </Index>
    </DropdownMenu.RadioGroup>
  );
}

export interface ChoiceProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  /** Without a border, for a row of several. */
  look?: "quiet";
  disabled?: boolean;
}

interface OpenChoiceProps<Value> extends ChoiceProps<Value> {
  options: Option<Value>[];
  /** Stands on the button while the value is null. */
  placeholder?: string;
  onOpen?: () => void;
}

/** Picks one of a few values. The children follow them in the menu. */
export function Choice<Value>(props: ParentProps<OpenChoiceProps<Value>>) {
  const chosen = () => props.options.find((option) => option.value === props.value);
  const shown = () => chosen()?.label ?? String(props.value ?? props.label);
  return (
    <Menu
      class={`choice ${props.look ?? ""}`}
      label={`${props.label}: ${shown()}`}
      disabled={props.disabled}
      onOpen={props.onOpen}
      trigger={
        <>
          {chosen()?.mark?.()}
          <span class="truncate grow">{(props.value === null && props.placeholder) || shown()}</span>
          <ChevronDownIcon />
        </>
      }
    >
      <MenuOptions options={props.options} value={props.value} onChange={props.onChange} />
      {props.children}
    </Menu>
  );
}
