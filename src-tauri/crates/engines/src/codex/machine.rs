//! A conversation with Codex: the handshake, requests, and when and how a turn ends.
//!
//! Our turn lasts until Codex's own and those of all its sub-agents have ended.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_protocol::{Answer, Cause, Notice, ToolStatus, Usage};

use super::account::obstacle;
use super::asks::Request;
use super::errors::{retry_notice, turn_failure};
use super::launch::{self, Confinement};
use super::rpc::{INITIALIZE, Incoming, READ_ACCOUNT, Rpc};
use super::transcript::{Transcript, spawned_thread};
use crate::failure::failure;
use crate::json::Lenient;
use crate::machine::{Machine, Outbox};
use crate::start::OwnSandbox;
use crate::{Key, Launch, TurnEnd, Update};

const READ_CONFIG: &str = "config/read";
const START_THREAD: &str = "thread/start";
const RESUME_THREAD: &str = "thread/resume";
const START_TURN: &str = "turn/start";
const END_COMMANDS: &str = "thread/backgroundTerminals/clean";

pub struct Codex {
    launch: Launch,
    confinement: Confinement,
    rpc: Rpc,
    codex_home: PathBuf,
    /// Known once the handshake is over.
    thread: Option<String>,
    stored: bool,
    turn: Option<Turn>,
    transcript: Transcript,
    asked: BTreeMap<Key, Request>,
}

#[derive(Default)]
struct Turn {
    interrupted: bool,
    /// The threads at work, each with the id of its turn once that has started.
    working: BTreeMap<String, Option<String>>,
    /// The threads that have worked, and so may have commands running.
    rested: BTreeSet<String>,
    end: Option<TurnEnd>,
    usage: Option<Usage>,
    /// Codex repeats a count when only its rate limits have changed.
    counted: BTreeMap<String, Value>,
}

impl Codex {
    pub fn new(launch: Launch, own_sandbox: OwnSandbox) -> Self {
        Self {
            confinement: Confinement::of(&launch, own_sandbox),
            rpc: Rpc::default(),
            codex_home: PathBuf::new(),
            thread: None,
            stored: launch.resume.is_some(),
            turn: None,
            transcript: Transcript::new(launch.workdir.clone()),
            asked: BTreeMap::new(),
            launch,
        }
    }

    fn replied(&mut self, method: &str, result: Result<&Value, &str>, out: &mut Outbox) {
        let give_up = |cause, why| Update::Exited(failure(crate::codex::KIND, cause, why));
        match (method, result) {
            (INITIALIZE, Ok(server)) => {
                self.codex_home = server["codexHome"].text().into();
                self.rpc.read_account(out);
            }
            (READ_ACCOUNT, _) if self.confinement == Confinement::Sealed => {
                self.rpc.call(READ_CONFIG, json!({ "cwd": self.launch.workdir.to_string_lossy() }), out);
            }
            (READ_ACCOUNT, _) => self.open_thread(&Value::Null, out),
            (READ_CONFIG, Ok(read)) => self.open_thread(&read["config"], out),
            (START_THREAD | RESUME_THREAD, Ok(opened)) => match opened["thread"]["id"].filled() {
                Some(id) => self.thread = Some(id.into()),
                None => out.update(give_up(Cause::Unusable, "it named no thread")),
            },
            (RESUME_THREAD, Err(why)) if why.contains("active writer") => {
                let why = "another Codex has this conversation open, and must be closed first";
                out.update(give_up(Cause::Unusable, why));
            }
            (RESUME_THREAD, Err(why)) if !why.starts_with("failed to load configuration") => {
                out.update(give_up(Cause::Resume, why))
            }
            (READ_CONFIG | START_THREAD | RESUME_THREAD, Err(why)) => {
                out.update(give_up(Cause::Unusable, why))
            }
            (START_TURN, Err(why)) => {
                if let Some(turn) = &mut self.turn {
                    turn.working.clear();
                    turn.end = Some(TurnEnd::Failed(failure(crate::codex::KIND, Cause::Provider, why)));
                }
            }
            (_, Err(why)) => tracing::debug!(method, why, "Codex refused a request"),
            (_, Ok(_)) => {}
        }
    }

