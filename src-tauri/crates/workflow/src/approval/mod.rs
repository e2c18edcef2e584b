//! Decides whether a tool call runs, is refused, or waits for a person.

mod read_only;
mod shell;

use std::path::{Component, Path, PathBuf};

use troupe_protocol::{Access, Approval, Argv, Tool, ToolKind};

use crate::Scope;

/// An edit to one of these could give an engine more rights at its next start.
const SETTINGS: [&str; 5] = [".git", ".claude", ".codex", ".troupe", ".mcp.json"];

pub struct Policy<'a> {
    pub access: Access,
    pub approval: Approval,
    pub workdir: &'a Path,
    pub is_fenced: bool,
    /// Present for a task of a run.
    pub scope: Option<Scope>,
    /// The plan's own commands, which may run with any further arguments.
    pub commands: &'a [Argv],
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    Allow,
    Ask,
    /// With the note that the engine is given.
    Refuse(String),
}

impl Policy<'_> {
    /// `targets` are the files that an edit would change, with their links followed.
    pub fn rule(&self, tool: &Tool, targets: &[PathBuf]) -> Ruling {
        let is_routine = tool.kind == ToolKind::Command && self.is_routine(tool);
        match (self.access, self.approval, tool.kind) {
            (Access::ReadOnly, _, ToolKind::Edit) => {
                Ruling::Refuse("This role is read-only and cannot change files.".to_owned())
            }
            (Access::ReadOnly, Approval::All, _) if self.is_fenced => Ruling::Allow,
            (Access::ReadOnly, _, ToolKind::Command) if is_routine => Ruling::Allow,
            (Access::ReadOnly, _, ToolKind::Command) => Ruling::Refuse(
                "This role is read-only, so it may run only plain commands that read the project, \
                 such as ls, cat, rg, find and git log."
                    .to_owned(),
            ),
            (Access::Write, Approval::All, _) => Ruling::Allow,
            (Access::Write, Approval::Edits, ToolKind::Command) if is_routine => Ruling::Allow,
            (Access::Write, Approval::Edits, ToolKind::Edit) => self.rule_on_edit(targets),
            _ => Ruling::Ask,
        }
    }

    fn rule_on_edit(&self, targets: &[PathBuf]) -> Ruling {
        let mut ruling = if targets.is_empty() { Ruling::Ask } else { Ruling::Allow };
        for target in targets {
            let inside = target.strip_prefix(self.workdir).ok().filter(|_| self.contains(target));
            let inside =
                inside.map(|path| path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>());
            match (inside, &self.scope) {
                (Some(parts), Some(scope)) if !scope.allows(&parts.join("/")) => {
                    return Ruling::Refuse(format!(
                        "{} is outside this task's write scope.",
                        parts.join("/")
                    ));
                }
                (Some(parts), _) if !parts.iter().any(|part| SETTINGS.contains(&&*part.to_lowercase())) => {}
                _ => ruling = Ruling::Ask,
            }
        }
        ruling
    }

    /// Every part of the command line reads inside the working folder, or is one of the plan's commands.
    fn is_routine(&self, tool: &Tool) -> bool {
        let stays_inside = |words: &Argv| {
            // A path may also hide behind an option: `--file=/etc/passwd`, `-f/etc/passwd`.
            let without_option = |part: &'_ str| match part.strip_prefix('-') {
                Some(option) => option.trim_start_matches(char::is_alphanumeric).to_owned(),
                None => part.to_owned(),
            };
            words
                .iter()
                .flat_map(|word| word.split('='))
                .all(|part| self.contains(without_option(part).as_ref()))
        };
        let is_allowed = |words: &Argv| {
            self.commands.iter().any(|command| words.starts_with(command))
                || (read_only::only_reads(words) && stays_inside(words))
        };
        tool.input["cwd"].as_str().is_none_or(|folder| self.contains(folder.as_ref()))
            && shell::simple_commands(&tool.subject).is_some_and(|commands| commands.iter().all(is_allowed))
    }

    fn contains(&self, path: &Path) -> bool {
        self.workdir.join(path).starts_with(self.workdir)
            && !path.components().any(|part| part == Component::ParentDir)
    }
}
