//! The providers' wire formats, one module each.

mod completions;
mod gemini;
mod messages;
mod responses;

use std::path::PathBuf;

use serde_json::Value;

use super::conversation::{Conversation, Entry};
use crate::{Engine, engine::ToolCall};

/// What every call uses, cached tokens included.
pub const INPUT_TOKENS: u64 = 1200;
/// What every call uses, reasoning included.
pub const OUTPUT_TOKENS: u64 = 80;
const CACHED_TOKENS: u64 = 200;
const REASONING_TOKENS: u64 = 30;

pub(super) trait Wire {
    fn entries(&self, request: &Value) -> Vec<Entry>;
    fn events(&self, header: &Header, beat: Beat) -> Vec<Value>;
    /// The answer to a request that wants no stream.
    fn whole(&self, header: &Header, text: &str) -> Value;
}

pub(super) fn of(engine: Engine) -> &'static dyn Wire {
    match engine {
        Engine::Claude => &messages::Messages,
        Engine::Codex => &responses::Responses,
        Engine::Gemini => &gemini::Gemini,
        Engine::Copilot | Engine::OpenCode | Engine::Grok => &completions::Completions,
    }
}

/// What holds for a whole reply.
pub(super) struct Header {
    pub id: String,
    pub model: String,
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
    let workdir = newest(request, &|text| Some(text.rsplit_once(before)?.1.split_once(after)?.0.trim()));
    let workdir = PathBuf::from(workdir.unwrap_or_default());
    let plan_file = newest(request, &plan_path).map(|path| match path.ends_with('/') {
        true => workdir.join(path).join("plan.md"),
        false => workdir.join(path),
    });

    let declared = list(&request["tools"]).iter().flat_map(|tool| match tool.get("functionDeclarations") {
        Some(functions) => list(functions),
        None => std::slice::from_ref(tool.get("function").unwrap_or(tool)),
    });
    let tools = declared.filter_map(|tool| Some(tool["name"].as_str()?.to_owned())).collect();
    Conversation { engine, workdir, plan_file, tools, entries: Entry::tidy(of(engine).entries(request)) }
}

fn plan_path(text: &str) -> Option<&str> {
    let mut words = text.split([' ', '\n', '`']).map(|word| word.trim_end_matches(['.', ',']));
    words.rfind(|word| {
        word.starts_with(['/', '.']) && (word.contains("/plans/") || word.ends_with("/plan.md"))
    })
}

fn newest<'a>(value: &'a Value, find: &impl Fn(&'a str) -> Option<&'a str>) -> Option<&'a str> {
    match value {
        Value::String(text) => find(text),
        Value::Array(values) => values.iter().rev().find_map(|value| newest(value, find)),
        Value::Object(fields) => fields.values().find_map(|value| newest(value, find)),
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