    fn open_thread(&mut self, user_config: &Value, out: &mut Outbox) {
        let method = if self.launch.resume.is_some() { RESUME_THREAD } else { START_THREAD };
        self.rpc.call(
            method,
            launch::thread(&self.launch, self.confinement, &self.codex_home, user_config),
            out,
        );
    }

    fn requested(&mut self, request: Request, out: &mut Outbox) {
        let shown = request.ask(&self.transcript, self.confinement);
        match shown.filter(|_| self.turn.is_some()) {
            Some((content, item)) => {
                let ask = ask_key(&request.id);
                self.asked.insert(ask.clone(), request);
                out.update(Update::Ask { ask, item, content });
            }
            None => {
                if self.turn.is_some() {
                    let text = format!(
                        "Codex asked for `{}`, which Troupe cannot show and refused.",
                        request.method
                    );
                    out.notice(Notice::Warning, text);
                }
                out.send(request.reply(&Answer::Deny { note: None }));
            }
        }
    }

    fn notified(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        let thread = params["threadId"].text();
        let is_own = self.thread.as_deref() == Some(thread);

        match method {
            "turn/started" => {
                let id = params["turn"]["id"].text();
                turn.working.insert(thread.into(), Some(id.into()));
                if !is_own {
                    self.transcript.open_agent(thread, "", out);
                }
                if turn.interrupted {
                    interrupt(&mut self.rpc, thread, id, out);
                }
            }
            "turn/completed" => {
                let end = outcome(&params["turn"]);
                turn.working.remove(thread);
                turn.rested.insert(thread.into());
                if turn.interrupted {
                    self.rpc.call(END_COMMANDS, json!({ "threadId": thread }), out);
                }
                if let TurnEnd::Failed(_) = end {
                    self.transcript.drop_partial(thread, out);
                }
                match end {
                    end if is_own => turn.end = Some(end),
                    TurnEnd::Completed => self.transcript.close_agent(
                        thread,
                        ToolStatus::Done,
                        params["turn"]["items"].prose(),
                        out,
                    ),
                    TurnEnd::Interrupted => {
                        self.transcript.close_agent(thread, ToolStatus::Stopped, String::new(), out)
                    }
                    TurnEnd::Failed(failure) => {
                        self.transcript.close_agent(thread, ToolStatus::Failed, failure.message, out)
                    }
                }
            }
            "thread/tokenUsage/updated" => turn.count(thread, params),
            "serverRequest/resolved" => {
                if let Some((ask, _)) = self.asked.remove_entry(&ask_key(&params["requestId"])) {
                    out.update(Update::Withdraw { ask });
                }
            }
            "error" if params["willRetry"] == true => {
                self.transcript.drop_partial(thread, out);
                out.notice(Notice::Retrying, retry_notice(&params["error"]));
            }
            "warning" => out.notice(Notice::Warning, params["message"].text()),
            "item/completed" if is_own && !self.stored && params["item"]["type"] == "userMessage" => {
                self.stored = true;
                out.update(Update::Resumable(thread.into()));
            }
            // Codex calls a tool that was stopped failed or declined. Left open, the host closes it as stopped.
            "item/completed"
                if turn.interrupted && matches!(params["item"]["status"].text(), "failed" | "declined") => {}
            _ => {
                if let Some(agent) = spawned_thread(&params["item"]) {
                    // The sub-agent's own turn may have ended before its spawner tells of it.
                    if turn.rested.contains(agent) {
                        return;
                    }
                    turn.working.entry(agent.into()).or_default();
                }
                self.transcript.receive(method, params, out);
            }
        }
    }

