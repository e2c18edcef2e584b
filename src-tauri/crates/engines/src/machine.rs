//! What an engine's state machine is to the I/O loop, and the parts that all of them build updates from.

use std::collections::VecDeque;

use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::{
    Answer, Failure, ItemBody, Notice, Question, QuestionOption, Step, StepStatus, Tool, ToolKind, ToolStatus,
};

use crate::framing::Framing;
use crate::json::Lenient;
use crate::{Key, Prompt, Update};

pub type Prepared = (Spawn, Box<dyn Machine>);

/// Does no I/O and reads no clock. It ends the conversation by putting out [`Update::Exited`].
pub trait Machine: Send {
    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn greet(&mut self, out: &mut Outbox);
    /// Whether the handshake is over. The loop holds a prompt back until then.
    fn is_ready(&self) -> bool;
    fn prompt(&mut self, prompt: Prompt, out: &mut Outbox);
    /// A prompt that is not confirmed by [`Update::Steered`] is queued by the host.
    fn steer(&mut self, _prompt: Prompt, _out: &mut Outbox) {}
    fn answer(&mut self, ask: &str, answer: Answer, out: &mut Outbox);
    /// Does nothing between turns.
    fn interrupt(&mut self, out: &mut Outbox);
    fn receive(&mut self, message: &Value, out: &mut Outbox);

    /// The one exception to doing no I/O. Called before the process starts, and when it is gone.
    fn tidy(&self) {}

    /// A better account of the process's end than that it crashed.
    fn explain_exit(&self, _stderr: &str) -> Option<Failure> {
        None
    }
}

#[derive(Default)]
pub struct Outbox {
    /// For the host.
    pub updates: VecDeque<Update>,
    /// For the engine.
    pub messages: Vec<Value>,
    keys: u64,
}

impl Outbox {
    pub fn update(&mut self, update: Update) {
        self.updates.push_back(update);
    }

    pub fn send(&mut self, message: Value) {
        self.messages.push(message);
    }

    /// For an item that the engine gives no id.
    pub fn new_key(&mut self) -> Key {
        self.keys += 1;
        format!("item-{}", self.keys)
    }

    /// An item that arrives in one piece.
    pub fn whole(&mut self, parent: Option<Key>, body: ItemBody, text: impl Into<String>) {
        let item = self.new_key();
        self.update(Update::Open { item: item.clone(), parent, body });
        self.update(Update::Close { item, body: None, text: Some(text.into()) });
    }

    pub fn notice(&mut self, notice: Notice, text: impl Into<String>) {
        self.whole(None, ItemBody::Notice { notice }, text);
    }

    pub fn open_tool(&mut self, item: &str, parent: Option<Key>, tool: Tool) {
        self.update(Update::Open { item: item.into(), parent, body: ItemBody::Tool { tool } });
    }

    pub fn close_tool(&mut self, item: &str, tool: Tool, text: Option<String>) {
        self.update(Update::Close { item: item.into(), body: Some(ItemBody::Tool { tool }), text });
    }
}

pub fn running_tool(kind: ToolKind, name: &str, subject: impl Into<String>, input: Value) -> Tool {
    let (name, subject) = (name.to_owned(), subject.into());
    Tool { kind, name, subject, input, changes: Vec::new(), status: ToolStatus::Running, exit_code: None }
}

pub fn questions(list: &Value) -> Vec<Question> {
    let option = |option: &Value| QuestionOption {
        label: option["label"].text().into(),
        description: option["description"].text().into(),
    };
    let question = |question: &Value| Question {
        text: question["question"].text().into(),
        options: question["options"].list().iter().map(option).collect(),
        multiple: question["multiSelect"] == true,
    };
    list.list().iter().map(question).collect()
}

pub fn step(text: &Value, status: &Value) -> Step {
    Step { text: text.text().into(), status: step_status(status) }
}

pub fn step_status(status: &Value) -> StepStatus {
    match status.text() {
        "completed" | "done" => StepStatus::Done,
        "in_progress" | "inProgress" => StepStatus::Active,
        _ => StepStatus::Pending,
    }
}
