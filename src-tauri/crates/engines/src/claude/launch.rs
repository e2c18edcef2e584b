//! The switches that Claude Code starts with. It remembers none of them, so a resume gets them all again.

use serde_json::{Value, json};
use troupe_process::{Fence, Spawn};
use troupe_protocol::{Access, Approval};

use super::machine::Claude;
use super::tools::read_from_disk;
use crate::Launch;
use crate::machine::Machine;

const PROTOCOL: [&str; 10] = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--forward-subagent-text",
    "--thinking-display=summarized",
    "--permission-prompt-tool=stdio",
    // Without it the user's `defaultMode` applies, which may be a bypass.
    "--permission-mode=manual",
    "--allowedTools=Grep,Glob",
];

const READING_TOOLS: &str =
    "Read,Grep,Glob,WebFetch,WebSearch,Agent,AskUserQuestion,TaskCreate,TaskUpdate,TaskGet,TaskList";

/// An ask rule outranks the user's allow rules, which would otherwise skip the host.
const ALWAYS_ASKED: [&str; 7] =
    ["Bash", "PowerShell", "Monitor", "Edit", "Write", "NotebookEdit", "EnterWorktree"];

pub fn prepare(mut spawn: Spawn, launch: Launch) -> (Spawn, Box<dyn Machine>) {
    let can_sandbox = Fence::NESTS && spawn.environment.find("socat", &spawn.cwd).is_some();
    spawn.args.extend(arguments(&launch, can_sandbox).into_iter().map(Into::into));
    // These two mark the inside of another Claude Code, from whose shell the host may have been started.
    let environment = spawn.environment.without("CLAUDECODE").without("CLAUDE_CODE_ENTRYPOINT");
    spawn.environment = environment.with_all(switches(&launch).into_iter().map(|name| (name, "1")));
    (spawn, Box::new(Claude::new(launch, read_from_disk)))
}

fn arguments(launch: &Launch, can_sandbox: bool) -> Vec<String> {
    let mut args = Vec::from(PROTOCOL.map(String::from));
    let optional = [("resume", &launch.resume), ("model", &launch.model), ("effort", &launch.effort)];
    args.extend(
        optional.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?))),
    );

    let mut settings =
        json!({ "permissions": { "ask": ALWAYS_ASKED }, "sandbox": sandbox(launch, can_sandbox) });
    match (launch.access, &launch.fence) {
        (Access::Write, None) => {}
        (Access::Write, Some(_)) => {
            args.push("--disallowedTools=EnterWorktree,ExitWorktree,EnterPlanMode".into())
        }
        (Access::ReadOnly, Some(_)) => args.push(format!("--tools={READING_TOOLS},Bash")),
        (Access::ReadOnly, None) => {
            args.extend([format!("--tools={READING_TOOLS}"), "--strict-mcp-config".into()]);
            settings["disableAllHooks"] = true.into();
        }
    }
    args.push(format!("--settings={settings}"));
    args
}

fn sandbox(launch: &Launch, can_sandbox: bool) -> Value {
    match (&launch.fence, launch.access, launch.approval) {
        (Some(_), Access::Write, Approval::Edits) if can_sandbox => json!({
            "enabled": true,
            "failIfUnavailable": true,
            "autoAllowBashIfSandboxed": true,
            "enableWeakerNestedSandbox": true,
        }),
        // One that the user turned on might not start inside the fence.
        (Some(_), ..) => json!({ "enabled": false }),
        (None, ..) => json!({ "autoAllowBashIfSandboxed": false }),
    }
}

fn switches(launch: &Launch) -> Vec<&'static str> {
    let mut switches = vec!["CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "CLAUDE_CODE_ENABLE_TODO_TOOLS"];
    if launch.fence.is_some() {
        // The host judges a command as run in the workdir, and takes the work when the turn ends.
        switches.extend(["CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"]);
    }
    switches
}
