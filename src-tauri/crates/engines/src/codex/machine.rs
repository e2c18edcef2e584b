//! A conversation with Codex: what the host's commands and Codex's messages do to the turn.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use troupe_protocol::{Answer, Ask, Cause, Context, ItemBody, Notice, ToolStatus};

use super::account::obstacle;
use super::asks::Request;
use super::catalog::{Action, action, words};
use super::errors::retry_notice;
use super::launch::{self, Confinement};
use super::rpc::{INITIALIZE, greeting};
use super::setup::{START_THREAD, Setup};
use super::transcript::{Transcript, spawned_thread};
use super::turn::{END_COMMANDS, Proposal, STEER, STEERING_ID, Turn, outcome};
use super::{CODEX, reading, usage};
use crate::failure::failure;
use crate::json::Lenient;
use crate::machine::{Machine, Outbox};
use crate::rpc::{Incoming, Rpc};
use crate::start::OwnSandbox;
use crate::{Key, Launch, Prompt, TurnEnd, Update};

const START_TURN: &str = "turn/start";
const COMPACT: &str = "thread/compact/start";
const UPDATE_SETTINGS: &str = "thread/settings/update";
const REVIEW: &str = "review/start";
const INJECT: &str = "thread/inject_items";

pub struct Codex {
    setup: Setup,
    rpc: Rpc,
    stored: bool,
    turn: Option<Turn>,
    transcript: Transcript,
    asked: BTreeMap<Key, Request>,
    /// The key under which the host was last asked about a plan.
    proposed: Key,
    /// By the id of the call that runs each.
    reads: HashMap<u64, reading::Call>,
    /// The thread's last token counts.
    counts: Value,
}

impl Codex {
    pub fn new(launch: Launch, own_sandbox: OwnSandbox) -> Self {
        let confinement = Confinement::of(&launch, own_sandbox);
        Self {
            rpc: Rpc::default(),
            stored: launch.resume.is_some(),
            turn: None,
            transcript: Transcript::new(launch.workdir.clone()),
            asked: BTreeMap::new(),
            proposed: Key::new(),
            reads: HashMap::new(),
            counts: Value::Null,
            setup: Setup::new(launch, confinement),
        }
    }

    fn replied(&mut self, id: u64, method: &str, result: Result<&Value, &str>, out: &mut Outbox) {
        if let Some(call) = self.reads.remove(&id) {
            return out.send(result.map_or_else(|why| call.refused(why), |run| call.finished(run)));
        }
        self.setup.replied(method, result, &mut self.rpc, out);

        let (Some(turn), thread) = (&mut self.turn, self.setup.thread()) else { return };
        match (method, result) {
            (START_TURN | COMPACT | UPDATE_SETTINGS | REVIEW | INJECT, Err(why)) => {
                turn.conclude(TurnEnd::Failed(failure(CODEX, Cause::Provider, why)));
            }
            (UPDATE_SETTINGS, Ok(_)) => {
                self.rpc.call(REVIEW, json!({ "threadId": thread, "target": turn.review.take() }), out);
            }
            // This is `/clear`. Codex stores no empty thread, and the host would then resume the old one.
            (START_THREAD, Ok(_)) => {
                let content =
                    json!([{ "type": "input_text", "text": "The user has started a new conversation." }]);
                let note = json!({ "type": "message", "role": "developer", "content": content });
                self.rpc.call(INJECT, json!({ "threadId": thread, "items": [note] }), out);
            }
            (INJECT, Ok(_)) => {
                self.stored = true;
                out.update(Update::Resumable(thread.into()));
                out.update(Update::Context(Context { used: 0, ..usage::context(&self.counts) }));
                turn.conclude(TurnEnd::Completed);
            }
            _ => {}
        }
    }

    fn read(&mut self, id: &Value, params: &Value, out: &mut Outbox) {
        let call = reading::Call::new(id, params);
        match reading::execution(params, &self.setup.launch.workdir) {
            Ok(execution) => {
                self.reads.insert(self.rpc.call(reading::EXECUTE, execution, out), call);
            }
            Err(why) => out.send(call.refused(why)),
        }
    }

