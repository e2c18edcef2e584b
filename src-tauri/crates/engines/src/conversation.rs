//! What the host and a driver say to each other, the same for every engine.

use std::path::PathBuf;

use troupe_process::Fence;
use troupe_protocol::{Access, Answer, Approval, Ask, Failure, ItemBody, Usage};

/// How to start one conversation. Every field is given again on each start, a resume included.
#[derive(Debug, Clone)]
pub struct Launch {
    pub workdir: PathBuf,
    /// The id of an earlier [`Update::Resumable`].
    pub resume: Option<String>,
    /// The role's prompt, added to the engine's own.
    pub instructions: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub access: Access,
    /// Chooses only how much the engine's own sandbox may run unasked. All else becomes an [`Update::Ask`].
    pub approval: Approval,
    /// Without one, a read-only conversation has no shell, hooks or MCP servers.
    pub fence: Option<Fence>,
    /// Added to the engine's environment.
    pub environment: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    /// Only between turns.
    Prompt(String),
    Answer {
        ask: Key,
        answer: Answer,
    },
    /// Ends the turn and the commands that it runs, at any moment after the prompt.
    Interrupt,
}

/// The driver's name for an item or an ask, unique within one process.
pub type Key = String;

#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    /// The engine has stored the conversation under this id.
    Resumable(String),
    /// Opens an item, or replaces the body of the open item with this key.
    Open {
        item: Key,
        parent: Option<Key>,
        body: ItemBody,
    },
    Delta {
        item: Key,
        text: String,
    },
    /// Closes an open item. What is given replaces what was streamed.
    Close {
        item: Key,
        body: Option<ItemBody>,
        text: Option<String>,
    },
    /// Takes back an open item that the engine will send again.
    Drop {
        item: Key,
    },
    /// `item` is the open tool that waits for the answer.
    Ask {
        ask: Key,
        item: Option<Key>,
        content: Ask,
    },
    Withdraw {
        ask: Key,
    },
    /// Once for each prompt, unless the process ends first. The host closes what is still open.
    TurnEnded {
        end: TurnEnd,
        usage: Option<Usage>,
    },
    /// The last update: the process is gone or cannot go on.
    Exited(Failure),
}

#[derive(Debug, Clone, PartialEq)]
pub enum TurnEnd {
    Completed,
    Interrupted,
    Failed(Failure),
}
