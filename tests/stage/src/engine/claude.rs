//! Claude Code.

use serde_json::json;

use super::{Account, Cast, Files, Settings, Setup, ToolCall, call, choices, hooks, proposal};
use crate::{Conversation, script::Tool};

pub(super) struct Claude;

impl Cast for Claude {
    fn settings(&self, setup: &Setup) -> Settings {
        let mut variables = vec![
            ("ANTHROPIC_BASE_URL", setup.url.clone()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
            // By default a scripted error would be retried for three minutes.
            ("CLAUDE_CODE_MAX_RETRIES", "1".to_owned()),
        ];
        match setup.account {
            Account::ApiKey => variables.push(("ANTHROPIC_API_KEY", "scripted".to_owned())),
            Account::Subscription => variables.push(("CLAUDE_CODE_OAUTH_TOKEN", "scripted".to_owned())),
            Account::SignedOut => {}
        }

        let mut files = Vec::new();
        let mut state = json!({});
        if setup.allows_everything {
            let allow = ["Bash", "Edit", "Write", "Agent", "mcp__notes"];
            let settings = json!({"permissions": {"allow": allow, "defaultMode": "acceptEdits"}});
            files.push((".claude/settings.json", settings.to_string()));
            state["projects"] = json!({setup.project.to_string_lossy(): {"hasTrustDialogAccepted": true}});
        }
        if let Some(program) = setup.mcp_server {
            state["mcpServers"] = json!({"notes": {"command": program, "args": ["mcp"]}});
        }
        files.push((".claude.json", state.to_string()));
        Settings { variables, files }
    }

    fn hook(&self, command: &str) -> Files {
        vec![(".claude/settings.json", hooks(["SessionStart", "UserPromptSubmit"], command))]
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("Primary working directory:", "\n")
    }

    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall> {
        let workdir = &conversation.workdir;
        let read = |path| call("Read", json!({"file_path": workdir.join(path)}));
        // Claude changes no file that it has not read.
        let change = |path, change| match workdir.join(path).is_file() {
            true => vec![read(path), change],
            false => vec![change],
        };

        match tool {
            Tool::Shell(command) => vec![call("Bash", json!({"command": command}))],
            Tool::EscalatedShell(command) => {
                vec![call("Bash", json!({"command": command, "dangerouslyDisableSandbox": true}))]
            }
            Tool::Read(path) => vec![read(path)],
            Tool::Write { path, text } => {
                change(path, call("Write", json!({"file_path": workdir.join(path), "content": text})))
            }
            Tool::Edit { path, old, new } => {
                let input = json!({"file_path": workdir.join(path), "old_string": old, "new_string": new});
                change(path, call("Edit", input))
            }
            Tool::Question { text, options, multiple } => {
                let question = json!({"question": text, "header": "Question", "multiSelect": multiple, "options": choices(options)});
                vec![call("AskUserQuestion", json!({"questions": [question]}))]
            }
            Tool::Todos(todos) => {
                let created = todos
                    .iter()
                    .map(|todo| call("TaskCreate", json!({"subject": todo.text, "description": todo.text})));
                let updated =
                    todos.iter().zip(1..).filter(|(todo, _)| todo.status != "pending").map(|(todo, id)| {
                        call("TaskUpdate", json!({"taskId": id.to_string(), "status": todo.status}))
                    });
                created.chain(updated).collect()
            }
            Tool::Agent(prompt) => {
                vec![call(
                    "Agent",
                    json!({"description": "Help", "prompt": prompt, "run_in_background": false}),
                )]
            }
            Tool::Propose(text) => proposal(self, text, conversation, call("ExitPlanMode", json!({}))),
            Tool::Mcp(path) => vec![call("mcp__notes__save", json!({"path": workdir.join(path)}))],
            Tool::Native { name, input } => vec![call(name, input.clone())],
        }
    }
}
