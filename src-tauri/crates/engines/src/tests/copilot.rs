//! Copilot's own traps.

use serde_json::{Value, json};
use troupe_process::Environment;
use troupe_protocol::{Access, Approval, Ask, Cause, ChangeKind, ItemBody, Outcome, ToolStatus};

use super::recordings::replay;
use super::{Bench, cause, launch, permission};
use crate::copilot::COPILOT;
use crate::copilot::history::turns;
use crate::copilot::provider::Providers;
use crate::json::with;
use crate::{TurnEnd, Update};

fn event(kind: &str, data: Value) -> Value {
    json!({ "method": "session.event", "params": { "event": { "type": kind, "data": data } } })
}

fn reply(method: &str, result: Value) -> Value {
    json!({ "replyTo": method, "result": result })
}

fn accepted() -> Bench {
    let mut bench = Bench::asking(COPILOT).prompted(COPILOT);
    bench.feed(reply("session.send", json!({ "messageId": "first" })));
    bench
}

fn working() -> Bench {
    let mut bench = accepted();
    bench.feed(event("user.message", json!({})));
    bench.feed(reply("sessions.save", json!({})));
    bench
}

/// Answers the calls that come before a session is opened, and gives the last updates.
fn surveyed(access: Access, answers: &Value) -> (Bench, Vec<Update>) {
    let mut bench = Bench::new(COPILOT, launch(access, Approval::Ask, None));
    bench.feed(reply("connect", json!({})));
    let mut updates = Vec::new();
    for call in bench.out.messages.clone().iter().skip(1) {
        let answer = answers.get(call["method"].as_str().unwrap()).cloned();
        let result = answer.unwrap_or(json!({ "isAuthenticated": true }));
        updates.extend(bench.feed(json!({ "id": call["id"], "result": result })));
    }
    (bench, updates)
}

#[test]
fn a_denied_plan_is_proposed_again_and_an_allowed_one_leaves_the_mode() {
    insta::assert_snapshot!("copilot-plan", replay(COPILOT, "plan"));
}

#[test]
fn a_steer_joins_the_turn_and_its_command_stays_open_in_the_background() {
    insta::assert_snapshot!("copilot-steer", replay(COPILOT, "steer"));
}

#[test]
fn only_a_trusted_repository_starts_programs() {
    for trusted in [true, false] {
        let answers = json!({
            "permissions.folderTrust.checkTrust": { "trusted": trusted },
            "agents.discover": { "agents": [{ "mcpServers": { "own": {} } }] },
        });
        let (bench, _) = surveyed(Access::Write, &answers);
        let options = &bench.request("session.create")["params"];
        assert_eq!(options["enableFileHooks"], trusted);
        assert_eq!(options["disabledMcpServers"] == json!(["own"]), !trusted);
        assert_eq!(options["excludedTools"] == json!(["builtin:lsp"]), !trusted);
    }
}

#[test]
fn an_unfenced_reader_does_not_start_with_hooks_that_have_no_switch() {
    let hooks = |origin| json!({ "hooks.discover": { "hooks": [{ "origin": origin, "enabled": true }] } });
    for origin in ["user", "plugin"] {
        assert_eq!(cause(&surveyed(Access::ReadOnly, &hooks(origin)).1), Cause::Unusable);
    }
    let (bench, _) = surveyed(Access::ReadOnly, &hooks("repository"));
    assert_eq!(bench.request("session.create")["params"]["enableFileHooks"], false);
}

#[test]
fn the_saved_model_and_effort_are_passed_on() {
    let settings = json!({ "model": { "value": "saved" }, "effortLevel": { "value": "low" } });
    let (bench, _) = surveyed(Access::Write, &json!({ "user.settings.get": { "settings": settings } }));
    let options = &bench.request("session.create")["params"];
    assert_eq!((&options["model"], &options["reasoningEffort"]), (&json!("saved"), &json!("low")));
}

