//! Decides whether a tool call runs, is refused, or waits for a person.

mod read_only;
mod shell;

use std::path::{Component, Path, PathBuf};

use troupe_protocol::{Access, Approval, Argv, Rule, Tool, ToolKind};

use crate::Scope;
use shell::SimpleCommand;

/// An edit to one of these could give an engine more rights at its next start.
const SETTINGS: [&str; 11] = [
    ".git",
    ".troupe",
    ".claude",
    ".codex",
    ".copilot",
    ".gemini",
    ".grok",
    ".opencode",
    ".mcp.json",
    "opencode.json",
    "opencode.jsonc",
];

pub struct Policy<'a> {
    pub access: Access,
    pub approval: Approval,
    pub workdir: &'a Path,
    pub is_fenced: bool,
    /// Present for a task of a run.
    pub scope: Option<Scope>,
    /// The plan's own commands, which may run with any further arguments.
    pub commands: &'a [Argv],
    /// What a person has allowed for good.
    pub rules: &'a [Rule],
    /// Where a path leads once its links are followed, if that can be told.
    pub follow: fn(&Path) -> Option<PathBuf>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    Allow,
    Ask,
    /// With the note that the engine is given.
    Refuse(String),
}

/// Without a fence nothing keeps a task out of the user's checkout, so `all` then asks as `edits` does.
pub fn level_for_unfenced_task(approval: Approval) -> Approval {
    if approval == Approval::All { Approval::Edits } else { approval }
}

impl Policy<'_> {
    pub fn rule(&self, tool: &Tool) -> Ruling {
        let is_kept = || self.rules.contains(&Rule::Tool { name: tool.name.clone() });
        match (self.access, tool.kind) {
            (Access::ReadOnly, ToolKind::Edit) => {
                Ruling::Refuse("This role is read-only and cannot change files.".to_owned())
            }
            (Access::ReadOnly, _) if self.approval == Approval::All && self.is_fenced => Ruling::Allow,
            (Access::Write, _) if self.approval == Approval::All => Ruling::Allow,
            (_, ToolKind::Command) if self.unsettled(tool).is_some_and(|commands| commands.is_empty()) => {
                Ruling::Allow
            }
            (Access::ReadOnly, ToolKind::Command) => Ruling::Refuse(
                "This role is read-only, so it may run only plain commands that read the project, \
                 such as ls, cat, rg, find and git log, without wildcards, variables or redirections."
                    .to_owned(),
            ),
            (_, ToolKind::Edit) if self.approval == Approval::Edits || self.rules.contains(&Rule::Edits) => {
                self.rule_on_edit(tool)
            }
            _ if self.may_keep(tool) && is_kept() => Ruling::Allow,
            _ => Ruling::Ask,
        }
    }

    /// The rule that would spare a person this question from now on.
    pub fn offer(&self, tool: &Tool) -> Option<Rule> {
        match tool.kind {
            ToolKind::Edit => (self.rule_on_edit(tool) == Ruling::Allow).then_some(Rule::Edits),
            ToolKind::Command => {
                let commands = self
                    .unsettled(tool)?
                    .into_iter()
                    .map(|(words, stands_alone)| stands_alone.then_some(words));
                Some(Rule::Commands { commands: commands.collect::<Option<_>>()? })
            }
            _ => self.may_keep(tool).then(|| Rule::Tool { name: tool.name.clone() }),
        }
    }

    /// A read asks only outside the working folder, and an unknown tool may write.
    fn may_keep(&self, tool: &Tool) -> bool {
        match tool.kind {
            ToolKind::Fetch => true,
            ToolKind::Other | ToolKind::Agent => self.access == Access::Write,
            _ => false,
        }
    }

    fn rule_on_edit(&self, tool: &Tool) -> Ruling {
        let mut ruling = if tool.changes.is_empty() { Ruling::Ask } else { Ruling::Allow };
        for change in &tool.changes {
            let inside = self.inside(self.workdir, &change.path);
            let inside = inside
                .map(|path| path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
            match (inside, &self.scope) {
                (Some(path), Some(scope)) if !scope.allows(&path) => {
                    return Ruling::Refuse(format!("{path} is outside this task's write scope."));
                }
                (Some(path), _) if !is_setting(&path.to_lowercase()) => {}
                _ => ruling = Ruling::Ask,
            }
        }
        ruling
    }

    /// The parts of a command line that neither only read inside the working folder, nor are the plan's, nor
    /// are always allowed. Each comes with whether its words alone say what it does. Absent if the line
    /// cannot be told apart, or runs elsewhere.
    fn unsettled(&self, tool: &Tool) -> Option<Vec<(Argv, bool)>> {
        let start = self.inside(self.workdir, tool.input["cwd"].as_str().unwrap_or_default().as_ref())?;
        // A `cd` may fail, so each folder that the line has been in may still be the current one.
        let mut folders = vec![self.workdir.join(start)];
        let mut unsettled = Vec::new();

        for SimpleCommand { words, reads_a_pipe } in shell::simple_commands(&tool.subject)? {
            let stands_alone = !reads_a_pipe && folders == [self.workdir];
            let only_reads = read_only::only_reads(&words)
                && folders.iter().all(|folder| self.stays_inside(folder, &words));
            match words.as_slice() {
                [cd, _] if cd == "cd" && folders.len() > 8 => return None,
                [cd, target] if cd == "cd" && only_reads => {
                    let reached = folders.iter().filter_map(|folder| self.inside(folder, target.as_ref()));
                    let reached: Vec<PathBuf> = reached
                        .map(|path| self.workdir.join(path))
                        .filter(|path| !folders.contains(path))
                        .collect();
                    folders.extend(reached);
                }
                [cd, ..] if ["cd", "pushd", "popd"].contains(&cd.as_str()) => return None,
                _ if only_reads || self.is_planned(&words) || (stands_alone && self.is_kept(&words)) => {}
                _ => unsettled.push((words, stands_alone)),
            }
        }
        Some(unsettled)
    }

    fn is_planned(&self, words: &Argv) -> bool {
        self.approval != Approval::Ask
            && (self.access == Access::Write || self.is_fenced)
            && self.commands.iter().any(|command| words.starts_with(command))
    }

    fn is_kept(&self, words: &Argv) -> bool {
        let names_it = |rule: &Rule| matches!(rule, Rule::Commands { commands } if commands.contains(words));
        self.access == Access::Write && self.rules.iter().any(names_it)
    }

    /// A path may also hide behind an option: `--file=/etc/passwd`, `-f/etc/passwd`.
    fn stays_inside(&self, folder: &Path, words: &Argv) -> bool {
        let parts = words.iter().flat_map(|word| word.split('=').chain([word.as_str()]));
        let mut paths = parts.map(|part| {
            part.strip_prefix('-').map_or(part, |option| option.trim_start_matches(char::is_alphanumeric))
        });
        paths.all(|path| self.inside(folder, path.as_ref()).is_some())
    }

    /// Where a path leads, from the working folder. Absent if that is outside it.
    fn inside(&self, folder: &Path, path: &Path) -> Option<PathBuf> {
        if path.components().any(|part| part == Component::ParentDir) {
            return None;
        }
        Some((self.follow)(&folder.join(path))?.strip_prefix(self.workdir).ok()?.to_owned())
    }
}

fn is_setting(path: &str) -> bool {
    path.split('/').any(|part| SETTINGS.contains(&part)) || path.contains(".github/hooks/")
}
