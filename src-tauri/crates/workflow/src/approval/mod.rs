//! Decides whether a tool call runs, is refused, or waits for a person.

mod read_only;
mod shell;

use std::path::{Component, Path, PathBuf};

use troupe_protocol::{Access, Approval, Argv, Rule, Tool, ToolKind};

use crate::Scope;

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
    /// `targets` are the files that an edit would change, with their links followed.
    pub fn rule(&self, tool: &Tool, targets: &[PathBuf]) -> Ruling {
        let is_kept = || self.rules.contains(&Rule::Tool { name: tool.name.clone() });
        match (self.access, tool.kind) {
            (Access::ReadOnly, ToolKind::Edit) => {
                Ruling::Refuse("This role is read-only and cannot change files.".to_owned())
            }
            (Access::ReadOnly, _) if self.approval == Approval::All && self.is_fenced => Ruling::Allow,
            (Access::Write, _) if self.approval == Approval::All => Ruling::Allow,
            (_, ToolKind::Command) if self.is_routine(tool) => Ruling::Allow,
            (Access::ReadOnly, ToolKind::Command) => Ruling::Refuse(
                "This role is read-only, so it may run only plain commands that read the project, \
                 such as ls, cat, rg, find and git log."
                    .to_owned(),
            ),
            (_, ToolKind::Edit) if self.approval == Approval::Edits || self.rules.contains(&Rule::Edits) => {
                self.rule_on_edit(targets)
            }
            _ if self.may_keep(tool) && is_kept() => Ruling::Allow,
            _ => Ruling::Ask,
        }
    }

    /// The rule that would spare a person this question from now on.
    pub fn offer(&self, tool: &Tool, targets: &[PathBuf]) -> Option<Rule> {
        match tool.kind {
            ToolKind::Edit => (self.rule_on_edit(targets) == Ruling::Allow).then_some(Rule::Edits),
            ToolKind::Command => self.parse(tool).map(|commands| Rule::Commands { commands }),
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
                (Some(parts), _) if !is_setting(&parts.join("/").to_lowercase()) => {}
                _ => ruling = Ruling::Ask,
            }
        }
        ruling
    }

    /// Every part of the command line reads inside the working folder, is one of the plan's, or is always allowed.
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
        let is_planned = |words: &Argv| {
            self.approval != Approval::Ask
                && (self.access == Access::Write || self.is_fenced)
                && self.commands.iter().any(|command| words.starts_with(command))
        };
        let is_kept = |words: &Argv| {
            let names_it =
                |rule: &Rule| matches!(rule, Rule::Commands { commands } if commands.contains(words));
            self.access == Access::Write && self.rules.iter().any(names_it)
        };
        let is_allowed = |words: &Argv| {
            is_planned(words) || is_kept(words) || (read_only::only_reads(words) && stays_inside(words))
        };
        self.parse(tool).is_some_and(|commands| commands.iter().all(is_allowed))
    }

    /// Absent unless the text alone says what will run, and it runs in the working folder.
    fn parse(&self, tool: &Tool) -> Option<Vec<Argv>> {
        let is_inside = tool.input["cwd"].as_str().is_none_or(|folder| self.contains(folder.as_ref()));
        shell::simple_commands(&tool.subject).filter(|_| is_inside)
    }

    fn contains(&self, path: &Path) -> bool {
        self.workdir.join(path).starts_with(self.workdir)
            && !path.components().any(|part| part == Component::ParentDir)
    }
}

fn is_setting(path: &str) -> bool {
    path.split('/').any(|part| SETTINGS.contains(&part)) || path.contains(".github/hooks/")
}
