//! When and how a turn ends.
//!
//! Copilot is idle once its main agent, its sub-agents and the commands that are attached to the session
//! have all ended. It reports a failure as an event, and then goes idle as after a success.

use std::collections::HashSet;

use serde_json::{Value, json};
use troupe_protocol::{Cause, Context, Failure, Notice, Usage};

use super::COPILOT;
use super::catalog::limits;
use super::errors::{retry_notice, turn_failure};
use super::machine::Line;
use crate::failure::failure;
use crate::json::{Lenient, with};
use crate::machine::Outbox;
use crate::{Prompt, TurnEnd, Update};

pub const SEND: &str = "session.send";
pub const WITHDRAW: &str = "session.queue.withdrawMessage";
pub const ABORT: &str = "session.abort";
pub const LIST_TASKS: &str = "session.tasks.list";
pub const CANCEL_TASK: &str = "session.tasks.cancel";

#[derive(Default)]
pub struct Turn {
    pub phase: Phase,
    pub is_interrupted: bool,
    pub failure: Option<Failure>,
    pub usage: Option<Usage>,
    steer: Option<Steer>,
    /// The last model call, if it failed.
    failed_call: Value,
    finish_reason: String,
    /// Those that this turn has run.
    commands: HashSet<String>,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Phase {
    /// A slash command is being run or expanded.
    #[default]
    Invoking,
    Sent,
    /// Copilot has the prompt in its queue.
    Accepted,
    Working,
    Idle,
}

struct Steer {
    text: String,
    id: Option<String>,
}

impl Turn {
    pub fn send(&mut self, message: Value, line: &mut Line, out: &mut Outbox) {
        self.phase = Phase::Sent;
        line.call(SEND, message, out);
    }

    /// A steer that is not sent is queued by the host.
    pub fn steer(&mut self, prompt: &Prompt, line: &mut Line, out: &mut Outbox) {
        if matches!(self.phase, Phase::Accepted | Phase::Working) && !self.is_interrupted {
            self.steer = Some(Steer { text: prompt.text.clone(), id: None });
            line.call(SEND, with(message(prompt), "mode", "immediate"), out);
        }
    }

    pub fn interrupt(&mut self, line: &mut Line, out: &mut Outbox) {
        self.is_interrupted = true;
        match self.phase {
            Phase::Invoking => line.call("session.history.abortManualCompaction", json!({}), out),
            Phase::Working => abort(line, out),
            // An abort that overtakes the prompt does nothing, so it is sent when the work begins.
            Phase::Sent | Phase::Accepted | Phase::Idle => {}
        }
    }

    pub fn replied(&mut self, method: &str, result: Result<&Value, &str>, line: &mut Line, out: &mut Outbox) {
        match (method, result, &mut self.steer) {
            (SEND, Ok(_), _) if self.phase == Phase::Sent => self.phase = Phase::Accepted,
            (SEND, Err(why), _) if self.phase == Phase::Sent => self.fail(why),
            (SEND, Ok(sent), Some(steer)) => {
                steer.id = Some(sent["messageId"].text().into());
                self.withdraw_steer_if_idle(line, out);
            }
            (WITHDRAW, Ok(withdrawn), _)
                if withdrawn["removed"] != true && self.failure.is_none() && !self.is_interrupted => {}
            (SEND | WITHDRAW, ..) => self.steer = None,
            // An abort spares the commands in the background, and Copilot is not idle while they run.
            (ABORT, ..) => line.call(LIST_TASKS, json!({}), out),
            (LIST_TASKS, Ok(listed), _) => {
                let is_own = |task: &Value| {
                    task["attachmentMode"] != "detached" || self.commands.contains(task["command"].text())
                };
                for task in
                    listed["tasks"].list().iter().filter(|task| task["status"] == "running" && is_own(task))
                {
                    line.call(CANCEL_TASK, json!({ "id": task["id"] }), out);
                }
            }
            _ => {}
        }
    }

