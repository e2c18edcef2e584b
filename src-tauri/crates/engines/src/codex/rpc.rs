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
    Reply { method: &'static str, result: Result<&'a Value, &'a str> },
}

impl Rpc {
    pub fn call(&mut self, method: &'static str, params: Value, out: &mut Outbox) {
        self.last_id += 1;
        self.waiting.insert(self.last_id, method);
        out.send(json!({ "id": self.last_id, "method": method, "params": params }));
    }

    pub fn is_waiting_for(&self, method: &str) -> bool {
        self.waiting.values().any(|waiting| *waiting == method)
    }

    pub fn initialize(&mut self, out: &mut Outbox) {
        let client = json!({ "name": "troupe", "title": "Troupe", "version": troupe_protocol::VERSION });
        // Ending a turn's commands is part of the experimental API.
        self.call(
            INITIALIZE,
            json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } }),
            out,
        );
    }

    /// Follows the reply to `initialize`.
    pub fn read_account(&mut self, out: &mut Outbox) {
        out.send(json!({ "method": "initialized" }));
        self.call(READ_ACCOUNT, json!({}), out);
    }

    pub fn classify<'a>(&mut self, message: &'a Value) -> Option<Incoming<'a>> {
        let params = &message["params"];
        Some(match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => Incoming::Request { id, method, params },
            (Some(method), None) => Incoming::Notification { method, params },
            (None, id) => Incoming::Reply {
                method: self.waiting.remove(&id?.as_u64()?)?,
                result: message.get("result").ok_or(message["error"]["message"].text()),
            },
        })
    }
}
