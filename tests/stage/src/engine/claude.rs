//! Claude Code.

use std::path::Path;

use serde_json::json;

use super::{Account, Cast, Settings, Tool, ToolCall, choices};

pub(super) struct Claude;

impl Cast for Claude {
    fn settings(&self, url: &str, account: Account) -> Settings {
        let mut variables = vec![
            ("ANTHROPIC_BASE_URL", url.to_owned()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
            // By default a scripted error would be retried for three minutes.
            ("CLAUDE_CODE_MAX_RETRIES", "1".to_owned()),
        ];
        if account == Account::SignedIn {
            variables.push(("ANTHROPIC_API_KEY", "scripted".to_owned()));
        }
        Settings { variables, ..Settings::default() }
    }

    fn workdir_delimiters(&self) -> (&'static str, &'static str) {
        ("Primary working directory:", "\n")
    }

    fn call(&self, tool: &Tool, workdir: &Path) -> ToolCall {
        let (name, input) = match tool {
            Tool::Shell(command) | Tool::EscalatedShell(command) => ("Bash", json!({"command": command})),
            Tool::Read(path) => ("Read", json!({"file_path": workdir.join(path)})),
            Tool::Write { path, text } => {
                ("Write", json!({"file_path": workdir.join(path), "content": text}))
            }
            Tool::Edit { path, old, new } => {
                ("Edit", json!({"file_path": workdir.join(path), "old_string": old, "new_string": new}))
            }
            Tool::Question { text, options } => {
                let question = json!({"question": text, "header": "Question", "multiSelect": false, "options": choices(options)});
                ("AskUserQuestion", json!({"questions": [question]}))
            }
        };
        ToolCall { namespace: None, name, input }
    }

    /// Claude changes no file that it has not read.
    fn preparation(&self, tool: &Tool, workdir: &Path) -> Option<Tool> {
        match tool {
            Tool::Write { path, .. } | Tool::Edit { path, .. } if workdir.join(path).is_file() => {
                Some(Tool::Read(path.clone()))
            }
            _ => None,
        }
    }
}
