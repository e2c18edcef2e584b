//! A tool call, merged from its updates, and what it is in the protocol's own terms.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    self as acp, ContentBlock, Diff, ToolCallContent, ToolCallStatus, ToolCallUpdate,
};
use serde_json::{Value, json};
use troupe_protocol::{FileChange, Tool, ToolKind, ToolStatus};

use crate::diff::{ReadFile, change};
use crate::json::Lenient;
use crate::machine::running_tool;

/// Any field may come late.
#[derive(Default)]
pub struct Call {
    pub id: String,
    pub name: Option<String>,
    pub title: String,
    pub kind: acp::ToolKind,
    pub status: ToolCallStatus,
    pub path: Option<PathBuf>,
    pub input: Value,
    pub meta: Value,
    /// What the agent said of it before it ran.
    pub explanation: String,
    /// All of it so far.
    pub output: String,
    exit_code: Option<i32>,
    diffs: Vec<Diff>,
    /// The changes to whole files that a person was shown.
    shown: Option<Vec<FileChange>>,
}

impl Call {
    pub fn merge(&mut self, update: ToolCallUpdate) {
        let (is_first, fields) = (self.id.is_empty(), update.fields);
        self.id = update.tool_call_id.to_string();
        self.name = fields.name.or(self.name.take());
        self.title = fields.title.unwrap_or(std::mem::take(&mut self.title));
        self.kind = fields.kind.unwrap_or(self.kind);
        self.status = fields.status.unwrap_or(self.status);
        self.path =
            fields.locations.into_iter().flatten().next().map(|place| place.path).or(self.path.take());
        self.input = fields.raw_input.unwrap_or(self.input.take());
        self.meta = update.meta.map_or(self.meta.take(), Value::Object);

        if let Some(output) = fields.raw_output.filter(|_| self.has_ended()) {
            let places = ["/exit_code", "/exitCode", "/metadata/exit", "/contents/0/exitCode"];
            self.exit_code = places.iter().find_map(|place| output.pointer(place)?.as_i64()?.try_into().ok());
        }

        let Some(content) = fields.content else { return };
        let (mut texts, mut diffs) = (Vec::new(), Vec::new());
        for part in content {
            match part {
                ToolCallContent::Content(part) => texts.push(text_of(part.content)),
                ToolCallContent::Diff(diff) => diffs.push(diff),
                _ => {}
            }
        }
        if !diffs.is_empty() {
            self.diffs = diffs;
        }
        match self.status == ToolCallStatus::Pending || (is_first && !self.has_ended()) {
            true => self.explanation = texts.join("\n"),
            false => self.output = texts.join("\n"),
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, ToolCallStatus::Completed | ToolCallStatus::Failed)
    }

    /// An agent may give only a snippet, or no old text for a file that it overwrites. Before the edit is made,
    /// the file itself tells the rest.
    pub fn compare_with_files(&mut self, workdir: &Path, read: ReadFile) {
        let whole = |diff: &Diff| {
            let path = workdir.join(&diff.path);
            let (before, new) = (read(&path), diff.new_text.as_str());
            let times = if self.input["replace_all"] == true || self.input["replaceAll"] == true {
                usize::MAX
            } else {
                1
            };
            match (before.as_deref(), old_text(diff)) {
                (before, None) => change(path, before, Some(new)),
                (Some(before), Some(old)) if before.contains(old) => {
                    change(path, Some(before), Some(&before.replacen(old, new, times)))
                }
                (_, old) => change(path, old, Some(new)),
            }
        };
        if !self.diffs.is_empty() {
            self.shown = Some(self.diffs.iter().map(whole).collect());
        }
    }

    pub fn tool(&self, workdir: &Path) -> Tool {
        let kind = match self.kind {
            acp::ToolKind::Read => ToolKind::Read,
            acp::ToolKind::Edit | acp::ToolKind::Delete | acp::ToolKind::Move => ToolKind::Edit,
            acp::ToolKind::Search => ToolKind::Search,
            acp::ToolKind::Execute => ToolKind::Command,
            acp::ToolKind::Fetch => ToolKind::Fetch,
            _ => ToolKind::Other,
        };
        // Few agents name their tools. A title tells apart those that have no kind.
        let word = json!(self.kind);
        let unnamed = if kind == ToolKind::Other { &self.title } else { word.text() };
        self.tool_as(kind, self.name.as_deref().unwrap_or(unnamed), workdir)
    }

    pub fn tool_as(&self, kind: ToolKind, name: &str, workdir: &Path) -> Tool {
        let snippet = |diff: &Diff| change(workdir.join(&diff.path), old_text(diff), Some(&diff.new_text));
        let changes = self.shown.clone().unwrap_or_else(|| self.diffs.iter().map(snippet).collect());
        let argument = |names: &[&str]| names.iter().find_map(|name| self.input[name].filled());
        let path = changes.first().map(|change| &change.path).or(self.path.as_ref());

        let (subject, input) = match kind {
            ToolKind::Command => {
                let cwd = argument(&["cwd", "workdir"]).map(|cwd| json!({ "cwd": workdir.join(cwd) }));
                (argument(&["command"]).map(Into::into), cwd.unwrap_or_default())
            }
            ToolKind::Read | ToolKind::Edit => {
                let input = if changes.is_empty() { self.input.clone() } else { Value::Null };
                (path.map(|path| workdir.join(path).display().to_string()), input)
            }
            _ => (argument(&["pattern", "query", "url", "description"]).map(Into::into), self.input.clone()),
        };

        let exit_code = self.exit_code.filter(|_| kind == ToolKind::Command);
        let status = match self.status {
            // A command that exits with an error has still "completed".
            ToolCallStatus::Completed if exit_code.unwrap_or(0) == 0 => ToolStatus::Done,
            ToolCallStatus::Completed | ToolCallStatus::Failed => ToolStatus::Failed,
            _ => ToolStatus::Running,
        };
        let subject = subject.unwrap_or_else(|| self.title.clone());
        Tool { changes, status, exit_code, ..running_tool(kind, name, subject, input) }
    }
}

fn old_text(diff: &Diff) -> Option<&str> {
    diff.old_text.as_deref().filter(|text| !text.is_empty())
}

pub fn text_of(block: ContentBlock) -> String {
    match block {
        ContentBlock::Text(block) => block.text,
        ContentBlock::ResourceLink(link) => link.uri,
        _ => String::new(),
    }
}
