//! Follows the work that outlasts a prompt's reply: sub-agents in the background, and the turns in which Grok
//! then takes up their results, or a late steer, by itself.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields};
use serde_json::Value;

use super::tools::{SPAWN, name_of};
use crate::acp::calls::Call;
use crate::acp::session::Session;
use crate::json::Lenient;
use crate::machine::Outbox;

#[derive(Default)]
pub struct Work {
    /// Grok is in a turn, or is about to start one.
    pub is_running: bool,
    /// The call of each sub-agent's session.
    calls: HashMap<String, String>,
}

impl Work {
    pub fn goes_on(&self, session: &Session) -> bool {
        self.is_running || session.transcript.running().any(|(_, call)| name_of(call) == SPAWN)
    }

    /// Nothing but the description ties a sub-agent to its call. One that a workflow started has no call.
    pub fn spawned(&mut self, params: &Value, session: &mut Session, out: &mut Outbox) {
        let (Some(parent), update) = (session.parent_of(params), &params["update"]) else { return };
        let (child, description) = (update["child_session_id"].text(), &update["description"]);

        let is_its = |call: &Call| {
            let is_taken = self.calls.values().any(|id| *id == call.id);
            call.id == child
                || (name_of(call) == SPAWN && call.input["description"] == *description && !is_taken)
        };
        if !session.transcript.running().any(|(_, call)| is_its(call)) {
            let input = serde_json::json!({ "description": description });
            let fields = ToolCallUpdateFields::new().title(SPAWN.to_owned()).raw_input(input);
            session.transcript.track(parent, ToolCallUpdate::new(child.to_owned(), fields), out);
        }
        if let Some((item, call)) = session.transcript.running().find(|(_, call)| is_its(call)) {
            self.calls.insert(child.into(), call.id.clone());
            session.children.insert(child.into(), item.clone());
        }
    }

    pub fn finished(&mut self, params: &Value, session: &mut Session, out: &mut Outbox) {
        let update = &params["update"];
        let child = update["child_session_id"].text();
        let Some(call) = self.calls.remove(child) else { return };
        self.is_running |= update["will_wake"] == true && params["sessionId"] == session.id;

        let status =
            if update["status"] == "completed" { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
        let report = update["output"].filled().unwrap_or(update["error"].text());
        let fields = ToolCallUpdateFields::new().status(status).content(vec![report.to_owned().into()]);
        session.transcript.end_stream(&session.children.remove(child), out);
        session.transcript.track(None, ToolCallUpdate::new(call, fields), out);
    }
}

/// A call that starts a sub-agent in the background is "completed" at once. Its item stays open for the work.
pub fn is_only_a_start(update: &Value, session: &Session) -> bool {
    let is_it = |call: &Call| update["toolCallId"] == call.id && name_of(call) == SPAWN;
    update["status"] == "completed"
        && update["rawOutput"]["type"] != "SubagentCompleted"
        && session.transcript.running().any(|(_, call)| is_it(call))
}