    pub fn receive(&mut self, event: &Value, line: &mut Line, out: &mut Outbox) {
        let (is_main, data) = (event["agentId"].is_null(), &event["data"]);
        match event["type"].text() {
            _ if is_prompt(event) => {
                let has_begun = matches!(self.phase, Phase::Working | Phase::Idle);
                if has_begun && self.steer.take().is_some() {
                    out.update(Update::Steered);
                }
                self.phase = Phase::Working;
                if self.is_interrupted {
                    abort(line, out);
                }
            }
            // The end of a command in the background wakes the model.
            "assistant.turn_start" if is_main && self.is_interrupted && !line.rpc.is_waiting_for(ABORT) => {
                abort(line, out);
            }
            "tool.execution_start" => {
                self.commands.extend(data["arguments"]["command"].filled().map(String::from))
            }
            "assistant.usage" => {
                let used = self.count(data);
                if is_main && self.phase != Phase::Invoking {
                    (self.failure, self.failed_call) = (None, Value::Null);
                    self.finish_reason = data["finishReason"].text().into();
                    out.update(Update::Context(Context { used, window: data["maxPromptTokens"].as_u64() }));
                }
                report_limits(data, out);
            }
            "session.compaction_complete" if data["success"] == true => {
                self.count(&data["compactionTokensUsed"]);
                if let Some(used) = data["postCompactionTokens"].as_u64().filter(|_| is_main) {
                    out.update(Update::Context(Context { used, window: data["tokenLimit"].as_u64() }));
                }
            }
            "model.call_failure" => {
                self.failed_call = data.clone();
                report_limits(data, out);
            }
            "assistant.turn_retry" if !self.is_interrupted => {
                out.notice(Notice::Retrying, retry_notice(&self.failed_call))
            }
            "session.error" if is_main => self.failure = Some(turn_failure(data, &self.failed_call)),
            "session.idle"
                if is_main
                    && self.phase != Phase::Invoking
                    && (self.phase != Phase::Sent || self.failure.is_some()) =>
            {
                self.phase = Phase::Idle;
                self.is_interrupted |= data["aborted"] == true;
                self.withdraw_steer_if_idle(line, out);
            }
            _ => {}
        }
    }

    pub fn fail(&mut self, why: &str) {
        self.phase = Phase::Idle;
        self.failure = Some(failure(COPILOT, Cause::Provider, super::errors::bare(why)));
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::Idle && self.steer.is_none()
    }

    pub fn end(&self) -> TurnEnd {
        match (&self.failure, self.finish_reason.as_str()) {
            _ if self.is_interrupted => TurnEnd::Interrupted,
            (Some(failure), _) => TurnEnd::Failed(failure.clone()),
            (None, "" | "stop" | "tool_calls") => TurnEnd::Completed,
            (None, other) => TurnEnd::Failed(failure(
                COPILOT,
                Cause::Provider,
                &format!("the model stopped with `{other}`"),
            )),
        }
    }

    /// A steer that came too late would start a turn of its own. If it cannot be taken back, this turn goes on.
    fn withdraw_steer_if_idle(&self, line: &mut Line, out: &mut Outbox) {
        if let (Phase::Idle, Some(Steer { text, id: Some(id) })) = (self.phase, &self.steer) {
            line.call(WITHDRAW, json!({ "messageId": id, "expectedPrompt": text }), out);
        }
    }

    /// Gives the tokens of this one call.
    fn count(&mut self, call: &Value) -> u64 {
        let (input, output) = (call["inputTokens"].count(), call["outputTokens"].count());
        let usage = self.usage.get_or_insert_default();
        usage.input_tokens += input;
        usage.output_tokens += output;
        input + output
    }
}

/// Skills, schedules and agents send messages too, and name themselves as the source.
pub fn is_prompt(event: &Value) -> bool {
    let is_from_person = matches!(event["data"]["source"].text(), "" | "user");
    event["type"] == "user.message" && event["agentId"].is_null() && is_from_person
}

pub fn message(prompt: &Prompt) -> Value {
    let images = prompt
        .images
        .iter()
        .map(|image| json!({ "type": "blob", "mimeType": image.media_type, "data": image.data }));
    json!({ "prompt": prompt.text, "attachments": images.collect::<Value>() })
}

fn abort(line: &mut Line, out: &mut Outbox) {
    line.call("session.queue.clear", json!({}), out);
    line.call(ABORT, json!({}), out);
}

pub fn report_limits(call: &Value, out: &mut Outbox) {
    let limits = limits(&call["quotaSnapshots"]);
    if !limits.is_empty() {
        out.update(Update::Limits(limits));
    }
}
