//! Gemini CLI.

use serde_json::{Value, json};

use super::{Account, Cast, Files, Settings, Setup, ToolCall, call, choices, hooks, proposal};
use crate::{Conversation, Step, script::Tool};

pub(super) struct Gemini;

impl Cast for Gemini {
    fn settings(&self, setup: &Setup) -> Settings {
        let mut variables = Vec::new();
        let mut settings = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2},
            "privacy": {"usageStatisticsEnabled": false},
            // The default, `auto`, spends a call on choosing a model and has no todo tool.
            "model": {"name": "gemini-2.5-pro"},
        });
        if setup.account != Account::SignedOut {
            // The address alone would count as a gateway that needs no key.
            variables.push(("GOOGLE_GEMINI_BASE_URL", setup.url.clone()));
            variables.push(("GEMINI_API_KEY", "scripted".to_owned()));
            settings["security"] = json!({"auth": {"selectedType": "gemini-api-key"}});
        }
        if let Some(program) = setup.mcp_server {
            let server = json!({"command": program, "args": ["mcp"], "trust": setup.allows_everything});
            settings["mcpServers"] = json!({"notes": server});
        }

        let mut files = Vec::new();
        if setup.allows_everything {
            settings["tools"] =
                json!({"allowed": ["run_shell_command", "write_file", "replace", "invoke_agent"]});
            let policy =
                "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 999\nallowRedirection = true\n";
            files.push((".gemini/policies/everything.toml", policy.to_owned()));
            let trusted = json!({setup.project.to_string_lossy(): "TRUST_FOLDER"});
            files.push((".gemini/trustedFolders.json", trusted.to_string()));
        }
        files.push((".gemini/settings.json", settings.to_string()));
        Settings { variables, files }
    }

    fn hook(&self, command: &str) -> Files {
        vec![(".gemini/settings.json", hooks(["SessionStart", "BeforeAgent"], command))]
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("**Workspace Directories:**\n  - ", "\n")
    }

    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall> {
        let workdir = &conversation.workdir;
        vec![match tool {
            Tool::Shell(command) | Tool::EscalatedShell(command) => {
                call("run_shell_command", json!({"command": command}))
            }
            Tool::Read(path) => call("read_file", json!({"file_path": workdir.join(path)})),
            Tool::Write { path, text } => {
                call("write_file", json!({"file_path": workdir.join(path), "content": text}))
            }
            Tool::Edit { path, old, new } => call(
                "replace",
                json!({"file_path": workdir.join(path), "instruction": "Change it", "old_string": old, "new_string": new}),
            ),
            Tool::Question { text, options, multiple } => {
                let question = json!({"question": text, "header": "Question", "type": "choice", "multiSelect": multiple, "options": choices(options)});
                call("ask_user", json!({"questions": [question]}))
            }
            Tool::Todos(todos) => {
                let todos = todos.iter().map(|todo| json!({"description": todo.text, "status": todo.status}));
                call("write_todos", json!({"todos": Value::from_iter(todos)}))
            }
            Tool::Agent(prompt) => {
                call("invoke_agent", json!({"agent_name": "generalist", "prompt": prompt}))
            }
            Tool::Propose(text) => {
                return proposal(
                    self,
                    text,
                    conversation,
                    call("exit_plan_mode", json!({"plan_filename": "plan.md"})),
                );
            }
            Tool::Mcp(path) => call("mcp_notes_save", json!({"path": workdir.join(path)})),
            Tool::Native { name, input } => call(name, input.clone()),
        }]
    }

    /// A sub-agent that ends with words alone has failed.
    fn adapt(&self, step: Step, conversation: &Conversation) -> Step {
        if step.tool.is_some() || !conversation.offers("complete_task") {
            return step;
        }
        let result = json!({"result": {"response": step.say.as_deref().unwrap_or("Done.")}});
        step.native("complete_task", result)
    }
}
