// The composer of a prompt for an engine, which adds its commands and images to the text.

import { createSignal, type JSX, type ParentProps, Show } from "solid-js";
import { toApiError } from "../api/error";
import type { ApiError, EngineId } from "../api/protocol.generated";
import { can, engineName, findEngine } from "../engines/doctor";
import { t } from "../i18n";
import { IMAGE_TYPES, storeImage } from "../images/images";
import { Thumbnails } from "../images/Thumbnails";
import { Button, IconButton } from "../kit/Button";
import { ArrowUpIcon, CornerDownRightIcon, ImagePlusIcon, ListEndIcon } from "../kit/icons";
import { onEnter } from "../kit/keyboard";
import { Spinner } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { createCompletion } from "./completion";
import { Composer } from "./Composer";
import type { Prompt, Unsent } from "./drafts";

interface PromptComposerProps {
  ref?: (area: HTMLTextAreaElement) => void;
  engine: EngineId | null;
  unsent: Unsent;
  placeholder: string;
  takesFocus: boolean;
  busy: boolean;
  /** Stands before the buttons. */
  status?: JSX.Element;
  /** A turn runs, so a prompt would wait for its end. */
  queues?: boolean;
  /** The button that stops that turn. */
  stop?: JSX.Element;
  onSubmit: (prompt: Prompt) => void;
  /** Present while a prompt can join the turn. */
  onSteer?: (prompt: Prompt) => void;
}

export function PromptComposer(props: ParentProps<PromptComposerProps>) {
  const { unsent } = props;
  const [images, setImages] = unsent.images;
  const [storing, setStoring] = createSignal(0);
  const [error, setError] = createSignal<ApiError>();
  const [dragging, setDragging] = createSignal(false);
  const completion = createCompletion(() => props.engine, unsent.text);
  let picker: HTMLInputElement | undefined;

  const refusesImages = () => findEngine(props.engine) !== undefined && !can(props.engine, "images");
  const refusal = (): ApiError => ({
    code: "invalid_input",
    message: t().images.refused(engineName(props.engine ?? "")),
  });
  const hasRefused = () => images().length > 0 && refusesImages();
  const ready = () => !unsent.isBlank() && !props.busy && storing() === 0 && !hasRefused();

  function submit(send: ((prompt: Prompt) => void) | undefined): void {
    if (!ready()) return;
    setError(undefined);
    send?.(unsent.read());
  }

  async function attach(files: File[]): Promise<void> {
    if (refusesImages()) return void setError(refusal());
    setError(undefined);
    setStoring((count) => count + 1);
    for (const stored of await Promise.allSettled(files.map(storeImage))) {
      if (stored.status === "fulfilled") unsent.add({ prompt: "", images: [stored.value] });
      else setError(toApiError(stored.reason));
    }
    setStoring((count) => count - 1);
  }

  function take(event: Event, data: DataTransfer | null): void {
    setDragging(false);
    if (!data?.files.length) return;
    event.preventDefault();
    void attach([...data.files]);
  }

  function paste(event: ClipboardEvent): void {
    // A word processor or a spreadsheet offers a picture of the text that was copied, too.
    const types = event.clipboardData?.types ?? [];
    if (!(types.includes("text/plain") && types.includes("text/html"))) take(event, event.clipboardData);
  }

  function dragOver(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(true);
  }

  function press(event: KeyboardEvent): void {
    if (props.onSteer && (event.ctrlKey || event.metaKey)) onEnter(() => submit(props.onSteer))(event);
    else completion.onKeyDown(event);
  }

  return (
    <>
      <ErrorNote error={hasRefused() ? refusal() : error()} />
      <div
        class="prompt-composer"
        classList={{ dragging: dragging() }}
        onPaste={paste}
        onDragOver={dragOver}
        onDragLeave={() => setDragging(false)}
        onDrop={(event) => take(event, event.dataTransfer)}
      >
        <completion.List />
        <Composer
          ref={(area) => props.ref?.(area)}
          draft={unsent.text}
          label={t().session.prompt}
          placeholder={props.placeholder}
          takesFocus={props.takesFocus}
          aria={completion.aria()}
          sendsBlank={images().length > 0}
          header={
            <Thumbnails
              images={images()}
              onRemove={(image) => setImages(images().filter((other) => other !== image))}
            >
              <Show when={storing() > 0}>
                <div class="thumbnail">
                  <Spinner />
                </div>
              </Show>
            </Thumbnails>
          }
          action={
            <div class="composer-actions">
              <Show when={props.onSteer && !unsent.isBlank()} fallback={props.status}>
                <Button
                  icon={CornerDownRightIcon}
                  title={t().queue.steerHint}
                  disabled={!ready()}
                  onClick={() => submit(props.onSteer)}
                >
                  {t().queue.steer}
                </Button>
              </Show>
              <Show when={!props.queues || !unsent.isBlank()}>
                <IconButton
                  type="submit"
                  class="send"
                  icon={props.busy ? Spinner : props.queues ? ListEndIcon : ArrowUpIcon}
                  label={props.queues ? t().queue.add : t().session.send}
                  disabled={!ready()}
                />
              </Show>
              <Show when={props.queues}>{props.stop}</Show>
            </div>
          }
          onKeyDown={press}
          onSubmit={() => submit(props.onSubmit)}
        >
          <Show when={can(props.engine, "images")}>
            <IconButton icon={ImagePlusIcon} label={t().images.add} onClick={() => picker?.click()} />
          </Show>
          {props.children}
        </Composer>
        <input
          ref={(element) => (picker = element)}
          type="file"
          accept={IMAGE_TYPES.join(",")}
          multiple
          hidden
          onChange={({ currentTarget: input }) => {
            void attach([...(input.files ?? [])]);
            input.value = "";
          }}
        />
      </div>
    </>
  );
}
