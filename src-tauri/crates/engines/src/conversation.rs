//! What the host and a driver say to each other, the same for every engine.

use std::path::PathBuf;

use troupe_process::Fence;
use troupe_protocol::method::Image;
use troupe_protocol::{
    Access, Answer, Approval, Ask, Catalog, Context, Failure, ItemBody, Limit, Tuning, Usage,
};

/// How to start one conversation. Every field is given again on each start, a resume included.
#[derive(Debug, Clone)]
pub struct Launch {
    pub workdir: PathBuf,
    /// The id of an earlier [`Update::Resumable`].
    pub resume: Option<String>,
    /// Goes on in a copy of `resume`, under a new id. Set only for an engine with that ability.
    pub fork: bool,
    /// The role's prompt, added to the engine's own.
    pub instructions: Option<String>,
    /// The host changes it by starting the conversation again.
    pub tuning: Tuning,
    pub access: Access,
    /// Chooses only how much the engine's own sandbox may run unasked. All else becomes an [`Update::Ask`].
    pub approval: Approval,
    /// Without one, a read-only conversation has no shell, hooks or MCP servers.
    pub fence: Option<Fence>,
    /// Added to the engine's environment.
    pub environment: Vec<(String, String)>,
}

impl Launch {
    /// A new conversation that can only read, with no fence.
    pub fn reading(workdir: PathBuf) -> Self {
        Self {
            workdir,
            resume: None,
            fork: false,
            instructions: None,
            tuning: Tuning::default(),
            access: Access::ReadOnly,
            approval: Approval::Ask,
            fence: None,
            environment: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prompt {
    /// `/name arguments` runs that command of the catalog, in whatever way the engine needs.
    pub text: String,
    pub images: Vec<Image>,
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), images: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    /// Only between turns.
    Prompt(Prompt),
    /// Only during a turn, one at a time, and to an engine with that ability. The turn still ends once.
    Steer(Prompt),
    /// Never `Always`: the host remembers rules, and the engine is told to allow this once.
    Answer { ask: Key, answer: Answer },
    /// Ends the turn and the commands that it runs, at any moment after the prompt.
    Interrupt,
}

/// The driver's name for an item or an ask, unique within one process.
pub type Key = String;

#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    /// The engine has stored the conversation under this id.
    Resumable(String),
    /// Sent without a prompt, once the handshake is over, and whenever it changes. Always whole.
    Catalog(Catalog),
    /// The engine has changed its mode by itself, as it does when a proposal is allowed.
    Mode(Option<String>),
    Context(Context),
    /// Only those that the engine reported this time.
    Limits(Vec<Limit>),
    /// The engine has taken the last [`Command::Steer`] into the turn. If the turn ends first, the host
    /// queues that prompt, so a driver must then see to it that the engine does not also run it.
    Steered,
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
