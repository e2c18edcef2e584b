//! The models, efforts, modes and commands that an agent offers, in the old and the new form of the protocol.

use agent_client_protocol::v1::schema::{
    SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory as Category,
    SessionConfigSelectOptions, SessionModeState,
};
use serde::Deserialize;
use serde_json::Value;
use troupe_protocol::{Catalog, Choice, Model, PLAN_MODE};

use crate::json::Lenient;

const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(Default)]
pub struct Offers {
    pub models: Picker,
    pub efforts: Picker,
    pub modes: Picker,
    /// The model of a session that was given none.
    pub default_model: Option<String>,
    /// Absent until the agent has listed them.
    pub commands: Option<Vec<Choice>>,
}

#[derive(Default)]
pub struct Picker {
    /// The config option that sets it. Without one it has a method of its own.
    pub option: Option<String>,
    pub current: Option<String>,
    pub entries: Vec<Entry>,
}

#[derive(Default)]
pub struct Entry {
    pub id: String,
    pub name: String,
    pub description: String,
    /// A model's own, where the agent tells them before that model is chosen.
    pub efforts: Vec<String>,
}

impl Offers {
    /// Reads the reply that opened a session, or one that changed an option.
    pub fn read(&mut self, reply: &Value) {
        // The crate's types no longer have this list, which is the only one that some agents give.
        if let Some(models) = reply.get("models") {
            let entry = |model: &Value| Entry {
                id: model["modelId"].text().into(),
                name: model["name"].text().into(),
                description: model["description"].text().into(),
                efforts: (model["_meta"]["reasoningEfforts"].list().iter())
                    .map(|effort| effort["value"].text().into())
                    .collect(),
            };
            self.models.entries = models["availableModels"].list().iter().map(entry).collect();
            self.models.current = models["currentModelId"].filled().map(Into::into);
        }
        if let Ok(modes) = SessionModeState::deserialize(&reply["modes"]) {
            let ids = modes.available_modes.iter().map(|mode| mode.id.to_string());
            self.modes.entries = ids.map(|id| Entry { id, ..Entry::default() }).collect();
            self.modes.current = Some(modes.current_mode_id.to_string());
        }
        if let Some(options) = reply["configOptions"].as_array() {
            self.configure(options.iter().filter_map(|option| SessionConfigOption::deserialize(option).ok()));
        }
        self.default_model = self.default_model.take().or_else(|| self.models.current.clone());
    }

    /// `options` are all that there are: a model without efforts has no option for them.
    pub fn configure(&mut self, options: impl IntoIterator<Item = SessionConfigOption>) {
        self.efforts = Picker::default();
        for option in options {
            let picker = match option.category {
                Some(Category::Model) => &mut self.models,
                Some(Category::ThoughtLevel) => &mut self.efforts,
                Some(Category::Mode) => &mut self.modes,
                _ => continue,
            };
            let SessionConfigKind::Select(select) = option.kind else { continue };
            let values = match select.options {
                SessionConfigSelectOptions::Ungrouped(values) => values,
                SessionConfigSelectOptions::Grouped(groups) => {
                    groups.into_iter().flat_map(|group| group.options).collect()
                }
                _ => continue,
            };
            picker.option = Some(option.id.to_string());
            picker.current = Some(select.current_value.to_string());
            for value in values {
                let (id, description) = (value.value.to_string(), value.description.unwrap_or_default());
                if !picker.has(&id) {
                    picker.entries.push(Entry { id, name: value.name, description, efforts: Vec::new() });
                }
            }
        }
    }

    pub fn is_planning(&self) -> bool {
        self.modes.current.as_deref().is_some_and(|id| is_named(id, PLAN_MODE))
    }

    /// The agent's id for plan mode.
    pub fn plan_mode(&self) -> Option<&str> {
        self.mode_named(PLAN_MODE)
    }

    /// The mode that asks, which the user's settings may not start in.
    pub fn ordinary_mode(&self) -> Option<&str> {
        let first =
            self.modes.entries.iter().map(|mode| mode.id.as_str()).find(|id| !is_named(id, PLAN_MODE));
        self.mode_named("default").or(first.filter(|_| self.is_planning()))
    }

    fn mode_named(&self, name: &str) -> Option<&str> {
        self.modes.entries.iter().map(|mode| mode.id.as_str()).find(|id| is_named(id, name))
    }

    /// Nothing says which of an agent's other modes approve tools, so only plan mode is offered.
    pub fn catalog(&self) -> Catalog {
        let model = |entry: &Entry| {
            let mut efforts = entry.efforts.clone();
            if efforts.is_empty() && self.models.current.as_ref() == Some(&entry.id) {
                efforts = self.efforts.entries.iter().map(|effort| effort.id.clone()).collect();
            }
            efforts.sort_by_key(|effort| EFFORTS.iter().position(|known| known == effort));
            Model {
                id: entry.id.clone(),
                name: entry.name.clone(),
                description: entry.description.clone(),
                efforts,
                is_default: self.default_model.as_ref() == Some(&entry.id),
            }
        };
        let plan =
            Choice { id: PLAN_MODE.into(), description: "Proposes a plan before it changes files".into() };
        Catalog {
            models: self.models.entries.iter().map(model).collect(),
            modes: self.plan_mode().map(|_| plan).into_iter().collect(),
            commands: self.commands.clone().unwrap_or_default(),
        }
    }
}

impl Picker {
    pub fn has(&self, id: &str) -> bool {
        self.entries.iter().any(|entry| entry.id == id)
    }
}

/// Some agents make a mode's id an address that ends in `#name`.
fn is_named(id: &str, name: &str) -> bool {
    id.rsplit('#').next() == Some(name)
}
