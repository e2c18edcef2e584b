// Brings in the sessions that were held in the engines' own command lines.

import { createEffect, createMemo, createSignal, onMount, Show } from "solid-js";
import { Virtualizer } from "virtua/solid";
import { mutate, query } from "../api/connection";
import type { EngineId, Imported, NativeSession, NativeSessions } from "../api/protocol.generated";
import { engineName } from "../engines/doctor";
import { EngineDot, EngineLabel } from "../engines/EngineLabel";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { formatMoment } from "../kit/format";
import { CheckIcon } from "../kit/icons";
import { Loading, Mark } from "../kit/marks";
import { Choice } from "../kit/Menu";
import { ErrorNote, Note } from "../kit/Note";
import { projectName } from "../projects/ProjectSwitcher";
import { openSession } from "../workspace/layout";
import "./import.css";

const ROW_PX = 34;

export default function ImportDialog(props: { project: string; onClose: () => void }) {
  const { project } = props;
  const [found, setFound] = createSignal<NativeSessions>();
  const [imported, setImported] = createSignal<Imported>();
  const [chosen, setChosen] = createSignal<ReadonlySet<string>>(new Set());

  const list = createAction(async () => setFound(await query("native/list", { project })));
  onMount(() => list.start());
  const bringIn = createAction(async () => {
    setImported(undefined);
    setImported(await mutate("native/import", { project, ids: [...chosen()] }));
    setChosen(new Set<string>());
    setFound(await query("native/list", { project }));
  });
  const problems = () => [...new Set([...(found()?.problems ?? []), ...(imported()?.problems ?? [])])];

  const choose = (sessions: NativeSession[], on: boolean) => {
    const next = new Set(chosen());
    for (const { id } of sessions) next[on ? "add" : "delete"](id);
    setChosen(next);
  };

  return (
    <Dialog
      size="wide"
      title={t().imports.title(projectName(project))}
      dismiss={imported() ? t().common.close : undefined}
      onClose={props.onClose}
      confirm={
        <Button
          look="primary"
          disabled={chosen().size === 0}
          busy={bringIn.busy()}
          onClick={() => bringIn.start()}
        >
          {t().imports.confirm(chosen().size)}
        </Button>
      }
    >
      <Show when={found()?.sessions.length}>
        <p class="muted">{t().imports.text}</p>
      </Show>
      <ErrorNote error={list.error()}>
        <Button onClick={() => list.start()}>{t().common.retry}</Button>
      </ErrorNote>
      <Show when={found()} fallback={list.busy() && <Loading label={t().imports.looking} />}>
        {(native) => (
          <Show when={native().sessions.length > 0} fallback={<p class="empty">{t().imports.none}</p>}>
            <Table
              sessions={native().sessions}
              chosen={chosen()}
              disabled={bringIn.busy()}
              onChoose={choose}
              onLeave={props.onClose}
            />
          </Show>
        )}
      </Show>
      <Show when={imported()}>
        {(result) => (
          <p role="status" data-tone={result().sessions.length > 0 ? "good" : "neutral"}>
            {t().imports.done(result().sessions.length)}
          </p>
        )}
      </Show>
      <Show when={problems().length > 0}>
        <Note tone="waiting" headline={t().imports.problems} message={problems().join("\n")} />
      </Show>
      <ErrorNote error={bringIn.error()} />
    </Dialog>
  );
}

interface TableProps {
  sessions: NativeSession[];
  chosen: ReadonlySet<string>;
  disabled: boolean;
  onChoose: (sessions: NativeSession[], on: boolean) => void;
  onLeave: () => void;
}

function Table(props: TableProps) {
  const [search, setSearch] = createSignal("");
  const [engine, setEngine] = createSignal<EngineId | null>(null);
  const shown = createMemo(() => {
    const [wanted, only] = [search().trim().toLowerCase(), engine()];
    return props.sessions.filter(
      (native) => (only === null || native.engine === only) && native.title.toLowerCase().includes(wanted),
    );
  });
  const fresh = createMemo(() => shown().filter((native) => native.session === null));
  const picked = createMemo(() => fresh().filter(({ id }) => props.chosen.has(id)).length);
  const engines = () =>
    [...new Set(props.sessions.map((native) => native.engine))].map((value) => ({
      value,
      label: engineName(value),
      mark: () => <EngineDot engine={value} />,
    }));

  return (
    <>
      <div class="row">
        <input
          class="input grow"
          type="search"
          aria-label={t().imports.search}
          placeholder={t().imports.search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <Choice
          label={t().engines.one}
          options={[{ value: null, label: t().imports.allEngines }, ...engines()]}
          value={engine()}
          onChange={setEngine}
        />
      </div>
      <fieldset class="card native-sessions" disabled={props.disabled}>
        <label class="card-row">
          <input
            type="checkbox"
            aria-label={t().imports.selectAll}
            disabled={fresh().length === 0}
            checked={picked() > 0 && picked() === fresh().length}
            ref={(box) => createEffect(() => (box.indeterminate = picked() > 0 && picked() < fresh().length))}
            onChange={(event) => props.onChoose(fresh(), event.currentTarget.checked)}
          />
          <strong>{t().imports.selectAll}</strong>
          <span class="hint push">{t().imports.counts(fresh().length, shown().length - fresh().length)}</span>
        </label>
        <div class="native-rows">
          <Show when={shown().length > 0} fallback={<p class="empty">{t().imports.noMatch}</p>}>
            <Virtualizer data={shown()} itemSize={ROW_PX}>
              {(native) => <Row {...props} native={native} />}
            </Virtualizer>
          </Show>
        </div>
      </fieldset>
    </>
  );
}

function Row(props: TableProps & { native: NativeSession }) {
  const title = () => props.native.title || t().session.untitled;
  const Facts = () => (
    <>
      <span class="truncate grow" title={title()}>
        {title()}
      </span>
      <Show when={props.native.session}>
        <span class="hint fixed">{t().imports.here}</span>
        <span class="link fixed">{t().common.open}</span>
      </Show>
      <EngineLabel engine={props.native.engine} />
      <span class="hint native-time">{formatMoment(props.native.updated_at)}</span>
    </>
  );

  return (
    <Show
      when={props.native.session}
      fallback={
        <label class="native-row">
          <input
            type="checkbox"
            checked={props.chosen.has(props.native.id)}
            onChange={(event) => props.onChoose([props.native], event.currentTarget.checked)}
          />
          <Facts />
        </label>
      }
    >
      {(session) => (
        <button
          type="button"
          class="native-row muted"
          onClick={() => {
            openSession(session(), "here");
            props.onLeave();
          }}
        >
          <Mark tone="good" icon={CheckIcon} />
          <Facts />
        </button>
      )}
    </Show>
  );
}