#[test]
fn the_variables_of_a_provider_become_its_fields() {
    let environment = Environment::default().with_all([
        ("COPILOT_MODEL", "small"),
        ("COPILOT_PROVIDER_BASE_URL", "http://localhost/v1"),
        ("COPILOT_PROVIDER_WIRE_MODEL", "deployment"),
        ("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "9000"),
        ("COPILOT_PROVIDER_HEADERS", "A: 1\\nB: x:y"),
    ]);
    let shared = json!({ "baseUrl": "http://localhost/v1", "maxPromptTokens": 9000, "headers": { "A": "1", "B": "x:y" } });
    assert_eq!(Providers::of_variables(&environment, Some("large")).sole, Some(shared.clone()));
    assert_eq!(
        Providers::of_variables(&environment, None).sole,
        Some(with(shared, "wireModel", "deployment"))
    );
}

#[test]
fn a_stop_that_would_overtake_the_prompt_waits_for_it() {
    let mut bench = accepted();
    bench.feed(json!({ "host": "interrupt" }));
    assert_eq!(bench.last_sent()["method"], "session.send");
    bench.feed(event("user.message", json!({})));
    bench.request("session.abort");
}

#[test]
fn a_stop_ends_background_commands_but_spares_those_that_earlier_turns_detached() {
    let task = |id, mode| json!({ "id": id, "command": id, "status": "running", "attachmentMode": mode });
    let tasks = [task("old", "detached"), task("new", "detached"), task("attached", "attached")];
    let mut bench = working();
    bench.feed(event("tool.execution_start", json!({ "arguments": { "command": "new" } })));
    bench.feed(json!({ "host": "interrupt" }));
    bench.feed(reply("session.abort", json!({})));
    bench.feed(reply("session.tasks.list", json!({ "tasks": tasks })));

    let cancels = bench.out.messages.iter().filter(|call| call["method"] == "session.tasks.cancel");
    assert_eq!(cancels.map(|call| &call["params"]["id"]).collect::<Vec<_>>(), ["new", "attached"]);
}

#[test]
fn a_steer_that_comes_too_late_is_taken_back_or_else_keeps_the_turn_open() {
    for removed in [true, false] {
        let mut bench = working();
        bench.feed(json!({ "host": "steer" }));
        assert_eq!(bench.feed(event("session.idle", json!({}))), []);
        assert_eq!(bench.feed(reply("session.send", json!({ "messageId": "late" }))), []);

        let mut updates = bench.feed(reply("session.queue.withdrawMessage", json!({ "removed": removed })));
        if !removed {
            assert_eq!(updates, []);
            assert_eq!(bench.feed(event("user.message", json!({}))), [Update::Steered]);
            updates = bench.feed(event("session.idle", json!({})));
        }
        assert_eq!(updates, [Update::TurnEnded { end: TurnEnd::Completed, usage: None }]);
    }
}

#[test]
fn failures_have_their_causes() {
    let failed = |call| event("model.call_failure", call);
    let error = |kind| event("session.error", json!({ "errorType": kind }));
    for (events, expected) in [
        (vec![failed(json!({ "statusCode": 429 })), error("rate_limit")], Cause::RateLimit),
        (
            vec![failed(json!({ "statusCode": 429, "errorMessage": "insufficient_quota" })), error("query")],
            Cause::UsageLimit,
        ),
        (vec![error("quota")], Cause::UsageLimit),
        (vec![failed(json!({ "failureKind": "transport" })), error("query")], Cause::Network),
        (vec![failed(json!({ "statusCode": 500 })), error("query")], Cause::Provider),
        (vec![event("assistant.usage", json!({ "finishReason": "novel" }))], Cause::Provider),
    ] {
        let mut bench = working();
        for event in events {
            bench.feed(event);
        }
        assert_eq!(cause(&bench.feed(event("session.idle", json!({})))), expected);
    }
}

#[test]
fn a_move_asks_for_both_of_its_paths() {
    let side = |path| json!({ "path": path, "content": "one\n" });
    let request =
        json!({ "kind": "write", "fileEdits": [{ "before": side("/etc/a"), "after": side("/repo/a") }] });
    let updates = working().feed(event("permission.requested", json!({ "permissionRequest": request })));
    let changes: Vec<_> =
        permission(&updates).0.changes.iter().map(|it| (it.path.to_str().unwrap(), it.kind)).collect();
    assert_eq!(changes, [("/etc/a", ChangeKind::Delete), ("/repo/a", ChangeKind::Add)]);
}

#[test]
fn a_form_is_answered_in_the_types_of_its_fields() {
    let fields = json!({ "count": { "type": "integer" }, "sure": { "type": "boolean" } });
    let mut bench = working();
    let updates =
        bench.feed(event("elicitation.requested", json!({ "requestedSchema": { "properties": fields } })));
    assert!(
        matches!(&updates[..], [Update::Ask { content: Ask::Question { questions }, .. }] if questions.len() == 2)
    );

    bench.feed(json!({ "host": "answer", "answer": { "type": "reply", "answers": [["3"], ["No"]] } }));
    assert_eq!(bench.last_sent()["params"]["result"]["content"], json!({ "count": 3, "sure": false }));
}

#[test]
fn what_nobody_can_answer_is_refused() {
    let mut bench = working();
    bench.feed(json!({ "id": 1, "method": "novel.request" }));
    assert_eq!(bench.last_sent()["error"]["code"], -32601);

    bench.feed(event("session.idle", json!({})));
    let between_turns = json!({ "requestId": "late", "permissionRequest": { "kind": "shell" } });
    assert_eq!(bench.feed(event("permission.requested", between_turns)), []);
    assert_eq!(bench.last_sent()["params"]["result"]["kind"], "reject");
}

#[test]
fn a_journal_is_split_at_the_persons_prompts() {
    let journal = r#"{"type":"session.start"}
{"type":"user.message","data":{"content":"One"}}
{"type":"user.message","data":{"content":"A skill's text","source":"skill-greet"}}
{"type":"assistant.message","data":{"content":"Done."}}
{"type":"assistant.turn_end"}
{"type":"user.message","data":{"content":"Two"}}
{"type":"tool.execution_start","data":{"toolCallId":"a","toolName":"bash"}}
{"type":"tool.execution_comp"#;
    let turns = turns(journal, "/repo".into());
    let outline: Vec<_> = turns.iter().map(|turn| (turn.prompt.as_str(), turn.outcome)).collect();
    assert_eq!(outline, [("One", Outcome::Completed), ("Two", Outcome::Interrupted)]);
    assert_eq!(turns[0].items, [(ItemBody::Text, "Done.".into())]);
    assert!(
        matches!(&turns[1].items[..], [(ItemBody::Tool { tool }, _)] if tool.status == ToolStatus::Stopped)
    );
}
