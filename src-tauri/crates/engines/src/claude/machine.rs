//! A conversation with Claude Code: the handshake, control requests, and when and how a turn ends.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use troupe_protocol::method::Image;
use troupe_protocol::{Access, Answer, Cause, Failure, Notice, PLAN_MODE, Tool, ToolKind, Usage};
use uuid::Uuid;

use super::files::Home;
use super::handshake::Handshake;
use super::launch::starts_planning;
use super::outcome::{FAILED_COMMAND, outcome};
use super::tools::Workspace;
use super::transcript::{COMPACTED, Transcript};
use super::usage::{Gauge, add_usage, limits};
use super::{CLAUDE, asks, remove_placeholders};
use crate::diff::ReadFile;
use crate::failure::failure;
use crate::json::Lenient;
use crate::machine::{Machine, Outbox};
use crate::{Key, Launch, Prompt, TurnEnd, Update};

pub struct Claude {
    pub handshake: Handshake,
    /// The id under which Claude has stored the conversation.
    stored: Option<String>,
    is_planning: bool,
    /// Where Claude writes its plans, unless that is in the working folder.
    plans: Option<PathBuf>,
    gauge: Gauge,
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
    /// The id of a steering message that Claude has not taken yet. It will, even after it has gone idle.
    steering: Option<String>,
    is_idle: bool,
    has_compacted: bool,
}

impl Claude {
    pub fn new(launch: Launch, read: ReadFile) -> Self {
        let mut handshake = Handshake::default();
        handshake.instructions = launch.instructions.clone();
        Self {
            sandboxed: (launch.fence.is_some() && launch.access == Access::Write)
                .then(|| launch.workdir.clone()),
            unprompted: Vec::new(),
            is_planning: starts_planning(&launch),
            plans: None,
            gauge: Gauge::default(),
            handshake,
            stored: launch.resume,
            turn: None,
            transcript: Transcript::new(Workspace { workdir: launch.workdir, read }),
            asked: BTreeMap::new(),
        }
    }

    /// Takes what Claude keeps in its own folder. This is before the conversation, and may read files.
    pub fn at_home(mut self, home: &Home) -> Self {
        self.plans =
            Some(home.plans()).filter(|plans| !plans.starts_with(&self.transcript.workspace.workdir));
        if let Some(session) = &self.stored {
            self.transcript.todos = home.todos(session);
        }
        self
    }

    fn request(&mut self, id: &str, request: &Value, out: &mut Outbox) {
        if request["subtype"] == "hook_callback" {
            return reply(id, asks::insistence(), out);
        }
        if request["subtype"] != "can_use_tool" {
            let response =
                json!({ "subtype": "error", "request_id": id, "error": "Troupe does not support this." });
            return out.send(json!({ "type": "control_response", "response": response }));
        }
        if self.turn.is_none() {
            return reply(id, asks::refusal("Nobody can approve this before the user's next message."), out);
        }

        let tool = self.transcript.workspace.describe(request["tool_name"].text(), &request["input"]);
        if self.is_writing_its_plan(&tool) {
            return reply(id, asks::verdict(request, Answer::Allow), out);
        }
        let item = self.transcript.revise(request["tool_use_id"].text(), &tool, out);
        let (item, content) = asks::ask(request, tool, item, &self.transcript);
        self.asked.insert(id.into(), request.clone());
        out.update(Update::Ask { ask: id.into(), item, content });
    }

    /// The plan reaches the person as a proposal, so its file needs no approval of its own.
    fn is_writing_its_plan(&self, tool: &Tool) -> bool {
        let path = Path::new(&tool.subject);
        let is_plan = self.plans.as_deref().is_some_and(|plans| path.parent() == Some(plans))
            && path.extension().is_some_and(|extension| extension == "md");
        self.is_planning && tool.kind == ToolKind::Edit && is_plan
    }

    /// What holds between turns too.
    fn note_state(&mut self, message: &Value, out: &mut Outbox) {
        match (message["type"].text(), message["subtype"].text()) {
            ("rate_limit_event", _) => {
                let limits = limits(&message["rate_limit_info"]);
                out.updates.extend((!limits.is_empty()).then_some(Update::Limits(limits)));
            }
            ("system", "commands_changed") => self.handshake.commands_changed(&message["commands"], out),
            ("system", "status") if message["permissionMode"].is_string() => {
                let is_planning = message["permissionMode"] == "plan";
                if std::mem::replace(&mut self.is_planning, is_planning) != is_planning {
                    out.update(Update::Mode(is_planning.then(|| PLAN_MODE.into())));
                }
            }
            _ => self.gauge.observe(message, out),
        }
    }

