//! A conversation with Claude Code: the handshake, control requests, and when and how a turn ends.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_protocol::{Access, Answer, Cause, Failure, Notice, Usage};
use uuid::Uuid;

use super::tools::{ReadFile, Workspace};
use super::transcript::Transcript;
use super::{asks, remove_placeholders};
use crate::failure::{cause_of_status, failure};
use crate::json::Lenient;
use crate::machine::{Machine, Outbox};
use crate::{Key, Launch, TurnEnd, Update};

const GREETING: &str = "initialize";

pub struct Claude {
    instructions: Option<String>,
    /// The id under which Claude has stored the conversation.
    stored: Option<String>,
    ready: bool,
    turn: Option<Turn>,
    transcript: Transcript,
    /// The requests that wait for the host.
    asked: BTreeMap<Key, Value>,
    /// What Claude said between turns, which it does when a background command ends.
    unprompted: Vec<String>,
    /// The worktree, if Claude's sandbox may run in it.
    sandboxed: Option<PathBuf>,
}

#[derive(Default)]
struct Turn {
    interrupted: bool,
    /// Of the latest `result`. Each sub-agent that ends in the background causes one more.
    end: Option<TurnEnd>,
    usage: Option<Usage>,
    /// The class of the latest API error, which the `result` lacks.
    error: String,
}

impl Claude {
    pub fn new(launch: Launch, read: ReadFile) -> Self {
        Self {
            sandboxed: (launch.fence.is_some() && launch.access == Access::Write)
                .then(|| launch.workdir.clone()),
            unprompted: Vec::new(),
            instructions: launch.instructions,
            stored: launch.resume,
            ready: false,
            turn: None,
            transcript: Transcript::new(Workspace { workdir: launch.workdir, read }),
            asked: BTreeMap::new(),
        }
    }

    fn greeted(&mut self, response: &Value, out: &mut Outbox) {
        match response["subtype"].text() {
            "success" => self.ready = true,
            _ => out.update(Update::Exited(failure(
                crate::claude::KIND,
                Cause::Unusable,
                response["error"].text(),
            ))),
        }
    }

    fn request(&mut self, id: &str, request: &Value, out: &mut Outbox) {
        if request["subtype"] != "can_use_tool" {
            let response =
                json!({ "subtype": "error", "request_id": id, "error": "Troupe does not support this." });
            return out.send(json!({ "type": "control_response", "response": response }));
        }
        if self.turn.is_none() {
            return reply(id, asks::refusal("Nobody can approve this before the user's next message."), out);
        }

        let tool = self.transcript.workspace.describe(request["tool_name"].text(), &request["input"]);
        let item = self.transcript.revise(request["tool_use_id"].text(), &tool, out);
        let content = asks::ask(request, tool, &self.transcript.workspace.workdir);
        self.asked.insert(id.into(), request.clone());
        out.update(Update::Ask { ask: id.into(), item, content });
    }

    fn system(&mut self, message: &Value, out: &mut Outbox) {
        match message["subtype"].text() {
            "session_state_changed" if message["state"] == "idle" => self.end_turn(out),
            "task_notification" => self.transcript.task_ended(message, out),
            "compact_boundary" => out.notice(Notice::Compacted, "Claude Code shortened its context."),
            "api_retry" => {
                self.transcript.drop_partial(out);
                let why = match message["error_status"].as_u64() {
                    Some(status) => format!("The provider answered {status}"),
                    None => "The connection to the provider failed".into(),
                };
                let (attempt, most) = (&message["attempt"], &message["max_retries"]);
                out.notice(Notice::Retrying, format!("{why}. Trying again ({attempt} of {most})."));
            }
            "model_fallback" => {
                let model = message["fallback_model"].filled().unwrap_or("another model");
                out.notice(Notice::Warning, format!("Claude Code switched to {model}."));
            }
            _ => {}
        }
    }

    fn note_stored(&mut self, message: &Value, out: &mut Outbox) {
        let id = message["session_id"].filled().filter(|id| self.stored.as_deref() != Some(id));
        if let Some(id) = id {
            self.stored = Some(id.into());
            out.update(Update::Resumable(id.into()));
        }
    }

    fn end_turn(&mut self, out: &mut Outbox) {
        // An idle state with no result before it is left over from earlier work.
        let Some(turn) = self.turn.take_if(|turn| turn.interrupted || turn.end.is_some()) else { return };
        self.transcript.end_turn();
        out.updates.extend(std::mem::take(&mut self.asked).into_keys().map(|ask| Update::Withdraw { ask }));

        let end = turn.end.filter(|_| !turn.interrupted).unwrap_or(TurnEnd::Interrupted);
        out.update(Update::TurnEnded { end, usage: turn.usage });
    }
}

impl Machine for Claude {
    fn greet(&mut self, out: &mut Outbox) {
        let mut request = json!({ "subtype": "initialize" });
        if let Some(instructions) = self.instructions.take() {
            request["appendSystemPrompt"] = instructions.into();
        }
        out.send(json!({ "type": "control_request", "request_id": GREETING, "request": request }));
    }

    fn is_ready(&self) -> bool {
        self.ready
    }

    fn prompt(&mut self, crate::Prompt { text, .. }: crate::Prompt, out: &mut Outbox) {
        for said in self.unprompted.drain(..) {
            out.notice(Notice::Warning, format!("After the last turn had ended, Claude Code added: {said}"));
        }
        self.turn = Some(Turn::default());
        // Only a message with an id can be cancelled while it is still queued.
        let id = Uuid::new_v4().to_string();
        out.send(json!({ "type": "user", "uuid": id, "message": { "role": "user", "content": text } }));
    }

