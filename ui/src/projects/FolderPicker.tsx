// The folders are the host's, which a browser's own picker could not show.

import { createSignal, For, onMount, Show } from "solid-js";
import { mutate, query } from "../api/connection";
import type { Folders } from "../api/protocol.generated";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { CornerLeftUpIcon, FolderGit2Icon, FolderIcon } from "../kit/icons";
import { onEnter } from "../kit/keyboard";
import { Pill } from "../kit/marks";
import { ErrorNote } from "../kit/Note";
import { switchProject } from "../workspace/layout";

export function FolderPicker(props: { onClose: () => void }) {
  const [listing, setListing] = createSignal<Folders>();
  const [path, setPath] = createSignal("");

  const browse = createAction(async (folder: string | null) => {
    const typed = path();
    const found = await query("folder/list", { path: folder });
    setListing(found);
    if (path() === typed) setPath(found.folder.path);
  });
  const add = createAction(async () => {
    const project = await mutate("project/add", { path: path().trim() });
    props.onClose();
    switchProject(project.path);
  });
  onMount(() => browse.start(null));

  return (
    <Dialog
      title={t().projects.add}
      onClose={props.onClose}
      confirm={
        <Button look="primary" disabled={path().trim() === ""} busy={add.busy()} onClick={() => add.start()}>
          {t().projects.addFolder}
        </Button>
      }
    >
      <div class="row">
        <input
          class="input mono grow"
          aria-label={t().projects.path}
          spellcheck={false}
          value={path()}
          onInput={(event) => setPath(event.currentTarget.value)}
          onKeyDown={onEnter(() => browse.start(path().trim() || null))}
        />
        <IconButton
          icon={CornerLeftUpIcon}
          label={t().projects.parent}
          disabled={!listing()?.parent}
          onClick={() => browse.start(listing()?.parent ?? null)}
        />
      </div>
      <div class="folders" role="group" aria-label={t().projects.folders}>
        <For each={listing()?.children} fallback={<p class="empty">{listing() && t().projects.noFolders}</p>}>
          {(folder) => (
            <button type="button" class="nav-row" onClick={() => browse.start(folder.path)}>
              {folder.is_repository ? <FolderGit2Icon /> : <FolderIcon />}
              <span class="truncate grow">{folder.name}</span>
              <Show when={folder.is_repository}>
                <Pill tone="neutral">git</Pill>
              </Show>
            </button>
          )}
        </For>
      </div>
      <Show when={listing()?.folder.path === path()}>
        <p class="hint">
          {listing()?.folder.is_repository ? t().projects.repository : t().projects.notRepository}
        </p>
      </Show>
      <ErrorNote error={add.error() ?? browse.error()} />
    </Dialog>
  );
}
