//! Copilot's tool calls as typed tools.

use std::path::Path;

use serde_json::{Value, json};
use troupe_protocol::{FileChange, Tool, ToolKind, ToolStatus};

use crate::diff::change;
use crate::json::Lenient;
use crate::machine::running_tool;

/// Which of them a session has depends on its model.
pub const EDITING: [&str; 4] = ["create", "edit", "apply_patch", "str_replace_editor"];

/// These appear as a question, a proposal, or not at all.
pub const UNSHOWN: [&str; 3] = ["ask_user", "exit_plan_mode", "report_intent"];

pub fn started(name: &str, input: &Value, workdir: &Path) -> Tool {
    let path = || workdir.join(input["path"].text()).to_string_lossy().into_owned();
    let field = |name: &str| input[name].text().to_owned();
    let (kind, subject) = match name {
        "bash" | "powershell" => (ToolKind::Command, field("command")),
        "view" => (ToolKind::Read, path()),
        "apply_patch" => (ToolKind::Edit, String::new()),
        _ if EDITING.contains(&name) => (ToolKind::Edit, path()),
        "grep" | "rg" | "glob" => (ToolKind::Search, field("pattern")),
        "web_search" => (ToolKind::Search, field("query")),
        "web_fetch" => (ToolKind::Fetch, field("url")),
        "task" => (ToolKind::Agent, field("description")),
        "skill" => (ToolKind::Other, field("skill")),
        _ => (ToolKind::Other, field("description")),
    };
    running_tool(kind, name, subject, if kind == ToolKind::Command { Value::Null } else { input.clone() })
}

/// The tool as a permission request describes it. That is what will run, even if a hook changed the call.
pub fn requested(request: &Value, call: Option<&Tool>, workdir: &Path) -> Tool {
    let tool = |kind, name, subject: &Value, input| {
        running_tool(kind, call.map_or(name, |call| call.name.as_str()), subject.text(), input)
    };
    match (request["kind"].text(), call) {
        ("shell", _) => {
            let elsewhere =
                request["resolvedWorkingDirectory"].filled().filter(|cwd| Path::new(cwd) != workdir);
            let input = elsewhere.map_or(Value::Null, |cwd| json!({ "cwd": cwd }));
            tool(ToolKind::Command, "bash", &request["fullCommandText"], input)
        }
        ("write", _) => {
            let changes: Vec<_> =
                request["fileEdits"].list().iter().flat_map(|edit| edited(edit, workdir)).collect();
            let input = if changes.is_empty() { json!({ "diff": request["diff"] }) } else { Value::Null };
            Tool { changes, ..tool(ToolKind::Edit, "edit", &request["fileName"], input) }
        }
        ("read", _) => {
            let path =
                request.get("resolvedPath").filter(|path| path.is_string()).unwrap_or(&request["path"]);
            tool(ToolKind::Read, "view", path, Value::Null)
        }
        // A command that names an address asks for it apart from asking to run.
        ("url", _) => running_tool(ToolKind::Fetch, "web_fetch", request["url"].text(), Value::Null),
        ("mcp", _) => running_tool(ToolKind::Other, request["toolName"].text(), "", request["args"].clone()),
        ("hook", _) if request["toolArgs"].is_object() => {
            started(request["toolName"].text(), &request["toolArgs"], workdir)
        }
        (_, Some(call)) => call.clone(),
        (kind, None) => running_tool(ToolKind::Other, kind, "", request.clone()),
    }
}

/// A move is shown as a deletion and a new file, so that both paths are judged.
fn edited(edit: &Value, workdir: &Path) -> Vec<FileChange> {
    let side = |name: &str| Some((workdir.join(edit[name]["path"].filled()?), edit[name]["content"].text()));
    match (side("before"), side("after")) {
        (Some((from, before)), Some((to, after))) if from == to => {
            vec![change(to, Some(before), Some(after))]
        }
        (before, after) => {
            let deleted = before.map(|(path, text)| change(path, Some(text), None));
            deleted.into_iter().chain(after.map(|(path, text)| change(path, None, Some(text)))).collect()
        }
    }
}

/// The tool at its end, with what it put out.
pub fn finished(mut tool: Tool, end: &Value) -> (Tool, String) {
    tool.exit_code = exit_code(&end["shellExecution"]);
    tool.status = match end["error"]["code"].text() {
        "denied" | "rejected" => ToolStatus::Denied,
        _ if end["success"] == true && tool.exit_code.unwrap_or(0) == 0 => ToolStatus::Done,
        _ => ToolStatus::Failed,
    };
    if tool.kind == ToolKind::Edit && tool.changes.is_empty() {
        tool.changes.extend(change_in_arguments(&tool));
    }
    if !tool.changes.is_empty() {
        tool.input = Value::Null;
    }

    let output = end["result"]["content"].filled().unwrap_or(end["error"]["message"].text());
    let output = match output.rsplit_once("<shellId: ") {
        Some((printed, _)) if tool.exit_code.is_some() => printed.trim_start_matches('\n'),
        _ => output,
    };
    (tool, output.into())
}

pub fn exit_code(exit: &Value) -> Option<i32> {
    exit["exitCode"].as_i64()?.try_into().ok()
}

/// A command moves to the background when the model says so, when it is slow, and when a steer arrives. Only the
/// words for the model name its shell.
pub fn background_shell(tool: &Tool, output: &str) -> Option<String> {
    let (_, rest) = output
        .rsplit_once("shellId: ")
        .filter(|_| tool.kind == ToolKind::Command && tool.exit_code.is_none())?;
    rest.split([' ', '>']).next().map(String::from)
}

/// For an edit that did not ask, as in a session of Copilot's own terminal.
fn change_in_arguments(Tool { subject, input, .. }: &Tool) -> Option<FileChange> {
    let after = input["file_text"].as_str().or(input["new_str"].as_str())?;
    Some(change(subject.into(), input["old_str"].as_str(), Some(after)))
}
