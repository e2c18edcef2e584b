//! GitHub Copilot CLI, with the scripted model as its custom provider.

use serde_json::json;

use super::{Account, Cast, Files, MODELS, Settings, Setup, ToolCall, call, proposal};
use crate::{Conversation, script::Tool};

pub(super) struct Copilot;

impl Cast for Copilot {
    fn settings(&self, setup: &Setup) -> Settings {
        let mut variables = vec![
            // Its first start unpacks 235 MB.
            ("COPILOT_PKG_CACHE_HOME", setup.cache.join("copilot").display().to_string()),
            ("COPILOT_AUTO_UPDATE", "false".to_owned()),
        ];
        let mut files = Vec::new();
        if setup.account != Account::SignedOut {
            variables.extend([
                ("COPILOT_OFFLINE", "true".to_owned()),
                ("COPILOT_MODEL", format!("stage/{}", MODELS[0])),
            ]);
            let provider = json!({"name": "stage", "baseUrl": format!("{}/v1", setup.url)});
            let models = MODELS.map(|id| json!({"id": id, "provider": "stage"}));
            files.push((
                ".copilot/providers.json",
                json!({"providers": [provider], "models": models}).to_string(),
            ));
        }

        if setup.allows_everything {
            variables.push(("COPILOT_ALLOW_ALL", "true".to_owned()));
            let approvals = json!([
                {"kind": "write"},
                {"kind": "commands", "commandIdentifiers": ["echo", "node", "touch"]},
                {"kind": "mcp", "serverName": "notes", "toolName": null},
            ]);
            let saved =
                json!({"locations": {setup.project.to_string_lossy(): {"tool_approvals": approvals}}});
            files.push((".copilot/permissions-config.json", saved.to_string()));
            files.push((".copilot/config.json", json!({"trustedFolders": [setup.project]}).to_string()));
        }
        if let Some(program) = setup.mcp_server {
            let servers =
                json!({"mcpServers": {"notes": {"command": program, "args": ["mcp"], "tools": ["*"]}}});
            files.push((".copilot/mcp-config.json", servers.to_string()));
        }
        Settings { variables, files }
    }

    fn hook(&self, command: &str) -> Files {
        let run = json!([{"type": "command", "bash": command}]);
        let hooks = json!({"version": 1, "hooks": {"sessionStart": run, "userPromptSubmitted": run}});
        vec![(".github/hooks/note.json", hooks.to_string())]
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("* Current working directory:", "\n")
    }

    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall> {
        let workdir = &conversation.workdir;
        let edit = |path, old: &str, new| {
            call("edit", json!({"path": workdir.join(path), "old_str": old, "new_str": new}))
        };
        vec![match tool {
            Tool::Shell(command) | Tool::EscalatedShell(command) => {
                // Otherwise a slow command moves to the background, and the script runs ahead of it.
                call("bash", json!({"command": command, "description": "Run it", "initial_wait": 600}))
            }
            Tool::Read(path) => call("view", json!({"path": workdir.join(path)})),
            // `create` replaces no file.
            Tool::Write { path, text } => match std::fs::read_to_string(workdir.join(path)) {
                Ok(old) => edit(path, &old, text),
                Err(_) => call("create", json!({"path": workdir.join(path), "file_text": text})),
            },
            Tool::Edit { path, old, new } => edit(path, old, new),
            Tool::Question { text, options, multiple } => {
                let one = json!({"type": "string", "enum": options});
                let answer = if *multiple { json!({"type": "array", "items": one}) } else { one };
                call(
                    "ask_user",
                    json!({"message": text, "requestedSchema": {"properties": {"answer": answer}}}),
                )
            }
            Tool::Todos(todos) => {
                let rows = todos.iter().zip(1..).map(|(todo, id)| {
                    format!(
                        "('{id}', '{}', '{}')",
                        todo.text.replace('\'', "''"),
                        todo.status.replace("completed", "done")
                    )
                });
                let rows = rows.collect::<Vec<_>>().join(", ");
                let query = format!("INSERT OR REPLACE INTO todos (id, title, status) VALUES {rows}");
                call("sql", json!({"description": "Keep the list", "query": query}))
            }
            Tool::Agent(prompt) => call(
                "task",
                json!({"description": "Help", "prompt": prompt, "agent_type": "general-purpose", "name": "helper", "mode": "sync"}),
            ),
            Tool::Propose(text) => {
                return proposal(self, text, conversation, call("exit_plan_mode", json!({"summary": text})));
            }
            Tool::Mcp(path) => call("notes-save", json!({"path": workdir.join(path)})),
            Tool::Native { name, input } => call(name, input.clone()),
        }]
    }
}
