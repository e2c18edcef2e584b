//! The settings of Codex's thread and turns. They are given by request, and never written to its files.

use std::path::Path;

use serde_json::{Map, Value, json};
use troupe_process::Spawn;
use troupe_protocol::{Access, Approval};

use super::machine::Codex;
use crate::Launch;
use crate::machine::Prepared;
use crate::start::OwnSandbox;

/// Everything that runs a program outside Codex's sandbox, or a command inside it.
const RUNS_PROGRAMS: [&str; 6] = ["shell_tool", "hooks", "plugins", "apps", "browser_use", "computer_use"];

pub fn prepare(spawn: Spawn, launch: Launch, own_sandbox: OwnSandbox) -> Prepared {
    (serving(spawn), Box::new(Codex::new(launch, own_sandbox)))
}

pub fn serving(mut spawn: Spawn) -> Spawn {
    spawn.args.push("app-server".into());
    spawn
}

#[derive(Clone, Copy, PartialEq)]
pub enum Confinement {
    /// No shell, hooks or MCP servers, and patches are refused.
    Sealed,
    /// Commands run unasked in a sandbox that cannot write, and cannot ask to leave it.
    Reading,
    /// Commands and patches run unasked in a sandbox that writes only in the workdir, and may ask to leave it.
    Workspace,
    /// Every command and patch asks first.
    Asking,
}

impl Confinement {
    pub fn of(launch: &Launch, own_sandbox: OwnSandbox) -> Self {
        match (launch.access, &launch.fence, launch.approval) {
            (Access::ReadOnly, None, _) => Self::Sealed,
            (_, Some(_), _) if own_sandbox == OwnSandbox::Unavailable => Self::Asking,
            (Access::ReadOnly, Some(_), _) => Self::Reading,
            (Access::Write, _, Approval::Edits) => Self::Workspace,
            (Access::Write, _, Approval::Ask | Approval::All) => Self::Asking,
        }
    }
}

/// `user_config` is Codex's effective configuration, which only a sealed thread needs.
pub fn thread(launch: &Launch, confinement: Confinement, codex_home: &Path, user_config: &Value) -> Value {
    let mut config = json!({
        "tools.update_plan.enabled": true,
        "features.default_mode_request_user_input": true,
        "suppress_unstable_features_warning": true,
    });
    let mut params = json!({
        "cwd": launch.workdir.to_string_lossy(),
        "model": launch.tuning.model,
        "developerInstructions": launch.instructions,
        "approvalsReviewer": "user",
        "approvalPolicy": match confinement {
            Confinement::Sealed | Confinement::Reading => "never",
            Confinement::Workspace => "on-request",
            Confinement::Asking => "untrusted",
        },
    });

    if confinement == Confinement::Reading {
        // A user's allow rule lifts the sandbox from a command, unless the profile denies some existing file.
        let denied = codex_home.join("installation_id");
        config["default_permissions"] = "troupe-read-only".into();
        config["permissions.troupe-read-only"] =
            json!({ "filesystem": { ":root": "read", denied.to_string_lossy(): "deny" } });
    } else {
        // Starting with more would make Codex mark the project as trusted in the user's `config.toml`.
        params["sandbox"] = "read-only".into();
    }

    if confinement == Confinement::Sealed {
        for feature in RUNS_PROGRAMS {
            config[format!("features.{feature}")] = false.into();
        }
        let servers = user_config["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
        config["mcp_servers"] = servers.map(|name| (name, json!({ "enabled": false }))).collect();
        config["notify"] = json!([]);
    }

    if let Some(id) = &launch.resume {
        params["threadId"] = id.as_str().into();
        params["excludeTurns"] = true.into();
    }
    params["config"] = config;
    params
}

pub fn turn(launch: &Launch, confinement: Confinement, thread: &str, prompt: &str) -> Value {
    let sandbox = match confinement {
        Confinement::Sealed | Confinement::Reading => Value::Null,
        Confinement::Workspace => json!({ "type": "workspaceWrite" }),
        // In its own sandbox an allowed command could still fail, and in the fence it needs none.
        Confinement::Asking if launch.fence.is_some() => {
            json!({ "type": "externalSandbox", "networkAccess": "enabled" })
        }
        // An allowed command runs in this sandbox, so it must be able to do the usual things there.
        Confinement::Asking => json!({ "type": "workspaceWrite", "networkAccess": true }),
    };
    json!({
        "threadId": thread,
        "input": input(prompt),
        "effort": launch.tuning.effort,
        "summary": "auto",
        "sandboxPolicy": sandbox,
    })
}

pub fn input(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}
