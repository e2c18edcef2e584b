import { createSignal } from "solid-js";
import { createAction } from "./action";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { onEnter } from "./keyboard";
import { ErrorNote } from "./Note";

interface TextDialogProps {
  title: string;
  label: string;
  initial: string;
  confirm: string;
  /** Gets the text trimmed, and never blank. The dialog stays open if it fails. */
  onSubmit: (text: string) => unknown;
  onClose: () => void;
}

/** Asks for one line of text. */
export function TextDialog(props: TextDialogProps) {
  const [text, setText] = createSignal(props.initial);
  const submit = createAction(async () => {
    await props.onSubmit(text().trim());
    props.onClose();
  });
  const blank = () => text().trim() === "";

  return (
    <Dialog
      title={props.title}
      onClose={props.onClose}
      confirm={
        <Button look="primary" disabled={blank()} busy={submit.busy()} onClick={() => submit.start()}>
          {props.confirm}
        </Button>
      }
    >
      <input
        class="input"
        aria-label={props.label}
        spellcheck={false}
        value={text()}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onEnter(() => blank() || submit.start())}
      />
      <ErrorNote error={submit.error()} />
    </Dialog>
  );
}
