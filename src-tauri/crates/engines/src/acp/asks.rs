//! The agent's requests that wait for the host, and the replies to them.

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome,
};
use serde_json::{Value, json};
use troupe_protocol::{Answer, Ask, Notice, ToolKind, ToolStatus};

use super::dialect::{Dialect, Review, Scene};
use super::rpc::respond;
use super::session::Session;
use crate::machine::Outbox;
use crate::{Key, Update};

const READ_ONLY: &str = "This session is read-only.";

/// A result or an error.
pub type Reply = Result<Value, Value>;

pub struct Waiting {
    pub id: Value,
    pub form: Form,
}

pub enum Form {
    Permission {
        call: String,
        approval: Value,
        rejection: Value,
    },
    /// A dialect's request, with its way to reply. `None` stands for no answer.
    Extension(Box<dyn FnOnce(Option<Answer>) -> Value + Send>),
}

pub fn cancelled() -> Value {
    json!(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled))
}

impl Session {
    pub fn ask_permission(
        &mut self,
        id: &Value,
        request: RequestPermissionRequest,
        dialect: &dyn Dialect,
        out: &mut Outbox,
    ) {
        // Ids and order differ between agents, and nothing is ever chosen for good.
        let choose = |kind| {
            let option = request.options.iter().find(|option| option.kind == kind)?;
            let selected = SelectedPermissionOutcome::new(option.option_id.clone());
            Some(json!(RequestPermissionResponse::new(RequestPermissionOutcome::Selected(selected))))
        };
        let rejection = choose(PermissionOptionKind::RejectOnce).unwrap_or_else(cancelled);
        if !self.is_attended() {
            return respond(id, Ok(cancelled()), out);
        }
        let Some(approval) = choose(PermissionOptionKind::AllowOnce) else {
            out.notice(
                Notice::Warning,
                "A tool was refused, because the agent offered no way to allow it only once.",
            );
            return respond(id, Ok(rejection), out);
        };

        let call = request.tool_call.tool_call_id.to_string();
        let parent = self.children.get(&*request.session_id.0).cloned();
        self.transcript.track(parent, request.tool_call, out);
        let scene = Scene {
            session: &self.id,
            workdir: &self.launch.workdir,
            planning: self.offers.is_planning(),
            read: self.read,
        };
        let Some((item, merged, tool)) = self.transcript.present(&call, self.read, out) else {
            return respond(id, Ok(rejection), out);
        };
        let Review::Ask(content) = dialect.review(merged, tool, &scene) else {
            return respond(id, Ok(approval), out);
        };

        let waiting = Waiting { id: id.clone(), form: Form::Permission { call, approval, rejection } };
        match &content {
            Ask::Permission { tool, .. } if self.forbids(tool.kind) => {
                self.settle(waiting, Answer::Deny { note: Some(READ_ONLY.into()) }, dialect, out);
            }
            _ => self.ask(waiting, item, content, out),
        }
    }

    fn forbids(&self, kind: ToolKind) -> bool {
        match kind {
            ToolKind::Read | ToolKind::Search | ToolKind::Fetch => false,
            ToolKind::Edit => self.is_reader(),
            _ => self.is_unfenced_reader(),
        }
    }

    pub fn ask(&mut self, waiting: Waiting, item: Option<Key>, content: Ask, out: &mut Outbox) {
        if !self.is_attended() {
            return waiting.cancel(out);
        }
        let ask = out.new_key();
        self.asks.insert(ask.clone(), waiting);
        out.update(Update::Ask { ask, item, content });
    }

    pub fn settle(&mut self, waiting: Waiting, answer: Answer, dialect: &dyn Dialect, out: &mut Outbox) {
        let reply = match (waiting.form, answer) {
            (Form::Extension(reply), answer) => Ok(reply(Some(answer))),
            (Form::Permission { approval, .. }, Answer::Allow | Answer::Always { .. }) => Ok(approval),
            (Form::Permission { call, rejection, .. }, answer) => {
                let note = note_of(answer);
                let refusal = dialect.refusal(rejection.clone(), note.as_deref());
                self.transcript.close(&call, ToolStatus::Denied, out);
                if let Some(turn) = &mut self.turn {
                    turn.denied = true;
                    // A read-only session's own note would prompt an agent that keeps trying without end.
                    turn.notes.extend(note.filter(|note| refusal.is_none() && note != READ_ONLY));
                }
                refusal.unwrap_or(Ok(rejection))
            }
        };
        respond(&waiting.id, reply, out);
    }

    pub fn withdraw_asks(&mut self, out: &mut Outbox) {
        for (ask, waiting) in std::mem::take(&mut self.asks) {
            waiting.cancel(out);
            out.update(Update::Withdraw { ask });
        }
    }
}

impl Waiting {
    fn cancel(self, out: &mut Outbox) {
        let reply = match self.form {
            Form::Permission { .. } => cancelled(),
            Form::Extension(reply) => reply(None),
        };
        respond(&self.id, Ok(reply), out);
    }
}

pub fn note_of(answer: Answer) -> Option<String> {
    match answer {
        Answer::Deny { note } => note.filter(|note| !note.trim().is_empty()),
        _ => None,
    }
}
