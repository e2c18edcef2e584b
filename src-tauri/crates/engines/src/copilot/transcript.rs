//! One turn's events as items: text, reasoning, tools and sub-agents.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde_json::Value;
use troupe_protocol::{ItemBody, Notice, Tool, ToolKind, ToolStatus};

use super::tools::{self, UNSHOWN};
use crate::json::Lenient;
use crate::machine::{Outbox, running_tool};
use crate::{Key, Update};

#[derive(Default)]
pub struct Transcript {
    workdir: PathBuf,
    /// What each agent is streaming. The main agent has the empty id.
    streams: HashMap<String, Streams>,
    calls: BTreeMap<Key, Call>,
    /// The call that stands for each sub-agent.
    agents: HashMap<String, Key>,
}

#[derive(Default)]
struct Streams {
    reasoning: Option<Key>,
    text: Option<Key>,
}

struct Call {
    tool: Tool,
    has_streamed: bool,
    /// Its sub-agent is at work.
    is_working: bool,
    /// Its sub-agent's last words.
    report: Option<String>,
    /// The shell in which its command goes on in the background.
    shell: Option<String>,
    /// The model has its result, and only the work that it began keeps the item open.
    has_returned: bool,
}

impl Call {
    fn new(tool: Tool) -> Self {
        Self { tool, has_streamed: false, is_working: false, report: None, shell: None, has_returned: false }
    }
}

impl Transcript {
    pub fn new(workdir: PathBuf) -> Self {
        Self { workdir, ..Self::default() }
    }

    pub fn receive(&mut self, event: &Value, out: &mut Outbox) {
        let (agent, data) = (event["agentId"].text(), &event["data"]);
        let id = data["toolCallId"].text();

        match event["type"].text() {
            "assistant.reasoning_delta" => {
                self.stream(agent, ItemBody::Reasoning, data["deltaContent"].text(), out)
            }
            "assistant.message_delta" => self.stream(agent, ItemBody::Text, data["deltaContent"].text(), out),
            "assistant.message" => {
                let streams = self.streams.remove(agent).unwrap_or_default();
                self.settle(agent, streams.reasoning, ItemBody::Reasoning, &data["reasoningText"], out);
                self.settle(agent, streams.text, ItemBody::Text, &data["content"], out);
                if let Some(call) = self.agents.get(agent).and_then(|id| self.calls.get_mut(id)) {
                    call.report = data["content"].filled().map(Into::into);
                }
            }
            "model.call_failure" | "assistant.turn_retry" => {
                let Streams { reasoning, text } = self.streams.remove(agent).unwrap_or_default();
                out.updates.extend(reasoning.into_iter().chain(text).map(|item| Update::Drop { item }));
            }
            "tool.execution_start" if !UNSHOWN.contains(&data["toolName"].text()) => {
                let tool = tools::started(data["toolName"].text(), &data["arguments"], &self.workdir);
                // A sub-agent's request may come before its call.
                let tool = self
                    .calls
                    .get(id)
                    .map_or(tool.clone(), |asked| Tool { name: tool.name, ..asked.tool.clone() });
                self.show(agent, id, tool, out);
            }
            "tool.shell_output" => {
                if let Some(call) = self.calls.get_mut(id) {
                    call.has_streamed = true;
                    out.update(Update::Delta { item: id.into(), text: data["text"].text().into() });
                }
            }
            "tool.execution_complete" => self.returned(id, data, out),
            "system.notification" if data["kind"]["type"] == "shell_completed" => {
                self.exited(&data["kind"], out)
            }
            "subagent.started" => {
                if let Some(call) = self.calls.get_mut(id) {
                    call.is_working = true;
                    self.agents.insert(agent.into(), id.into());
                }
            }
            "subagent.completed" if data["cancelled"] == true => {
                self.rested(agent, ToolStatus::Stopped, None, out)
            }
            "subagent.completed" => self.rested(agent, ToolStatus::Done, None, out),
            "subagent.failed" => self.rested(agent, ToolStatus::Failed, data["error"].filled(), out),
            "session.compaction_complete" if agent.is_empty() && data["success"] == true => {
                out.notice(Notice::Compacted, "Copilot replaced the earlier messages with a summary.");
            }
            "session.warning" => out.notice(Notice::Warning, data["message"].text()),
            _ => {}
        }
    }

    /// What a permission request is for, and the item that waits for it.
    pub fn requested(&mut self, event: &Value, out: &mut Outbox) -> (Tool, Option<Key>) {
        let request = &event["data"]["permissionRequest"];
        let id = request["toolCallId"].filled();
        let call = id.and_then(|id| self.calls.get(id)).map(|call| &call.tool);
        let asked = tools::requested(request, call, &self.workdir);

        let shown = match call {
            // A patch asks for each of its files.
            Some(call) if !asked.changes.is_empty() => {
                let mut changes = call.changes.clone();
                changes.extend(asked.changes.iter().filter(|it| !call.changes.contains(it)).cloned());
                Some(Tool { changes, ..asked.clone() })
            }
            Some(_) => None,
            None => Some(asked.clone()),
        };
        if let (Some(id), Some(tool)) = (id, shown) {
            self.show(event["agentId"].text(), id, tool, out);
        }
        (asked, id.map(Into::into))
    }

