//! Claude Code's tool calls in Troupe's words.

use std::path::PathBuf;

use serde_json::Value;
use troupe_protocol::{FileChange, Tool, ToolKind};

use crate::diff::{ReadFile, change};
use crate::json::Lenient;
use crate::machine::running_tool;

pub struct Workspace {
    pub workdir: PathBuf,
    pub read: ReadFile,
}

impl Workspace {
    pub fn describe(&self, name: &str, input: &Value) -> Tool {
        let (kind, subject) = match name {
            "Bash" | "PowerShell" => (ToolKind::Command, "command"),
            "Read" => (ToolKind::Read, "file_path"),
            "Write" | "Edit" => return self.edit(name, &input["file_path"], input),
            "NotebookEdit" => return self.edit(name, &input["notebook_path"], input),
            "Grep" | "Glob" => (ToolKind::Search, "pattern"),
            "WebFetch" => (ToolKind::Fetch, "url"),
            "WebSearch" => (ToolKind::Fetch, "query"),
            "Agent" | "Task" => (ToolKind::Agent, "description"),
            "Skill" => (ToolKind::Other, "skill"),
            "Monitor" => (ToolKind::Other, "command"),
            "SandboxNetworkAccess" => (ToolKind::Fetch, "host"),
            _ => (ToolKind::Other, "description"),
        };
        running_tool(kind, name, input[subject].text(), input.clone())
    }

    fn edit(&self, name: &str, path: &Value, input: &Value) -> Tool {
        let path = self.workdir.join(path.text());
        let shown = if name == "NotebookEdit" { input.clone() } else { Value::Null };
        let tool = running_tool(ToolKind::Edit, name, path.to_string_lossy(), shown);
        Tool { changes: vec![edited(name, input, (self.read)(&path).as_deref(), path)], ..tool }
    }
}

/// What an editing tool makes of a file. `before` is `None` where there is none, or it is not known.
pub fn edited(name: &str, input: &Value, before: Option<&str>, path: PathBuf) -> FileChange {
    let (old, new) = (input["old_string"].text(), input["new_string"].text());
    match (name, before) {
        ("Write", before) => change(path, before, Some(input["content"].text())),
        ("NotebookEdit", _) => change(path, Some(""), Some(input["new_source"].text())),
        (_, None) if old.is_empty() => change(path, None, Some(new)),
        (_, Some(before)) if before.contains(old) => {
            let times = if input["replace_all"] == true { usize::MAX } else { 1 };
            change(path, Some(before), Some(&before.replacen(old, new, times)))
        }
        // Claude also matches across line endings and kinds of quotes. The passage itself is still exact.
        _ => change(path, Some(old), Some(new)),
    }
}