    fn answer(&mut self, ask: &str, answer: Answer, out: &mut Outbox) {
        let Some(request) = self.asked.remove(ask) else { return };
        let verdict = asks::verdict(&request, answer);
        if verdict["behavior"] == "deny" {
            self.transcript.mark_denied(request["tool_use_id"].text());
        }
        reply(ask, verdict, out);
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        turn.interrupted = true;
        let (id, request) = (out.new_key(), json!({ "subtype": "interrupt", "cancel_queued": true }));
        out.send(json!({ "type": "control_request", "request_id": id, "request": request }));
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let (request_id, response) = (message["request_id"].text(), &message["response"]);
        let is_own = message["parent_tool_use_id"].is_null();
        let is_api_error = message["is_api_error_message"] == true;

        match (message["type"].text(), &mut self.turn) {
            ("control_response", _) if response["request_id"] == GREETING => self.greeted(response, out),
            ("control_request", _) => self.request(request_id, &message["request"], out),
            ("control_cancel_request", _) if self.asked.remove(request_id).is_some() => {
                out.update(Update::Withdraw { ask: request_id.into() });
            }
            ("result", None) => self.unprompted.extend(message["result"].filled().map(String::from)),
            (_, None) => {}
            ("system", _) => self.system(message, out),
            ("stream_event", _) if is_own => {
                self.note_stored(message, out);
                self.transcript.stream(&message["event"], out);
            }
            ("assistant", Some(turn)) if is_api_error && is_own => {
                turn.error = message["error"].text().into();
                self.transcript.drop_partial(out);
            }
            ("assistant", _) if is_api_error => {}
            ("assistant", _) => {
                if is_own {
                    self.note_stored(message, out);
                }
                self.transcript.assistant(message, out);
            }
            ("user", _) => self.transcript.results(message, out),
            ("result", Some(turn)) => {
                turn.end = Some(outcome(message, &turn.error));
                add_usage(turn.usage.get_or_insert_default(), message);
                self.note_stored(message, out);
            }
            _ => {}
        }
    }

    fn tidy(&self) {
        if let Some(Err(error)) = self.sandboxed.as_deref().map(remove_placeholders) {
            tracing::warn!(%error, "the placeholders of Claude Code's sandbox could not be removed");
        }
    }

    fn explain_exit(&self, stderr: &str) -> Option<Failure> {
        let line = stderr
            .lines()
            .find(|line| line.contains("No conversation found") || line.contains("--resume"))?;
        self.stored.is_some().then(|| failure(crate::claude::KIND, Cause::Resume, line))
    }
}

fn reply(id: &str, verdict: Value, out: &mut Outbox) {
    let response = json!({ "subtype": "success", "request_id": id, "response": verdict });
    out.send(json!({ "type": "control_response", "response": response }));
}

/// Claude reports API failures as `subtype: "success"`; only `terminal_reason` tells them apart.
fn outcome(result: &Value, error: &str) -> TurnEnd {
    let failed = |cause, detail: &str| TurnEnd::Failed(failure(crate::claude::KIND, cause, detail));
    let (reason, stop) = (result["terminal_reason"].text(), result["stop_reason"].text());
    let is_success = result["subtype"] == "success" && result["is_error"] != true;

    match reason {
        "aborted_streaming" | "aborted_tools" => TurnEnd::Interrupted,
        // A slash command that needs no model gives neither reason.
        "completed" | "" if is_success => match stop {
            "end_turn" | "stop_sequence" | "tool_use" | "" => TurnEnd::Completed,
            _ => failed(Cause::Provider, &format!("the model stopped with `{stop}`")),
        },
        "api_error" => {
            let said = result["result"].text();
            match (result["api_error"].text(), error, result["api_error_status"].as_u64()) {
                // Its own words here point to a slash command that only its terminal has.
                ("no_credential", ..) => failed(Cause::SignedOut, ""),
                ("usage_limit_reached", ..) | (_, "billing_error", _) => failed(Cause::UsageLimit, said),
                (_, "authentication_failed", _) => failed(Cause::Auth, said),
                (.., Some(status)) => failed(cause_of_status(status), said),
                _ if said.to_lowercase().contains("connect") => failed(Cause::Network, said),
                _ => failed(Cause::Provider, said),
            }
        }
        _ => {
            let reason = result["terminal_reason"].filled().unwrap_or(result["subtype"].text());
            failed(Cause::Provider, &format!("it stopped with `{reason}` {}", result["errors"].prose()))
        }
    }
}

/// `total_cost_usd` runs over the whole conversation, so the turn's share is taken from the table by model.
fn add_usage(usage: &mut Usage, result: &Value) {
    let sum = |counts: &Value, names: [&str; 3]| names.map(|name| counts[name].count()).iter().sum::<u64>();
    let Some(models) = result["model_usage_since_last_result"].as_object() else {
        let counts = &result["usage"];
        usage.input_tokens +=
            sum(counts, ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]);
        usage.output_tokens += counts["output_tokens"].count();
        return;
    };
    for counts in models.values() {
        usage.input_tokens +=
            sum(counts, ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"]);
        usage.output_tokens += counts["outputTokens"].count();
        if let Some(cost) = counts["costUSD"].as_f64() {
            *usage.cost_usd.get_or_insert_default() += cost;
        }
    }
}
