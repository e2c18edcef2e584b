//! A conversation with Copilot: routes its replies, events and requests.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_protocol::{Access, Answer, Ask, Choice, ItemBody, Notice, PLAN_MODE, Step, Tool};

use super::asks::{self, Pending};
use super::catalog::{self, COMPACT};
use super::form::Form;
use super::handshake::{Handshake, Session};
use super::provider::Providers;
use super::transcript::Transcript;
use super::turn::{ABORT, CANCEL_TASK, LIST_TASKS, Phase, SEND, Turn, WITHDRAW, message, report_limits};
use crate::framing::Framing;
use crate::json::{Lenient, with};
use crate::machine::{Machine, Outbox, step};
use crate::rpc::{Incoming, Rpc};
use crate::{Key, Launch, Prompt, TurnEnd, Update};

const LIST_COMMANDS: &str = "session.commands.list";
const LIST_MODELS: &str = "session.model.list";
const INVOKE: &str = "session.commands.invoke";
const READ_TODOS: &str = "session.plan.readSqlTodos";
const SAVE: &str = "sessions.save";

/// The calls whose replies belong to the turn that made them.
const PART_OF_A_TURN: [&str; 7] = [SEND, WITHDRAW, ABORT, LIST_TASKS, CANCEL_TASK, READ_TODOS, SAVE];

pub struct Copilot {
    workdir: PathBuf,
    access: Access,
    line: Line,
    /// Until the session is open.
    handshake: Option<Handshake>,
    /// A prompt waits for these, because it may name one.
    commands: Option<Vec<Choice>>,
    models: Option<Vec<Value>>,
    is_stored: bool,
    turn: Option<Turn>,
    /// The prompt whose slash command is being expanded.
    invoked: Prompt,
    transcript: Transcript,
    todos: Vec<Step>,
    asked: BTreeMap<Key, Pending>,
}

/// Calls on the one session.
#[derive(Default)]
pub struct Line {
    pub rpc: Rpc,
    session: Session,
}

impl Line {
    pub fn call(&mut self, method: &'static str, params: Value, out: &mut Outbox) {
        self.rpc.call(method, with(params, "sessionId", self.session.id.as_str()), out);
    }
}

impl Copilot {
    pub fn new(launch: Launch, providers: Providers) -> Self {
        Self {
            workdir: launch.workdir.clone(),
            access: launch.access,
            line: Line::default(),
            commands: None,
            models: None,
            is_stored: launch.resume.is_some(),
            turn: None,
            invoked: Prompt::default(),
            transcript: Transcript::default(),
            todos: Vec::new(),
            asked: BTreeMap::new(),
            handshake: Some(Handshake::new(launch, providers)),
        }
    }

    fn replied(&mut self, method: &str, result: Result<&Value, &str>, out: &mut Outbox) {
        if let Some(handshake) = &mut self.handshake {
            match handshake.replied(method, result, &mut self.line.rpc, out) {
                Ok(Some(session)) => {
                    (self.handshake, self.line.session) = (None, session);
                    self.line.call(LIST_COMMANDS, json!({}), out);
                    self.line.call(LIST_MODELS, json!({}), out);
                }
                Ok(None) => {}
                Err(failure) => out.update(Update::Exited(failure)),
            }
            return;
        }

        if let Err(why) = result {
            tracing::debug!(method, why, "Copilot refused a call");
        }
        let fields = result.unwrap_or(&Value::Null);
        match method {
            LIST_COMMANDS => {
                self.commands = Some(catalog::commands(fields["commands"].list()));
                self.announce_catalog(out);
            }
            LIST_MODELS => {
                self.models = Some(fields["list"].list().into());
                self.announce_catalog(out);
                report_limits(fields, out);
            }
            SAVE => out.update(Update::Resumable(self.line.session.id.clone())),
            READ_TODOS if result.is_ok() => {
                let steps: Vec<_> =
                    fields["rows"].list().iter().map(|row| step(&row["title"], &row["status"])).collect();
                if std::mem::replace(&mut self.todos, steps.clone()) != steps {
                    out.whole(None, ItemBody::Plan { steps }, "");
                }
            }
            INVOKE => self.expanded(result, out),
            _ => {
                if let Some(turn) = &mut self.turn {
                    turn.replied(method, result, &mut self.line, out);
                }
            }
        }
    }

