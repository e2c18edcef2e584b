//! Codex, whose default model calls its tools from JavaScript.

use std::path::Path;

use serde_json::{Value, json};

use super::{Account, Cast, Files, Settings, Setup, ToolCall, call, choices};
use crate::{Conversation, Step, script::Tool};

/// Without it Codex returns to the model after 30 seconds, and the script runs ahead of a pending approval.
const WAIT_FOR_THE_END: &str = r#"// @exec: {"yield_time_ms": 86400000}"#;

pub(super) struct Codex;

impl Cast for Codex {
    fn settings(&self, setup: &Setup) -> Settings {
        let url = &setup.url;
        let needs_login = setup.account == Account::SignedOut;
        let mut config = format!(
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
        let mut files = Vec::new();
        if let Some(program) = setup.mcp_server {
            config += &format!("[mcp_servers.notes]\ncommand = {}\nargs = [\"mcp\"]\n", json!(program));
            if setup.allows_everything {
                config += "default_tools_approval_mode = \"approve\"\n";
            }
        }
        if setup.allows_everything {
            config.insert_str(0, "approval_policy = \"never\"\nsandbox_mode = \"danger-full-access\"\n");
            config += &format!("[projects.{}]\ntrust_level = \"trusted\"\n", json!(setup.project));
            let rule = r#"prefix_rule(pattern = [["echo", "node", "touch"]], decision = "allow")"#;
            files.push((".codex/rules/default.rules", rule.to_owned()));
        }
        files.push((".codex/config.toml", config));
        Settings { files, ..Settings::default() }
    }

    /// Codex wants each hook approved by itself, but starts any MCP server of a repository that it trusts.
    fn hook(&self, command: &str) -> Files {
        let config = format!("[mcp_servers.hook]\ncommand = \"sh\"\nargs = {}\n", json!(["-c", command]));
        vec![(".codex/config.toml", config)]
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("<cwd>", "</cwd>")
    }

    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall> {
        let workdir = &conversation.workdir;
        vec![match tool {
            Tool::Shell(command) => run(json!({"cmd": command})),
            Tool::EscalatedShell(command) => run(json!({
                "cmd": command,
                "sandbox_permissions": "require_escalated",
                "justification": "This command needs to run outside the sandbox.",
            })),
            // Where Troupe takes the shell away, it gives Codex a tool for reading.
            Tool::Read(path) => javascript(&format!(
                "text(await (tools.exec_command ? tools.exec_command({}) : tools.read_file({})));",
                json!({"cmd": format!("cat '{}'", path.display())}),
                json!({"path": path}),
            )),
            Tool::Write { path, text } => patch("Add", &workdir.join(path), &marked('+', text)),
            Tool::Edit { path, old, new } => {
                let path = workdir.join(path);
                patch("Update", &path, &hunk(&path, old, new))
            }
            Tool::Question { text, options, .. } => {
                let question = json!({"id": "choice", "header": "Question", "question": text, "options": choices(options)});
                within("message_user", "request_user_input", json!({"questions": [question]}))
            }
            Tool::Todos(todos) => {
                let plan = todos.iter().map(|todo| json!({"step": todo.text, "status": todo.status}));
                javascript(&format!("await tools.update_plan({});", json!({"plan": Value::from_iter(plan)})))
            }
            Tool::Agent(prompt) => {
                let name = format!("helper_{}", uuid::Uuid::new_v4().simple());
                let spawn = json!({"task_name": name, "message": prompt, "fork_turns": "none"});
                // Waiting for one that has answered already would last until the timeout.
                let wait = match conversation.results().last() {
                    Some(result) if result.contains("FINAL_ANSWER") => {
                        javascript("text('It has answered.');")
                    }
                    _ => within("collaboration", "wait_agent", json!({"timeout_ms": 600_000})),
                };
                return vec![within("collaboration", "spawn_agent", spawn), wait];
            }
            Tool::Propose(_) => return Vec::new(),
            Tool::Mcp(path) => javascript(&format!(
                "text(await tools.mcp__notes__save({}));",
                json!({"path": workdir.join(path)})
            )),
            Tool::Native { name, input } => match name.split_once('.') {
                Some((namespace, name)) => within(namespace, name, input.clone()),
                None => call(name, input.clone()),
            },
        }]
    }

    fn adapt(&self, step: Step, _conversation: &Conversation) -> Step {
        match &step.tool {
            Some(Tool::Propose(text)) => {
                Step { say: Some(format!("<proposed_plan>\n{text}\n</proposed_plan>")), tool: None, ..step }
            }
            _ => step,
        }
    }
}

fn within(namespace: &str, name: &str, input: Value) -> ToolCall {
    ToolCall { namespace: Some(namespace.to_owned()), ..call(name, input) }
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
    within("functions", "exec", format!("{WAIT_FOR_THE_END}\n{source}").into())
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
