//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{
    Beat, Block, CACHED_TOKENS, Entry, Header, INPUT_TOKENS, OUTPUT_TOKENS, REASONING_TOKENS, Voice, Wire,
    list, texts,
};
use crate::engine::ToolCall;

pub(super) struct Responses;

impl Wire for Responses {
    fn entries(&self, request: &Value) -> Vec<Entry> {
        let mut entries = Vec::new();
        for item in list(&request["input"]) {
            let kind = item["type"].as_str().unwrap_or_default();
            if item["role"] == "user" {
                entries.extend(texts(&item["content"]).map(Entry::Prompt));
            } else if kind == "agent_message" {
                // A sub-agent's task is in a field that a real provider encrypts. Its answer is plain text.
                entries.push(match item["content"][1]["encrypted_content"].as_str() {
                    Some(task) => Entry::Prompt(task.to_owned()),
                    None => Entry::ToolResult(texts(&item["content"]).collect()),
                });
            } else if kind.ends_with("_call_output") {
                entries.push(Entry::ToolResult(texts(&item["output"]).collect()));
            } else if item["role"] == "assistant" || kind.ends_with("_call") {
                entries.push(Entry::reply([&item["call_id"]]));
            }
        }
        entries
    }

    fn events(&self, header: &Header, beat: Beat) -> Vec<Value> {
        let id = format!("resp_{}", header.id);
        match beat {
            Beat::Start => vec![json!({"type": "response.created", "response": {"id": id}})],
            Beat::Open(Block { voice, .. }) => {
                let mut events =
                    vec![json!({"type": "response.output_item.added", "item": item(header, voice, None)})];
                if let Voice::Thinking = voice {
                    events.push(within(header, voice, "response.reasoning_summary_part.added", None));
                }
                events
            }
            Beat::Word(Block { voice, .. }, word) => {
                let kind = match voice {
                    Voice::Thinking => "response.reasoning_summary_text.delta",
                    Voice::Text => "response.output_text.delta",
                };
                vec![within(header, voice, kind, Some(word))]
            }
            Beat::Close(Block { voice, .. }, text) => vec![done(item(header, voice, Some(text)))],
            Beat::Tool { call, .. } => vec![done(tool_item(header, call))],
            Beat::End => vec![json!({"type": "response.completed", "response": {"id": id, "usage": {
                "input_tokens": INPUT_TOKENS, "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
                "output_tokens": OUTPUT_TOKENS, "output_tokens_details": {"reasoning_tokens": REASONING_TOKENS},
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            }}})],
        }
    }

    fn whole(&self, header: &Header, text: &str) -> Value {
        json!({"id": format!("resp_{}", header.id), "output": [item(header, Voice::Text, Some(text.to_owned()))]})
    }
}

fn item_id(header: &Header, voice: Voice) -> String {
    match voice {
        Voice::Thinking => format!("rs_{}", header.id),
        Voice::Text => format!("msg_{}", header.id),
    }
}

fn item(header: &Header, voice: Voice, text: Option<String>) -> Value {
    let id = item_id(header, voice);
    let parts = |kind: &str| Value::from_iter(text.map(|text| json!({"type": kind, "text": text})));
    match voice {
        Voice::Thinking => json!({"type": "reasoning", "id": id, "summary": parts("summary_text")}),
        Voice::Text => {
            json!({"type": "message", "id": id, "role": "assistant", "content": parts("output_text")})
        }
    }
}

fn within(header: &Header, voice: Voice, kind: &str, delta: Option<String>) -> Value {
    json!({"type": kind, "item_id": item_id(header, voice), "summary_index": 0, "delta": delta})
}

fn tool_item(header: &Header, ToolCall { namespace, name, input }: ToolCall) -> Value {
    // A custom tool takes free text; a function takes JSON.
    let (kind, field, input) = match input {
        Value::String(text) => ("custom_tool_call", "input", text),
        arguments => ("function_call", "arguments", arguments.to_string()),
    };
    json!({"type": kind, "call_id": format!("call_{}", header.id), "namespace": namespace, "name": name, field: input})
}

fn done(item: Value) -> Value {
    json!({"type": "response.output_item.done", "item": item})
}
