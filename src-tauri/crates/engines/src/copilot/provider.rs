//! The user's own model providers. Copilot's terminal reads them from variables and from `providers.json`;
//! its server reads neither, and has to be told.

use std::io::ErrorKind;
use std::path::PathBuf;

use serde_json::{Map, Value, json};
use troupe_process::Environment;

use crate::json::{Lenient, with};

/// The fields of a provider, by their variables' names after `COPILOT_PROVIDER_`.
const TEXTS: [(&str, &str); 7] = [
    ("BASE_URL", "baseUrl"),
    ("TYPE", "type"),
    ("API_KEY", "apiKey"),
    ("API_KEY_COMMAND", "apiKeyCommand"),
    ("BEARER_TOKEN", "bearerToken"),
    ("WIRE_API", "wireApi"),
    ("TRANSPORT", "transport"),
];
/// These describe the configured model, and no other.
const MODEL_TEXTS: [(&str, &str); 2] = [("MODEL_ID", "modelId"), ("WIRE_MODEL", "wireModel")];
const NUMBERS: [(&str, &str); 2] =
    [("MAX_PROMPT_TOKENS", "maxPromptTokens"), ("MAX_OUTPUT_TOKENS", "maxOutputTokens")];

/// Has no `Debug`, because it holds keys.
#[derive(Default)]
pub struct Providers {
    /// The one that replaces GitHub's.
    pub sole: Option<Value>,
    /// The `providers` and `models` that stand beside GitHub's.
    pub registry: Value,
    /// The model that the variables choose.
    pub model: Option<String>,
}

impl Providers {
    /// `chosen` is the model that the conversation is to use, if it is not the configured one.
    pub async fn read(environment: &Environment, chosen: Option<&str>) -> Result<Self, String> {
        let providers = Self::of_variables(environment, chosen);
        let path = variable(environment, "COPILOT_PROVIDERS_CONFIG").map(PathBuf::from);
        let path = path.or_else(|| Some(home(environment)?.join("providers.json")));
        let Some(path) = path.filter(|_| providers.sole.is_none()) else { return Ok(providers) };

        let registry = match tokio::fs::read(&path).await {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| error.to_string()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Value::Null),
            Err(error) => Err(error.to_string()),
        };
        let registry = registry.map_err(|why| format!("{} cannot be read ({why})", path.display()))?;
        Ok(Self { registry, ..providers })
    }

    pub fn of_variables(environment: &Environment, chosen: Option<&str>) -> Self {
        let setting = |name: &str| variable(environment, &format!("COPILOT_PROVIDER_{name}"));
        let model = variable(environment, "COPILOT_MODEL").or_else(|| setting("MODEL_ID"));
        let is_configured_model = chosen.is_none_or(|chosen| Some(chosen) == model);

        let mut fields = Map::new();
        for (name, field) in TEXTS.into_iter().chain(MODEL_TEXTS.into_iter().filter(|_| is_configured_model))
        {
            fields.extend(setting(name).map(|text| (field.into(), text.into())));
        }
        for (name, field) in NUMBERS {
            let number = setting(name).and_then(|number| number.parse::<u64>().ok());
            fields.extend(number.map(|number| (field.into(), number.into())));
        }
        fields.extend(
            setting("AZURE_API_VERSION").map(|version| ("azure".into(), json!({ "apiVersion": version }))),
        );
        fields.extend(setting("HEADERS").map(|lines| ("headers".into(), headers(lines))));

        let sole = fields.contains_key("baseUrl").then_some(fields.into());
        Self { sole, registry: Value::Null, model: model.map(String::from) }
    }

    /// The model for a user who has no GitHub login.
    pub fn first_registered(&self) -> Option<String> {
        let model = &self.registry["models"][0];
        Some(format!("{}/{}", model["provider"].filled()?, model["id"].filled()?))
    }

    pub fn is_empty(&self) -> bool {
        self.sole.is_none() && self.first_registered().is_none()
    }

    pub fn added_to(&self, session: Value) -> Value {
        match &self.sole {
            Some(provider) => with(session, "provider", provider.clone()),
            None if self.first_registered().is_none() => session,
            None => ["providers", "models"]
                .into_iter()
                .fold(session, |session, name| with(session, name, self.registry[name].clone())),
        }
    }
}

/// Copilot then has no login, and refuses to start without a provider.
pub fn is_offline(environment: &Environment) -> bool {
    variable(environment, "COPILOT_OFFLINE") == Some("true")
}

/// Where Copilot keeps its settings and sessions.
pub fn home(environment: &Environment) -> Option<PathBuf> {
    variable(environment, "COPILOT_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(environment.home()?.join(".copilot")))
}

fn variable<'a>(environment: &'a Environment, name: &str) -> Option<&'a str> {
    Some(environment.get(name)?.to_str()?.trim()).filter(|value| !value.is_empty())
}

fn headers(lines: &str) -> Value {
    let pairs = lines.split("\\n").flat_map(str::lines).filter_map(|line| line.split_once(':'));
    pairs.map(|(name, value)| (name.trim(), value.trim())).collect()
}
