//! Where one agent departs from the protocol. The defaults are the protocol itself.

use std::path::Path;

use agent_client_protocol::v1::schema::{self as acp, ForkSessionRequest, Meta};
use serde_json::Value;
use troupe_protocol::{Ask, Tool, Usage};

use super::asks::Reply;
use super::calls::Call;
use super::rpc::{Incoming, Purpose};
use super::session::Session;
use super::transcript::Describe;
use crate::diff::ReadFile;
use crate::json::Lenient;
use crate::machine::Outbox;
use crate::{Kind, Prompt};

/// What becomes of a request for permission.
pub enum Review {
    Ask(Ask),
    /// It concerns only the agent's own notes.
    Harmless,
}

pub trait Dialect: Send {
    fn kind(&self) -> Kind;

    fn describer(&self) -> Describe {
        |call, workdir| Some(call.tool(workdir))
    }

    /// For the request that opens or resumes the session.
    fn meta(&self, _session: &Session) -> Option<Meta> {
        None
    }

    fn fork(&self, source: &str, session: &mut Session, out: &mut Outbox) {
        let request = ForkSessionRequest::new(source.to_owned(), &session.launch.workdir);
        session.rpc.request(Purpose::Open, &request, out);
    }

    /// The handshake waits for the replies to what this sends.
    fn opened(&mut self, _session: &mut Session, _out: &mut Outbox) {}

    /// Whether the agent is sure to list its commands, so that the catalog can wait for them.
    fn lists_commands(&self) -> bool {
        false
    }

    /// Whether a slash command is kept from the user, because it would get around the host.
    fn withholds(&self, command: &str, _session: &Session) -> bool {
        ["allow-all", "always-approve", "autopilot", "permissions", "yolo"].contains(&command)
    }

    /// Sees each message first, and says whether that was all there is to do with it.
    fn intercept(&mut self, _incoming: &Incoming, _session: &mut Session, _out: &mut Outbox) -> bool {
        false
    }

    fn review(&self, call: &Call, tool: Tool, _scene: &Scene) -> Review {
        Review::Ask(match (call.kind, call.input["plan"].filled()) {
            (acp::ToolKind::SwitchMode, plan) => {
                Ask::Proposal { text: plan.unwrap_or(&call.explanation).into() }
            }
            _ => Ask::Permission { tool, reason: None },
        })
    }

    /// A refusal that carries a note to the model. The protocol has none, so the note becomes a further prompt.
    fn refusal(&self, _rejection: Value, _note: Option<&str>) -> Option<Reply> {
        None
    }

    fn steer(&mut self, _prompt: Prompt, _session: &mut Session, _out: &mut Outbox) {}

    /// What a prompt's reply says that it used.
    fn usage(&self, reply: &Value) -> Option<Usage> {
        let usage = reply.get("usage").filter(|usage| usage.is_object())?;
        let sum = |names: &[&str]| names.iter().map(|name| usage[name].count()).sum::<u64>();
        // Agents differ on whether the input includes cached tokens. The total shows which.
        let output_tokens = sum(&["outputTokens", "thoughtTokens"]);
        let input_tokens = sum(&["totalTokens"]).saturating_sub(output_tokens).max(sum(&["inputTokens"]));
        Some(Usage { input_tokens, output_tokens, cost_usd: None })
    }

    /// Whether work that belongs to the turn goes on, although the prompt has had its reply.
    fn is_busy(&self, _session: &Session) -> bool {
        false
    }

    fn turn_ended(&mut self) {}
}

/// What a dialect may need to know to review a request.
pub struct Scene<'a> {
    pub session: &'a str,
    pub workdir: &'a Path,
    pub planning: bool,
    pub read: ReadFile,
}
