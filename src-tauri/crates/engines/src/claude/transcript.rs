//! Claude Code's messages as items.
//!
//! A block of text arrives twice: as deltas, then whole in an `assistant` message, which closes the item.
//! Deltas that never get that message belong to a cut stream.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use troupe_protocol::{ItemBody, Step, Tool, ToolKind, ToolStatus};

use super::tools::{Workspace, edited};
use crate::json::Lenient;
use crate::machine::{Outbox, step, step_status};
use crate::{Key, Update};

pub const COMPACTED: &str = "Claude Code shortened its context.";

/// Shown as a plan, a question or a proposal rather than as a tool.
const UNLISTED: [&str; 7] =
    ["TaskCreate", "TaskUpdate", "TaskGet", "TaskList", "TodoWrite", "AskUserQuestion", "ExitPlanMode"];

pub struct Transcript {
    pub workspace: Workspace,
    streaming: Option<(Key, ItemBody)>,
    calls: HashMap<Key, Call>,
    pub todos: BTreeMap<u64, Step>,
}

struct Call {
    parent: Option<Key>,
    tool: Tool,
    input: Value,
}

impl Transcript {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, streaming: None, calls: HashMap::new(), todos: BTreeMap::new() }
    }

    pub fn end_turn(&mut self) {
        self.streaming = None;
        self.calls.clear();
    }

    pub fn drop_partial(&mut self, out: &mut Outbox) {
        if let Some((item, _)) = self.streaming.take() {
            out.update(Update::Drop { item });
        }
    }

    pub fn stream(&mut self, event: &Value, out: &mut Outbox) {
        let delta = &event["delta"];
        let (body, text) = match (event["type"].text(), delta["type"].text()) {
            ("message_start" | "content_block_start", _) => return self.drop_partial(out),
            ("content_block_delta", "text_delta") => (ItemBody::Text, delta["text"].filled()),
            ("content_block_delta", "thinking_delta") => (ItemBody::Reasoning, delta["thinking"].filled()),
            _ => return,
        };
        let Some(text) = text else { return };

        let (item, _) = self.streaming.get_or_insert_with(|| {
            let item = out.new_key();
            out.update(Update::Open { item: item.clone(), parent: None, body: body.clone() });
            (item, body)
        });
        out.update(Update::Delta { item: item.clone(), text: text.into() });
    }

    pub fn assistant(&mut self, message: &Value, out: &mut Outbox) {
        let parent = message["parent_tool_use_id"].filled().map(Key::from);
        for block in message["message"]["content"].list() {
            let (body, text) = match block["type"].text() {
                "text" => (ItemBody::Text, block["text"].text()),
                "thinking" => (ItemBody::Reasoning, block["thinking"].text()),
                "tool_use" => {
                    let tool = self.workspace.describe(block["name"].text(), &block["input"]);
                    self.calls.insert(
                        block["id"].text().into(),
                        Call { parent: parent.clone(), tool: tool.clone(), input: block["input"].clone() },
                    );
                    if is_listed(&tool) {
                        out.open_tool(block["id"].text(), parent.clone(), tool);
                    }
                    continue;
                }
                _ => continue,
            };
            match self.streaming.take_if(|(_, streamed)| parent.is_none() && *streamed == body) {
                Some((item, _)) => out.update(Update::Close { item, body: None, text: Some(text.into()) }),
                None if text.is_empty() => {}
                None => out.whole(parent.clone(), body, text),
            }
        }
    }

    /// Brings an open tool up to date, since the call before it may have changed the file. Gives its key.
    pub fn revise(&mut self, id: &str, tool: &Tool, out: &mut Outbox) -> Option<Key> {
        let call = self.calls.get_mut(id).filter(|call| call.tool.name == tool.name && is_listed(tool))?;
        if call.tool != *tool {
            call.tool = tool.clone();
            out.open_tool(id, call.parent.clone(), tool.clone());
        }
        Some(id.into())
    }

    /// The command that runs, if no other tool that could use the network does.
    pub fn only_command(&self) -> Option<(&Key, &Tool)> {
        let mut running = self
            .calls
            .iter()
            .filter(|(_, call)| matches!(call.tool.kind, ToolKind::Command | ToolKind::Other));
        let (item, call) = running.next().filter(|(_, call)| call.tool.kind == ToolKind::Command)?;
        running.next().is_none().then_some((item, &call.tool))
    }

    pub fn mark_denied(&mut self, id: &str) {
        if let Some(call) = self.calls.get_mut(id) {
            call.tool.status = ToolStatus::Denied;
        }
    }

    pub fn results(&mut self, message: &Value, out: &mut Outbox) {
        let details = &message["tool_use_result"];
        // A sub-agent in the background stays open until its notification.
        if details["status"] == "async_launched" {
            return;
        }
        for block in message["message"]["content"].list() {
            let id = block["tool_use_id"].text();
            let Some(Call { parent, mut tool, input }) = self.calls.remove(id) else { continue };
            let (failed, mut output) = (block["is_error"] == true, block["content"].prose());

            if !is_listed(&tool) {
                if !failed && self.track_todos(&tool, details).is_some() {
                    out.whole(parent, ItemBody::Plan { steps: self.todos.values().cloned().collect() }, "");
                }
                continue;
            }

            let is_rejection =
                |notes: &Value| notes["id"] == id && notes["permission_decision"]["decision"] == "reject";
            tool.status = match tool.status {
                _ if !failed => ToolStatus::Done,
                ToolStatus::Denied => ToolStatus::Denied,
                // These are Claude's words for an interrupt.
                _ if details == "User rejected tool use" => ToolStatus::Stopped,
                _ if message["tool_result_meta"].list().iter().any(is_rejection) => ToolStatus::Denied,
                _ => ToolStatus::Failed,
            };
            // The file may have been read too late, or not at all.
            if let Some(before) = details["originalFile"].filled().filter(|_| tool.kind == ToolKind::Edit) {
                tool.changes = vec![edited(&tool.name, &input, Some(before), tool.subject.clone().into())];
            }
            if tool.kind == ToolKind::Command {
                (tool.exit_code, output) = command_outcome(tool.status, output, details);
            }
            // Here Claude's text is an instruction to its model, and no output.
            let text = (tool.status != ToolStatus::Stopped).then_some(output);
            out.close_tool(id, tool, text);
        }
    }

    pub fn task_ended(&mut self, notification: &Value, out: &mut Outbox) {
        let id = notification["tool_use_id"].text();
        if let Some(call) = self.calls.get(id).filter(|call| call.tool.kind == ToolKind::Agent) {
            let status = match notification["status"].text() {
                "completed" => ToolStatus::Done,
                "stopped" => ToolStatus::Stopped,
                _ => ToolStatus::Failed,
            };
            out.close_tool(
                id,
                Tool { status, ..call.tool.clone() },
                Some(notification["summary"].text().into()),
            );
            self.calls.remove(id);
        }
    }

    /// Gives `Some` if the list changed.
    fn track_todos(&mut self, tool: &Tool, details: &Value) -> Option<()> {
        let input = &tool.input;
        let number = |id: &Value| id.text().parse::<u64>().ok();
        match tool.name.as_str() {
            "TodoWrite" => {
                let steps = input["todos"].list().iter().map(|todo| step(&todo["content"], &todo["status"]));
                self.todos = (1..).zip(steps).collect();
            }
            "TaskCreate" => {
                self.todos.insert(number(&details["task"]["id"])?, step(&input["subject"], &Value::Null));
            }
            "TaskUpdate" if input["status"] == "deleted" => {
                self.todos.remove(&number(&input["taskId"])?)?;
            }
            "TaskUpdate" => {
                let todo = self.todos.get_mut(&number(&input["taskId"])?)?;
                if let Some(subject) = input["subject"].filled() {
                    todo.text = subject.into();
                }
                if input["status"].is_string() {
                    todo.status = step_status(&input["status"]);
                }
            }
            _ => return None,
        }
        Some(())
    }
}

fn is_listed(tool: &Tool) -> bool {
    !UNLISTED.contains(&tool.name.as_str())
}

/// Claude reports an exit code only as the first line of a failed command's output.
fn command_outcome(status: ToolStatus, output: String, details: &Value) -> (Option<i32>, String) {
    let (first, rest) = output.split_once('\n').unwrap_or((&output, ""));
    match (status, first.strip_prefix("Exit code ").and_then(|code| code.parse().ok())) {
        (ToolStatus::Failed, Some(code)) => (Some(code), rest.into()),
        (ToolStatus::Done, _) => {
            // It still runs, or it ended with a code that Claude finds harmless, like grep's for no match.
            let unknown =
                details["backgroundTaskId"].is_string() || details["returnCodeInterpretation"].is_string();
            let silent = !unknown && details["stdout"] == "" && details["stderr"] == "";
            ((!unknown).then_some(0), if silent { String::new() } else { output })
        }
        _ => (None, output),
    }
}
