//! JSON-RPC for a state machine. Both sides number their requests from the start, so an id alone says nothing.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::json::Lenient;
use crate::machine::Outbox;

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
