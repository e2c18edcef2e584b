//! The JSON-RPC envelope around the protocol's messages.

use std::collections::HashMap;

use agent_client_protocol::JsonRpcMessage;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{Implementation, InitializeRequest};
use serde::Serialize;
use serde_json::{Value, json};

use crate::json::Lenient;
use crate::machine::Outbox;

/// Why a request was sent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Initialize,
    /// A fork that only stores the copy, which is then resumed.
    Copy,
    Open,
    Tune,
    Prompt,
    /// A dialect's own method.
    Extension(&'static str),
}

pub enum Incoming<'a> {
    Reply { purpose: Purpose, result: Result<&'a Value, &'a Value> },
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
}

#[derive(Default)]
pub struct Rpc {
    sent: u64,
    waiting: HashMap<u64, Purpose>,
}

impl Rpc {
    /// Offers neither files nor terminals: an agent would leave that work to its client.
    pub fn initialize(&mut self, out: &mut Outbox) {
        let client = Implementation::new("troupe", env!("CARGO_PKG_VERSION"));
        self.request(
            Purpose::Initialize,
            &InitializeRequest::new(ProtocolVersion::V1).client_info(client),
            out,
        );
    }

    pub fn request(
        &mut self,
        purpose: Purpose,
        request: &(impl JsonRpcMessage + Serialize),
        out: &mut Outbox,
    ) {
        self.untyped(purpose, request.method(), json!(request), out);
    }

    pub fn untyped(&mut self, purpose: Purpose, method: &str, params: Value, out: &mut Outbox) {
        self.sent += 1;
        self.waiting.insert(self.sent, purpose);
        out.send(json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params }));
    }

    pub fn extension(&mut self, method: &'static str, params: Value, out: &mut Outbox) {
        self.untyped(Purpose::Extension(method), method, params, out);
    }

    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The agent's ids overlap ours, so only a message without a method is a reply.
    pub fn classify<'a>(&mut self, message: &'a Value) -> Option<Incoming<'a>> {
        let params = &message["params"];
        Some(match (message["method"].filled(), message.get("id")) {
            (Some(method), Some(id)) => Incoming::Request { id, method, params },
            (Some(method), None) => Incoming::Notification { method, params },
            (None, id) => Incoming::Reply {
                purpose: self.waiting.remove(&id?.as_u64()?)?,
                result: message
                    .get("error")
                    .filter(|error| !error.is_null())
                    .map_or(Ok(&message["result"]), Err),
            },
        })
    }
}

pub fn notify(notification: &(impl JsonRpcMessage + Serialize), out: &mut Outbox) {
    out.send(json!({ "jsonrpc": "2.0", "method": notification.method(), "params": notification }));
}

pub fn respond(id: &Value, response: Result<Value, Value>, out: &mut Outbox) {
    out.send(match response {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
    });
}
