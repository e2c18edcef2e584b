//! Codex's models, skills and commands. Its server knows no slash commands, so they are turned into calls here.

use serde_json::{Value, json};
use troupe_protocol::{Catalog, Choice, Model, PLAN_MODE};

use crate::Prompt;
use crate::json::Lenient;

const COMMANDS: [(&str, &str); 3] = [
    ("compact", "Summarize the conversation to free its context"),
    ("clear", "Go on with an empty context"),
    ("review", "Review the uncommitted changes, or what you describe"),
];

/// What a prompt asks of Codex.
pub enum Action {
    /// With the input of a turn.
    Say(Value),
    Compact,
    Clear,
    /// With the review's target.
    Review(Value),
}

/// `configured` is the model that the user's settings name.
pub fn catalog(models: &[Value], skills: &[Value], configured: Option<&str>) -> Catalog {
    let model = |model: &Value| Model {
        id: model["model"].text().into(),
        name: model["displayName"].text().into(),
        description: model["description"].text().into(),
        efforts: (model["supportedReasoningEfforts"].list().iter())
            .map(|effort| effort["reasoningEffort"].text().into())
            .collect(),
        is_default: configured.map_or(model["isDefault"] == true, |id| model["model"] == id),
    };
    let mut models: Vec<_> = models.iter().map(model).collect();
    // The list is OpenAI's, also for a provider of the user's own.
    if let Some(id) = configured.filter(|_| !models.iter().any(|model| model.is_default)) {
        let (description, efforts) = Default::default();
        models.insert(0, Model { id: id.into(), name: id.into(), description, efforts, is_default: true });
    }

    let choice = |(id, description): (&str, &str)| Choice { id: id.into(), description: description.into() };
    let skills = skills.iter().map(|skill| (skill["name"].text(), skill["description"].text()));
    let skills = skills.filter(|(name, _)| COMMANDS.iter().all(|(command, _)| command != name));
    Catalog {
        models,
        modes: vec![choice((PLAN_MODE, "Propose a plan before changing anything"))],
        commands: COMMANDS.into_iter().chain(skills).map(choice).collect(),
    }
}

/// From the reply to `skills/list`.
pub fn enabled_skills(listed: &Value) -> Vec<Value> {
    listed["data"][0]["skills"].list().iter().filter(|skill| skill["enabled"] != false).cloned().collect()
}

pub fn action(Prompt { text, images }: Prompt, skills: &[Value]) -> Action {
    let command = text.strip_prefix('/').unwrap_or_default();
    let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    let mut input = match (name, skills.iter().find(|skill| skill["name"] == name)) {
        ("compact", _) => return Action::Compact,
        ("clear", _) => return Action::Clear,
        ("review", _) if arguments.trim().is_empty() => {
            return Action::Review(json!({ "type": "uncommittedChanges" }));
        }
        ("review", _) => return Action::Review(json!({ "type": "custom", "instructions": arguments })),
        (_, Some(skill)) => {
            vec![
                words(&format!("${command}")),
                json!({ "type": "skill", "name": name, "path": skill["path"] }),
            ]
        }
        _ if text.is_empty() => Vec::new(),
        _ => vec![words(&text)],
    };
    input.extend(images.iter().map(
        |image| json!({ "type": "image", "url": format!("data:{};base64,{}", image.media_type, image.data) }),
    ));
    Action::Say(input.into())
}

/// One part of a turn's input.
pub fn words(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
