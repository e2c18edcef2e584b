//! The models, agents and commands that a server has, and the choice among them.

use serde_json::Value;
use troupe_protocol::{Catalog, Cause, Choice, Failure, Model, PLAN_MODE, Tuning};

use super::KIND;
use super::launch::READER;
use crate::failure::failure;
use crate::json::Lenient;

pub const COMPACT: &str = "compact";
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/// The server's own answers.
#[derive(Default)]
pub struct Offer {
    pub settings: Value,
    pub providers: Value,
    pub agents: Value,
    pub commands: Value,
    /// The models that were last picked in OpenCode's own interface, the newest first.
    pub recent: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Chosen {
    pub provider: String,
    pub model: String,
    pub variant: Option<String>,
    pub window: Option<u64>,
}

impl Offer {
    pub fn catalog(&self) -> Catalog {
        let default = self.default_model(self.ordinary_agent());
        let models = self.models().map(|(id, provider, model)| Model {
            is_default: default.as_ref() == Some(&id),
            name: model["name"].filled().unwrap_or(&id).into(),
            description: match is_anonymous(provider) {
                true => "Free, hosted by OpenCode".into(),
                false => provider["name"].text().into(),
            },
            efforts: efforts(model),
            id,
        });

        let choice = |entry: &Value| Choice {
            id: entry["name"].text().into(),
            description: entry["description"].text().into(),
        };
        let compact = Choice { id: COMPACT.into(), description: "Summarize the conversation so far".into() };
        Catalog {
            models: models.collect(),
            modes: self.modes().map(choice).collect(),
            commands: self.commands().map(choice).chain([compact]).collect(),
        }
    }

    /// Without a credential OpenCode would send the project to a model of its own choosing.
    pub fn is_signed_out(&self) -> bool {
        self.default_model(self.ordinary_agent()).is_none()
    }

    pub fn has_agent(&self, name: &str) -> bool {
        self.agents.list().iter().any(|agent| agent["name"] == name)
    }

    pub fn ordinary_agent(&self) -> &str {
        let mut names = self.primary_agents().map(|agent| agent["name"].text());
        match self.has_agent(READER) {
            true => READER,
            // The user's default comes first.
            false => names.find(|name| *name != PLAN_MODE).unwrap_or(PLAN_MODE),
        }
    }

    pub fn agent<'a>(&'a self, tuning: &'a Tuning) -> Result<&'a str, Failure> {
        match tuning.mode.as_deref() {
            Some(mode) if self.modes().any(|agent| agent["name"] == mode) => Ok(mode),
            Some(mode) if !self.has_agent(READER) => {
                Err(failure(KIND, Cause::Unusable, &format!("it has no agent named `{mode}`")))
            }
            _ => Ok(self.ordinary_agent()),
        }
    }

    pub fn model(&self, tuning: &Tuning, agent: &str) -> Result<Chosen, Failure> {
        let wanted = tuning.model.clone().or_else(|| self.default_model(agent));
        let wanted = wanted.ok_or_else(|| failure(KIND, Cause::SignedOut, ""))?;
        let (_, provider, model) = self.models().find(|(id, ..)| *id == wanted).ok_or_else(|| {
            let detail = format!("none of the providers that it is signed in to has the model `{wanted}`");
            failure(KIND, Cause::Provider, &detail)
        })?;
        Ok(Chosen {
            provider: provider["id"].text().into(),
            model: model["id"].text().into(),
            variant: tuning.effort.clone(),
            window: model["limit"]["context"].as_u64().filter(|window| *window > 0),
        })
    }

    pub fn has_command(&self, name: &str, arguments: &str) -> bool {
        // Arguments become part of the template, in which !`…` runs in a shell.
        let could_run = self.has_agent(READER) && arguments.contains('`');
        !could_run && self.commands().any(|command| command["name"] == name)
    }

    /// In OpenCode's own order of preference, but never an anonymous model that no setting names.
    fn default_model(&self, agent: &str) -> Option<String> {
        let id =
            |model: &Value| Some(format!("{}/{}", model["providerID"].filled()?, model["modelID"].filled()?));
        let agents = self.agents.list().iter().find(|entry| entry["name"] == agent);
        let named = agents.and_then(|agent| id(&agent["model"]));

        let mut own: Vec<_> = self.providers().filter(|provider| !is_anonymous(provider)).collect();
        own.sort_by_key(|provider| self.settings["provider"][provider["id"].text()].is_null());
        let is_own = |model: &&Value| {
            let mut providers = own.iter().filter(|provider| provider["id"] == model["providerID"]);
            providers.any(|provider| provider["models"][model["modelID"].text()].is_object())
        };
        let providers_default = |provider: &&Value| {
            let provider = provider["id"].text();
            Some(format!("{provider}/{}", self.providers["default"][provider].filled()?))
        };
        named
            .or_else(|| self.settings["model"].filled().map(Into::into))
            .or_else(|| self.recent.list().iter().find(is_own).and_then(id))
            .or_else(|| own.iter().find_map(providers_default))
    }

    fn providers(&self) -> impl Iterator<Item = &Value> {
        self.providers["providers"].list().iter()
    }

    fn models(&self) -> impl Iterator<Item = (String, &Value, &Value)> {
        self.providers().flat_map(|provider| {
            let models = provider["models"].as_object().into_iter().flatten();
            models.map(move |(id, model)| (format!("{}/{id}", provider["id"].text()), provider, model))
        })
    }

    fn primary_agents(&self) -> impl Iterator<Item = &Value> {
        self.agents.list().iter().filter(|agent| agent["mode"] != "subagent" && agent["hidden"] != true)
    }

    /// Any other agent would give the reader its tools.
    fn modes(&self) -> impl Iterator<Item = &Value> {
        let ordinary = self.ordinary_agent();
        self.primary_agents().filter(move |agent| ordinary != READER && agent["name"] != ordinary)
    }

    /// A reader gets none that runs a shell or brings another agent.
    fn commands(&self) -> impl Iterator<Item = &Value> {
        let is_plain = |command: &Value| {
            let has_no_shell = command["template"].as_str().is_some_and(|template| !template.contains('!'));
            has_no_shell && command["agent"].is_null() && command["subtask"] != true
        };
        let is_reader = self.has_agent(READER);
        self.commands
            .list()
            .iter()
            .filter(move |command| command["name"] != COMPACT && (!is_reader || is_plain(command)))
    }
}

fn is_anonymous(provider: &Value) -> bool {
    provider["id"] == "opencode" && provider["options"]["apiKey"] == "public"
}

fn efforts(model: &Value) -> Vec<String> {
    let mut names: Vec<_> =
        model["variants"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect();
    names.sort_by_key(|name| EFFORTS.iter().position(|effort| effort == name).unwrap_or(EFFORTS.len()));
    names
}
