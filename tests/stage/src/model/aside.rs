//! Requests that engines make beside the conversation: for a title, a summary or the choice of a model.

use serde_json::{Value, json};

use crate::{Conversation, Engine, Step, step};

/// The answer, if the request is one of those. They play no script.
pub(super) fn answer(conversation: &Conversation, request: &Value) -> Option<Step> {
    if let Some(forced) = request["tool_choice"]["function"]["name"].as_str() {
        let tool = request["tools"].as_array()?.iter().find(|tool| tool["function"]["name"] == forced)?;
        return Some(step().native(forced, simplest(&tool["function"]["parameters"])));
    }
    if let Some(schema) = request["generationConfig"].get("responseJsonSchema") {
        return Some(step().say(simplest(schema).to_string()));
    }
    // Codex declares its tools among the messages.
    (conversation.engine != Engine::Codex && conversation.tools.is_empty())
        .then(|| step().say("Scripted words"))
}

fn simplest(schema: &Value) -> Value {
    if let Some(first) = schema["enum"].get(0) {
        return first.clone();
    }
    match schema["type"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "object" => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties.map(|(name, schema)| (name, simplest(schema))).collect()
        }
        "array" => json!([]),
        "boolean" => false.into(),
        "integer" | "number" => 0.into(),
        _ => "Scripted words".into(),
    }
}
