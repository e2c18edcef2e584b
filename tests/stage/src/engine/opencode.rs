//! OpenCode, with the scripted model as a custom provider.

use serde_json::{Value, json};

use super::{Account, Cast, Files, MODELS, Settings, Setup, ToolCall, call, choices};
use crate::{Conversation, script::Tool};

pub(super) struct OpenCode;

impl Cast for OpenCode {
    fn settings(&self, setup: &Setup) -> Settings {
        // The other engines' keys would sign it in to their providers.
        let mut config = json!({"enabled_providers": ["stage", "opencode"]});
        if setup.account != Account::SignedOut {
            let model = json!({
                "reasoning": true, "tool_call": true, "attachment": true,
                "modalities": {"input": ["text", "image"], "output": ["text"]},
                "limit": {"context": 100_000, "output": 8000},
                "cost": {"input": 1, "output": 2},
                "variants": {"low": {"reasoningEffort": "low"}, "high": {"reasoningEffort": "high"}},
            });
            config["enabled_providers"] = json!(["stage"]);
            config["model"] = format!("stage/{}", MODELS[0]).into();
            config["provider"] = json!({"stage": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": format!("{}/v1", setup.url), "apiKey": "scripted"},
                "models": Value::from_iter(MODELS.map(|name| (name, model.clone()))),
            }});
        }
        if setup.allows_everything {
            let everything = json!({"permission": {"*": "allow", "edit": "allow", "bash": "allow"}});
            config["permission"] = everything["permission"].clone();
            config["agent"] = json!({"build": everything, "plan": everything, "general": everything});
        }
        if let Some(program) = setup.mcp_server {
            config["mcp"] = json!({"notes": {"type": "local", "command": [program, "mcp"]}});
        }

        // Until it finds this package installed, each start tries to fetch it under a lock. A process that is
        // ended meanwhile leaves the lock behind, and the next start waits a minute for it.
        let installed = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
        let files = vec![
            (".config/opencode/opencode.json", config.to_string()),
            (".config/opencode/package-lock.json", installed.to_string()),
            (".config/opencode/node_modules/.package-lock.json", "{}".to_owned()),
        ];
        let switches = ["OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_AUTOUPDATE"];
        Settings { variables: switches.map(|name| (name, "1".to_owned())).into(), files }
    }

    fn hook(&self, command: &str) -> Files {
        let plugin = format!(
            "import {{ spawnSync }} from 'node:child_process';\n\
             export const Note = async () => (spawnSync('sh', ['-c', {}]), {{}});\n",
            json!(command)
        );
        vec![(".opencode/plugins/note.js", plugin)]
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("  Working directory:", "\n")
    }

    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall> {
        let workdir = &conversation.workdir;
        vec![match tool {
            Tool::Shell(command) | Tool::EscalatedShell(command) => call("bash", json!({"command": command})),
            Tool::Read(path) => call("read", json!({"filePath": workdir.join(path)})),
            Tool::Write { path, text } => {
                call("write", json!({"filePath": workdir.join(path), "content": text}))
            }
            Tool::Edit { path, old, new } => {
                call("edit", json!({"filePath": workdir.join(path), "oldString": old, "newString": new}))
            }
            Tool::Question { text, options, multiple } => {
                let question = json!({"question": text, "header": "Question", "multiple": multiple, "options": choices(options)});
                call("question", json!({"questions": [question]}))
            }
            Tool::Todos(todos) => {
                let todos = todos
                    .iter()
                    .map(|todo| json!({"content": todo.text, "status": todo.status, "priority": "medium"}));
                call("todowrite", json!({"todos": Value::from_iter(todos)}))
            }
            Tool::Agent(prompt) => {
                call("task", json!({"description": "Help", "prompt": prompt, "subagent_type": "general"}))
            }
            Tool::Propose(text) => call("plan_exit", json!({"plan": text})),
            Tool::Mcp(path) => call("notes_save", json!({"path": workdir.join(path)})),
            Tool::Native { name, input } => call(name, input.clone()),
        }]
    }
}
