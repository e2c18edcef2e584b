//! What differs between engines: their settings, and the names and arguments of their tools.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod grok;
mod opencode;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Conversation, Step, script::Tool};

/// For the engines that take their list of models from their settings. The first is the default.
pub(crate) const MODELS: [&str; 2] = ["scripted-1", "scripted-2"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Engine {
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
    Grok,
}

impl Engine {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Copilot, Self::Gemini, Self::OpenCode, Self::Grok];

    /// Those that a stage has unless it is told otherwise. The host looks at each one that it finds.
    pub const USUAL: [Self; 2] = [Self::Claude, Self::Codex];

    /// Its id in Troupe, which is also the name of its program.
    pub fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
            Self::Grok => "grok",
        }
    }

    /// The arguments with which its own CLI runs one turn and exits.
    pub fn one_shot(self, prompt: &str) -> [&str; 2] {
        match self {
            Self::Claude | Self::Copilot | Self::Gemini | Self::Grok => ["-p", prompt],
            Self::Codex => ["exec", prompt],
            Self::OpenCode => ["run", prompt],
        }
    }

    pub(crate) fn cast(self) -> &'static dyn Cast {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Copilot => &copilot::Copilot,
            Self::Gemini => &gemini::Gemini,
            Self::OpenCode => &opencode::OpenCode,
            Self::Grok => &grok::Grok,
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
    fn settings(&self, setup: &Setup) -> Settings;

    /// Files for the repository that make the engine run the shell command of its own accord.
    fn hook(&self, command: &str) -> Files;

    /// The text around the working directory in the engine's requests.
    fn workdir_delimiters(&self) -> (&'static str, &'static str);

    /// One for each reply. The last is the tool itself, and those before it prepare it.
    fn calls(&self, tool: &Tool, conversation: &Conversation) -> Vec<ToolCall>;

    /// For an engine that wants words where others want a tool, or the other way round.
    fn adapt(&self, step: Step, _conversation: &Conversation) -> Step {
        step
    }
}

pub(crate) struct Setup<'a> {
    pub url: String,
    pub account: Account,
    pub project: &'a Path,
    /// The user trusts the project and has approved every tool in advance.
    pub allows_everything: bool,
    /// The program that serves MCP when its argument is `mcp`.
    pub mcp_server: Option<&'a Path>,
    /// For what is costly to make and the same on every stage.
    pub cache: &'a Path,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Account {
    ApiKey,
    /// The same as `ApiKey`, where a scripted model cannot stand in for the subscription.
    Subscription,
    SignedOut,
}

pub(crate) type Files = Vec<(&'static str, String)>;

#[derive(Default)]
pub(crate) struct Settings {
    pub variables: Vec<(&'static str, String)>,
    /// By their path in the home folder.
    pub files: Files,
}

pub(crate) struct ToolCall {
    pub namespace: Option<String>,
    pub name: String,
    pub input: Value,
}

pub(crate) fn call(name: &str, input: Value) -> ToolCall {
    ToolCall { namespace: None, name: name.to_owned(), input }
}

fn choices(options: &[String]) -> Value {
    options.iter().map(|label| json!({"label": label, "description": format!("Choose {label}")})).collect()
}

/// Claude's format, which Gemini and Grok have taken over.
fn hooks(events: [&str; 2], command: &str) -> String {
    let run = json!([{"hooks": [{"type": "command", "command": command}]}]);
    json!({"hooks": Value::from_iter(events.map(|event| (event, run.clone())))}).to_string()
}

/// A plan goes into the file that the engine has named, and then the tool presents it.
fn proposal(cast: &impl Cast, text: &str, conversation: &Conversation, present: ToolCall) -> Vec<ToolCall> {
    let write = |path: PathBuf| cast.calls(&Tool::Write { path, text: text.to_owned() }, conversation).pop();
    conversation.plan_file.clone().and_then(write).into_iter().chain([present]).collect()
}
