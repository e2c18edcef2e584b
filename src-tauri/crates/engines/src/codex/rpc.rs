//! Codex's JSON-RPC. Both sides number their requests from the start, so an id alone says nothing.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::json::Lenient;
use crate::machine::Outbox;

pub const INITIALIZE: &str = "initialize";
pub const READ_ACCOUNT: &str = "account/read";

#[derive(Default)]
pub struct Rpc {
    last_id: u64,
    waiting: HashMap<u64, &'static str>,
}

pub enum Incoming<'a> {
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
    Reply { id: u64, method: &'static str, result: Result<&'a Value, &'a str> },
}

impl Rpc {
    /// Gives the id that its reply will have.
    pub fn call(&mut self, method: &'static str, params: Value, out: &mut Outbox) -> u64 {
        self.last_id += 1;
        self.waiting.insert(self.last_id, method);
        out.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn is_waiting_for(&self, method: &str) -> bool {
        self.waiting.values().any(|waiting| *waiting == method)
    }

    pub fn classify<'a>(&mut self, message: &'a Value) -> Option<Incoming<'a>> {
        let params = &message["params"];
        Some(match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => Incoming::Request { id, method, params },
            (Some(method), None) => Incoming::Notification { method, params },
            (None, id) => {
                let (id, result) =
                    (id?.as_u64()?, message.get("result").ok_or(message["error"]["message"].text()));
                Incoming::Reply { id, method: self.waiting.remove(&id)?, result }
            }
        })
    }
}

/// The parameters of [`INITIALIZE`]. Plan mode and ending a turn's commands are part of the experimental API.
pub fn greeting() -> Value {
    let client = json!({ "name": "troupe", "title": "Troupe", "version": troupe_protocol::VERSION });
    json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } })
}

/// Follows the reply to [`INITIALIZE`].
pub fn initialized() -> Value {
    json!({ "method": "initialized" })
}