    fn announce_catalog(&self, out: &mut Outbox) {
        if let (Some(models), Some(commands)) = (&self.models, &self.commands) {
            out.update(Update::Catalog(catalog::catalog(
                models,
                self.line.session.default_model.as_deref(),
                commands,
            )));
        }
    }

    /// The name and the arguments of the command that a prompt runs.
    fn command<'a>(&self, prompt: &'a Prompt) -> Option<(&'a str, &'a str)> {
        let line = prompt.text.trim().strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        self.commands.iter().flatten().any(|command| command.id == name).then_some((name, arguments.trim()))
    }

    /// A command gives either a prompt for the model, or its own output.
    fn expanded(&mut self, result: Result<&Value, &str>, out: &mut Outbox) {
        let typed = std::mem::take(&mut self.invoked);
        let is_compaction = self.command(&typed).is_some_and(|(name, _)| name == COMPACT);
        let Some(turn) = &mut self.turn else { return };

        turn.phase = Phase::Idle;
        match result {
            _ if turn.is_interrupted => {}
            Ok(result) if result["kind"] == "agent-prompt" => {
                let prompt = Prompt { text: result["prompt"].text().into(), images: typed.images };
                turn.send(with(message(&prompt), "displayPrompt", typed.text), &mut self.line, out);
            }
            // The notice has said it.
            Ok(_) if is_compaction && turn.usage.is_some() => {}
            Ok(result) => {
                let options = result["options"]
                    .list()
                    .iter()
                    .map(|option| format!("{} {}", typed.text, option["name"].text()));
                let said = [&result["text"], &result["message"], &result["entry"]["text"]]
                    .into_iter()
                    .filter_map(Lenient::filled);
                let lines: Vec<_> =
                    said.map(|text| anstream::adapter::strip_str(text).to_string()).chain(options).collect();
                match (lines.join("\n"), is_compaction) {
                    (text, _) if text.is_empty() => {}
                    (text, true) => out.notice(Notice::Warning, text),
                    (text, false) => out.whole(None, ItemBody::Text, text),
                }
            }
            Err(why) if why.contains("Nothing to compact") => {
                out.notice(Notice::Warning, "There is nothing to compact.")
            }
            Err(why) => turn.fail(why),
        }
    }

    fn happened(&mut self, event: &Value, out: &mut Outbox) {
        let (kind, data) = (event["type"].text(), &event["data"]);
        let request = data["requestId"].text();
        match kind {
            "permission.requested" if data["resolvedByHook"] != true => self.permission(event, out),
            "elicitation.requested" => {
                let form = Form::new(data);
                let content = (data["mode"] != "url").then(|| Ask::Question { questions: form.questions() });
                if content.is_none() && self.turn.is_some() {
                    let text = format!(
                        "{} ({}) was declined: Troupe opens no page for an MCP server.",
                        data["message"],
                        data["url"].text()
                    );
                    out.notice(Notice::Warning, text);
                }
                self.ask(request.into(), Pending::Form { request: request.into(), form }, content, None, out);
            }
            "permission.completed" | "elicitation.completed" if self.asked.remove(request).is_some() => {
                out.update(Update::Withdraw { ask: request.into() });
            }
            "commands.changed" if self.is_ready() => self.line.call(LIST_COMMANDS, json!({}), out),
            _ => {}
        }

        let Some(turn) = &mut self.turn else { return };
        // Copilot calls a tool that was stopped failed or denied. Left open, the host closes it as stopped.
        if !(turn.is_interrupted && kind == "tool.execution_complete" && data["success"] != true) {
            self.transcript.receive(event, out);
        }
        turn.receive(event, &mut self.line, out);
        match kind {
            // Until it is saved, a conversation would not survive the process being killed.
            "user.message" if !std::mem::replace(&mut self.is_stored, true) => {
                self.line.call(SAVE, json!({}), out)
            }
            "session.todos_changed" => self.line.call(READ_TODOS, json!({}), out),
            "session.mode_changed" if event["agentId"].is_null() => {
                out.update(Update::Mode((data["newMode"] == "plan").then(|| PLAN_MODE.into())));
            }
            _ => {}
        }
    }

    fn permission(&mut self, event: &Value, out: &mut Outbox) {
        let (id, request) = (event["data"]["requestId"].text(), &event["data"]["permissionRequest"]);
        let pending = Pending::Permission { request: id.into() };
        if self.turn.is_none() {
            return self.ask(id.into(), pending, None, None, out);
        }

        let (tool, item) = self.transcript.requested(event, out);
        if self.writes_only_the_plan(&tool) {
            pending.answer(&Answer::Allow, &mut self.line, out);
        } else if self.access == Access::ReadOnly && request["kind"] == "write" {
            pending.answer(
                &Answer::Deny { note: Some("This session is read-only.".into()) },
                &mut self.line,
                out,
            );
        } else {
            self.ask(
                id.into(),
                pending,
                Some(Ask::Permission { tool, reason: asks::reason(request) }),
                item,
                out,
            );
        }
    }

    /// Plan mode keeps its plan in the session's folder, and the proposal shows it.
    fn writes_only_the_plan(&self, tool: &Tool) -> bool {
        let plan = self.line.session.folder.join("plan.md");
        plan.is_absolute()
            && !tool.changes.is_empty()
            && tool.changes.iter().all(|change| change.path == plan)
    }

    /// What cannot be shown, or comes when nobody is there to answer, is refused.
    fn ask(&mut self, ask: Key, pending: Pending, content: Option<Ask>, item: Option<Key>, out: &mut Outbox) {
        match content.filter(|_| self.turn.as_ref().is_some_and(|turn| !turn.is_interrupted)) {
            Some(content) => {
                self.asked.insert(ask.clone(), pending);
                out.update(Update::Ask { ask, item, content });
            }
            None => pending.answer(&Answer::Deny { note: None }, &mut self.line, out),
        }
    }

    fn end_turn_if_over(&mut self, out: &mut Outbox) {
        let is_settled = || !PART_OF_A_TURN.iter().any(|method| self.line.rpc.is_waiting_for(method));
        let Some(turn) = self.turn.take_if(|turn| turn.is_over() && is_settled()) else { return };
        out.updates.extend(std::mem::take(&mut self.asked).into_keys().map(|ask| Update::Withdraw { ask }));

        let end = turn.end();
        if end == TurnEnd::Completed {
            self.transcript.complete(out);
        }
        out.update(Update::TurnEnded { end, usage: turn.usage });
    }
}

