//! One of our turns, which lasts until Codex's own and those of all its sub-agents have ended.
//!
//! Codex proposes a plan by ending its turn. Ours stays open for the answer, and goes on in a new one of Codex's.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use troupe_protocol::Cause;
use uuid::Uuid;

use super::CODEX;
use super::errors::turn_failure;
use super::usage::Tally;
use crate::TurnEnd;
use crate::failure::failure;
use crate::json::{Lenient, with};
use crate::machine::Outbox;
use crate::rpc::Rpc;

pub const END_COMMANDS: &str = "thread/backgroundTerminals/clean";
pub const STEER: &str = "turn/steer";
/// Tells the host's steering from the other messages that join a turn.
pub const STEERING_ID: &str = "troupe-steer-";

#[derive(Default)]
pub struct Turn {
    pub interrupted: bool,
    /// The threads at work, each with the id of its turn once that has started.
    working: BTreeMap<String, Option<String>>,
    /// The threads that have worked, and so may have commands running.
    rested: BTreeSet<String>,
    pub end: Option<TurnEnd>,
    pub tally: Tally,
    /// Input that waits for a turn of Codex's to join.
    pub steering: Option<Value>,
    /// The target of a review that waits for its sandbox.
    pub review: Option<Value>,
    pub proposal: Proposal,
}

#[derive(Default, PartialEq)]
pub enum Proposal {
    #[default]
    None,
    Made(String),
    Asked,
}

impl Turn {
    pub fn expect(&mut self, thread: &str) {
        self.working.entry(thread.into()).or_default();
    }

    pub fn has_rested(&self, thread: &str) -> bool {
        self.rested.contains(thread)
    }

    pub fn is_at_rest(&self) -> bool {
        self.working.is_empty()
    }

    pub fn id_in(&self, thread: &str) -> Option<&str> {
        self.working.get(thread)?.as_deref()
    }

    /// For a turn that Codex itself will not end.
    pub fn conclude(&mut self, end: TurnEnd) {
        self.working.clear();
        self.end = Some(end);
    }

    pub fn started(&mut self, thread: &str, id: &str, rpc: &mut Rpc, out: &mut Outbox) {
        self.working.insert(thread.into(), Some(id.into()));
        if self.interrupted {
            interrupt(rpc, thread, id, out);
        }
    }

    pub fn completed(&mut self, thread: &str, rpc: &mut Rpc, out: &mut Outbox) {
        self.working.remove(thread);
        self.rested.insert(thread.into());
        if self.interrupted {
            rpc.call(END_COMMANDS, json!({ "threadId": thread }), out);
        }
    }

    /// Codex forgets input that its turn did not take, so the host can queue it.
    pub fn send_steering(&mut self, thread: &str, rpc: &mut Rpc, out: &mut Outbox) {
        let Some(id) = self.id_in(thread).filter(|_| !self.interrupted).map(String::from) else { return };
        if let Some(input) = self.steering.take() {
            let client_id = format!("{STEERING_ID}{}", Uuid::new_v4());
            let params = json!({ "threadId": thread, "expectedTurnId": id, "input": input });
            rpc.call(STEER, with(params, "clientUserMessageId", client_id), out);
        }
    }

    pub fn interrupt(&mut self, rpc: &mut Rpc, out: &mut Outbox) {
        self.interrupted = true;
        for (thread, id) in &self.working {
            // A turn without an id yet is interrupted when it starts.
            if let Some(id) = id {
                interrupt(rpc, thread, id, out);
            }
        }
        for thread in &self.rested {
            rpc.call(END_COMMANDS, json!({ "threadId": thread }), out);
        }
    }
}

/// This leaves the turn's commands running. They are ended once it has completed.
fn interrupt(rpc: &mut Rpc, thread: &str, turn: &str, out: &mut Outbox) {
    rpc.call("turn/interrupt", json!({ "threadId": thread, "turnId": turn }), out);
}

pub fn outcome(turn: &Value) -> TurnEnd {
    match turn["status"].text() {
        "completed" => TurnEnd::Completed,
        "interrupted" => TurnEnd::Interrupted,
        "failed" => TurnEnd::Failed(turn_failure(&turn["error"])),
        other => TurnEnd::Failed(failure(CODEX, Cause::Provider, &format!("it stopped with `{other}`"))),
    }
}
