//! Gemini's stored chats: one file of records each, in which a later record of a message replaces an earlier one.

use std::path::{Path, PathBuf};

use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::{ItemBody, Outcome, Tool, ToolKind, ToolStatus};

use super::home;
use crate::acp::past::{Files, document, entries, modified, records, without_preamble};
use crate::diff::change;
use crate::json::{Lenient, rfc_3339};
use crate::machine::running_tool;
use crate::{History, PastSession, PastTurn};

pub async fn open(spawn: Spawn) -> Result<Box<dyn History>, String> {
    Files::scan(move || {
        let folder = home::folder(&spawn.environment);
        let (projects, path) = (document(&folder.join("projects.json")), spawn.cwd.to_string_lossy());
        let slug = [path.to_string(), path.to_lowercase()]
            .into_iter()
            .find_map(|path| projects["projects"][path].filled());
        let chats = slug.into_iter().flat_map(|slug| entries(&folder.join("tmp").join(slug).join("chats")));

        // Sub-agents' chats are in folders of their own, and are passed over with them.
        let mut sessions: Vec<_> = chats.filter_map(summarize).collect();
        sessions
            .sort_by(|(one, _), (other, _)| (&one.id, other.updated_at).cmp(&(&other.id, one.updated_at)));
        sessions.dedup_by(|(one, _), (other, _)| one.id == other.id);
        Files { sessions, project: spawn.cwd.clone(), turns }
    })
    .await
}

fn summarize(file: PathBuf) -> Option<(PastSession, PathBuf)> {
    let mut records = records(&file).ok()?;
    let id = records.next()?["sessionId"].filled()?.to_owned();
    let title = records.find_map(|record| messages_in(&record).iter().find_map(prompt_of))?;
    Some((PastSession { id, title, updated_at: modified(&file)? }, file))
}

fn messages_in(record: &Value) -> &[Value] {
    match record.get("id") {
        Some(_) => std::slice::from_ref(record),
        None => record["$set"]["messages"].list(),
    }
}

/// Gemini stores its own context and the tools' results as the user's messages too.
fn prompt_of(message: &Value) -> Option<String> {
    let text = message.get("displayContent").unwrap_or(&message["content"]).prose();
    let is_own =
        text.is_empty() || text.starts_with("<session_context>") || text.starts_with("<state_snapshot>");
    (message["type"] == "user" && !is_own).then(|| without_preamble(&text).into())
}

pub fn turns(project: &Path, records: Vec<Value>) -> Vec<PastTurn> {
    let mut messages: Vec<&Value> = Vec::new();
    for record in &records {
        if let Some(first) = messages.iter().position(|message| message["id"] == record["$rewindTo"]) {
            messages.truncate(first);
        }
        for message in messages_in(record) {
            match messages.iter().rposition(|known| known["id"] == message["id"]) {
                Some(index) => messages[index] = message,
                None => messages.push(message),
            }
        }
    }

    let mut turns: Vec<PastTurn> = Vec::new();
    for message in messages {
        if let Some(prompt) = prompt_of(message) {
            turns.push(PastTurn {
                prompt,
                started_at: rfc_3339(&message["timestamp"]),
                outcome: Outcome::Interrupted,
                items: Vec::new(),
            });
        }
        let Some(turn) = turns.last_mut().filter(|_| message["type"] == "gemini") else { continue };
        let (text, calls) = (message["content"].prose(), message["toolCalls"].list());
        let thought =
            |thought: &Value| format!("**{}**\n{}", thought["subject"].text(), thought["description"].text());

        turn.items.extend(message["thoughts"].list().iter().map(|each| (ItemBody::Reasoning, thought(each))));
        turn.items.extend((!text.is_empty()).then_some((ItemBody::Text, text)));
        turn.items.extend(calls.iter().map(|call| tool_item(project, call)));
        turn.outcome = if calls.is_empty() { Outcome::Completed } else { Outcome::Interrupted };
    }
    turns
}

fn tool_item(project: &Path, call: &Value) -> (ItemBody, String) {
    let (name, arguments, shown) = (call["name"].text(), &call["args"], &call["resultDisplay"]);
    let (kind, subject) = match name {
        "run_shell_command" => (ToolKind::Command, "command"),
        "write_file" | "replace" => (ToolKind::Edit, "file_path"),
        "read_file" => (ToolKind::Read, "file_path"),
        "list_directory" => (ToolKind::Search, "dir_path"),
        "glob" | "grep_search" => (ToolKind::Search, "pattern"),
        "web_fetch" => (ToolKind::Fetch, "prompt"),
        "invoke_agent" => (ToolKind::Agent, "agent_name"),
        _ => (ToolKind::Other, "query"),
    };
    let status = match call["status"].text() {
        "success" => ToolStatus::Done,
        "error" => ToolStatus::Failed,
        _ => ToolStatus::Stopped,
    };

    let subject = arguments[subject].text();
    let edit = |after| change(project.join(subject), shown["originalContent"].filled(), Some(after));
    let changes: Vec<_> = shown["newContent"].as_str().map(edit).into_iter().collect();
    let input = if changes.is_empty() { arguments.clone() } else { Value::Null };
    let output = shown.filled().unwrap_or(call["result"][0]["functionResponse"]["response"]["output"].text());
    (
        ItemBody::Tool { tool: Tool { changes, status, ..running_tool(kind, name, subject, input) } },
        output.into(),
    )
}
