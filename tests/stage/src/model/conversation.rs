//! A model request, reduced to what picks the next step.

use std::path::PathBuf;

use crate::Engine;

/// Marks the id of a tool call that the model makes only to be allowed the step's own.
pub(super) const PREPARATION: &str = "preparation";

/// How the blocks begin that engines put among the user's words. They can quote markers, as a git log does.
const ENGINE_CONTEXT: [&str; 4] =
    ["<system-reminder>", "<environment_context>", "<turn_aborted>", "# AGENTS.md"];

pub struct Conversation {
    pub engine: Engine,
    pub workdir: PathBuf,
    entries: Vec<Entry>,
}

pub(super) enum Entry {
    Prompt(String),
    Reply,
    Preparation,
    ToolResult(String),
}

impl Conversation {
    pub(super) fn new(engine: Engine, workdir: PathBuf, mut entries: Vec<Entry>) -> Self {
        entries.retain(|entry| match entry {
            Entry::Prompt(text) => !ENGINE_CONTEXT.iter().any(|start| text.trim_start().starts_with(start)),
            _ => true,
        });
        Self { engine, workdir, entries }
    }

    /// The newest prompt.
    pub fn prompt(&self) -> &str {
        self.prompts().next_back().map_or("", |(prompt, _)| prompt)
    }

    /// How many steps have been played since the newest prompt.
    pub fn replies(&self) -> usize {
        self.prompts().next_back().map_or(0, |(_, replies)| replies)
    }

    /// What the tools have returned since the newest prompt, oldest first.
    pub fn results(&self) -> Vec<&str> {
        let turn = self.entries.rsplit(|entry| matches!(entry, Entry::Prompt(_))).next().unwrap_or_default();
        turn.iter()
            .filter_map(|entry| if let Entry::ToolResult(text) = entry { Some(text.as_str()) } else { None })
            .collect()
    }

    /// Oldest first, each with the number of steps played since.
    pub(crate) fn prompts(&self) -> impl DoubleEndedIterator<Item = (&str, usize)> {
        self.entries.iter().enumerate().filter_map(|(index, entry)| {
            let Entry::Prompt(text) = entry else { return None };
            let replies = self.entries[index..].iter().filter(|entry| matches!(entry, Entry::Reply)).count();
            Some((text.as_str(), replies))
        })
    }

    pub(super) fn is_prepared(&self) -> bool {
        matches!(self.entries.as_slice(), [.., Entry::Preparation, Entry::ToolResult(_)])
    }
}
