//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{
    Beat, Block, CACHED_TOKENS, Entry, Header, INPUT_TOKENS, OUTPUT_TOKENS, REASONING_TOKENS, Voice, Wire,
    list, texts,
};

pub(super) struct Completions;

impl Wire for Completions {
    fn entries(&self, request: &Value) -> Vec<Entry> {
        let mut entries = Vec::new();
        for message in list(&request["messages"]) {
            match message["role"].as_str() {
                Some("assistant") => {
                    entries.push(Entry::reply(list(&message["tool_calls"]).iter().map(|call| &call["id"])))
                }
                Some("user") => entries.extend(texts(&message["content"]).map(Entry::Prompt)),
                Some("tool") => entries.push(Entry::ToolResult(texts(&message["content"]).collect())),
                _ => {}
            }
        }
        entries
    }

    fn events(&self, header: &Header, beat: Beat) -> Vec<Value> {
        let chunk = |delta: Value| {
            json!({
                "id": format!("chatcmpl-{}", header.id), "object": "chat.completion.chunk", "created": 0,
                "model": header.model, "choices": [{"index": 0, "delta": delta, "finish_reason": null}],
            })
        };
        match beat {
            Beat::Start => vec![chunk(json!({"role": "assistant"}))],
            Beat::Open(_) | Beat::Close(..) => Vec::new(),
            Beat::Word(Block { voice: Voice::Thinking, .. }, word) => {
                vec![chunk(json!({"reasoning_content": word}))]
            }
            Beat::Word(Block { voice: Voice::Text, .. }, word) => vec![chunk(json!({"content": word}))],
            Beat::Tool { call, .. } => vec![chunk(json!({"tool_calls": [{
                "index": 0, "id": format!("call_{}", header.id), "type": "function",
                "function": {"name": call.name, "arguments": call.input.to_string()},
            }]}))],
            Beat::End => {
                let mut last = chunk(json!({}));
                last["choices"][0]["finish_reason"] =
                    if header.calls_tool { "tool_calls" } else { "stop" }.into();
                last["usage"] = usage();
                vec![last, "[DONE]".into()]
            }
        }
    }

    fn whole(&self, header: &Header, text: &str) -> Value {
        json!({
            "id": format!("chatcmpl-{}", header.id), "object": "chat.completion", "created": 0, "model": header.model,
            "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": usage(),
        })
    }
}

fn usage() -> Value {
    json!({
        "prompt_tokens": INPUT_TOKENS, "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS, "completion_tokens_details": {"reasoning_tokens": REASONING_TOKENS},
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    })
}
