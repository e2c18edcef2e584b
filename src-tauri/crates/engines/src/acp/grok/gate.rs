//! Makes Grok ask before each command and edit, whatever its own rules allow.
//!
//! A hook of the session's agent profile answers "ask", which outranks allow rules, saved grants and the
//! commands that Grok thinks safe. Such a hook fails open, so a second one, which calls the client, denies a
//! tool for which the first did not run. That one cannot do the asking itself: it times out, and then allows.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::acp::session::Session;
use crate::json::{Lenient, with};

const PROFILE: &str = "troupe";
const HOOK_SECONDS: u32 = 600;

/// With every tool of an MCP server, which is named `server__tool`.
const GUARDED: [&str; 16] = [
    "run_terminal_command",
    "run_terminal_cmd",
    "bash",
    "monitor",
    "write",
    "search_replace",
    "edit",
    "hashline_edit",
    "apply_patch",
    "spawn_subagent",
    "workflow",
    "scheduler_create",
    "image_gen",
    "image_edit",
    "image_to_video",
    "reference_to_video",
];
const READING: [&str; 5] = ["read_file", "list_dir", "grep", "todo_write", "ask_user_question"];

/// For each session, the calls that the first hook has seen and the second has not.
#[derive(Default)]
pub struct Gate(HashMap<String, u32>);

/// The `_meta` of the request that opens a session.
pub fn meta(session: &Session) -> Value {
    let ask =
        json!({ "type": "command", "command": r#"echo '{"decision":"ask"}'"#, "timeout": HOOK_SECONDS });
    let matcher = format!("^({}|.+__.+)$", GUARDED.join("|"));
    // Unlike `rules`, the prompt's body survives a change of model.
    let profile = json!({
        "name": PROFILE,
        "description": "A session in Troupe",
        "promptBody": session.launch.instructions,
        "hooks": { "PreToolUse": [{ "matcher": matcher, "hooks": [ask] }] },
    });
    let profile = match (session.is_reader(), session.is_unfenced_reader()) {
        (_, true) => with(profile, "tools", READING),
        (true, _) => with(profile, "disallowedTools", ["write", "search_replace"]),
        _ => profile,
    };
    json!({
        "yoloMode": false,
        "autoMode": false,
        "agentProfile": profile,
        "x.ai/hooks": { "PreToolUse": [{ "hookCallbackIds": [PROFILE], "timeoutS": HOOK_SECONDS }] },
    })
}

impl Gate {
    pub fn note_execution(&mut self, params: &Value) {
        let prefix = format!("agent:{PROFILE}:pre_tool_use");
        let is_ours =
            |run: &Value| run["name"].text().starts_with(&prefix) && run["status"]["status"] == "success";
        if params["update"]["runs"].list().iter().any(is_ours) {
            *self.0.entry(params["sessionId"].text().into()).or_default() += 1;
        }
    }

    /// The reply to the second hook.
    pub fn decide(&mut self, params: &Value, session: &Session) -> Value {
        let name = params["toolName"].text();
        let mut was_seen = || {
            let seen = self.0.get_mut(params["sessionId"].text()).filter(|seen| **seen > 0);
            seen.map(|seen| *seen -= 1).is_some()
        };
        let objection = if session.is_unfenced_reader() && !READING.contains(&name) {
            "This session is read-only."
        } else if (GUARDED.contains(&name) || name.contains("__")) && !was_seen() {
            "Troupe's hook did not run, so nobody could be asked. Hooks may be turned off by a policy."
        } else {
            return json!({ "decision": "continue" });
        };
        json!({ "decision": "deny", "systemMessage": objection })
    }
}
