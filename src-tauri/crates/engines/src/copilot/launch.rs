//! How Copilot is started, and the options that confine its session.

use serde_json::{Value, json};
use troupe_process::Spawn;
use troupe_protocol::{Access, Cause, Failure};

use super::COPILOT;
use super::machine::Copilot;
use super::provider::{Providers, is_offline};
use super::tools::EDITING;
use crate::Launch;
use crate::failure::failure;
use crate::json::with;
use crate::machine::Prepared;

/// All that a sealed session has. Its sub-agents inherit the list.
const HARMLESS: [&str; 14] = [
    "view",
    "grep",
    "rg",
    "glob",
    "web_fetch",
    "web_search",
    "skill",
    "sql",
    "ask_user",
    "exit_plan_mode",
    "task",
    "read_agent",
    "write_agent",
    "list_agents",
];

pub async fn prepare(spawn: Spawn, launch: Launch) -> Result<Prepared, Failure> {
    let providers = Providers::read(&spawn.environment, launch.tuning.model.as_deref()).await;
    let providers = providers.map_err(|why| failure(COPILOT, Cause::Unusable, &why))?;
    if providers.is_empty() && is_offline(&spawn.environment) {
        return Err(failure(COPILOT, Cause::SignedOut, ""));
    }
    Ok((serving(spawn), Box::new(Copilot::new(launch, providers))))
}

pub fn serving(mut spawn: Spawn) -> Spawn {
    spawn.args.extend(["--headless", "--no-auto-update", "--stdio"].map(Into::into));
    // The first also makes Copilot trust the folder, and so start the repository's MCP servers.
    spawn.environment = spawn.environment.without("COPILOT_ALLOW_ALL").without("COPILOT_ASSISTED_APPROVAL");
    spawn
}

/// A reader without a fence, which nothing but the session's options keeps from writing.
pub fn is_sealed(launch: &Launch) -> bool {
    launch.access == Access::ReadOnly && launch.fence.is_none()
}

/// The options for both a new and a resumed session.
pub fn session(launch: &Launch, is_trusted: bool) -> Value {
    let mut options = json!({
        "clientName": "troupe",
        "workingDirectory": launch.workdir.to_string_lossy(),
        "streaming": true,
        "includeSubAgentStreamingEvents": true,
        "requestPermission": true,
        "requestExitPlanMode": true,
        "requestUserInput": true,
        // The other variant has one question at a time, and no multiple choice.
        "requestElicitation": true,
        "askUserVariant": "elicitation",
        "enableConfigDiscovery": true,
        // Left to itself, the server runs the hooks of a repository that the user has never trusted.
        "enableFileHooks": is_trusted,
        "mcpOAuthTokenStorage": "persistent",
        // A managed rule outranks saved approvals, and hooks that approve.
        "managedSettings": { "permissions": {
            "ask": ["Shell", "PowerShell", "Write", "Mcp(*)"],
            "disableBypassPermissionsMode": "disable",
            "disableAssistedPermissionsMode": true,
        } },
    });
    if let Some(instructions) = &launch.instructions {
        options = with(options, "systemMessage", json!({ "mode": "append", "content": instructions }));
    }

    let built_in = |names: &[&str]| names.iter().map(|name| format!("builtin:{name}")).collect::<Vec<_>>();
    match launch.access {
        // It would start the language servers that the repository names.
        Access::Write if !is_trusted && launch.fence.is_none() => {
            with(options, "excludedTools", built_in(&["lsp"]))
        }
        Access::Write => options,
        Access::ReadOnly if is_sealed(launch) => {
            with(with(options, "enableConfigDiscovery", false), "availableTools", built_in(&HARMLESS))
        }
        Access::ReadOnly => with(options, "excludedTools", built_in(&EDITING)),
    }
}
