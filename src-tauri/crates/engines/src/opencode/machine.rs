//! The conversation as a state machine: commands, events and replies go in, updates and calls come out.
//!
//! A turn ends when every call has returned and the event stream has shown the session idle. Neither is enough
//! alone: a reply overtakes the last events, and after an error the session is reported idle twice.

use std::mem::take;
use std::path::PathBuf;

use reqwest::Method;
use serde_json::{Value, json};
use troupe_protocol::{Answer, Cause, Failure, Notice, ToolStatus, Tuning};

use super::KIND;
use super::asks::{Request, Source};
use super::offer::{COMPACT, Chosen, Offer};
use super::transcript::Transcript;
use super::turn::{Progress, Speaker, Turn, images, parts};
use crate::failure::failure;
use crate::json::{Lenient, with};
use crate::machine::Outbox;
use crate::{Command, Prompt, TurnEnd, Update};

pub struct OpenCode {
    pub out: Outbox,
    outgoing: Vec<Outgoing>,
    offer: Offer,
    tuning: Tuning,
    workdir: PathBuf,
    /// Made at the first prompt, so that a look at the catalog leaves nothing in the history.
    session: Option<String>,
    turn: Option<Turn>,
    /// Calls that have not returned.
    outstanding: usize,
}

#[derive(Debug, PartialEq)]
pub enum Outgoing {
    Call { purpose: Purpose, method: Method, path: Vec<String>, body: Value },
    Guard(Value),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Purpose {
    Create(Prompt),
    Prompt,
    Steer,
    /// Has the guard's answer, which waits until the next model call is sure to be the working agent's.
    LeavePlan(Value),
    Other,
}

impl Outgoing {
    pub fn post(purpose: Purpose, path: &[&str], body: Value) -> Self {
        Self::Call { purpose, method: Method::POST, path: path.iter().map(|&it| it.into()).collect(), body }
    }
}

impl OpenCode {
    pub fn new(offer: Offer, tuning: Tuning, workdir: PathBuf, session: Option<String>) -> Self {
        let mut out = Outbox::default();
        out.update(Update::Catalog(offer.catalog()));
        out.updates.extend(session.clone().map(Update::Resumable));
        Self { out, outgoing: Vec::new(), offer, tuning, workdir, session, turn: None, outstanding: 0 }
    }

    pub fn is_in_turn(&self) -> bool {
        self.turn.is_some()
    }

    /// Each call must be answered by [`Self::returned`].
    pub fn take_outgoing(&mut self) -> Vec<Outgoing> {
        self.outstanding += self.unsent_calls();
        take(&mut self.outgoing)
    }

    pub fn obey(&mut self, command: Command) {
        match command {
            Command::Prompt(prompt) => {
                if let Err(failure) = self.begin(prompt) {
                    self.out.update(Update::TurnEnded { end: TurnEnd::Failed(failure), usage: None });
                }
            }
            Command::Steer(prompt) => self.steer(&prompt),
            Command::Answer { ask, answer } => self.answer(&ask, &answer),
            Command::Interrupt => self.stop(TurnEnd::Interrupted),
        }
        self.settle();
    }

    /// An event of the server or of the guard.
    pub fn receive(&mut self, mut event: Value) {
        let details = event.get_mut("properties").map(Value::take).unwrap_or_default();
        match event["type"].text() {
            "guard.asked" => self.request(Request { source: Source::Guard, details }),
            "permission.asked" => self.request(Request { source: Source::Permission, details }),
            "question.asked" => self.request(Request { source: Source::Question, details }),
            "permission.replied" | "question.replied" | "question.rejected" => self.resolved(&details),
            "session.status" => self.status(&details),
            // No request waits longer than this for a tool call that never shows.
            "server.heartbeat" => self.release(|_, _| true),
            kind => self.observe(kind, &details),
        }
        self.release(|transcript, request| {
            request.details["tool"].is_null() || transcript.call(&request.details).is_some()
        });
        self.settle();
    }

