//! Claude Code's models, commands and skills, from its reply to the greeting.

use serde_json::Value;
use troupe_protocol::{Catalog, Choice, Model, PLAN_MODE};

use crate::json::Lenient;

/// Built-in commands that a picker replaces, or that serve only Claude's own terminal.
const UNLISTED: [&str; 7] =
    ["model", "effort", "color", "focus", "heapdump", "workflow-launch-exec", "__remote-workflow"];

pub fn catalog(greeting: &Value) -> Catalog {
    let model = |model: &Value| Model {
        id: model["value"].text().into(),
        name: model["displayName"].text().into(),
        description: model["description"].text().into(),
        efforts: model["supportedEffortLevels"].list().iter().map(|effort| effort.text().into()).collect(),
        is_default: model["value"] == "default",
    };
    let plan = Choice { id: PLAN_MODE.into(), description: "Propose a plan before changing anything".into() };
    Catalog {
        models: greeting["models"].list().iter().map(model).collect(),
        modes: vec![plan],
        commands: commands(&greeting["commands"]),
    }
}

pub fn commands(list: &Value) -> Vec<Choice> {
    let listed = (list.list().iter())
        .filter(|command| command["builtin"] != true || !UNLISTED.contains(&command["name"].text()));
    listed
        .map(|command| Choice {
            id: command["name"].text().into(),
            description: command["description"].text().into(),
        })
        .collect()
}