impl Machine for Copilot {
    fn framing(&self) -> Framing {
        Framing::Headers
    }

    fn greet(&mut self, out: &mut Outbox) {
        if let Some(handshake) = &self.handshake {
            handshake.begin(&mut self.line.rpc, out);
        }
    }

    fn is_ready(&self) -> bool {
        self.commands.is_some()
    }

    fn prompt(&mut self, prompt: Prompt, out: &mut Outbox) {
        let mut turn = Turn::default();
        self.transcript = Transcript::new(self.workdir.clone());
        match self.command(&prompt) {
            Some((name, input)) => {
                self.line.call(INVOKE, json!({ "name": name, "input": input }), out);
                self.invoked = prompt;
            }
            None => turn.send(message(&prompt), &mut self.line, out),
        }
        self.turn = Some(turn);
    }

    fn steer(&mut self, prompt: Prompt, out: &mut Outbox) {
        if let (None, Some(turn)) = (self.command(&prompt), &mut self.turn) {
            turn.steer(&prompt, &mut self.line, out);
        }
    }

    fn answer(&mut self, ask: &str, answer: Answer, out: &mut Outbox) {
        if let Some(pending) = self.asked.remove(ask) {
            pending.answer(&answer, &mut self.line, out);
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.interrupt(&mut self.line, out);
        }
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        match self.line.rpc.classify(message) {
            Some(Incoming::Reply { method, result, .. }) => self.replied(method, result, out),
            Some(Incoming::Notification { method: "session.event", params }) => {
                self.happened(&params["event"], out)
            }
            Some(Incoming::Request { id, method: "exitPlanMode.request", params }) => {
                let pending = Pending::Proposal { id: id.clone() };
                self.ask(format!("proposal-{id}"), pending, Some(asks::proposal(params)), None, out);
            }
            Some(Incoming::Request { id, method, .. }) => {
                let error =
                    json!({ "code": -32601, "message": format!("Troupe does not handle `{method}`.") });
                out.send(json!({ "id": id, "error": error }));
            }
            _ => {}
        }
        self.end_turn_if_over(out);
    }
}