    fn requested(&mut self, request: Request, out: &mut Outbox) {
        let shown = request.ask(&self.transcript, self.setup.confinement);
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
        match method {
            "skills/changed" if self.is_ready() => self.setup.list_skills(&mut self.rpc, out),
            "account/rateLimits/updated" => {
                let limits = usage::limits(&params["rateLimits"]);
                out.updates.extend((!limits.is_empty()).then_some(Update::Limits(limits)));
            }
            "thread/tokenUsage/updated" => self.counted(params, out),
            _ => self.turn_progressed(method, params, out),
        }
    }

    fn counted(&mut self, params: &Value, out: &mut Outbox) {
        let (thread, counts) = (params["threadId"].text(), &params["tokenUsage"]);
        match &mut self.turn {
            Some(turn) if turn.id_in(thread) == Some(params["turnId"].text()) => {
                turn.tally.add(thread, counts)
            }
            // A resume is followed by the last count of the turn before.
            Some(turn) => turn.tally.disregard(thread, counts),
            None => {}
        }
        if thread == self.setup.thread() && self.counts != *counts {
            self.counts = counts.clone();
            out.update(Update::Context(usage::context(counts)));
        }
    }

    fn turn_progressed(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        let (thread, item) = (params["threadId"].text(), &params["item"]);
        let is_own = thread == self.setup.thread();

        match method {
            "turn/started" => {
                turn.started(thread, params["turn"]["id"].text(), &mut self.rpc, out);
                match is_own {
                    true => turn.send_steering(thread, &mut self.rpc, out),
                    false => self.transcript.open_agent(thread, "", out),
                }
            }
            "turn/completed" => {
                let end = outcome(&params["turn"]);
                turn.completed(thread, &mut self.rpc, out);
                if let TurnEnd::Failed(_) = end {
                    self.transcript.drop_partial(thread, out);
                }
                if is_own {
                    turn.end = Some(end);
                    return;
                }
                let (status, text) = match end {
                    TurnEnd::Completed => (ToolStatus::Done, params["turn"]["items"].prose()),
                    TurnEnd::Interrupted => (ToolStatus::Stopped, String::new()),
                    TurnEnd::Failed(failure) => (ToolStatus::Failed, failure.message),
                };
                self.transcript.close_agent(thread, status, text, out);
            }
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
            "item/completed" if item["type"] == "userMessage" => {
                // Input that joins a turn makes Codex abandon the stream.
                self.transcript.close_partial(thread, out);
                if is_own && !std::mem::replace(&mut self.stored, true) {
                    out.update(Update::Resumable(thread.into()));
                }
                if item["clientId"].text().starts_with(STEERING_ID) {
                    out.update(Update::Steered);
                }
            }
            "item/completed"
                if item["type"] == "plan" && is_own && launch::is_planning(&self.setup.launch) =>
            {
                self.transcript.take_back(item["id"].text(), out);
                turn.proposal = Proposal::Made(item["text"].text().trim().into());
            }
            // Codex calls a tool that was stopped failed or declined. Left open, the host closes it as stopped.
            "item/completed"
                if turn.interrupted && matches!(item["status"].text(), "failed" | "declined") => {}
            _ => {
                if let Some(agent) = spawned_thread(item) {
                    // The sub-agent's own turn may have ended before its spawner tells of it.
                    if turn.has_rested(agent) {
                        return;
                    }
                    turn.expect(agent);
                }
                self.transcript.receive(method, params, out);
            }
        }
    }

    fn decide_on_proposal(&mut self, answer: Answer, out: &mut Outbox) {
        let Some(turn) =
            self.turn.as_mut().filter(|turn| turn.proposal == Proposal::Asked && !turn.interrupted)
        else {
            return;
        };
        turn.proposal = Proposal::None;
        let said = match answer {
            Answer::Allow => {
                self.setup.launch.tuning.mode = None;
                out.update(Update::Mode(None));
                "Implement the plan.".into()
            }
            Answer::Deny { note: Some(note) } if !note.trim().is_empty() => note,
            // There is nothing to tell the model, which stays in plan mode for the next prompt.
            _ => return self.settle(out),
        };
        turn.expect(self.setup.thread());
        self.rpc.call(START_TURN, launch::turn(&self.setup, json!([words(&said)])), out);
    }

