//! The state machine against recordings of the real server, and against what that could not be made to say.

use std::path::Path;

use serde_json::{Value, json};
use troupe_process::Environment;
use troupe_protocol::{
    Answer, Ask, Billing, Cause, ChangeKind, ItemBody, Notice, Outcome, Tool, ToolStatus, Tuning,
};

use super::account::evident;
use super::errors::turn_failure;
use super::history::turns;
use super::launch::READER;
use super::machine::{OpenCode, Outgoing, Purpose};
use super::offer::Offer;
use super::tools::{add_changes, describe};
use crate::kind::Account;
use crate::{Command, TurnEnd, Update};

const OWN: &str = "ses_own";

struct Bench {
    machine: OpenCode,
    updates: Vec<Update>,
}

fn offer() -> Offer {
    let provider =
        |id, key| json!({ "id": id, "options": { "apiKey": key }, "models": { "one": { "id": "one" } } });
    Offer {
        providers: json!({
            "providers": [provider("opencode", "public"), provider("mock", "key")],
            "default": { "opencode": "one", "mock": "one" },
        }),
        agents: json!([{ "name": "build" }, { "name": "plan" }]),
        ..Offer::default()
    }
}

fn recording(name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("recordings/opencode/{name}.jsonl"));
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn status(status: &str) -> Value {
    json!({ "type": "session.status", "properties": { "sessionID": OWN, "status": { "type": status } } })
}

impl Bench {
    /// The prompt's call has not returned yet.
    fn prompted() -> Self {
        let mut machine = OpenCode::new(offer(), Tuning::default(), "/repo".into(), Some(OWN.into()));
        machine.obey(Command::Prompt("Go.".into()));
        assert_eq!(machine.take_outgoing().len(), 1);
        Self { machine, updates: Vec::new() }
    }

    fn played(name: &str) -> Self {
        let mut bench = Self::prompted();
        // The reply may well overtake every event.
        bench.machine.returned(Purpose::Prompt, Ok(Value::Null));
        recording(name).into_iter().for_each(|event| bench.feed_allowing(event));
        bench
    }

    /// Plays the recording of a whole turn up to the first event of this type, and returns that.
    fn until(&mut self, kind: &str) -> Value {
        for event in recording("work") {
            if event["type"] == kind {
                return event;
            }
            self.feed_allowing(event);
        }
        panic!("no {kind} was recorded");
    }

    fn feed(&mut self, event: Value) -> Vec<Update> {
        self.machine.receive(event);
        self.drain()
    }

    fn feed_allowing(&mut self, event: Value) {
        for update in self.feed(event) {
            if let Update::Ask { ask, .. } = update {
                self.machine.obey(Command::Answer { ask, answer: Answer::Allow });
            }
        }
        self.serve(&Value::Null);
    }

    /// Answers every call, and returns their methods and paths.
    fn serve(&mut self, reply: &Value) -> Vec<String> {
        let mut served = Vec::new();
        for outgoing in self.machine.take_outgoing() {
            if let Outgoing::Call { purpose, method, path, .. } = outgoing {
                served.push(format!("{method} {}", path.join("/")));
                self.machine.returned(purpose, Ok(reply.clone()));
            }
        }
        served
    }

    fn drain(&mut self) -> Vec<Update> {
        let updates: Vec<_> = self.machine.out.updates.drain(..).collect();
        self.updates.extend(updates.clone());
        updates
    }

    fn closed_tools(&self) -> Vec<&Tool> {
        let tools = self.updates.iter().filter_map(|update| match update {
            Update::Close { body: Some(ItemBody::Tool { tool }), .. } => Some(tool),
            _ => None,
        });
        tools.collect()
    }

    fn ends(&mut self) -> Vec<&TurnEnd> {
        self.drain();
        let ends = self.updates.iter().filter_map(|update| match update {
            Update::TurnEnded { end, .. } => Some(end),
            _ => None,
        });
        ends.collect()
    }

    fn count(&self, is_it: impl Fn(&Update) -> bool) -> usize {
        self.updates.iter().filter(|update| is_it(update)).count()
    }
}

