//! Scripts: what the model does at each call, in words that fit every engine.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use serde::Deserialize;

use crate::Conversation;

const MARKER: &str = "PLAY:";

/// One reply of the model: thinking, then words, then at most one tool call.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub(crate) think: Option<String>,
    pub(crate) say: Option<String>,
    #[serde(default)]
    pub(crate) pace_ms: u64,
    pub(crate) tool: Option<Tool>,
    pub(crate) error: Option<HttpError>,
    pub(crate) fault: Option<Fault>,
    #[serde(default)]
    pub(crate) once: bool,
    pub(crate) gate: Option<Gate>,
    pub(crate) gate_after: Option<Gate>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Tool {
    Shell(String),
    EscalatedShell(String),
    Read(PathBuf),
    Write {
        path: PathBuf,
        text: String,
    },
    Edit {
        path: PathBuf,
        old: String,
        new: String,
    },
    Question {
        text: String,
        options: Vec<String>,
        #[serde(default)]
        multiple: bool,
    },
    Todos(Vec<Todo>),
    Agent(String),
    Propose(String),
    Mcp(PathBuf),
    Native {
        name: String,
        input: serde_json::Value,
    },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Todo {
    pub text: String,
    pub status: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    UsageLimit,
    Cut,
    Unfinished,
    Stall,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HttpError {
    pub status: u16,
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

/// Holds a step until the test opens it. Once open, it stays open.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub name: String,
    /// It also opens when this many conversations wait at it at the same moment.
    pub opens_at: Option<usize>,
}

impl Gate {
    pub fn meeting(name: impl Into<String>, conversations: usize) -> Self {
        Self { name: name.into(), opens_at: Some(conversations) }
    }
}

impl From<&str> for Gate {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), opens_at: None }
    }
}

pub fn step() -> Step {
    Step::default()
}

impl Step {
    pub fn think(self, text: impl Into<String>) -> Self {
        Self { think: Some(text.into()), ..self }
    }

    /// `{now}` becomes the time at which that word is sent, in microseconds since 1970.
    pub fn say(self, text: impl Into<String>) -> Self {
        Self { say: Some(text.into()), ..self }
    }

    /// Says the text and ends with the document in a fenced block, as a plan, a report or a verdict does.
    pub fn say_json(self, text: &str, document: &serde_json::Value) -> Self {
        self.say(format!("{text}\n\n```json\n{document:#}\n```"))
    }

    pub fn pace(self, per_word: Duration) -> Self {
        Self { pace_ms: per_word.as_millis() as u64, ..self }
    }

    pub fn shell(self, command: impl Into<String>) -> Self {
        self.using(Tool::Shell(command.into()))
    }

    /// Claude and Codex ask to leave their sandboxes for the command. To other engines it is a plain `shell`.
    pub fn escalated_shell(self, command: impl Into<String>) -> Self {
        self.using(Tool::EscalatedShell(command.into()))
    }

    pub fn read(self, path: impl Into<PathBuf>) -> Self {
        self.using(Tool::Read(path.into()))
    }

    pub fn write(self, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.using(Tool::Write { path: path.into(), text: text.into() })
    }

    pub fn edit(self, path: impl Into<PathBuf>, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.using(Tool::Edit { path: path.into(), old: old.into(), new: new.into() })
    }

    pub fn question(self, text: impl Into<String>, options: &[&str]) -> Self {
        self.using(Tool::Question { text: text.into(), options: owned(options), multiple: false })
    }

    /// A question that takes several answers. To Codex it is a plain `question`.
    pub fn multiple_choice(self, text: impl Into<String>, options: &[&str]) -> Self {
        self.using(Tool::Question { text: text.into(), options: owned(options), multiple: true })
    }

    /// Makes the session's todo list. A status is `pending`, `in_progress` or `completed`.
    pub fn todos(self, todos: &[(&str, &str)]) -> Self {
        let todos = todos.iter().map(|&(text, status)| Todo { text: text.into(), status: status.into() });
        self.using(Tool::Todos(todos.collect()))
    }

    /// Starts a sub-agent that plays the script, and waits for it.
    pub fn agent(self, script: &str) -> Self {
        self.using(Tool::Agent(format!("{MARKER}{script}")))
    }

