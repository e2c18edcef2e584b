//! Grok Build, with the scripted model as a custom one.

use serde_json::{Value, json};

use super::{Account, Cast, Files, MODELS, Settings, Setup, ToolCall, call, choices, hooks, proposal};
use crate::{Conversation, script::Tool};

pub(super) struct Grok;

impl Cast for Grok {
    fn settings(&self, setup: &Setup) -> Settings {
        // The summary is a call after each turn that looks like the turn's next step.
        let mut variables = vec![("GROK_TURN_SUMMARY", "0".to_owned())];
        let mut config = "[cli]\nauto_update = false\n".to_owned();
        if setup.account != Account::SignedOut {
            config += &format!("[models]\ndefault = \"{}\"\nmax_retries = 2\n", MODELS[0]);
            // Its built-in models would be called at their maker's address.
            config += &format!("allowed_models = {}\n", json!(MODELS));
            config.extend(MODELS.map(|name| model(name, &setup.url)));
        }
        if setup.allows_everything {
            variables.push(("GROK_FOLDER_TRUST", "0".to_owned()));
            config += "[ui]\npermission_mode = \"always-approve\"\n";
            config += "[permission]\nallow = [\"Bash\", \"Edit\", \"Write\", \"MCPTool(notes__*)\"]\n";
        }
        if let Some(program) = setup.mcp_server {
            config += &format!("[mcp_servers.notes]\ncommand = {}\nargs = [\"mcp\"]\n", json!(program));
        }
        Settings { variables, files: vec![(".grok/config.toml", config)] }
    }

    fn hook(&self, command: &str) -> Files {
        vec![(".grok/hooks/note.json", hooks(["SessionStart", "UserPromptSubmit"], command))]
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("Workspace Path:", "\n")
    }

    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall> {
        let workdir = &conversation.workdir;
        vec![match tool {
            Tool::Shell(command) | Tool::EscalatedShell(command) => {
                call("run_terminal_command", json!({"command": command, "description": "Run it"}))
            }
            Tool::Read(path) => call("read_file", json!({"target_file": workdir.join(path)})),
            Tool::Write { path, text } => {
                call("write", json!({"file_path": workdir.join(path), "content": text}))
            }
            Tool::Edit { path, old, new } => call(
                "search_replace",
                json!({"file_path": workdir.join(path), "old_string": old, "new_string": new}),
            ),
            Tool::Question { text, options, multiple } => {
                let question =
                    json!({"question": text, "multi_select": multiple, "options": choices(options)});
                call("ask_user_question", json!({"questions": [question]}))
            }
            Tool::Todos(todos) => {
                let todos = todos.iter().zip(1..).map(
                    |(todo, id)| json!({"id": id.to_string(), "content": todo.text, "status": todo.status}),
                );
                call("todo_write", json!({"todos": Value::from_iter(todos)}))
            }
            Tool::Agent(prompt) => {
                call("spawn_subagent", json!({"description": "Help", "prompt": prompt, "background": false}))
            }
            Tool::Propose(text) => {
                return proposal(self, text, conversation, call("exit_plan_mode", json!({})));
            }
            Tool::Mcp(path) => call(
                "use_tool",
                json!({"tool_name": "notes__save", "tool_input": {"path": workdir.join(path)}}),
            ),
            Tool::Native { name, input } => call(name, input.clone()),
        }]
    }
}

fn model(name: &str, url: &str) -> String {
    format!(
        r#"[model.{name}]
model = "{name}"
base_url = "{url}/v1"
api_key = "scripted"
api_backend = "chat_completions"
context_window = 100000
supports_reasoning_effort = true
"#
    )
}