    /// Once nothing works any more, puts the plan to the host or ends the turn.
    fn settle(&mut self, out: &mut Outbox) {
        let is_quiet = !self.rpc.is_waiting_for(END_COMMANDS);
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.is_at_rest() && is_quiet) else { return };
        out.updates.extend(std::mem::take(&mut self.asked).into_keys().map(|ask| Update::Withdraw { ask }));
        let end = turn.end.clone().filter(|_| !turn.interrupted).unwrap_or(TurnEnd::Interrupted);

        match (std::mem::replace(&mut turn.proposal, Proposal::Asked), &end) {
            (Proposal::Made(text), TurnEnd::Completed) => {
                self.proposed = out.new_key();
                let content = Ask::Proposal { text };
                return out.update(Update::Ask { ask: self.proposed.clone(), item: None, content });
            }
            (Proposal::Asked, TurnEnd::Completed) => return,
            (Proposal::Made(text), _) => out.whole(None, ItemBody::Text, text),
            (Proposal::Asked, _) => out.update(Update::Withdraw { ask: self.proposed.clone() }),
            (Proposal::None, _) => {}
        }
        out.update(Update::TurnEnded { end, usage: turn.tally.usage });
        self.transcript.end_turn();
        self.turn = None;
    }
}

impl Machine for Codex {
    fn greet(&mut self, out: &mut Outbox) {
        self.rpc.call(INITIALIZE, greeting(), out);
    }

    fn is_ready(&self) -> bool {
        self.setup.is_done()
    }

    fn prompt(&mut self, prompt: Prompt, out: &mut Outbox) {
        let (turn, thread) = (self.turn.insert(Turn::default()), self.setup.thread());
        turn.expect(thread);
        turn.tally.disregard(thread, &self.counts);

        let (method, params) = match action(prompt, self.setup.skills()) {
            Action::Say(input) => (START_TURN, launch::turn(&self.setup, input)),
            Action::Compact => (COMPACT, json!({ "threadId": thread })),
            Action::Clear => return self.setup.start_afresh(&mut self.rpc, out),
            // A reviewer never asks, and would inherit the last turn's right to write.
            Action::Review(target) if self.setup.confinement.may_write() => {
                turn.review = Some(target);
                (UPDATE_SETTINGS, json!({ "threadId": thread, "sandboxPolicy": { "type": "readOnly" } }))
            }
            Action::Review(target) => (REVIEW, json!({ "threadId": thread, "target": target })),
        };
        self.rpc.call(method, params, out);
    }

    fn steer(&mut self, prompt: Prompt, out: &mut Outbox) {
        // A command needs a turn of its own, so it is left for the host to queue.
        if let (Some(turn), Action::Say(input)) = (&mut self.turn, action(prompt, self.setup.skills())) {
            turn.steering = Some(input);
            turn.send_steering(self.setup.thread(), &mut self.rpc, out);
        }
    }

    fn answer(&mut self, ask: &str, answer: Answer, out: &mut Outbox) {
        if ask == self.proposed {
            return self.decide_on_proposal(answer, out);
        }
        let Some(request) = self.asked.remove(ask) else { return };
        // A refusal has no room for words, so the note goes ahead of it as a message.
        if let Answer::Deny { note: Some(note) } = &answer {
            let (thread, turn) = (&request.params["threadId"], &request.params["turnId"]);
            self.rpc.call(
                STEER,
                json!({ "threadId": thread, "expectedTurnId": turn, "input": [words(note)] }),
                out,
            );
        }
        out.send(request.reply(&answer));
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.interrupt(&mut self.rpc, out);
        }
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let incoming = self.rpc.classify(message);
        if let Some(failure) = incoming.as_ref().filter(|_| !self.is_ready()).and_then(obstacle) {
            return out.update(Update::Exited(failure));
        }

        match incoming {
            Some(Incoming::Reply { id, method, result }) => self.replied(id, method, result, out),
            Some(Incoming::Notification { method, params }) => self.notified(method, params, out),
            Some(Incoming::Request { id, method: reading::CALL, params }) => self.read(id, params, out),
            Some(Incoming::Request { id, method, params }) => {
                self.requested(
                    Request { id: id.clone(), method: method.into(), params: params.clone() },
                    out,
                );
            }
            None => {}
        }
        self.settle(out);
    }
}

fn ask_key(request_id: &Value) -> Key {
    format!("ask-{request_id}")
}
