//! Turns a session's updates into items.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{ContentChunk, PlanEntry, SessionUpdate, ToolCallUpdate};
use serde_json::json;
use troupe_protocol::{ItemBody, Notice, Tool, ToolStatus};

use super::calls::{Call, text_of};
use crate::diff::ReadFile;
use crate::machine::{Outbox, step};
use crate::{Key, Update};

/// A dialect's reading of a call. `None` for one that is shown in another way, such as a question.
pub type Describe = fn(&Call, &Path) -> Option<Tool>;

/// The `agent` tool that an item belongs to.
pub type Parent = Option<Key>;

pub struct Transcript {
    workdir: PathBuf,
    describe: Describe,
    streams: HashMap<Parent, Stream>,
    calls: HashMap<String, Tracked>,
    /// Agents call a command that was killed "completed".
    pub stopping: bool,
}

/// The text or the reasoning that is open.
struct Stream {
    item: Key,
    body: ItemBody,
    message: Option<String>,
}

#[derive(Default)]
struct Tracked {
    call: Call,
    parent: Parent,
    /// The item, and the tool as the host last saw it.
    open: Option<(Key, Tool)>,
    streamed: usize,
    closed: bool,
}

impl Transcript {
    pub fn new(workdir: PathBuf, describe: Describe) -> Self {
        Self { workdir, describe, streams: HashMap::new(), calls: HashMap::new(), stopping: false }
    }

    pub fn apply(&mut self, parent: Parent, update: SessionUpdate, out: &mut Outbox) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.stream(parent, ItemBody::Text, chunk, out),
            SessionUpdate::AgentThoughtChunk(chunk) => self.stream(parent, ItemBody::Reasoning, chunk, out),
            SessionUpdate::ToolCall(call) => self.track(parent, call.into(), out),
            SessionUpdate::ToolCallUpdate(update) => self.track(parent, update, out),
            SessionUpdate::Plan(plan) if !plan.entries.is_empty() => {
                let step = |entry: &PlanEntry| step(&json!(entry.content), &json!(entry.status));
                self.end_stream(&parent, out);
                out.whole(parent, ItemBody::Plan { steps: plan.entries.iter().map(step).collect() }, "");
            }
            _ => {}
        }
    }

    fn stream(&mut self, parent: Parent, body: ItemBody, chunk: ContentChunk, out: &mut Outbox) {
        let (message, text) = (chunk.message_id.map(|id| id.to_string()), text_of(chunk.content));
        if text.is_empty() {
            return;
        }
        if self.streams.get(&parent).is_some_and(|open| open.body != body || open.message != message) {
            self.end_stream(&parent, out);
        }
        let stream = self.streams.entry(parent.clone()).or_insert_with(|| {
            let item = out.new_key();
            out.update(Update::Open { item: item.clone(), parent, body: body.clone() });
            Stream { item, body, message }
        });
        out.update(Update::Delta { item: stream.item.clone(), text });
    }

    pub fn end_stream(&mut self, parent: &Parent, out: &mut Outbox) {
        if let Some(Stream { item, .. }) = self.streams.remove(parent) {
            out.update(Update::Close { item, body: None, text: None });
        }
    }

    /// The agent will send the open text again from its start.
    pub fn retry(&mut self, parent: Parent, why: &str, out: &mut Outbox) {
        self.take_back(&parent, out);
        out.whole(parent, ItemBody::Notice { notice: Notice::Retrying }, why);
    }

    pub fn take_back(&mut self, parent: &Parent, out: &mut Outbox) {
        if let Some(Stream { item, .. }) = self.streams.remove(parent) {
            out.update(Update::Drop { item });
        }
    }

    pub fn track(&mut self, parent: Parent, update: ToolCallUpdate, out: &mut Outbox) {
        let id = update.tool_call_id.to_string();
        if !self.calls.contains_key(&id) {
            self.end_stream(&parent, out);
        }
        let tracked =
            self.calls.entry(id.clone()).or_insert_with(|| Tracked { parent, ..Tracked::default() });
        if !tracked.closed {
            tracked.call.merge(update);
            self.show(&id, out);
        }
    }

    /// The call as it should be put to a person, with its item.
    pub fn present(
        &mut self,
        id: &str,
        read: ReadFile,
        out: &mut Outbox,
    ) -> Option<(Option<Key>, &Call, Tool)> {
        self.calls.get_mut(id)?.call.compare_with_files(&self.workdir, read);
        self.show(id, out);
        let Tracked { call, open, .. } = self.calls.get(id)?;
        let tool = (self.describe)(call, &self.workdir).unwrap_or_else(|| call.tool(&self.workdir));
        Some((open.as_ref().map(|(item, _)| item.clone()), call, tool))
    }

    fn show(&mut self, id: &str, out: &mut Outbox) {
        let Some(tracked) = self.calls.get_mut(id).filter(|tracked| !tracked.closed) else { return };
        let Some(tool) = (self.describe)(&tracked.call, &self.workdir) else { return };
        let (status, running) =
            (tool.status, Tool { status: ToolStatus::Running, exit_code: None, ..tool.clone() });

        let (item, before) = tracked.open.take().unzip();
        let item = item.unwrap_or_else(|| out.new_key());
        if before.is_none_or(|before| before != running && status == ToolStatus::Running) {
            out.open_tool(&item, tracked.parent.clone(), running);
        }
        // Output comes as a growing snapshot. One that was cut at its start is put right at the close.
        let more = tracked.call.output.get(tracked.streamed..).filter(|more| !more.is_empty());
        if let Some(text) = more.filter(|_| status == ToolStatus::Running) {
            tracked.streamed += text.len();
            out.update(Update::Delta { item: item.clone(), text: text.into() });
        }
        tracked.open = Some((item, tool));

        if status != ToolStatus::Running {
            self.close(id, if self.stopping { ToolStatus::Stopped } else { status }, out);
        }
    }

    /// What the agent says of the call from now on is passed over.
    pub fn close(&mut self, id: &str, status: ToolStatus, out: &mut Outbox) {
        let Some(tracked) = self.calls.get_mut(id) else { return };
        tracked.closed = true;
        if let Some((item, tool)) = tracked.open.take() {
            out.close_tool(&item, Tool { status, ..tool }, Some(std::mem::take(&mut tracked.call.output)));
        }
    }

    /// The calls that are shown as running, with their items.
    pub fn running(&self) -> impl Iterator<Item = (&Key, &Call)> {
        self.calls.values().filter_map(|tracked| Some((&tracked.open.as_ref()?.0, &tracked.call)))
    }

    /// The host closes the tools that a cancel leaves open.
    pub fn end_turn(&mut self, out: &mut Outbox) {
        self.end_stream(&None, out);
        self.streams.clear();
        self.calls.clear();
        self.stopping = false;
    }
}
