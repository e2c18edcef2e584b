//! Codex, whose default model calls its tools from JavaScript.

use std::path::Path;

use serde_json::{Value, json};

use super::{Account, Cast, Settings, Tool, ToolCall, choices};

/// Without it Codex returns to the model after 30 seconds, and the script runs ahead of a pending approval.
const WAIT_FOR_THE_END: &str = r#"// @exec: {"yield_time_ms": 86400000}"#;

pub(super) struct Codex;

impl Cast for Codex {
    fn settings(&self, url: &str, account: Account) -> Settings {
        let needs_login = account == Account::SignedOut;
        let config = format!(
            r#"model_provider = "stage"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.stage]
name = "Scripted model"
base_url = "{url}/v1"
wire_api = "responses"
requires_openai_auth = {needs_login}
request_max_retries = 0
stream_max_retries = 1
"#
        );
        Settings { files: vec![(".codex/config.toml", config)], ..Settings::default() }
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("<cwd>", "</cwd>")
    }

    fn call(&self, tool: &Tool, workdir: &Path) -> ToolCall {
        match tool {
            Tool::Shell(command) => run(json!({"cmd": command})),
            Tool::EscalatedShell(command) => run(json!({
                "cmd": command,
                "sandbox_permissions": "require_escalated",
                "justification": "This command needs to run outside the sandbox.",
            })),
            Tool::Read(path) => run(json!({"cmd": format!("cat '{}'", path.display())})),
            Tool::Write { path, text } => patch("Add", &workdir.join(path), &marked('+', text)),
            Tool::Edit { path, old, new } => {
                let path = workdir.join(path);
                patch("Update", &path, &hunk(&path, old, new))
            }
            Tool::Question { text, options } => {
                let question = json!({"id": "choice", "header": "Question", "question": text, "options": choices(options)});
                let input = json!({"questions": [question]});
                ToolCall { namespace: Some("message_user"), name: "request_user_input", input }
            }
        }
    }
}

/// A slow command returns early with a session id, and is polled to its end.
fn run(arguments: Value) -> ToolCall {
    javascript(&format!(
        "let result = await tools.exec_command({arguments});
         text(result);
         while (result.session_id) text(result = await tools.write_stdin({{session_id: result.session_id}}));"
    ))
}

fn patch(action: &str, path: &Path, body: &str) -> ToolCall {
    let patch = format!("*** Begin Patch\n*** {action} File: {}\n{body}*** End Patch", path.display());
    javascript(&format!("text(await tools.apply_patch({}));", Value::from(patch)))
}

fn javascript(source: &str) -> ToolCall {
    ToolCall {
        namespace: Some("functions"),
        name: "exec",
        input: format!("{WAIT_FOR_THE_END}\n{source}").into(),
    }
}

/// A patch replaces whole lines, so the text is widened to those that it touches. If the file does not
/// have it, the patch goes out as it is and Codex reports the mismatch.
fn hunk(path: &Path, old: &str, new: &str) -> String {
    let file = std::fs::read_to_string(path).unwrap_or_default();
    let (before, after) = file.split_once(old).unwrap_or_default();
    let head = before.rsplit('\n').next().unwrap_or_default();
    let tail = if old.ends_with('\n') { "" } else { after.lines().next().unwrap_or_default() };
    format!(
        "@@\n{}{}",
        marked('-', &format!("{head}{old}{tail}")),
        marked('+', &format!("{head}{new}{tail}"))
    )
}

fn marked(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}