#[test]
fn a_turn_has_typed_tools_and_the_usage_of_its_sub_agent() {
    let bench = Bench::played("work");
    let tools = bench.closed_tools();

    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    assert_eq!(names, ["bash", "edit", "question", "write", "task"]);
    assert_eq!((tools[0].status, tools[0].exit_code), (ToolStatus::Failed, Some(3)));
    assert_eq!(tools[1].changes[0].diff, "@@ -1,2 +1,2 @@\n one\n-two\n+TWO\n");
    assert_eq!(
        (tools[3].changes[0].kind, &*tools[3].changes[0].path),
        (ChangeKind::Add, Path::new("/repo/b.txt"))
    );
    assert_eq!(bench.count(|update| matches!(update, Update::Delta { text, .. } if text == "two\n")), 1);
    assert_eq!(
        bench.count(|update| matches!(update, Update::Open { parent: Some(_), body: ItemBody::Text, .. })),
        1
    );

    let Some(Update::TurnEnded { end: TurnEnd::Completed, usage: Some(usage) }) = bench.updates.last() else {
        panic!("the turn did not complete last");
    };
    assert_eq!((usage.input_tokens, usage.output_tokens), (800, 160));
}

#[test]
fn a_refused_key_fails_one_turn_although_idle_comes_twice() {
    let mut bench = Bench::played("refused");
    bench.machine.obey(Command::Prompt("Again.".into()));
    bench.serve(&Value::Null);
    bench.feed(status("idle"));
    assert!(matches!(bench.ends()[..], [TurnEnd::Failed(failure)] if failure.cause == Cause::Auth));
}

#[test]
fn text_of_a_cut_stream_is_taken_back() {
    let mut bench = Bench::played("cut");
    let retrying = ItemBody::Notice { notice: Notice::Retrying };
    assert_eq!(bench.count(|update| matches!(update, Update::Drop { .. })), 2);
    assert_eq!(bench.count(|update| matches!(update, Update::Open { body, .. } if *body == retrying)), 2);
    assert_eq!(bench.ends(), [&TurnEnd::Completed]);
}

#[test]
fn an_unknown_stop_reason_is_no_success() {
    let mut bench = Bench::prompted();
    for event in recording("cut") {
        bench.feed(serde_json::from_str(&event.to_string().replace("\"stop\"", "\"weary\"")).unwrap());
    }
    bench.feed(json!({ "type": "something.new" }));
    bench.feed(json!([]));
    bench.machine.returned(Purpose::Prompt, Ok(Value::Null));
    assert!(matches!(bench.ends()[..], [TurnEnd::Failed(failure)] if failure.message.contains("weary")));
}

#[test]
fn an_interrupt_that_overtakes_the_prompt_aborts_once_the_session_is_busy() {
    let mut bench = Bench::prompted();
    bench.machine.obey(Command::Interrupt);
    assert!(bench.serve(&Value::Null).is_empty());

    bench.feed(status("busy"));
    assert_eq!(bench.serve(&Value::Null), ["POST session/ses_own/abort"]);
    bench.feed(status("idle"));
    bench.machine.returned(Purpose::Prompt, Ok(Value::Null));
    assert_eq!(bench.ends(), [&TurnEnd::Interrupted]);
}

#[test]
fn steering_that_came_too_late_is_removed_before_the_turn_ends() {
    let mut bench = Bench::prompted();
    bench.feed(status("busy"));
    bench.machine.obey(Command::Steer("Also this.".into()));
    bench.serve(&json!({ "info": { "id": "msg_late" } }));
    bench.feed(status("idle"));
    bench.machine.returned(Purpose::Prompt, Ok(Value::Null));

    assert!(bench.ends().is_empty());
    assert_eq!(bench.serve(&Value::Null), ["DELETE session/ses_own/message/msg_late"]);
    assert_eq!(bench.ends().len(), 1);
    assert!(!bench.updates.contains(&Update::Steered));
}

#[test]
fn an_approval_by_anybody_else_ends_the_conversation() {
    let mut bench = Bench::prompted();
    let request = bench.until("permission.asked");
    let forged = json!({ "requestID": request["properties"]["id"], "reply": "once" });
    bench.feed(request);
    let updates = bench.feed(json!({ "type": "permission.replied", "properties": forged }));
    assert!(matches!(updates[..], [Update::Withdraw { .. }, Update::Exited(_)]));
}

#[test]
fn a_request_between_turns_is_refused() {
    let mut machine = OpenCode::new(offer(), Tuning::default(), "/repo".into(), None);
    machine.receive(Bench::prompted().until("guard.asked"));
    assert!(
        matches!(&machine.take_outgoing()[..], [Outgoing::Guard(answer)] if answer["refusal"].is_string())
    );
}

