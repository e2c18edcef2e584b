//! One turn's messages and their parts as items. A sub-agent is a session of its own on the same stream.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;
use troupe_protocol::{ItemBody, Tool, Usage};

use super::tools::{TODO_TOOL, add_changes, describe, finish, todo_list};
use crate::json::Lenient;
use crate::machine::Outbox;
use crate::{Key, Update};

#[derive(Default)]
pub struct Transcript {
    workdir: PathBuf,
    /// The model's messages of this turn. OpenCode also updates older ones, and echoes the prompt.
    messages: HashMap<String, Message>,
    /// The `task` item of each sub-agent's session.
    parents: HashMap<String, Key>,
    streams: HashMap<Key, Stream>,
    calls: HashMap<Key, Call>,
    closed: HashSet<Key>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Message {
    /// A retry would still repeat its text, which therefore stays open.
    Tentative,
    Settled,
    /// What a compaction writes is no answer.
    Summary,
}

struct Stream {
    session: String,
    /// Present once the text has ended.
    whole: Option<String>,
}

pub struct Call {
    pub item: Key,
    pub tool: Tool,
    /// The host has allowed this very call.
    pub allowed: bool,
    session: String,
    id: String,
    output: String,
}

impl Transcript {
    pub fn new(workdir: PathBuf) -> Self {
        Self { workdir, ..Self::default() }
    }

    /// Whether this is a message that the model has just begun.
    pub fn begin(&mut self, message: &Value) -> bool {
        let id = message["id"].text();
        let is_open = message["role"] == "assistant" && message["time"]["completed"].is_null();
        let is_new = is_open && !self.messages.contains_key(id);
        if is_new {
            let state = if message["summary"] == true { Message::Summary } else { Message::Tentative };
            self.messages.insert(id.into(), state);
        }
        is_new
    }

    pub fn is_summary(&self, part: &Value) -> bool {
        self.messages.get(part["messageID"].text()) == Some(&Message::Summary)
    }

    /// Whether the part belongs to this turn, and is news.
    pub fn update(&mut self, part: &Value, out: &mut Outbox) -> bool {
        let (id, session) = (part["id"].text(), part["sessionID"].text());
        let Some(&message) =
            self.messages.get(part["messageID"].text()).filter(|_| !self.closed.contains(id))
        else {
            return false;
        };
        match part["type"].text() {
            "text" | "reasoning" if message != Message::Summary => self.stream(part, message, out),
            "tool" if part["state"]["status"] != "pending" => {
                self.messages.insert(part["messageID"].text().into(), Message::Settled);
                self.close_ended(session, out);
                self.tool(part, out);
            }
            "step-finish" => {
                self.closed.insert(id.into());
                self.count(part);
                match was_cut(part) && message == Message::Tentative {
                    true => self.take_back(session, out),
                    false => self.close_ended(session, out),
                }
            }
            _ => {}
        }
        true
    }

    pub fn delta(&self, delta: &Value, out: &mut Outbox) {
        let item = delta["partID"].text();
        if delta["field"] == "text" && self.streams.contains_key(item) {
            out.update(Update::Delta { item: item.into(), text: delta["delta"].text().into() });
        }
    }

    pub fn todos(&self, update: &Value, out: &mut Outbox) {
        out.whole(self.parent(update["sessionID"].text()), todo_list(&update["todos"]), "");
    }

    pub fn take_back(&mut self, session: &str, out: &mut Outbox) {
        for (item, _) in self.streams.extract_if(|_, stream| stream.session == session) {
            out.update(Update::Drop { item: item.clone() });
            self.closed.insert(item);
        }
    }

    /// The open tool that a request is about.
    pub fn call(&mut self, request: &Value) -> Option<&mut Call> {
        let is_it =
            |call: &&mut Call| request["sessionID"] == call.session && request["tool"]["callID"] == call.id;
        self.calls.values_mut().find(is_it)
    }