    /// In plan mode: presents the plan for approval.
    pub fn propose(self, plan: impl Into<String>) -> Self {
        self.using(Tool::Propose(plan.into()))
    }

    /// Has the tool of `Builder::mcp_server` write the file.
    pub fn mcp_write(self, path: impl Into<PathBuf>) -> Self {
        self.using(Tool::Mcp(path.into()))
    }

    /// Calls a tool by the engine's own name for it, which for Codex is `namespace.name`.
    pub fn native(self, name: &str, input: serde_json::Value) -> Self {
        self.using(Tool::Native { name: name.to_owned(), input })
    }

    /// Answers with an HTTP error instead, on every retry. `kind` is the provider's error type.
    pub fn error(self, status: u16, kind: &str) -> Self {
        Self { error: Some(HttpError { status, kind: Some(kind.to_owned()) }), ..self }
    }

    /// Answers as the engine's provider does when the allowance is spent.
    pub fn usage_limit(self) -> Self {
        Self { fault: Some(Fault::UsageLimit), ..self }
    }

    /// Breaks the connection after the last word.
    pub fn cut(self) -> Self {
        Self { fault: Some(Fault::Cut), ..self }
    }

    /// Ends the response in good order after the last word, but with no reason for stopping.
    pub fn unfinished(self) -> Self {
        Self { fault: Some(Fault::Unfinished), ..self }
    }

    /// Sends nothing more after the last word, and keeps the connection open.
    pub fn stall(self) -> Self {
        Self { fault: Some(Fault::Stall), ..self }
    }

    /// The error or fault strikes only the first call of this step, so that a retry gets through.
    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }

    /// Holds the step before anything of it is sent.
    pub fn gate(self, gate: impl Into<Gate>) -> Self {
        Self { gate: Some(gate.into()), ..self }
    }

    /// Holds the step after the last word that it says, with that text still open.
    pub fn gate_after(self, gate: impl Into<Gate>) -> Self {
        Self { gate_after: Some(gate.into()), ..self }
    }

    fn using(self, tool: Tool) -> Self {
        Self { tool: Some(tool), ..self }
    }
}

pub(crate) fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// A prompt that contains all of these texts plays the script, whatever markers it has.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub contains: Vec<String>,
    pub play: String,
}

type Improviser = Arc<dyn Fn(&Conversation) -> Step + Send + Sync>;

/// Every script, and how a conversation finds its own.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Playbook {
    pub(crate) scripts: HashMap<String, Vec<Step>>,
    pub(crate) rules: Vec<Rule>,
    #[serde(skip)]
    pub(crate) improviser: Option<Improviser>,
}

pub(crate) struct Cue {
    pub script: Option<String>,
    pub index: usize,
    pub step: Step,
}

impl Playbook {
    /// The position comes from the conversation alone, so retries, resumes and restarts need no state here.
    pub(crate) fn cue(&self, conversation: &Conversation) -> Cue {
        let Some((script, index)) = self.by_rule(conversation).or_else(|| by_marker(conversation)) else {
            let step = self.improviser.as_ref().map(|improvise| improvise(conversation));
            return Cue { script: None, index: conversation.replies(), step: step.unwrap_or_default() };
        };

        let step = match self.scripts.get(script) {
            Some(steps) => steps.get(index).cloned().unwrap_or_default(),
            None => step().say(format!("The stage has no script named \"{script}\".")),
        };
        Cue { script: Some(script.to_owned()), index, step }
    }

    fn by_rule(&self, conversation: &Conversation) -> Option<(&str, usize)> {
        self.rules.iter().find_map(|rule| {
            let matches = |prompt: &str| rule.contains.iter().all(|text| prompt.contains(text));
            let (_, replies) = conversation.prompts().find(|(prompt, _)| matches(prompt))?;
            Some((rule.play.as_str(), replies))
        })
    }
}

fn by_marker(conversation: &Conversation) -> Option<(&str, usize)> {
    conversation.prompts().rev().find_map(|(prompt, replies)| {
        let (_, rest) = prompt.rsplit_once(MARKER)?;
        let name =
            rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter)).next()?;
        Some((name, replies))
    })
}