    pub fn returned(&mut self, purpose: Purpose, result: Result<Value, String>) {
        self.outstanding -= 1;
        let Some(turn) = &mut self.turn else { return };
        match (purpose, result) {
            (Purpose::Create(prompt), Ok(session)) => {
                self.session = Some(session["id"].text().into());
                self.out.update(Update::Resumable(session["id"].text().into()));
                match turn.stopping {
                    Some(_) => turn.progress = Progress::Idle,
                    None => self.submit(&prompt),
                }
            }
            (Purpose::Create(_) | Purpose::Prompt, Err(detail)) => {
                if turn.progress == Progress::Sent {
                    turn.progress = Progress::Idle;
                }
                turn.fail(failure(KIND, Cause::Provider, &detail));
            }
            (Purpose::Steer, Ok(message)) => turn.steering = message["info"]["id"].filled().map(Into::into),
            (Purpose::LeavePlan(approval), Ok(_)) => {
                self.tuning.mode = None;
                self.out.update(Update::Mode(None));
                if turn.stopping.is_none() {
                    self.outgoing.push(Outgoing::Guard(approval));
                }
            }
            (Purpose::LeavePlan(_), Err(detail)) => {
                self.stop(TurnEnd::Failed(failure(KIND, Cause::Provider, &detail)))
            }
            // A steering prompt is then queued by the host, and a request had already been taken back.
            (_, Err(detail)) => tracing::debug!(detail, "OpenCode refused a call"),
            (_, Ok(_)) => {}
        }
        self.settle();
    }

    fn begin(&mut self, prompt: Prompt) -> Result<(), Failure> {
        let agent = self.offer.agent(&self.tuning)?;
        self.turn = Some(Turn::new(agent, self.offer.model(&self.tuning, agent)?, self.workdir.clone()));
        match self.session {
            Some(_) => self.submit(&prompt),
            None => self.outgoing.push(Outgoing::post(Purpose::Create(prompt), &["session"], json!({}))),
        }
        Ok(())
    }

    fn submit(&mut self, prompt: &Prompt) {
        let Some(turn) = &self.turn else { return };
        let Chosen { provider, model, .. } = &turn.model;
        let (route, body) = match self.command(prompt) {
            Some((COMPACT, _)) => ("summarize", json!({ "providerID": provider, "modelID": model })),
            Some((name, arguments)) => {
                let model = format!("{provider}/{model}");
                let body = json!({ "command": name, "arguments": arguments, "model": model, "parts": images(prompt) });
                ("command", turn.addressed(body))
            }
            None => ("message", turn.message(parts(prompt))),
        };
        self.post(Purpose::Prompt, route, body);
    }

    fn command<'a>(&self, prompt: &'a Prompt) -> Option<(&'a str, &'a str)> {
        let line = prompt.text.trim().strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (name == COMPACT || self.offer.has_command(name, arguments)).then_some((name, arguments))
    }

    /// The message is only stored. The loop that runs finds it before its next model call.
    fn steer(&mut self, prompt: &Prompt) {
        let turn =
            self.turn.as_ref().filter(|turn| turn.progress == Progress::Busy && turn.stopping.is_none());
        if let Some(turn) = turn.filter(|_| self.command(prompt).is_none()) {
            self.post(Purpose::Steer, "message", with(turn.message(parts(prompt)), "noReply", true));
        }
    }

