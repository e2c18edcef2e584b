//! The settings of Codex's thread and turns. They are given by request, and never written to its files.

use serde_json::{Map, Value, json};
use troupe_process::Spawn;
use troupe_protocol::{Access, Approval, PLAN_MODE};

use super::machine::Codex;
use super::reading;
use super::setup::Setup;
use crate::Launch;
use crate::json::Lenient;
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
    /// No shell, hooks or MCP servers, and patches are refused. Files are read through [`reading`].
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

    pub fn may_write(self) -> bool {
        matches!(self, Self::Workspace | Self::Asking)
    }
}

pub fn is_planning(launch: &Launch) -> bool {
    launch.tuning.mode.as_deref() == Some(PLAN_MODE)
}

pub fn thread(Setup { launch, confinement, codex_home, config: user_config, .. }: &Setup) -> Value {
    let confinement = *confinement;
    // The role's prompt would replace the user's own instructions.
    let instructions =
        launch.instructions.as_ref().map(|role| match user_config["developer_instructions"].filled() {
            Some(own) => format!("{own}\n\n{role}"),
            None => role.clone(),
        });
    let mut config = json!({
        "tools.update_plan.enabled": true,
        "features.default_mode_request_user_input": true,
        "suppress_unstable_features_warning": true,
    });
    let mut params = json!({
        "cwd": launch.workdir.to_string_lossy(),
        "model": launch.tuning.model,
        "developerInstructions": instructions,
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
        // A sub-agent does not get the reading tools, and so could see nothing.
        config["agents.enabled"] = false.into();
        if launch.resume.is_none() {
            params["dynamicTools"] = reading::declarations();
        }
    }

    if let Some(id) = &launch.resume {
        params["threadId"] = id.as_str().into();
        params["excludeTurns"] = true.into();
        // Unless something is named, Codex goes back to the model and the effort that the thread last had.
        params["modelProvider"] = user_config["model_provider"].filled().unwrap_or("openai").into();
    }
    params["config"] = config;
    params
}

pub fn turn(setup: &Setup, input: Value) -> Value {
    let Setup { launch, confinement, config, opened, .. } = setup;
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

    // The mode outlasts a resume, so it is always named. Its settings outrank the turn's own.
    let (mode, own_effort) = match is_planning(launch) {
        true => ("plan", config["plan_mode_reasoning_effort"].filled()),
        false => ("default", None),
    };
    let effort = launch.tuning.effort.as_deref().or(own_effort).or(opened["reasoningEffort"].filled());
    let settings = json!({ "model": opened["model"], "reasoning_effort": effort });

    let mut params = json!({
        "threadId": setup.thread(),
        "input": input,
        "summary": "auto",
        "sandboxPolicy": sandbox,
        "collaborationMode": { "mode": mode, "settings": settings },
    });
    // A resumed thread ignores new instructions. Codex adds this to it only when it has changed.
    if let (Some(_), Some(role)) = (&launch.resume, &launch.instructions) {
        params["additionalContext"] = json!({ "role": { "kind": "application", "value": role } });
    }
    params
}