    /// Shows an edit's diff while it waits.
    pub fn preview(&mut self, request: &Value, out: &mut Outbox) {
        let parent = self.parent(request["sessionID"].text());
        if let Some(call) = self.call(request) {
            add_changes(&mut call.tool, &request["metadata"]);
            out.open_tool(&call.item, parent, call.tool.clone());
        }
    }

    pub fn describe(&self, name: &str, input: &Value) -> Tool {
        describe(name, input, &self.workdir)
    }

    fn stream(&mut self, part: &Value, message: Message, out: &mut Outbox) {
        let (item, session) = (part["id"].text(), part["sessionID"].text());
        let is_reasoning = part["type"] == "reasoning";
        if !self.streams.contains_key(item) {
            let body = if is_reasoning { ItemBody::Reasoning } else { ItemBody::Text };
            out.update(Update::Open { item: item.into(), parent: self.parent(session), body });
        }

        let whole = part["time"].get("end").map(|_| part["text"].text().to_owned());
        self.streams.insert(item.into(), Stream { session: session.into(), whole });
        if is_reasoning || message == Message::Settled {
            self.close_ended(session, out);
        }
    }

    fn close_ended(&mut self, session: &str, out: &mut Outbox) {
        for (item, stream) in self.streams.extract_if(|_, it| it.session == session && it.whole.is_some()) {
            self.closed.insert(item.clone());
            out.update(match stream.whole.filter(|text| !text.trim().is_empty()) {
                None => Update::Drop { item },
                text => Update::Close { item, body: None, text },
            });
        }
    }

    fn tool(&mut self, part: &Value, out: &mut Outbox) {
        let (item, session, state) = (part["id"].text(), part["sessionID"].text(), &part["state"]);
        if part["tool"] == TODO_TOOL {
            return;
        }
        if let Some(child) = state["metadata"]["sessionId"].filled().filter(|_| part["tool"] == "task") {
            self.parents.insert(child.into(), item.into());
        }

        let mut call = self.calls.remove(item).unwrap_or_else(|| {
            let tool = self.describe(part["tool"].text(), &state["input"]);
            out.open_tool(item, self.parent(session), tool.clone());
            let (session, id) = (session.into(), part["callID"].text().into());
            Call { item: item.into(), tool, allowed: false, session, id, output: String::new() }
        });
        if state["status"] != "running" {
            let output = finish(&mut call.tool, state);
            self.closed.insert(item.into());
            return out.close_tool(item, call.tool, Some(output));
        }

        // Each update has all of the output so far, until it is too long and has only the end.
        let news = state["metadata"]["output"].text().strip_prefix(&call.output);
        if let Some(text) = news.filter(|text| !text.is_empty()) {
            call.output += text;
            out.update(Update::Delta { item: item.into(), text: text.into() });
        }
        self.calls.insert(item.into(), call);
    }

    fn count(&mut self, step: &Value) {
        let (input, output) = tokens(step);
        let usage = self.usage.get_or_insert_default();
        usage.input_tokens += input;
        usage.output_tokens += output;
        // A model without a price list costs 0.
        if let Some(cost) = step["cost"].as_f64().filter(|cost| *cost > 0.0) {
            *usage.cost_usd.get_or_insert_default() += cost;
        }
    }

    fn parent(&self, session: &str) -> Option<Key> {
        self.parents.get(session).cloned()
    }
}

/// Input and output of one model call. OpenCode leaves the cache out of the one and reasoning out of the other.
pub fn tokens(step: &Value) -> (u64, u64) {
    let tokens = &step["tokens"];
    let cached = tokens["cache"]["read"].count() + tokens["cache"]["write"].count();
    (tokens["input"].count() + cached, tokens["output"].count() + tokens["reasoning"].count())
}

/// The model's stream ended without a reason, after which OpenCode calls it again.
pub fn was_cut(step: &Value) -> bool {
    step["reason"] == "unknown"
}
