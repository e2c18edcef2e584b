import { createSignal, For, type JSX, onMount, Show } from "solid-js";
import { mutate, query } from "../../api/connection";
import type { Run, TaskId } from "../../api/protocol.generated";
import { FileDiff } from "../../diff/FileDiff";
import { t } from "../../i18n";
import { createAction } from "../../kit/action";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { LineCounts, Loading, Phrase } from "../../kit/marks";
import { ErrorNote, Note } from "../../kit/Note";

/** Files beyond these start folded, so that a large change opens at once. */
const UNFOLDED_FILES = 12;

interface RunDialogProps {
  run: Run;
  onClose: () => void;
}

/** Loads something once, for a dialog to show. */
function createPreview<Value>(load: () => Promise<Value>) {
  const [value, setValue] = createSignal<Value>();
  const loading = createAction(async () => {
    const loaded = await load();
    setValue(() => loaded);
  });
  onMount(() => loading.start());

  const View = (props: { children: (loaded: Value) => JSX.Element }) => (
    <Show
      when={value()}
      keyed
      fallback={loading.error() ? <ErrorNote error={loading.error()} /> : <Loading />}
    >
      {(loaded) => props.children(loaded)}
    </Show>
  );
  return { value, View };
}

export function ChangesDialog(props: RunDialogProps & { task?: TaskId; title: string }) {
  const diff = createPreview(() => query("run/diff", { run: props.run.id, task: props.task }));
  return (
    <Dialog size="wide" title={props.title} onClose={props.onClose}>
      <diff.View>
        {({ changes }) => (
          <For each={changes} fallback={<p class="empty">{t().task.changedNothing}</p>}>
            {(change, index) => (
              <div class="card whole-diff">
                <FileDiff change={change} folder="" folded={index() >= UNFOLDED_FILES} />
              </div>
            )}
          </For>
        )}
      </diff.View>
    </Dialog>
  );
}

export function MergeDialog(props: RunDialogProps) {
  const preview = createPreview(() => query("run/merge", { run: props.run.id, dry_run: true }));
  const merge = createAction(() => mutate("run/merge", { run: props.run.id }).then(props.onClose));
  const into = () => preview.value()?.into ?? "HEAD";

  return (
    <Dialog
      title={t().merge.title}
      onClose={props.onClose}
      confirm={
        <Button look="primary" disabled={!preview.value()} busy={merge.busy()} onClick={() => merge.start()}>
          {preview.value() ? t().merge.into(into()) : t().merge.button}
        </Button>
      }
    >
      <Show when={props.run.status === "partial" || props.run.status === "cancelled"}>
        <Note tone="waiting" headline={t().merge.incomplete} message={t().merge.incompleteText} />
      </Show>
      <preview.View>
        {({ files }) => (
          <>
            <p>
              <Phrase text={t().merge.changes(t().diff.files(files.length), into())} />
            </p>
            <ul class="card">
              <For each={files}>
                {(file) => (
                  <li class="card-row">
                    <code class="grow">{file.path}</code>
                    <LineCounts added={file.added} removed={file.removed} />
                  </li>
                )}
              </For>
            </ul>
          </>
        )}
      </preview.View>
      <ErrorNote error={merge.error()} />
    </Dialog>
  );
}

export function CleanupDialog(props: RunDialogProps) {
  const preview = createPreview(() => query("run/cleanup", { run: props.run.id, dry_run: true }));
  const [saved, setSaved] = createSignal<string[]>();
  const clean = createAction(async () => {
    const cleaned = await mutate("run/cleanup", { run: props.run.id });
    // Where rescued work went is worth a second look; a plain success is not.
    if (cleaned.saved.length > 0) setSaved(cleaned.saved);
    else props.onClose();
  });

  return (
    <Show
      when={!saved()}
      fallback={
        <Dialog title={t().cleanup.button} onClose={props.onClose}>
          <p>{t().cleanup.saved}</p>
          <Paths paths={saved() ?? []} />
        </Dialog>
      }
    >
      <Dialog
        title={t().cleanup.button}
        onClose={props.onClose}
        confirm={
          <Button
            look="primary"
            disabled={!preview.value()}
            busy={clean.busy()}
            onClick={() => clean.start()}
          >
            {t().common.remove}
          </Button>
        }
      >
        <preview.View>
          {({ worktrees, branch_removed }) => (
            <>
              <p>{t().cleanup.text}</p>
              <Paths paths={worktrees} />
              <p class="muted">
                <Phrase
                  text={(branch_removed ? t().cleanup.branchGoes : t().cleanup.branchStays)(props.run.branch)}
                />
              </p>
            </>
          )}
        </preview.View>
        <ErrorNote error={clean.error()} />
      </Dialog>
    </Show>
  );
}

function Paths(props: { paths: string[] }) {
  return (
    <ul class="card">
      <For each={props.paths}>
        {(path) => (
          <li class="card-row">
            <code>{path}</code>
          </li>
        )}
      </For>
    </ul>
  );
}
