//! A form, from Copilot's question tool or from an MCP server, as one question for each field.

use serde_json::{Value, json};
use troupe_protocol::{Question, QuestionOption};

use crate::json::Lenient;

pub struct Form {
    /// And not from an MCP server, which would check the answer against its schema.
    pub is_from_model: bool,
    message: String,
    fields: Vec<(String, Value)>,
}

impl Form {
    pub fn new(request: &Value) -> Self {
        let fields = request["requestedSchema"]["properties"].as_object().cloned().unwrap_or_default();
        let mut fields: Vec<_> = fields.into_iter().collect();
        if fields.is_empty() {
            fields.push(("answer".into(), Value::Null));
        }
        Self {
            is_from_model: request["elicitationSource"].is_null(),
            message: request["message"].text().into(),
            fields,
        }
    }

    pub fn questions(&self) -> Vec<Question> {
        let question = |(position, (name, field)): (usize, &(String, Value))| {
            let title = field["title"].filled().or((self.fields.len() > 1).then_some(name));
            let message = (position == 0).then_some(self.message.as_str());
            let mut lines: Vec<_> =
                [message, title, field["description"].filled()].into_iter().flatten().collect();
            lines.retain(|line| !line.is_empty());
            lines.dedup();

            let option = |(label, _)| QuestionOption { label, description: String::new() };
            let options = options(field).into_iter().map(option).collect();
            Question { text: lines.join("\n"), options, multiple: field["type"] == "array" }
        };
        self.fields.iter().enumerate().map(question).collect()
    }

    pub fn filled_in(&self, answers: &[Vec<String>]) -> Value {
        let entry = |((name, field), answers): (&(String, Value), &Vec<String>)| {
            let mut values = answers.iter().map(|answer| value(field, answer));
            Some((name.clone(), if field["type"] == "array" { values.collect() } else { values.next()? }))
        };
        self.fields.iter().zip(answers).filter_map(entry).collect()
    }
}

/// Each label with the value that it stands for.
fn options(field: &Value) -> Vec<(String, Value)> {
    if field["type"] == "boolean" {
        return vec![("Yes".into(), json!(true)), ("No".into(), json!(false))];
    }
    let field = field.get("items").unwrap_or(field);
    let plain = field["enum"]
        .list()
        .iter()
        .enumerate()
        .map(|(position, value)| (&field["enumNames"][position], value));
    let titled =
        field["oneOf"].list().iter().chain(field["anyOf"].list()).map(|it| (&it["title"], &it["const"]));
    plain
        .chain(titled)
        .map(|(label, value)| (label.filled().unwrap_or(value.text()).into(), value.clone()))
        .collect()
}

fn value(field: &Value, answer: &str) -> Value {
    let chosen = options(field).into_iter().find(|(label, _)| label == answer).map(|(_, value)| value);
    let number = answer.trim().parse().ok().filter(|_| matches!(field["type"].text(), "number" | "integer"));
    chosen.or(number.map(Value::Number)).unwrap_or_else(|| answer.into())
}
