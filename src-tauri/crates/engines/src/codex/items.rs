//! Codex's tool items in Troupe's words.

use std::path::Path;

use serde_json::{Value, json};
use troupe_protocol::{ChangeKind, FileChange, Tool, ToolKind, ToolStatus};

use super::reading;
use crate::diff::change;
use crate::json::Lenient;
use crate::machine::running_tool;

const SHELL_FOLDERS: [&str; 5] =
    ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin"];

pub fn tool(item: &Value, workdir: &Path) -> Option<Tool> {
    let name = item["type"].text();
    let tool = match name {
        "commandExecution" => command(item, workdir),
        "fileChange" => {
            let changes: Vec<_> = item["changes"].list().iter().flat_map(|it| changes(it, workdir)).collect();
            let paths: Vec<_> = changes.iter().map(|change| change.path.to_string_lossy()).collect();
            let tool = running_tool(ToolKind::Edit, "apply_patch", paths.join(", "), Value::Null);
            Tool { changes, ..tool }
        }
        "mcpToolCall" => {
            let name = format!("mcp__{}__{}", item["server"].text(), item["tool"].text());
            running_tool(ToolKind::Other, &name, "", item["arguments"].clone())
        }
        "dynamicToolCall" => reading::describe(item["tool"].text(), &item["arguments"]),
        "collabAgentToolCall" => {
            running_tool(ToolKind::Other, item["tool"].text(), item["prompt"].text(), Value::Null)
        }
        "webSearch" => {
            running_tool(ToolKind::Fetch, "web_search", item["query"].text(), item["action"].clone())
        }
        "imageView" => running_tool(ToolKind::Read, "view_image", item["path"].text(), Value::Null),
        "imageGeneration" => running_tool(ToolKind::Other, name, item["savedPath"].text(), Value::Null),
        _ => return None,
    };
    Some(tool)
}

/// The tool of a completed item, and its output if the item has the whole.
pub fn finished(tool: Tool, item: &Value) -> (Tool, Option<String>) {
    let status = match item["status"].text() {
        "completed" | "" => ToolStatus::Done,
        "declined" => ToolStatus::Denied,
        _ => ToolStatus::Failed,
    };
    let exit_code = item["exitCode"].as_i64().and_then(|code| code.try_into().ok());
    let outputs = [
        &item["aggregatedOutput"],
        &item["result"]["content"],
        &item["contentItems"],
        &item["error"]["message"],
    ];
    let output = outputs.into_iter().find(|output| !output.is_null()).map(Lenient::prose);
    (Tool { status, exit_code, ..tool }, output)
}

/// From an item or an approval request, which both have `command` and `cwd`.
pub fn command(source: &Value, workdir: &Path) -> Tool {
    let elsewhere = source["cwd"].filled().filter(|cwd| Path::new(cwd) != workdir);
    let input = elsewhere.map_or(Value::Null, |cwd| json!({ "cwd": cwd }));
    running_tool(ToolKind::Command, "exec_command", unwrapped(source["command"].text()), input)
}

/// The model can choose the shell, so only the system's own are left out of what a person is shown.
fn unwrapped(command: &str) -> String {
    let is_system_shell = |program: &str| {
        program.rsplit_once('/').is_some_and(|(folder, name)| {
            SHELL_FOLDERS.contains(&folder) && matches!(name, "bash" | "zsh" | "sh")
        })
    };
    match shell_words::split(command).as_deref() {
        Ok([shell, flag, script]) if is_system_shell(shell) && matches!(flag.as_str(), "-lc" | "-c") => {
            script.clone()
        }
        _ => command.into(),
    }
}

/// Codex gives hunks only for an update, and the plain content otherwise. A rename touches two paths.
fn changes(entry: &Value, workdir: &Path) -> Vec<FileChange> {
    let (path, diff) = (workdir.join(entry["path"].text()), entry["diff"].text());
    match (entry["kind"]["type"].text(), entry["kind"]["move_path"].filled()) {
        ("add", _) => vec![change(path, None, Some(diff))],
        ("delete", _) => vec![change(path, Some(diff), None)],
        (_, None) => vec![FileChange { path, kind: ChangeKind::Modify, diff: diff.into() }],
        (_, Some(target)) => {
            let hunks = diff.rsplit_once("\n\nMoved to: ").map_or(diff, |(hunks, _)| hunks);
            vec![
                FileChange { path, kind: ChangeKind::Delete, diff: String::new() },
                FileChange { path: workdir.join(target), kind: ChangeKind::Add, diff: hunks.into() },
            ]
        }
    }
}
