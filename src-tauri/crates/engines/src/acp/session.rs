//! The state of one conversation, which the machine shares with its dialect.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde_json::Value;
use troupe_protocol::{Access, PLAN_MODE, Usage};

use super::asks::Waiting;
use super::offers::Offers;
use super::rpc::Rpc;
use super::transcript::{Describe, Parent, Transcript};
use crate::diff::{ReadFile, read_from_disk};
use crate::json::Lenient;
use crate::machine::Outbox;
use crate::{Key, Launch, TurnEnd, Update};

pub const PREAMBLE_START: &str = "<instructions>\n";
pub const PREAMBLE_END: &str = "\n</instructions>\n\n";

pub struct Session {
    pub launch: Launch,
    pub read: ReadFile,
    pub rpc: Rpc,
    /// Empty until the agent has named it.
    pub id: String,
    pub offers: Offers,
    pub takes_images: bool,
    /// Goes before the next prompt, because the protocol has no other place for instructions.
    pub preamble: Vec<String>,
    pub transcript: Transcript,
    /// The sub-agents that work, by their sessions, with the items of their tools.
    pub children: HashMap<String, Key>,
    pub asks: BTreeMap<Key, Waiting>,
    pub turn: Option<Turn>,
    /// Whether the host takes the session to be in plan mode.
    planning: bool,
}

#[derive(Default)]
pub struct Turn {
    /// Known once the prompt has had its reply.
    pub end: Option<TurnEnd>,
    pub usage: Option<Usage>,
    pub interrupted: bool,
    pub denied: bool,
    /// Notes on denials that the model has yet to hear.
    pub notes: Vec<String>,
    /// Why the last answer is not whole, whatever the stop reason says.
    pub cut: Option<String>,
    /// A command went to the background, where only the process's end reaches it.
    pub detached: bool,
}

impl Session {
    pub fn new(launch: Launch, describe: Describe, read: ReadFile) -> Self {
        Self {
            read,
            rpc: Rpc::default(),
            id: String::new(),
            offers: Offers::default(),
            takes_images: false,
            preamble: launch.instructions.iter().cloned().collect(),
            transcript: Transcript::new(launch.workdir.clone(), describe),
            children: HashMap::new(),
            asks: BTreeMap::new(),
            turn: None,
            planning: launch.tuning.mode.as_deref() == Some(PLAN_MODE),
            launch,
        }
    }

    /// Where the items of a message belong. `None` between turns, and for a session that is not ours.
    pub fn parent_of(&self, params: &Value) -> Option<Parent> {
        self.turn.as_ref()?;
        match params["sessionId"].text() {
            id if id == self.id => Some(None),
            id => self.children.get(id).cloned().map(Some),
        }
    }

    /// Whether somebody is there to answer.
    pub fn is_attended(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| !turn.interrupted)
    }

    pub fn is_reader(&self) -> bool {
        self.launch.access == Access::ReadOnly
    }

    pub fn is_unfenced_reader(&self) -> bool {
        self.is_reader() && self.launch.fence.is_none()
    }

    /// The host hears only of a change that the agent makes in a turn.
    pub fn note_mode(&mut self, out: &mut Outbox) {
        if self.turn.is_some() && self.planning != self.offers.is_planning() {
            self.planning = !self.planning;
            out.update(Update::Mode(self.planning.then(|| PLAN_MODE.into())));
        }
    }
}

impl Turn {
    pub fn count(&mut self, more: Usage) {
        let usage = self.usage.get_or_insert_default();
        usage.input_tokens += more.input_tokens;
        usage.output_tokens += more.output_tokens;
        usage.cost_usd = more.cost_usd.map(|cost| cost + usage.cost_usd.unwrap_or(0.0)).or(usage.cost_usd);
    }
}

/// For a folder that the agent does not trust, where it passes over this file without a word. The host reads it
/// from outside the fence, so a link must not lead out of the folder.
pub fn project_instructions(workdir: &Path, name: &str) -> Option<String> {
    let (workdir, file) = (workdir.canonicalize().ok()?, workdir.join(name).canonicalize().ok()?);
    let text = read_from_disk(Some(&file).filter(|file| file.starts_with(workdir))?)?;
    (!text.is_empty()).then(|| format!("The project's {name}:\n\n{text}"))
}
