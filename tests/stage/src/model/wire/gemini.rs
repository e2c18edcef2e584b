//! Google's Gemini API.

use serde_json::{Value, json};

use super::{
    Beat, Block, CACHED_TOKENS, Entry, Header, INPUT_TOKENS, OUTPUT_TOKENS, Voice, Wire, list, texts,
};

pub(super) struct Gemini;

impl Wire for Gemini {
    fn entries(&self, request: &Value) -> Vec<Entry> {
        let mut entries = Vec::new();
        for content in list(&request["contents"]) {
            let parts = list(&content["parts"]);
            if content["role"] == "model" {
                entries.push(Entry::reply(parts.iter().map(|part| &part["functionCall"]["id"])));
            } else {
                let results = parts.iter().filter_map(|part| part.get("functionResponse"));
                entries.extend(results.map(|result| Entry::ToolResult(result["response"].to_string())));
                entries.extend(texts(&content["parts"]).map(Entry::Prompt));
            }
        }
        entries
    }

    fn events(&self, header: &Header, beat: Beat) -> Vec<Value> {
        match beat {
            // Each part of a thought counts as a thought of its own, so it is sent whole.
            Beat::Close(Block { voice: Voice::Thinking, .. }, text) => {
                vec![chunk(json!({"text": text, "thought": true}))]
            }
            Beat::Word(Block { voice: Voice::Text, .. }, word) => vec![chunk(json!({"text": word}))],
            Beat::Tool { call, .. } => {
                vec![chunk(json!({"functionCall": {"id": header.id, "name": call.name, "args": call.input}}))]
            }
            Beat::End => vec![self.whole(header, "")],
            Beat::Start | Beat::Open(_) | Beat::Word(..) | Beat::Close(..) => Vec::new(),
        }
    }

    fn whole(&self, _header: &Header, text: &str) -> Value {
        let mut last = chunk(json!({"text": text}));
        last["candidates"][0]["finishReason"] = "STOP".into();
        last["usageMetadata"] = json!({
            "promptTokenCount": INPUT_TOKENS, "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS, "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        last
    }
}

fn chunk(part: Value) -> Value {
    json!({"candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}}]})
}