    fn end_turn_if_over(&mut self, out: &mut Outbox) {
        let is_over = |turn: &mut Turn| turn.working.is_empty() && !self.rpc.is_waiting_for(END_COMMANDS);
        let Some(turn) = self.turn.take_if(is_over) else { return };
        self.transcript.end_turn();
        out.updates.extend(std::mem::take(&mut self.asked).into_keys().map(|ask| Update::Withdraw { ask }));

        let end = turn.end.filter(|_| !turn.interrupted).unwrap_or(TurnEnd::Interrupted);
        out.update(Update::TurnEnded { end, usage: turn.usage });
    }
}

impl Machine for Codex {
    fn greet(&mut self, out: &mut Outbox) {
        self.rpc.initialize(out);
    }

    fn is_ready(&self) -> bool {
        self.thread.is_some()
    }

    fn prompt(&mut self, crate::Prompt { text, .. }: crate::Prompt, out: &mut Outbox) {
        let Some(thread) = &self.thread else { return };
        self.turn = Some(Turn { working: [(thread.clone(), None)].into(), ..Turn::default() });
        self.rpc.call(START_TURN, launch::turn(&self.launch, self.confinement, thread, &text), out);
    }

    fn answer(&mut self, ask: &str, answer: Answer, out: &mut Outbox) {
        let Some(request) = self.asked.remove(ask) else { return };
        // A refusal has no room for words, so the note goes ahead of it as a message.
        if let Answer::Deny { note: Some(note) } = &answer {
            let (thread, turn) = (&request.params["threadId"], &request.params["turnId"]);
            let steer = json!({ "threadId": thread, "expectedTurnId": turn, "input": launch::input(note) });
            self.rpc.call("turn/steer", steer, out);
        }
        out.send(request.reply(&answer));
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        turn.interrupted = true;
        for (thread, id) in &turn.working {
            // A turn without an id yet is interrupted when it starts.
            if let Some(id) = id {
                interrupt(&mut self.rpc, thread, id, out);
            }
        }
        for thread in &turn.rested {
            self.rpc.call(END_COMMANDS, json!({ "threadId": thread }), out);
        }
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let incoming = self.rpc.classify(message);
        if let Some(failure) = incoming.as_ref().filter(|_| !self.is_ready()).and_then(obstacle) {
            return out.update(Update::Exited(failure));
        }

        match incoming {
            Some(Incoming::Reply { method, result }) => self.replied(method, result, out),
            Some(Incoming::Notification { method, params }) => self.notified(method, params, out),
            Some(Incoming::Request { id, method, params }) => {
                self.requested(
                    Request { id: id.clone(), method: method.into(), params: params.clone() },
                    out,
                );
            }
            None => {}
        }
        self.end_turn_if_over(out);
    }
}

impl Turn {
    fn count(&mut self, thread: &str, params: &Value) {
        let counts = &params["tokenUsage"];
        // A resume is followed by the last count of the turn before.
        let is_current = self.working.get(thread).and_then(Option::as_deref) == Some(params["turnId"].text());
        if is_current
            && self.counted.insert(thread.into(), counts["total"].clone()).as_ref() != Some(&counts["total"])
        {
            let usage = self.usage.get_or_insert_default();
            usage.input_tokens += counts["last"]["inputTokens"].count();
            usage.output_tokens += counts["last"]["outputTokens"].count();
        }
    }
}

/// This leaves the turn's commands running. They are ended once it has completed.
fn interrupt(rpc: &mut Rpc, thread: &str, turn: &str, out: &mut Outbox) {
    rpc.call("turn/interrupt", json!({ "threadId": thread, "turnId": turn }), out);
}

fn ask_key(request_id: &Value) -> Key {
    format!("ask-{request_id}")
}

fn outcome(turn: &Value) -> TurnEnd {
    match turn["status"].text() {
        "completed" => TurnEnd::Completed,
        "interrupted" => TurnEnd::Interrupted,
        "failed" => TurnEnd::Failed(turn_failure(&turn["error"])),
        other => TurnEnd::Failed(failure(
            crate::codex::KIND,
            Cause::Provider,
            &format!("it stopped with `{other}`"),
        )),
    }
}