    fn system(&mut self, message: &Value, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        match message["subtype"].text() {
            "session_state_changed" => {
                // An idle state with no result before it is left over from earlier work.
                turn.is_idle = message["state"] == "idle" && (turn.interrupted || turn.end.is_some());
                self.end_turn_if_over(out);
            }
            "task_notification" => self.transcript.task_ended(message, out),
            "compact_boundary" => {
                turn.has_compacted = true;
                out.notice(Notice::Compacted, COMPACTED);
            }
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

    fn end_turn_if_over(&mut self, out: &mut Outbox) {
        let Some(turn) = self.turn.take_if(|turn| turn.is_idle && turn.steering.is_none()) else { return };
        self.transcript.end_turn();
        out.updates.extend(std::mem::take(&mut self.asked).into_keys().map(|ask| Update::Withdraw { ask }));

        let end = turn.end.filter(|_| !turn.interrupted).unwrap_or(TurnEnd::Interrupted);
        out.update(Update::TurnEnded { end, usage: turn.usage });
    }
}

impl Machine for Claude {
    fn greet(&mut self, out: &mut Outbox) {
        self.handshake.begin(out);
    }

    fn is_ready(&self) -> bool {
        self.handshake.is_done
    }

    fn prompt(&mut self, prompt: Prompt, out: &mut Outbox) {
        for said in self.unprompted.drain(..) {
            out.notice(Notice::Warning, format!("After the last turn had ended, Claude Code added: {said}"));
        }
        self.turn = Some(Turn::default());
        say(prompt, out);
    }

    /// Claude takes it at the next tool result, or else answers it next, which is still within our turn.
    fn steer(&mut self, prompt: Prompt, out: &mut Outbox) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| !turn.interrupted) {
            turn.steering = Some(say(prompt, out));
        }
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
        if is_own {
            self.note_state(message, out);
        }

        match (message["type"].text(), &mut self.turn) {
            ("control_response", _) => self.handshake.replied(response, out),
            ("control_request", _) => self.request(request_id, &message["request"], out),
            ("control_cancel_request", _) if self.asked.remove(request_id).is_some() => {
                out.update(Update::Withdraw { ask: request_id.into() });
            }
            ("result", None) => self.unprompted.extend(message["result"].filled().map(String::from)),
            (_, None) => {}
            ("system", _) => self.system(message, out),
            ("command_lifecycle", Some(turn)) if message["state"] != "queued" => {
                let is_steering =
                    turn.steering.take_if(|id| message["command_uuid"] == id.as_str()).is_some();
                if is_steering && message["state"] == "started" {
                    turn.is_idle = false;
                    out.update(Update::Steered);
                }
                self.end_turn_if_over(out);
            }
            ("conversation_reset", _) => self.transcript.todos.clear(),
            ("stream_event", _) if is_own => {
                self.note_stored(message, out);
                self.transcript.stream(&message["event"], out);
            }
            ("assistant", Some(turn)) if is_api_error && is_own => {
                turn.error = message["error"].text().into();
                self.transcript.drop_partial(out);
            }
            ("assistant", _) if is_api_error => {}
            ("assistant", Some(turn)) if message["local_command_outcome"]["kind"] == "failed" => {
                turn.error = FAILED_COMMAND.into();
            }
            // After compacting, Claude repeats the output of earlier slash commands.
            ("assistant", Some(turn))
                if turn.has_compacted && message["message"]["model"] == "<synthetic>" => {}
            ("assistant", _) => {
                if is_own {
                    self.note_stored(message, out);
                }
                self.transcript.assistant(message, out);
            }
            ("user", _) => self.transcript.results(message, out),
            ("result", Some(turn)) => {
                turn.end = Some(outcome(message, &std::mem::take(&mut turn.error)));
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
        self.stored.is_some().then(|| failure(CLAUDE, Cause::Resume, line))
    }
}

/// Gives the message's id, without which it could be neither followed nor cancelled while it is queued.
fn say(Prompt { text, images }: Prompt, out: &mut Outbox) -> String {
    let image = |image: Image| json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.data } });
    // Claude looks for a slash command in the last block.
    let words = (!text.is_empty()).then(|| json!({ "type": "text", "text": text }));
    let content: Vec<_> = images.into_iter().map(image).chain(words).collect();

    let id = Uuid::new_v4().to_string();
    out.send(json!({ "type": "user", "uuid": id, "message": { "role": "user", "content": content } }));
    id
}

fn reply(id: &str, verdict: Value, out: &mut Outbox) {
    let response = json!({ "subtype": "success", "request_id": id, "response": verdict });
    out.send(json!({ "type": "control_response", "response": response }));
}
