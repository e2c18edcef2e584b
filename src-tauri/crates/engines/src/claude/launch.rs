//! The switches that Claude Code starts with. It remembers none of them, so a resume gets them all again.

use serde_json::{Value, json};
use troupe_process::Spawn;
use troupe_protocol::{Access, Approval, PLAN_MODE};

use super::files::Home;
use super::machine::Claude;
use crate::Launch;
use crate::diff::read_from_disk;
use crate::machine::Prepared;
use crate::start::OwnSandbox;

const PROTOCOL: [&str; 8] = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--forward-subagent-text",
    "--thinking-display=summarized",
    "--permission-prompt-tool=stdio",
];

/// `Agent` is not among them: a sub-agent may be given a git worktree, which is made unasked.
const READING_TOOLS: &str =
    "Read,Grep,Glob,WebFetch,WebSearch,AskUserQuestion,TaskCreate,TaskUpdate,TaskGet,TaskList";

/// These leave the task's worktree, wait for a person, or act after the turn.
const NOT_FOR_A_TASK: &str = "EnterWorktree,ExitWorktree,EnterPlanMode,CronCreate,ScheduleWakeup";

/// An ask rule outranks the user's allow rules, which would otherwise skip the host. The one for `Bash` also
/// fails every command and skill that has a shell line of its own, so an ordinary session uses a hook instead.
const ALWAYS_ASKED: [&str; 9] = [
    "Bash",
    "PowerShell",
    "Monitor",
    "Edit",
    "Write",
    "NotebookEdit",
    "EnterWorktree",
    "Agent(isolation:worktree)",
    "CronCreate",
];

pub fn prepare(mut spawn: Spawn, launch: Launch, mut own_sandbox: OwnSandbox) -> Prepared {
    if spawn.environment.find("socat", &spawn.cwd).is_none() {
        own_sandbox = OwnSandbox::Unavailable;
    }
    spawn.args.extend(arguments(&launch, own_sandbox).into_iter().map(Into::into));
    // These two mark the inside of another Claude Code, from whose shell the host may have been started.
    let environment = spawn.environment.without("CLAUDECODE").without("CLAUDE_CODE_ENTRYPOINT");
    spawn.environment = environment.with_all(switches(&launch).into_iter().map(|name| (name, "1")));

    let names_a_model = spawn.environment.get("ANTHROPIC_MODEL").is_some()
        || spawn.args.iter().any(|argument| argument.to_string_lossy().starts_with("--model"));
    let may_keep_old_model = launch.resume.is_some() && !names_a_model;

    let is_ordinary = launch.access == Access::Write && launch.fence.is_none();
    let mut machine = Claude::new(launch, read_from_disk);
    machine.handshake.may_keep_old_model = may_keep_old_model;
    machine.handshake.hooks_the_shell = is_ordinary;
    if let Some(home) = Home::of(&spawn.environment) {
        machine = machine.at_home(&home);
    }
    (spawn, Box::new(machine))
}

/// A reader could neither write its plan down nor carry it out.
pub fn starts_planning(launch: &Launch) -> bool {
    launch.tuning.mode.as_deref() == Some(PLAN_MODE) && launch.access == Access::Write
}

fn arguments(launch: &Launch, own_sandbox: OwnSandbox) -> Vec<String> {
    let mut args = Vec::from(PROTOCOL.map(String::from));
    let optional =
        [("resume", &launch.resume), ("model", &launch.tuning.model), ("effort", &launch.tuning.effort)];
    args.extend(
        optional.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?))),
    );
    // Without a mode the user's `defaultMode` applies, which may be a bypass.
    args.push(format!("--permission-mode={}", if starts_planning(launch) { "plan" } else { "manual" }));
    if launch.resume.is_some() {
        args.extend(launch.fork.then(|| "--fork-session".into()));
        // The system prompt of the first turn would stay, with the role that it had then.
        args.extend(launch.instructions.is_some().then(|| "--system-prompt-snapshot=off".into()));
    }

    let mut settings = json!({
        "permissions": { "ask": ALWAYS_ASKED },
        "sandbox": sandbox(launch, own_sandbox),
        // A classifier would otherwise rule on commands in plan mode, instead of the host.
        "useAutoModeDuringPlan": false,
    });
    match (launch.access, &launch.fence) {
        (Access::Write, None) => settings["permissions"]["ask"] = json!(ALWAYS_ASKED[1..]),
        (Access::Write, Some(_)) => args.push(format!("--disallowedTools={NOT_FOR_A_TASK}")),
        (Access::ReadOnly, Some(_)) => args.push(format!("--tools={READING_TOOLS},Agent,Bash")),
        (Access::ReadOnly, None) => {
            args.extend([format!("--tools={READING_TOOLS}"), "--strict-mcp-config".into()]);
            settings["disableAllHooks"] = true.into();
            settings["disableSkillShellExecution"] = true.into();
        }
    }
    args.push(format!("--settings={settings}"));
    args
}

fn sandbox(launch: &Launch, own_sandbox: OwnSandbox) -> Value {
    match (&launch.fence, launch.access, launch.approval) {
        (Some(_), Access::Write, Approval::Edits) if own_sandbox == OwnSandbox::Available => json!({
            "enabled": true,
            "failIfUnavailable": true,
            "autoAllowBashIfSandboxed": true,
            // It shares the fence's `/proc`, since under root a second one cannot be mounted.
        "enableWeakerNestedSandbox": true,
        }),
        // One that the user turned on might not start inside the fence.
        (Some(_), ..) => json!({ "enabled": false }),
        (None, ..) => json!({ "autoAllowBashIfSandboxed": false }),
    }
}

fn switches(launch: &Launch) -> Vec<&'static str> {
    let mut switches = vec![
        "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS",
        "CLAUDE_CODE_ENABLE_TODO_TOOLS",
        "CLAUDE_CODE_EAGER_FLUSH",
    ];
    if launch.tuning.model.is_some() {
        // After a refused request Claude would go on with an older model than the one that was chosen.
        switches.push("CLAUDE_CODE_NO_MODEL_FALLBACK");
    }
    if launch.fence.is_some() {
        // The host judges a command as run in the workdir, and takes the work when the turn ends.
        switches.extend(["CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"]);
    }
    switches
}
