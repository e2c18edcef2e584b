//! Claude Code's `can_use_tool` requests, and the replies to them.

use std::path::Path;

use serde_json::{Map, Value, json};
use troupe_protocol::{Answer, Ask, Tool};

use super::transcript::Transcript;
use crate::Key;
use crate::json::{Lenient, with};
use crate::machine::questions;

const QUESTION_TOOL: &str = "AskUserQuestion";
pub const PROPOSAL_TOOL: &str = "ExitPlanMode";
const INSISTENCE: &str = "Troupe decides on every command";
const NETWORK_TOOL: &str = "SandboxNetworkAccess";

/// The ask, and the open tool that waits for it. `item` is that of the request's own tool.
pub fn ask(request: &Value, tool: Tool, item: Option<Key>, transcript: &Transcript) -> (Option<Key>, Ask) {
    let input = &request["input"];
    match (tool.name.as_str(), transcript.only_command()) {
        (QUESTION_TOOL, _) => (None, Ask::Question { questions: questions(&input["questions"]) }),
        (PROPOSAL_TOOL, _) => (None, Ask::Proposal { text: input["plan"].text().trim().into() }),
        // Claude does not say which command it is for. Where that is certain, the host can judge the command.
        (NETWORK_TOOL, Some((item, command))) => {
            let reason = Some(format!("The command asks to reach {}.", tool.subject));
            (Some(item.clone()), Ask::Permission { tool: command.clone(), reason })
        }
        _ => (item, Ask::Permission { reason: reason(request, &tool, &transcript.workspace.workdir), tool }),
    }
}

/// Present only where allowing grants more than the tool's subject and changes show.
fn reason(request: &Value, tool: &Tool, workdir: &Path) -> Option<String> {
    let outside = request["blocked_path"].filled().filter(|path| !Path::new(path).starts_with(workdir));
    if request["input"]["dangerouslyDisableSandbox"] == true {
        Some("The command asks to run outside the sandbox.".into())
    } else if tool.name == NETWORK_TOOL {
        Some("A command in the sandbox asks to use the network.".into())
    } else if let Some(path) = outside {
        Some(format!("It reaches {path}, outside the working folder."))
    } else if matches!(request["decision_reason_type"].text(), "safetyCheck" | "workingDir" | "hook")
        && !request["decision_reason"].text().contains(INSISTENCE)
    {
        Some(request["decision_reason"].filled().unwrap_or("Claude Code wants a person to decide.").into())
    } else {
        None
    }
}

/// The shell hook's answer, which outranks every allow rule.
pub fn insistence() -> Value {
    let output = json!({ "hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": INSISTENCE });
    json!({ "hookSpecificOutput": output })
}

/// The suggested "always allow" rules are never sent back: Claude would write them into the project.
pub fn verdict(request: &Value, answer: Answer) -> Value {
    let input = request["input"].clone();
    match answer {
        // Left to choose, Claude might go on in the user's default mode, which may approve tools.
        Answer::Allow if request["tool_name"] == PROPOSAL_TOOL => {
            let mode = json!({ "type": "setMode", "mode": "default", "destination": "session" });
            json!({ "behavior": "allow", "updatedInput": input, "updatedPermissions": [mode] })
        }
        Answer::Allow => json!({ "behavior": "allow", "updatedInput": input }),
        Answer::Reply { answers } if request["tool_name"] == QUESTION_TOOL => {
            let asked =
                input["questions"].list().iter().map(|question| question["question"].text().to_owned());
            let answers: Map<_, _> =
                asked.zip(answers.iter().map(|labels| labels.join(", ").into())).collect();
            json!({ "behavior": "allow", "updatedInput": with(input, "answers", answers) })
        }
        Answer::Deny { note: Some(note) } if !note.trim().is_empty() => refusal(&note),
        _ => refusal("The user denied this."),
    }
}

pub fn refusal(message: &str) -> Value {
    json!({ "behavior": "deny", "message": message })
}
