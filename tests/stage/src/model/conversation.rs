//! A model request, reduced to what picks the next step.

use std::path::PathBuf;

use serde_json::Value;

use crate::Engine;

/// Marks the id of a tool call that the model makes only to be allowed the step's own.
pub(super) const PREPARATION: &str = "prep";

/// How the blocks begin that engines put among the user's words. They can quote markers, as a git log does.
const ENGINE_CONTEXT: [&str; 7] = [
    "<system-reminder>",
    "<system_reminder>",
    "<environment_context>",
    "<session_context>",
    "<user_info>",
    "<turn_aborted>",
    "# AGENTS.md",
];

pub struct Conversation {
    pub engine: Engine,
    pub workdir: PathBuf,
    /// Where the engine wants a plan to be written.
    pub(crate) plan_file: Option<PathBuf>,
    pub(super) tools: Vec<String>,
    pub(super) entries: Vec<Entry>,
}

pub(super) enum Entry {
    Prompt(String),
    Reply,
    Preparation,
    ToolResult(String),
}

impl Entry {
    pub fn reply<'a>(call_ids: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut ids = call_ids.into_iter().filter_map(Value::as_str);
        if ids.any(|id| id.contains(PREPARATION)) { Self::Preparation } else { Self::Reply }
    }

    /// Joins the words and the tool call of one reply, and leaves out what the user did not write.
    pub fn tidy(mut entries: Vec<Self>) -> Vec<Self> {
        entries.dedup_by(|later, earlier| {
            let joins = matches!((&earlier, &later), (Self::Reply, Self::Reply | Self::Preparation));
            if joins {
                std::mem::swap(later, earlier);
            }
            joins
        });
        entries.retain(|entry| match entry {
            Self::Prompt(text) => !ENGINE_CONTEXT.iter().any(|start| text.trim_start().starts_with(start)),
            _ => true,
        });
        entries
    }
}

impl Conversation {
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

    pub(crate) fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    /// How many calls have prepared the step that is due.
    pub(super) fn preparations(&self) -> usize {
        let step =
            self.entries.iter().rev().take_while(|entry| !matches!(entry, Entry::Prompt(_) | Entry::Reply));
        step.filter(|entry| matches!(entry, Entry::Preparation)).count()
    }
}
