//! One turn: whom its messages address, how far it is, and how it will end.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_protocol::{Cause, Context, Failure, Notice};

use super::KIND;
use super::asks::Request;
use super::errors::turn_failure;
use super::offer::Chosen;
use super::tools::is_denial;
use super::transcript::{Transcript, tokens, was_cut};
use crate::failure::failure;
use crate::json::{Lenient, with};
use crate::machine::Outbox;
use crate::{Key, Prompt, TurnEnd, Update};

/// OpenCode itself would call the model again for ever.
const MOST_CUTS: u32 = 5;

pub struct Turn {
    pub agent: String,
    pub model: Chosen,
    pub transcript: Transcript,
    pub progress: Progress,
    /// Set once the turn is being stopped, to the end that it will then have.
    pub stopping: Option<TurnEnd>,
    /// How the newest model call went.
    pub end: Option<TurnEnd>,
    /// The newest of the user's messages that the model has been given. Their ids ascend.
    pub heard: String,
    /// A steering message that the model has not been given yet.
    pub steering: Option<String>,
    /// Requests that have overtaken their tool call.
    pub early: Vec<Request>,
    pub asked: HashMap<Key, Request>,
    cuts: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Sent,
    Busy,
    Idle,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Agent,
    SubAgent,
}

impl Turn {
    pub fn new(agent: &str, model: Chosen, workdir: PathBuf) -> Self {
        Self {
            agent: agent.into(),
            model,
            transcript: Transcript::new(workdir),
            progress: Progress::Sent,
            stopping: None,
            end: None,
            heard: String::new(),
            steering: None,
            early: Vec::new(),
            asked: HashMap::new(),
            cuts: 0,
        }
    }

    pub fn observe(&mut self, kind: &str, details: &Value, speaker: Speaker, out: &mut Outbox) {
        match (kind, speaker) {
            ("message.updated", _) => {
                let is_new = self.transcript.begin(&details["info"]);
                if is_new && speaker == Speaker::Agent {
                    self.heard = details["info"]["parentID"].text().into();
                    // OpenCode has got over any error, as it does when it compacts a full context.
                    self.end = None;
                }
            }
            ("message.part.updated", _) => {
                let part = &details["part"];
                let is_news = self.transcript.update(part, out);
                if is_news && part["type"] == "step-finish" {
                    self.finish_step(part, speaker, out);
                }
            }
            ("message.part.delta", _) => self.transcript.delta(details, out),
            ("todo.updated", _) => self.transcript.todos(details, out),
            ("session.compacted", Speaker::Agent) => out.notice(Notice::Compacted, ""),
            // Denying a repeated call ends the turn by an error.
            ("session.error", Speaker::Agent) if is_denial(details["error"]["data"]["message"].text()) => {
                self.end = Some(TurnEnd::Completed);
            }
            ("session.error", Speaker::Agent) => self.fail(turn_failure(&details["error"])),
            _ => {}
        }
    }

    pub fn ask(&mut self, request: Request, out: &mut Outbox) {
        self.transcript.preview(&request.details, out);
        let item = self.transcript.call(&request.details).map(|call| call.item.clone());
        out.update(Update::Ask {
            ask: request.id().into(),
            item,
            content: request.ask(&mut self.transcript),
        });
        self.asked.insert(request.id().into(), request);
    }

    pub fn keeps_breaking_off(&self) -> bool {
        self.cuts >= MOST_CUTS
    }

    /// The first account of a failure is the exact one.
    pub fn fail(&mut self, failure: Failure) {
        if !matches!(self.end, Some(TurnEnd::Failed(_))) {
            self.end = Some(TurnEnd::Failed(failure));
        }
    }

    pub fn message(&self, parts: Vec<Value>) -> Value {
        let model = json!({ "providerID": self.model.provider, "modelID": self.model.model });
        self.addressed(json!({ "model": model, "parts": parts }))
    }

    pub fn addressed(&self, body: Value) -> Value {
        let body = with(body, "agent", self.agent.as_str());
        self.model.variant.iter().fold(body, |body, variant| with(body, "variant", variant.as_str()))
    }

    fn finish_step(&mut self, step: &Value, speaker: Speaker, out: &mut Outbox) {
        self.cuts = if was_cut(step) { self.cuts + 1 } else { 0 };
        if (1..MOST_CUTS).contains(&self.cuts) {
            out.notice(Notice::Retrying, format!("The model's answer broke off (attempt {})", self.cuts));
        }
        if speaker == Speaker::SubAgent {
            return;
        }

        let (input, output) = tokens(step);
        // After a compaction the context is the summary.
        let used = if self.transcript.is_summary(step) { output } else { input + output };
        if used > 0 {
            out.update(Update::Context(Context { used, window: self.model.window }));
        }
        match step["reason"].text() {
            "stop" => self.end = Some(TurnEnd::Completed),
            "tool-calls" => {}
            reason => self.fail(failure(
                KIND,
                Cause::Provider,
                &format!("the model stopped for the reason `{reason}`"),
            )),
        }
    }
}

pub fn parts(prompt: &Prompt) -> Vec<Value> {
    let text = (!prompt.text.is_empty()).then(|| json!({ "type": "text", "text": prompt.text }));
    text.into_iter().chain(images(prompt)).collect()
}

pub fn images(prompt: &Prompt) -> Vec<Value> {
    let images = prompt.images.iter().map(|image| {
        let address = format!("data:{};base64,{}", image.media_type, image.data);
        json!({ "type": "file", "mime": image.media_type, "url": address })
    });
    images.collect()
}