    /// Closes detached commands, and sub-agents of whose end Copilot has not told.
    pub fn complete(&mut self, out: &mut Outbox) {
        for (id, call) in std::mem::take(&mut self.calls).into_iter().filter(|(_, call)| call.has_returned) {
            out.close_tool(&id, Tool { status: ToolStatus::Done, ..call.tool }, call.report);
        }
    }

    fn stream(&mut self, agent: &str, body: ItemBody, text: &str, out: &mut Outbox) {
        if text.is_empty() {
            return;
        }
        let parent = self.parent(agent, out);
        let streams = self.streams.entry(agent.into()).or_default();
        let stream = if body == ItemBody::Text { &mut streams.text } else { &mut streams.reasoning };
        let item = stream.get_or_insert_with(|| {
            let item = out.new_key();
            out.update(Update::Open { item: item.clone(), parent, body });
            item
        });
        out.update(Update::Delta { item: item.clone(), text: text.into() });
    }

    fn settle(&mut self, agent: &str, stream: Option<Key>, body: ItemBody, whole: &Value, out: &mut Outbox) {
        match (stream, whole.filled()) {
            (Some(item), text) => out.update(Update::Close { item, body: None, text: text.map(Into::into) }),
            (None, Some(text)) => {
                let parent = self.parent(agent, out);
                out.whole(parent, body, text);
            }
            (None, None) => {}
        }
    }

    fn show(&mut self, agent: &str, id: &str, tool: Tool, out: &mut Outbox) {
        let parent = self.parent(agent, out);
        out.open_tool(id, parent, tool.clone());
        self.calls.insert(id.into(), Call::new(tool));
    }

    fn returned(&mut self, id: &str, end: &Value, out: &mut Outbox) {
        let Some(mut call) = self.calls.remove(id) else { return };
        let (tool, output) = tools::finished(call.tool.clone(), end);
        call.shell = tools::background_shell(&tool, &output);
        if tool.status == ToolStatus::Done && (call.is_working || call.shell.is_some()) {
            self.calls.insert(id.into(), Call { has_returned: true, ..call });
            return;
        }

        match end["result"]["contents"].list().iter().find(|content| content["type"] == "shell_exit") {
            Some(exit) => self.exited(exit, out),
            None if tool.name.starts_with("stop_") && tool.status == ToolStatus::Done => {
                self.exited(&tool.input, out)
            }
            None => {}
        }
        // The model gets only a preview of a long output, and the stream has all of it.
        let is_streamed_whole = call.has_streamed && tool.exit_code.is_some();
        out.close_tool(id, tool, (!is_streamed_whole).then_some(output));
    }

    /// The end of a command in the background. Without an exit code it was stopped.
    fn exited(&mut self, exit: &Value, out: &mut Outbox) {
        let is_its_call = |_: &Key, call: &mut Call| call.shell.as_deref() == Some(exit["shellId"].text());
        for (id, call) in self.calls.extract_if(.., is_its_call) {
            let exit_code = tools::exit_code(exit);
            let status = match exit_code {
                Some(0) => ToolStatus::Done,
                Some(_) => ToolStatus::Failed,
                None => ToolStatus::Stopped,
            };
            out.close_tool(&id, Tool { status, exit_code, ..call.tool }, None);
        }
    }

    fn rested(&mut self, agent: &str, status: ToolStatus, error: Option<&str>, out: &mut Outbox) {
        let Some(id) = self.agents.get(agent) else { return };
        let Some(call) = self.calls.get_mut(id) else { return };
        call.is_working = false;
        if call.has_returned || status != ToolStatus::Done {
            out.close_tool(
                id,
                Tool { status, ..call.tool.clone() },
                error.map(Into::into).or(call.report.take()),
            );
            self.calls.remove(id);
        }
    }

    /// A sub-agent that works on after its call was closed gets a new one, or it would pass for the main agent.
    fn parent(&mut self, agent: &str, out: &mut Outbox) -> Option<Key> {
        if agent.is_empty() {
            return None;
        }
        if let Some(id) = self.agents.get(agent).filter(|id| self.calls.contains_key(*id)) {
            return Some(id.clone());
        }
        let (id, tool) = (out.new_key(), running_tool(ToolKind::Agent, "task", agent, Value::Null));
        out.open_tool(&id, None, tool.clone());
        self.calls.insert(id.clone(), Call { is_working: true, has_returned: true, ..Call::new(tool) });
        self.agents.insert(agent.into(), id.clone());
        Some(id)
    }
}
