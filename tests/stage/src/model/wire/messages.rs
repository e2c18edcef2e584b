//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{
    Beat, Block, CACHED_TOKENS, Entry, Header, INPUT_TOKENS, OUTPUT_TOKENS, Voice, Wire, list, texts,
};

pub(super) struct Messages;

impl Wire for Messages {
    fn entries(&self, request: &Value) -> Vec<Entry> {
        let mut entries = Vec::new();
        for message in list(&request["messages"]) {
            let parts = list(&message["content"]);
            match message["role"].as_str() {
                Some("assistant") => entries.push(Entry::reply(parts.iter().map(|part| &part["id"]))),
                Some("user") => {
                    let results = parts.iter().filter(|part| part["type"] == "tool_result");
                    entries
                        .extend(results.map(|result| Entry::ToolResult(texts(&result["content"]).collect())));
                    entries.extend(texts(&message["content"]).map(Entry::Prompt));
                }
                _ => {}
            }
        }
        entries
    }

    fn events(&self, header: &Header, beat: Beat) -> Vec<Value> {
        match beat {
            Beat::Start => vec![json!({"type": "message_start", "message": empty_message(header)})],
            Beat::Open(Block { index, voice: Voice::Thinking }) => {
                vec![start(index, json!({"type": "thinking", "thinking": "", "signature": ""}))]
            }
            Beat::Open(Block { index, voice: Voice::Text }) => {
                vec![start(index, json!({"type": "text", "text": ""}))]
            }
            Beat::Word(Block { index, voice: Voice::Thinking }, word) => {
                vec![delta(index, json!({"type": "thinking_delta", "thinking": word}))]
            }
            Beat::Word(Block { index, voice: Voice::Text }, word) => {
                vec![delta(index, json!({"type": "text_delta", "text": word}))]
            }
            Beat::Close(Block { index, voice: Voice::Thinking }, _) => {
                vec![
                    delta(index, json!({"type": "signature_delta", "signature": "c2NyaXB0ZWQ="})),
                    stop(index),
                ]
            }
            Beat::Close(Block { index, voice: Voice::Text }, _) => vec![stop(index)],
            Beat::Tool { index, call } => {
                let id = format!("toolu_{}", header.id);
                vec![
                    start(index, json!({"type": "tool_use", "id": id, "name": call.name, "input": {}})),
                    delta(index, json!({"type": "input_json_delta", "partial_json": call.input.to_string()})),
                    stop(index),
                ]
            }
            Beat::End => vec![
                json!({
                    "type": "message_delta",
                    "delta": {"stop_reason": if header.calls_tool { "tool_use" } else { "end_turn" }},
                    "usage": {"output_tokens": OUTPUT_TOKENS},
                }),
                json!({"type": "message_stop"}),
            ],
        }
    }

    fn whole(&self, header: &Header, text: &str) -> Value {
        let mut message = empty_message(header);
        message["content"] = json!([{"type": "text", "text": text}]);
        message["stop_reason"] = "end_turn".into();
        message["usage"]["output_tokens"] = OUTPUT_TOKENS.into();
        message
    }
}

fn empty_message(header: &Header) -> Value {
    json!({
        "id": format!("msg_{}", header.id), "type": "message", "role": "assistant", "model": header.model, "content": [],
        "usage": {"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 0},
    })
}

fn start(index: usize, block: Value) -> Value {
    json!({"type": "content_block_start", "index": index, "content_block": block})
}

fn delta(index: usize, delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": index, "delta": delta})
}

fn stop(index: usize) -> Value {
    json!({"type": "content_block_stop", "index": index})
}
