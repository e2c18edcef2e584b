import { createSignal, Show } from "solid-js";
import { mutate } from "../api/connection";
import { t } from "../i18n";
import { createAction } from "../kit/action";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { ChevronsUpDownIcon, FolderGit2Icon, FolderPlusIcon, TrashIcon } from "../kit/icons";
import { Menu, MenuItem, MenuOptions, MenuSeparator } from "../kit/Menu";
import { ErrorNote } from "../kit/Note";
import { dispatchNow, host } from "../state/host";
import { switchProject } from "../workspace/layout";
import { FolderPicker } from "./FolderPicker";

export function projectName(path: string): string {
  return host.projects.find((project) => project.path === path)?.name ?? path.split(/[/\\]/).at(-1) ?? path;
}

export function ProjectSwitcher(props: { project: string }) {
  const [dialog, setDialog] = createSignal<"add" | "remove">();
  const close = () => setDialog(undefined);
  const name = () => projectName(props.project);

  const remove = createAction(async () => {
    const path = props.project;
    await mutate("project/remove", { path });
    // Without waiting for the host's event, or the project would be picked again as the last one used.
    dispatchNow({ type: "projects", projects: host.projects.filter((other) => other.path !== path) });
    switchProject(null);
  });

  return (
    <>
      <Menu
        class="project-switcher"
        label={`${t().projects.label}: ${name()}`}
        trigger={
          <>
            <FolderGit2Icon />
            <strong class="truncate">{name()}</strong>
            <ChevronsUpDownIcon />
          </>
        }
      >
        <MenuOptions
          options={host.projects.map((project) => ({
            value: project.path,
            label: project.name,
            hint: project.path,
          }))}
          value={props.project}
          onChange={switchProject}
        />
        <MenuSeparator />
        <MenuItem icon={FolderPlusIcon} onSelect={() => setDialog("add")}>
          {t().projects.add}
        </MenuItem>
        <MenuItem icon={TrashIcon} onSelect={() => setDialog("remove")}>
          {t().projects.remove(name())}
        </MenuItem>
      </Menu>
      <Show when={dialog() === "add"}>
        <FolderPicker onClose={close} />
      </Show>
      <Show when={dialog() === "remove"}>
        <Dialog
          title={t().projects.remove(name())}
          onClose={close}
          confirm={
            <Button look="primary" busy={remove.busy()} onClick={() => remove.start()}>
              {t().common.remove}
            </Button>
          }
        >
          <p>{t().projects.removeText}</p>
          <ErrorNote error={remove.error()} />
        </Dialog>
      </Show>
    </>
  );
}
