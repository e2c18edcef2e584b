//! OpenCode's tool calls in Troupe's words.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use troupe_protocol::{ChangeKind, FileChange, ItemBody, Tool, ToolKind, ToolStatus};

use crate::diff::change;
use crate::json::Lenient;
use crate::machine::{running_tool, step};

pub const TODO_TOOL: &str = "todowrite";
pub const PLAN_TOOL: &str = "plan_exit";
/// How OpenCode's own errors for a denied tool begin, and the guard's too.
const DENIALS: [&str; 3] = ["The user rejected", "The user has specified a rule", "The user dismissed"];

pub fn describe(name: &str, input: &Value, workdir: &Path) -> Tool {
    let path = || workdir.join(input["filePath"].text()).to_string_lossy().into_owned();
    let (kind, subject) = match name {
        "bash" => {
            let folder = input["workdir"].filled().map(|folder| workdir.join(folder));
            let elsewhere = folder.filter(|folder| folder != workdir);
            let shown = elsewhere.map_or(Value::Null, |folder| json!({ "cwd": folder.to_string_lossy() }));
            return running_tool(ToolKind::Command, name, input["command"].text(), shown);
        }
        "edit" | "write" => return running_tool(ToolKind::Edit, name, path(), Value::Null),
        "apply_patch" => return running_tool(ToolKind::Edit, name, "", Value::Null),
        "read" => return running_tool(ToolKind::Read, name, path(), input.clone()),
        "glob" | "grep" => (ToolKind::Search, "pattern"),
        "webfetch" => (ToolKind::Fetch, "url"),
        "websearch" => (ToolKind::Fetch, "query"),
        "task" => (ToolKind::Agent, "description"),
        // Stands for a call of a tool that the agent does not have.
        "invalid" => (ToolKind::Other, "tool"),
        "skill" => (ToolKind::Other, "name"),
        _ => (ToolKind::Other, "description"),
    };
    running_tool(kind, name, input[subject].text(), input.clone())
}

/// Adds the diffs in the metadata of an edit's request or result.
pub fn add_changes(tool: &mut Tool, metadata: &Value) {
    if tool.kind != ToolKind::Edit {
        return;
    }
    if let Some(files) = metadata["files"].as_array() {
        tool.changes = files.iter().flat_map(patched).collect();
        let paths: Vec<_> = tool.changes.iter().map(|change| change.path.to_string_lossy()).collect();
        tool.subject = paths.join(", ");
    } else if let Some(patch) = metadata["diff"].as_str() {
        let (path, diff) = (metadata["filepath"].filled().unwrap_or(&tool.subject).into(), hunks(patch));
        let kind = if diff.is_empty() || diff.starts_with("@@ -0,0 ") {
            ChangeKind::Add
        } else {
            ChangeKind::Modify
        };
        tool.changes = vec![FileChange { path, kind, diff }];
    }
}

/// Gives a tool its last state, and returns its output.
pub fn finish(tool: &mut Tool, state: &Value) -> String {
    let (metadata, error) = (&state["metadata"], state["error"].text());
    add_changes(tool, metadata);
    // The result of a write has no diff.
    if tool.name == "write" && tool.changes.is_empty() {
        let before = (metadata["exists"] == true).then_some("");
        tool.changes =
            vec![change(tool.subject.clone().into(), before, Some(state["input"]["content"].text()))];
    }

    let is_command = tool.kind == ToolKind::Command;
    tool.exit_code = metadata["exit"].as_i64().filter(|_| is_command).and_then(|code| code.try_into().ok());
    let output = state["output"].text();
    tool.status = match state["status"].text() {
        _ if tool.status == ToolStatus::Denied || is_denial(error) => ToolStatus::Denied,
        // A command that was killed counts as completed.
        "completed" if is_command && tool.exit_code.is_none() && output.contains("User aborted") => {
            ToolStatus::Stopped
        }
        "completed" if tool.name == "invalid" || (is_command && tool.exit_code != Some(0)) => {
            ToolStatus::Failed
        }
        "completed" => ToolStatus::Done,
        "error" if metadata["interrupted"] != true => ToolStatus::Failed,
        _ => ToolStatus::Stopped,
    };

    match (tool.kind, output) {
        (_, "") if tool.status == ToolStatus::Stopped => metadata["output"].text(),
        (_, "") => error,
        (ToolKind::Command, "(no output)") => "",
        (ToolKind::Agent, _) => between(output, "<task_result>\n", "\n</task_result>").unwrap_or(output),
        _ => output,
    }
    .into()
}

pub fn is_denial(error: &str) -> bool {
    DENIALS.iter().any(|start| error.starts_with(start))
}

pub fn todo_list(todos: &Value) -> ItemBody {
    let kept = todos.list().iter().filter(|todo| todo["status"] != "cancelled");
    ItemBody::Plan { steps: kept.map(|todo| step(&todo["content"], &todo["status"])).collect() }
}

/// A move is two changes, so that both of its paths are judged.
fn patched(file: &Value) -> Vec<FileChange> {
    let (path, diff) = (PathBuf::from(file["filePath"].text()), hunks(file["patch"].text()));
    match (file["movePath"].filled(), file["type"].text()) {
        (Some(target), _) => vec![
            FileChange { path, kind: ChangeKind::Delete, diff: String::new() },
            FileChange { path: target.into(), kind: ChangeKind::Add, diff },
        ],
        (None, "add") => vec![FileChange { path, kind: ChangeKind::Add, diff }],
        (None, "delete") => vec![FileChange { path, kind: ChangeKind::Delete, diff }],
        (None, _) => vec![FileChange { path, kind: ChangeKind::Modify, diff }],
    }
}

fn hunks(patch: &str) -> String {
    patch.split_inclusive('\n').skip_while(|line| !line.starts_with("@@")).collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.rsplit_once(end)?.0)
}
