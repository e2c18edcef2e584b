//! The providers' wire formats, one module each.

mod messages;
mod responses;

use serde_json::Value;

use super::conversation::{Conversation, Entry};
use crate::{Engine, engine::ToolCall};

pub(super) const INPUT_TOKENS: u32 = 1200;
const OUTPUT_TOKENS: u32 = 80;

pub(super) trait Wire {
    fn entries(&self, request: &Value) -> Vec<Entry>;
    fn events(&self, header: &Header, beat: Beat) -> Vec<Value>;
}

pub(super) fn of(engine: Engine) -> &'static dyn Wire {
    match engine {
        Engine::Claude => &messages::Messages,
        Engine::Codex => &responses::Responses,
    }
}

/// What holds for a whole reply.
pub(super) struct Header {
    pub id: String,
    pub model: Value,
    pub calls_tool: bool,
}

/// One moment of a reply.
pub(super) enum Beat {
    Start,
    Open(Block),
    Word(Block, String),
    /// With the block's whole text.
    Close(Block, String),
    Tool {
        index: usize,
        call: ToolCall,
    },
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub index: usize,
    pub voice: Voice,
}

#[derive(Clone, Copy)]
pub(super) enum Voice {
    Thinking,
    Text,
}

pub(super) fn conversation(engine: Engine, request: &Value) -> Conversation {
    let (before, after) = engine.cast().workdir_delimiters();
    let workdir = newest_between(request, before, after).unwrap_or_default();
    Conversation::new(engine, workdir.into(), of(engine).entries(request))
}

fn newest_between<'a>(value: &'a Value, before: &str, after: &str) -> Option<&'a str> {
    match value {
        Value::String(text) => Some(text.rsplit_once(before)?.1.split_once(after)?.0.trim()),
        Value::Array(values) => values.iter().rev().find_map(|value| newest_between(value, before, after)),
        Value::Object(fields) => fields.values().find_map(|value| newest_between(value, before, after)),
        _ => None,
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Content is a string, or a list of parts of which some have a text.
fn texts(content: &Value) -> impl Iterator<Item = String> {
    let parts = list(content).iter().filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts).map(str::to_owned)
}
