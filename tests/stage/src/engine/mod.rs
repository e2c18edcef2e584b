//! What differs between engines: their settings, and the names and arguments of their tools.

mod claude;
mod codex;

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};

use crate::script::Tool;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Claude,
    Codex,
}

impl Engine {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    /// Its id in Troupe, which is also the name of its program.
    pub fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    pub(crate) fn cast(self) -> &'static dyn Cast {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.id())
    }
}

/// How an engine takes part in a script.
pub(crate) trait Cast {
    /// Points the engine at the model's address and keeps it from calling anything else.
    fn settings(&self, url: &str, account: Account) -> Settings;

    /// The text around the working directory in the engine's requests.
    fn workdir_delimiters(&self) -> (&'static str, &'static str);

    fn call(&self, tool: &Tool, workdir: &Path) -> ToolCall;

    /// What the engine wants to have seen before it accepts the tool.
    fn preparation(&self, _tool: &Tool, _workdir: &Path) -> Option<Tool> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Account {
    SignedIn,
    SignedOut,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub variables: Vec<(&'static str, String)>,
    /// By their path in the home folder.
    pub files: Vec<(&'static str, String)>,
}

pub(crate) struct ToolCall {
    pub namespace: Option<&'static str>,
    pub name: &'static str,
    pub input: serde_json::Value,
}

fn choices(options: &[String]) -> serde_json::Value {
    options
        .iter()
        .map(|label| serde_json::json!({"label": label, "description": format!("Choose {label}")}))
        .collect()
}