#[test]
fn a_request_whose_tool_never_shows_is_still_asked() {
    let mut bench = Bench::prompted();
    assert!(
        !bench.feed(Bench::prompted().until("guard.asked")).iter().any(|it| matches!(it, Update::Ask { .. }))
    );
    let updates = bench.feed(json!({ "type": "server.heartbeat" }));
    assert!(matches!(updates[..], [Update::Ask { item: None, content: Ask::Permission { .. }, .. }]));
}

#[test]
fn a_moved_file_shows_both_of_its_paths() {
    let mut tool = describe("apply_patch", &Value::Null, Path::new("/repo"));
    let file = json!({ "filePath": "/repo/a", "movePath": "/etc/b", "type": "move", "patch": "--- a\n@@ -1 +1 @@\n" });
    add_changes(&mut tool, &json!({ "files": [file] }));
    assert_eq!((tool.subject.as_str(), tool.changes[1].diff.as_str()), ("/repo/a, /etc/b", "@@ -1 +1 @@\n"));
}

#[test]
fn errors_have_their_causes() {
    let cause = |data| turn_failure(&json!({ "name": "APIError", "data": data })).cause;
    assert_eq!(cause(json!({ "statusCode": 429 })), Cause::RateLimit);
    assert_eq!(cause(json!({ "statusCode": 429, "responseBody": "insufficient_quota" })), Cause::UsageLimit);
    assert_eq!(cause(json!({ "statusCode": 500, "message": "timeout" })), Cause::Provider);
    assert_eq!(cause(json!({ "message": "Connection reset by server" })), Cause::Network);
}

#[test]
fn the_anonymous_model_is_used_only_when_it_is_named() {
    let mut offer = Offer { recent: json!([{ "providerID": "opencode", "modelID": "one" }]), ..offer() };
    assert_eq!(offer.model(&Tuning::default(), "build").unwrap().provider, "mock");

    offer.providers["providers"].as_array_mut().unwrap().pop();
    assert!(offer.is_signed_out());
    offer.settings = json!({ "model": "opencode/one" });
    assert!(!offer.is_signed_out());
}

#[test]
fn an_unfenced_reader_has_no_way_to_another_agent_or_a_shell() {
    let commands = json!([
        { "name": "plain", "template": "Explain $1" },
        { "name": "shell", "template": "!`touch x`" },
        { "name": "agent", "template": "Go", "agent": "build" },
        { "name": "task", "template": "Go", "subtask": true },
    ]);
    let offer = Offer { commands, agents: json!([{ "name": "build" }, { "name": READER }]), ..offer() };

    let names: Vec<_> = offer.catalog().commands.into_iter().map(|command| command.id).collect();
    assert_eq!(names, ["plain", "compact"]);
    assert!(!offer.has_command("plain", "!`touch x`"));
    assert_eq!(offer.agent(&Tuning { mode: Some("build".into()), ..Tuning::default() }).unwrap(), READER);
}

#[test]
fn files_and_variables_tell_who_is_billed() {
    let (keyed, logins) =
        (Environment::default().with("OPENAI_API_KEY", "key"), json!({ "github": { "type": "oauth" } }));
    let billed = |billing| Some(Account::SignedIn(billing));

    assert_eq!(evident(&Value::Null, &Value::Null, &keyed), billed(Some(Billing::ApiKey)));
    assert_eq!(
        evident(&json!({ "model": "github/one" }), &logins, &keyed),
        billed(Some(Billing::Subscription))
    );
    assert_eq!(evident(&Value::Null, &logins, &keyed), billed(None));
    assert_eq!(evident(&json!({ "disabled_providers": ["openai"] }), &Value::Null, &keyed), None);
}

#[test]
fn history_leaves_out_what_opencode_wrote_in_the_users_name() {
    let message = |info, part| json!({ "info": info, "parts": [part] });
    let messages = json!([
        message(json!({ "role": "user" }), json!({ "type": "text", "text": "Plan." })),
        message(json!({ "role": "user" }), json!({ "type": "text", "text": "Go on.", "synthetic": true })),
        message(json!({ "role": "assistant", "finish": "stop" }), json!({ "type": "text", "text": "Done." })),
        message(json!({ "role": "user" }), json!({ "type": "text", "text": "More." })),
        message(json!({ "role": "assistant", "error": { "name": "MessageAbortedError" } }), json!({})),
    ]);
    let turns = turns(&messages, Path::new("/repo"));
    let read: Vec<_> =
        turns.iter().map(|turn| (turn.prompt.as_str(), turn.items.len(), turn.outcome)).collect();
    assert_eq!(read, [("Plan.", 1, Outcome::Completed), ("More.", 0, Outcome::Cancelled)]);
}
