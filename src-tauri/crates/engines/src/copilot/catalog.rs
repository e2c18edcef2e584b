//! The models, commands and allowances that Copilot offers.

use serde_json::Value;
use troupe_protocol::{Catalog, Choice, Limit, Model, PLAN_MODE};

use crate::json::{Lenient, rfc_3339};

pub const COMPACT: &str = "compact";

/// Copilot's other commands grant permissions, change the user's settings, or start turns of their own.
const BUILT_IN: [&str; 10] = [
    COMPACT,
    "blame",
    "chronicle",
    "context",
    "env",
    "init",
    "research",
    "review",
    "security-review",
    "usage",
];

/// Copilot knows nothing of a custom provider's model, and passes any effort on.
const USUAL_EFFORTS: [&str; 3] = ["low", "medium", "high"];

pub fn catalog(listed: &[Value], default_model: Option<&str>, commands: &[Choice]) -> Catalog {
    let usable = listed.iter().filter(|model| model["policy"]["state"] != "disabled");
    let mut models: Vec<_> = usable.filter_map(|listed| model(listed, default_model)).collect();
    if let Some(id) = default_model.filter(|_| listed.is_empty()) {
        let efforts = USUAL_EFFORTS.map(String::from).into();
        models.push(Model {
            id: id.into(),
            name: id.into(),
            description: String::new(),
            efforts,
            is_default: true,
        });
    }

    let plan =
        Choice { id: PLAN_MODE.into(), description: "Proposes a plan before it changes anything".into() };
    Catalog { models, modes: vec![plan], commands: commands.into() }
}

fn model(listed: &Value, default_model: Option<&str>) -> Option<Model> {
    let id = listed["id"].filled()?;
    // A session lists its models as GitHub's service describes them, and the server in words of its own.
    let efforts =
        [&listed["supportedReasoningEfforts"], &listed["capabilities"]["supports"]["reasoning_effort"]];
    let efforts =
        efforts.into_iter().find(|efforts| efforts.is_array()).map(Lenient::list).unwrap_or_default();
    let mut efforts: Vec<_> = efforts.iter().map(|effort| effort.text().into()).collect();
    // A model of the user's own registry is called `provider/model`.
    if efforts.is_empty() && id.contains('/') {
        efforts = USUAL_EFFORTS.map(String::from).into();
    }
    Some(Model {
        id: id.into(),
        name: listed["name"].filled().unwrap_or(id).into(),
        description: listed["vendor"].text().into(),
        efforts,
        is_default: default_model.map_or(listed["is_chat_default"] == true, |default| default == id),
    })
}

pub fn commands(listed: &[Value]) -> Vec<Choice> {
    let offered = listed.iter().filter(|it| it["kind"] == "skill" || BUILT_IN.contains(&it["name"].text()));
    offered
        .map(|it| Choice { id: it["name"].text().into(), description: it["description"].text().into() })
        .collect()
}

pub fn limits(snapshots: &Value) -> Vec<Limit> {
    let limit = |(name, quota): (&String, &Value)| {
        let remaining =
            quota["remainingPercentage"].as_f64().filter(|_| quota["isUnlimitedEntitlement"] != true)?;
        Some(Limit {
            name: name.replace('_', " "),
            window_minutes: None,
            used_percent: (100.0 - remaining).clamp(0.0, 100.0),
            resets_at: rfc_3339(&quota["resetDate"]),
        })
    };
    snapshots.as_object().into_iter().flatten().filter_map(limit).collect()
}
