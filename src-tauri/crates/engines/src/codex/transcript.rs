//! Codex's items and deltas as Troupe's.
//!
//! They do not pair up: a started item may never complete, and a command may complete after its turn. A
//! sub-agent is a thread of its own, whose items become the children of one `agent` tool.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde_json::Value;
use troupe_protocol::{ItemBody, Notice, Tool, ToolKind, ToolStatus};

use super::items;
use crate::json::Lenient;
use crate::machine::{Outbox, running_tool, step};
use crate::{Key, Update};

pub struct Transcript {
    pub workdir: PathBuf,
    /// Open text and reasoning, with the thread of each.
    streaming: BTreeMap<Key, String>,
    tools: BTreeMap<Key, Tool>,
    /// The `agent` tool of each sub-agent's thread, while it works.
    agents: HashMap<String, Key>,
    agent_names: HashMap<String, String>,
}

impl Transcript {
    pub fn new(workdir: PathBuf) -> Self {
        let (agents, agent_names) = Default::default();
        Self { workdir, streaming: BTreeMap::new(), tools: BTreeMap::new(), agents, agent_names }
    }

    pub fn end_turn(&mut self) {
        self.streaming.clear();
        self.tools.clear();
        self.agents.clear();
    }

    pub fn tools(&self) -> &BTreeMap<Key, Tool> {
        &self.tools
    }

    pub fn drop_partial(&mut self, thread: &str, out: &mut Outbox) {
        let partial = self.streaming.extract_if(.., |_, owner| owner == thread);
        out.updates.extend(partial.map(|(item, _)| Update::Drop { item }));
    }

    pub fn close_partial(&mut self, thread: &str, out: &mut Outbox) {
        let partial = self.streaming.extract_if(.., |_, owner| owner == thread);
        out.updates.extend(partial.map(|(item, _)| Update::Close { item, body: None, text: None }));
    }

    pub fn take_back(&mut self, id: &str, out: &mut Outbox) {
        out.updates.extend(self.streaming.remove_entry(id).map(|(item, _)| Update::Drop { item }));
    }

    pub fn receive(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        let (thread, item, id) = (params["threadId"].text(), &params["item"], params["itemId"].text());
        match method {
            "item/started" => self.started(thread, item, out),
            "item/completed" => self.completed(thread, item, out),
            "item/agentMessage/delta" | "item/plan/delta" => self.stream(params, ItemBody::Text, out),
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                self.stream(params, ItemBody::Reasoning, out)
            }
            "item/reasoning/summaryPartAdded" if self.streaming.contains_key(id) => {
                out.update(Update::Delta { item: id.into(), text: "\n\n".into() });
            }
            "item/commandExecution/outputDelta" if self.tools.contains_key(id) => {
                out.update(Update::Delta { item: id.into(), text: params["delta"].text().into() });
            }
            "turn/plan/updated" => {
                let steps = params["plan"].list().iter().map(|it| step(&it["step"], &it["status"])).collect();
                out.whole(self.parent(thread), ItemBody::Plan { steps }, params["explanation"].text());
            }
            _ => {}
        }
    }

    /// `spawner` is the thread that started the sub-agent, if that is known.
    pub fn open_agent(&mut self, thread: &str, spawner: &str, out: &mut Outbox) {
        let name = self.agent_names.get(thread).map_or("", String::as_str);
        let tool = running_tool(ToolKind::Agent, "spawn_agent", name, Value::Null);
        let item = self.agents.entry(thread.into()).or_insert_with(|| out.new_key()).clone();
        if self.tools.insert(item.clone(), tool.clone()).as_ref() != Some(&tool) {
            out.open_tool(&item, self.parent(spawner), tool);
        }
    }

    pub fn close_agent(&mut self, thread: &str, status: ToolStatus, text: String, out: &mut Outbox) {
        if let Some((item, tool)) = self.agents.remove(thread).and_then(|item| self.tools.remove_entry(&item))
        {
            out.close_tool(&item, Tool { status, ..tool }, Some(text));
        }
    }

    fn parent(&self, thread: &str) -> Option<Key> {
        self.agents.get(thread).cloned()
    }

    /// Opens the item at its first delta, because reasoning without a summary has none.
    fn stream(&mut self, params: &Value, body: ItemBody, out: &mut Outbox) {
        let (thread, item) = (params["threadId"].text(), Key::from(params["itemId"].text()));
        if self.streaming.insert(item.clone(), thread.into()).is_none() {
            out.update(Update::Open { item: item.clone(), parent: self.parent(thread), body });
        }
        out.update(Update::Delta { item, text: params["delta"].text().into() });
    }

    pub fn started(&mut self, thread: &str, item: &Value, out: &mut Outbox) {
        if let Some(tool) = items::tool(item, &self.workdir) {
            self.tools.insert(item["id"].text().into(), tool.clone());
            out.open_tool(item["id"].text(), self.parent(thread), tool);
        } else if let Some(agent) = spawned_thread(item) {
            self.agent_names
                .insert(agent.into(), item["agentPath"].text().trim_start_matches("/root/").into());
            self.open_agent(agent, thread, out);
        }
    }

    pub fn completed(&mut self, thread: &str, item: &Value, out: &mut Outbox) {
        let id = item["id"].text();
        let (body, text) = match item["type"].text() {
            "agentMessage" | "plan" => (ItemBody::Text, item["text"].text().to_owned()),
            "reasoning" => {
                let parts = [&item["summary"], &item["content"]].into_iter().flat_map(Lenient::list);
                (ItemBody::Reasoning, parts.map(Lenient::text).collect::<Vec<_>>().join("\n\n"))
            }
            "contextCompaction" => return out.notice(Notice::Compacted, "Codex shortened its context."),
            _ => {
                if let Some(tool) = self.tools.remove(id).and_then(|_| items::tool(item, &self.workdir)) {
                    let (tool, output) = items::finished(tool, item);
                    out.close_tool(id, tool, output);
                }
                return;
            }
        };
        match self.streaming.remove(id) {
            Some(_) => out.update(Update::Close { item: id.into(), body: None, text: Some(text) }),
            None if text.is_empty() => {}
            None => out.whole(self.parent(thread), body, text),
        }
    }
}

pub fn spawned_thread(item: &Value) -> Option<&str> {
    item["agentThreadId"].filled().filter(|_| item["type"] == "subAgentActivity" && item["kind"] == "started")
}
