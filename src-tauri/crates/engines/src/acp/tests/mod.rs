//! The state machine against recordings of the real agents, and against what those could not be made to say.
//!
//! A recording holds the agent's lines of one turn, less the noise. Its session is `s`.

mod gemini;
mod grok;
mod protocol;

use std::path::Path;

use serde_json::{Value, json};
use troupe_protocol::{Access, Answer, Approval, Ask, Cause, ItemBody, Tool, Usage};

use super::dialect::Dialect;
use super::machine::Agent;
use crate::json::{Lenient, with};
use crate::machine::{Machine, Outbox};
use crate::replay::closed_items;
use crate::{Launch, TurnEnd, Update};

struct Bench {
    agent: Agent,
    out: Outbox,
}

fn writing() -> Launch {
    Launch { access: Access::Write, approval: Approval::Ask, ..Launch::reading("/repo".into()) }
}

fn read(path: &Path) -> Option<String> {
    let text = match path.file_name()?.to_str()? {
        "a.txt" => "one\ntwo\nthree\n",

        "plan.md" => "# The plan",
        _ => return None,
    };
    Some(text.into())
}

fn recording(name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("recordings/{name}.jsonl"));
    super::past::records(&path).unwrap().collect()
}

fn update(update: Value) -> Value {
    json!({ "method": "session/update", "params": { "sessionId": "s", "update": update } })
}

fn say(text: &str) -> Value {
    update(json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } }))
}

fn permission(call: Value) -> Value {
    let option = |kind| json!({ "optionId": kind, "name": kind, "kind": kind });
    let options = ["allow_always", "reject_once", "allow_once"].map(option);
    let params = json!({ "sessionId": "s", "toolCall": call, "options": options });
    json!({ "id": 1, "method": "session/request_permission", "params": params })
}

fn stop(reason: &str) -> Value {
    json!({ "replyTo": "session/prompt", "result": { "stopReason": reason } })
}

impl Bench {
    fn new(dialect: impl Dialect + 'static, launch: Launch) -> Self {
        let mut bench = Self { agent: Agent::new(dialect, launch, read), out: Outbox::default() };
        bench.agent.greet(&mut bench.out);
        bench
    }

    /// `replyTo` stands for the id of the last request with that method.
    fn feed(&mut self, line: Value) -> &mut Self {
        let line = match line["replyTo"].filled().map(|method| self.request(method)["id"].clone()) {
            Some(id) => with(line, "id", id),
            None => line,
        };
        self.agent.receive(&line, &mut self.out);
        self
    }

    fn reply(&mut self, method: &str, result: Value) -> &mut Self {
        self.feed(json!({ "replyTo": method, "result": result }))
    }

    /// Allows whatever is asked.
    fn play(&mut self, name: &str) -> &mut Self {
        for line in recording(name) {
            if let Some(Update::Ask { .. }) = self.feed(line).out.updates.back() {
                self.answer(Answer::Allow);
            }
        }
        self
    }

    fn prompt(&mut self, text: &str) -> &mut Self {
        self.agent.prompt(text.into(), &mut self.out);
        self
    }

    fn interrupt(&mut self) -> &mut Self {
        self.agent.interrupt(&mut self.out);
        self
    }

    /// Gives what the agent was told.
    fn answer(&mut self, answer: Answer) -> &Value {
        let ask =
            self.all(|update| if let Update::Ask { ask, .. } = update { Some(ask.clone()) } else { None });
        self.agent.answer(ask.last().unwrap(), answer, &mut self.out);
        self.sent()
    }

    fn deny(&mut self, note: &str) -> &Value {
        self.answer(Answer::Deny { note: Some(note.into()) })
    }

    fn request(&self, method: &str) -> &Value {
        self.out.messages.iter().rfind(|message| message["method"] == method).expect(method)
    }

    fn sent(&self) -> &Value {
        self.out.messages.last().unwrap()
    }

    fn all<'a, T>(&'a self, pick: impl FnMut(&'a Update) -> Option<T>) -> Vec<T> {
        self.out.updates.iter().filter_map(pick).collect()
    }

    fn has(&self, update: Update) -> bool {
        self.out.updates.contains(&update)
    }

    fn asks(&self) -> Vec<&Ask> {
        self.all(|update| if let Update::Ask { content, .. } = update { Some(content) } else { None })
    }

    fn asked_tools(&self) -> Vec<&Tool> {
        let asks = self.asks().into_iter();
        asks.filter_map(|ask| if let Ask::Permission { tool, .. } = ask { Some(tool) } else { None })
            .collect()
    }

    fn items(&self) -> Vec<(ItemBody, String)> {
        closed_items(self.out.updates.iter().cloned())
    }

    fn texts(&self, body: ItemBody) -> Vec<String> {
        self.items().into_iter().filter(|item| item.0 == body).map(|item| item.1).collect()
    }

    fn tools(&self) -> Vec<(Tool, String)> {
        let items = self.items().into_iter();
        items
            .filter_map(
                |(body, text)| if let ItemBody::Tool { tool } = body { Some((tool, text)) } else { None },
            )
            .collect()
    }

    fn end(&self) -> Option<(&TurnEnd, Option<Usage>)> {
        let mut ends =
            self.all(
                |update| {
                    if let Update::TurnEnded { end, usage } = update { Some((end, *usage)) } else { None }
                },
            );
        assert!(ends.len() <= 1, "the turn ended twice");
        ends.pop()
    }

    fn is_completed(&self) -> bool {
        matches!(self.end(), Some((TurnEnd::Completed, _)))
    }

    fn cause(&self) -> Cause {
        match self.out.updates.back() {
            Some(Update::TurnEnded { end: TurnEnd::Failed(failure), .. } | Update::Exited(failure)) => {
                failure.cause
            }
            other => panic!("nothing failed: {other:?}"),
        }
    }
}
