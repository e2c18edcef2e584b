import { createSignal, For, onMount, type ParentProps, Show } from "solid-js";
import type { ImageId } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { ImageOffIcon, XIcon } from "../kit/icons";
import { Spinner } from "../kit/marks";
import { imageAddress } from "./images";
import "./images.css";

/** The children follow the images. */
export function Thumbnails(props: ParentProps<{ images: ImageId[]; onRemove?: (image: ImageId) => void }>) {
  return (
    <div class="thumbnails">
      <For each={props.images}>
        {(image, index) => (
          <div class="thumbnail">
            <Thumbnail image={image} name={t().images.numbered(index() + 1)} />
            <Show when={props.onRemove}>
              <IconButton icon={XIcon} label={t().images.remove} onClick={() => props.onRemove?.(image)} />
            </Show>
          </div>
        )}
      </For>
      {props.children}
    </div>
  );
}

function Thumbnail(props: { image: ImageId; name: string }) {
  const [address, setAddress] = createSignal<string>();
  const [enlarged, setEnlarged] = createSignal(false);
  const load = createAction(async () => setAddress(await imageAddress(props.image)));
  onMount(() => load.start());

  return (
    <Show
      when={address()}
      fallback={
        <Show when={load.error()} fallback={<Spinner />}>
          <button
            type="button"
            aria-label={t().common.retry}
            title={load.error()?.message}
            onClick={() => load.start()}
          >
            <ImageOffIcon />
          </button>
        </Show>
      }
    >
      <button type="button" onClick={() => setEnlarged(true)}>
        <img src={address()} alt={props.name} />
      </button>
      <Show when={enlarged()}>
        <Dialog size="wide" title={props.name} onClose={() => setEnlarged(false)}>
          <img class="enlarged" src={address()} alt={props.name} />
        </Dialog>
      </Show>
    </Show>
  );
}