    fn stop(&mut self, end: TurnEnd) {
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.stopping.is_none()) else { return };
        turn.stopping = Some(end);
        // An abort that overtook the prompt would do nothing, so that one is sent when the session gets busy.
        if turn.progress == Progress::Busy {
            self.post(Purpose::Other, "abort", json!({}));
        }
    }

    fn status(&mut self, details: &Value) {
        let (is_own, status) = (self.is_own(details), &details["status"]);
        let Some(turn) = &mut self.turn else { return };
        match (status["type"].text(), turn.progress) {
            // Only a spent allowance comes with a remedy, and OpenCode would wait hours for it to reset.
            ("retry", _) if status["action"].is_object() => {
                self.stop(TurnEnd::Failed(failure(KIND, Cause::UsageLimit, status["message"].text())));
            }
            ("retry", _) => {
                turn.transcript.take_back(details["sessionID"].text(), &mut self.out);
                let text = format!("{} (attempt {})", status["message"].text(), status["attempt"].count());
                self.out.notice(Notice::Retrying, text);
            }
            ("busy", Progress::Sent | Progress::Idle) if is_own => {
                turn.progress = Progress::Busy;
                if turn.stopping.is_some() {
                    self.post(Purpose::Other, "abort", json!({}));
                }
            }
            ("idle", Progress::Busy) if is_own => turn.progress = Progress::Idle,
            _ => {}
        }
    }

    fn observe(&mut self, kind: &str, details: &Value) {
        let speaker = if self.is_own(details) { Speaker::Agent } else { Speaker::SubAgent };
        let Some(turn) = &mut self.turn else { return };
        turn.observe(kind, details, speaker, &mut self.out);
        if turn.keeps_breaking_off() {
            self.stop(TurnEnd::Failed(failure(KIND, Cause::Network, "the model's answer kept breaking off")));
        }
    }

    fn request(&mut self, request: Request) {
        match self.turn.as_mut().filter(|turn| turn.stopping.is_none()) {
            Some(turn) => turn.early.push(request),
            None => self.outgoing.push(request.reply(&Answer::Deny { note: None })),
        }
    }

    fn release(&mut self, is_due: impl Fn(&mut Transcript, &Request) -> bool) {
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.stopping.is_none()) else { return };
        for request in take(&mut turn.early) {
            if !is_due(&mut turn.transcript, &request) {
                turn.early.push(request);
            } else if request.is_redundant(&mut turn.transcript) {
                self.outgoing.push(request.reply(&Answer::Allow));
            } else {
                turn.ask(request, &mut self.out);
            }
        }
    }

    fn answer(&mut self, ask: &str, answer: &Answer) {
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.stopping.is_none()) else { return };
        let Some(request) = turn.asked.remove(ask) else { return };
        if let Some(call) = turn.transcript.call(&request.details) {
            call.allowed = *answer == Answer::Allow;
            if matches!(answer, Answer::Deny { .. }) {
                call.tool.status = ToolStatus::Denied;
            }
        }

        match request.reply(answer) {
            Outgoing::Guard(approval) if request.is_proposal() && *answer == Answer::Allow => {
                turn.agent = self.offer.ordinary_agent().into();
                let order = json!({ "type": "text", "text": "The plan is approved. Carry it out.", "synthetic": true });
                let body = with(turn.message(vec![order]), "noReply", true);
                self.post(Purpose::LeavePlan(approval), "message", body);
            }
            reply => self.outgoing.push(reply),
        }
    }

    /// OpenCode rejects a session's other requests along with one. An approval can only be somebody else's.
    fn resolved(&mut self, details: &Value) {
        let (ask, Some(turn)) = (details["requestID"].text(), &mut self.turn) else { return };
        turn.early.retain(|request| request.id() != ask);
        let Some(request) = turn.asked.remove(ask) else { return };

        self.out.update(Update::Withdraw { ask: ask.into() });
        if request.source == Source::Permission && details["reply"] != "reject" {
            let detail = "something other than Troupe approved one of its requests";
            self.out.update(Update::Exited(failure(KIND, Cause::Crashed, detail)));
        }
    }

    fn settle(&mut self) {
        let is_calling = self.outstanding + self.unsent_calls() > 0;
        let Some(turn) = &mut self.turn else { return };
        if turn.steering.take_if(|message| *message <= turn.heard).is_some() {
            self.out.update(Update::Steered);
        }
        if turn.progress != Progress::Idle || is_calling {
            return;
        }

        // The host queues a prompt that came too late, so the model must not find it twice.
        if let (Some(message), Some(session)) = (turn.steering.take(), self.session.clone()) {
            let path = vec!["session".into(), session, "message".into(), message];
            return self.outgoing.push(Outgoing::Call {
                purpose: Purpose::Other,
                method: Method::DELETE,
                path,
                body: json!({}),
            });
        }
        let unexplained = || TurnEnd::Failed(failure(KIND, Cause::Provider, "it stopped without an answer"));
        let end = turn.stopping.take().or(turn.end.take()).unwrap_or_else(unexplained);
        self.out.update(Update::TurnEnded { end, usage: turn.transcript.usage });
        self.turn = None;
    }

    fn unsent_calls(&self) -> usize {
        self.outgoing.iter().filter(|outgoing| matches!(outgoing, Outgoing::Call { .. })).count()
    }

    fn is_own(&self, details: &Value) -> bool {
        self.session.as_deref() == Some(details["sessionID"].text())
    }

    fn post(&mut self, purpose: Purpose, route: &str, body: Value) {
        let session = self.session.as_deref().unwrap_or_default();
        self.outgoing.push(Outgoing::post(purpose, &["session", session, route], body));
    }
}
