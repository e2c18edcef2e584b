//! Reads plans, and finds what is wrong with them.

mod problems;
mod rolemux;

use serde::de::IgnoredAny;
use troupe_protocol::{EngineId, Plan};

pub use problems::{MAX_TASKS, problems};

use crate::document;

/// Reads our own format or RoleMux's.
pub fn parse_manifest(text: &str) -> Result<Plan, String> {
    let keys: std::collections::HashMap<String, IgnoredAny> = document::parse(text)?;
    if keys.contains_key("subtasks") {
        return document::parse::<rolemux::Manifest>(text)?.into_plan().map(normalized);
    }
    document::parse(text).map(normalized)
}

/// Gives roles and engines their one spelling.
pub fn normalized(mut plan: Plan) -> Plan {
    for task in &mut plan.tasks {
        task.role = role_name(&task.role);
        task.engine = task.engine.as_ref().map(engine_id);
    }
    plan
}

pub fn role_name(name: &str) -> String {
    match name.trim().to_lowercase() {
        name if name == "builder" => "coder".to_owned(),
        name => name,
    }
}

pub fn engine_id(id: &EngineId) -> EngineId {
    EngineId(id.as_str().trim().to_lowercase())
}
