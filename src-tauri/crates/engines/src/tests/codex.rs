use serde_json::{Value, json};
use troupe_process::Fence;
use troupe_protocol::{Access, Approval, Cause};

use super::{Bench, cause, launch, permission, prepare};
use crate::codex::CODEX;
use crate::machine::Outbox;
use crate::start::OwnSandbox;
use crate::{Launch, Update};

fn prompted(access: Access, approval: Approval, fence: Option<Fence>) -> Bench {
    Bench::new(CODEX, launch(access, approval, fence)).prompted(CODEX)
}

fn bench() -> Bench {
    prompted(Access::Write, Approval::Ask, None)
}

/// Up to the reply about the account.
fn greeted(launch: Launch, account: Value) -> (Bench, Vec<Update>) {
    let mut bench = Bench::new(CODEX, launch);
    bench.feed(json!({ "replyTo": "initialize", "result": {} }));
    let updates = bench.feed(json!({ "replyTo": "account/read", "result": account }));
    (bench, updates)
}

fn on_turn(bench: &mut Bench, method: &str, turn: Value) -> Vec<Update> {
    let thread = bench.request("turn/start")["params"]["threadId"].clone();
    bench.feed(json!({ "method": method, "params": { "threadId": thread, "turn": turn } }))
}

fn ask_to_run(bench: &mut Bench, params: Value) -> Vec<Update> {
    bench.feed(json!({ "id": 0, "method": "item/commandExecution/requestApproval", "params": params }))
}

#[test]
fn every_end_but_a_known_success_is_a_typed_failure() {
    let classes = [
        (json!("usageLimitExceeded"), Cause::UsageLimit),
        (json!("rateLimitExceeded"), Cause::RateLimit),
        (json!("novel"), Cause::Provider),
        (json!({ "responseTooManyFailedAttempts": { "httpStatusCode": 429 } }), Cause::RateLimit),
        (json!({ "responseStreamDisconnected": { "httpStatusCode": null } }), Cause::Network),
    ];
    for (class, expected) in classes {
        let turn = json!({ "status": "failed", "error": { "codexErrorInfo": class } });
        assert_eq!(cause(&on_turn(&mut bench(), "turn/completed", turn)), expected);
    }
    assert_eq!(
        cause(&on_turn(&mut bench(), "turn/completed", json!({ "status": "novel" }))),
        Cause::Provider
    );
}

#[test]
fn only_a_provider_that_needs_a_login_can_be_signed_out() {
    let account = |needed| json!({ "account": null, "requiresOpenaiAuth": needed });
    let launch = launch(Access::Write, Approval::Ask, None);
    assert_eq!(cause(&greeted(launch.clone(), account(true)).1), Cause::SignedOut);
    assert_eq!(greeted(launch, account(false)).1, []);
}

#[test]
fn a_broken_configuration_is_named() {
    let warning =
        json!({ "summary": "Invalid configuration; using defaults.", "details": "config.toml:1:8" });
    let updates = Bench::asking(CODEX).feed(json!({ "method": "configWarning", "params": warning }));
    assert!(matches!(&updates[..], [Update::Exited(failure)] if failure.message.contains("config.toml:1:8")));
}

#[test]
fn a_lost_thread_is_a_failed_resume() {
    let (mut bench, _) =
        greeted(Launch { resume: Some("t".into()), ..launch(Access::Write, Approval::Ask, None) }, json!({}));
    bench.feed(json!({ "replyTo": "config/read", "result": {} }));
    let refusal =
        json!({ "replyTo": "thread/resume", "error": { "message": "no rollout found for thread id t" } });
    assert_eq!(cause(&bench.feed(refusal)), Cause::Resume);
}

#[test]
fn a_stop_before_the_turn_has_an_id_is_sent_once_it_has() {
    let mut bench = bench();
    bench.feed(json!({ "host": "interrupt" }));
    on_turn(&mut bench, "turn/started", json!({ "id": "late" }));
    assert_eq!(bench.request("turn/interrupt")["params"]["turnId"], "late");
}

#[test]
fn steering_before_the_turn_has_an_id_is_sent_once_it_has() {
    let mut bench = bench();
    bench.feed(json!({ "host": "steer" }));
    on_turn(&mut bench, "turn/started", json!({ "id": "late" }));
    assert_eq!(bench.request("turn/steer")["params"]["expectedTurnId"], "late");
}

#[test]
fn a_request_with_the_id_of_our_call_is_not_its_reply() {
    let mut bench = bench();
    let id = bench.request("turn/start")["id"].clone();
    let request =
        json!({ "id": id, "method": "item/commandExecution/requestApproval", "params": { "command": "ls" } });
    assert_eq!(permission(&bench.feed(request)).0.subject, "ls");
    assert_eq!(cause(&bench.feed(json!({ "id": id, "error": { "message": "no" } }))), Cause::Provider);
}

#[test]
fn windows_that_a_response_did_not_mention_are_not_reported() {
    let limits = json!({ "rateLimits": { "limitId": "codex", "primary": null, "secondary": null } });
    assert_eq!(bench().feed(json!({ "method": "account/rateLimits/updated", "params": limits })), []);
}

#[test]
fn a_configured_model_that_codex_does_not_list_is_the_default() {
    let (mut bench, _) = greeted(launch(Access::Write, Approval::Ask, None), json!({}));
    bench.feed(json!({ "replyTo": "config/read", "result": { "config": { "model": "local" } } }));
    bench.feed(json!({ "replyTo": "thread/start", "result": { "thread": { "id": "t" } } }));
    bench.feed(json!({ "replyTo": "skills/list", "error": {} }));
    let updates = bench.feed(
        json!({ "replyTo": "model/list", "result": { "data": [{ "model": "gpt", "isDefault": true }] } }),
    );

    let [Update::Catalog(catalog)] = &updates[..] else { panic!("{updates:?}") };
    let models: Vec<_> = catalog.models.iter().map(|model| (model.id.as_str(), model.is_default)).collect();
    assert_eq!(models, [("local", true), ("gpt", false)]);
}

#[test]
fn what_cannot_be_shown_is_refused() {
    let refusals = [
        ("novel", "/error/code", json!(-32601)),
        ("item/fileChange/requestApproval", "/result/decision", json!("decline")),
        ("item/commandExecution/requestApproval", "/result/decision", json!("decline")),
        ("mcpServer/elicitation/request", "/result/action", json!("decline")),
    ];
    for (method, field, expected) in refusals {
        let mut bench = bench();
        let updates = bench.feed(json!({ "id": 0, "method": method, "params": { "itemId": "unknown" } }));
        assert!(!updates.iter().any(|update| matches!(update, Update::Ask { .. })));
        assert_eq!(bench.last_sent().pointer(field), Some(&expected));
    }
}

#[test]
fn a_command_is_unwrapped_only_from_the_systems_own_shell() {
    let commands = [
        (r#"/bin/bash -lc "echo 'a b'""#, "echo 'a b'"),
        ("/bin/bash -lc ls extra", "/bin/bash -lc ls extra"),
        ("/repo/bash -lc ls", "/repo/bash -lc ls"),
    ];
    for (command, subject) in commands {
        let updates = ask_to_run(&mut bench(), json!({ "command": command, "cwd": "/repo/sub" }));
        let (tool, reason) = permission(&updates);
        assert_eq!(
            (tool.subject.as_str(), &tool.input, reason),
            (subject, &json!({ "cwd": "/repo/sub" }), None)
        );
    }
}

#[test]
fn an_ask_for_more_than_the_command_has_a_reason() {
    let network = json!({ "command": "ls", "networkApprovalContext": { "host": "example.org" } });
    for wider in [network, json!({ "command": "ls", "additionalPermissions": {} })] {
        assert!(permission(&ask_to_run(&mut bench(), wider)).1.is_some());
    }

    let mut sandboxed = prompted(Access::Write, Approval::Edits, None);
    assert!(permission(&ask_to_run(&mut sandboxed, json!({ "command": "ls" }))).1.is_some());
}

#[test]
fn a_thread_starts_read_only_so_that_the_project_is_not_marked_trusted() {
    for (approval, policy) in
        [(Approval::Ask, "untrusted"), (Approval::Edits, "on-request"), (Approval::All, "untrusted")]
    {
        let bench = prompted(Access::Write, approval, None);
        let thread = &bench.request("thread/start")["params"];
        assert_eq!((&thread["sandbox"], &thread["approvalPolicy"]), (&json!("read-only"), &json!(policy)));
        assert_eq!(bench.request("turn/start")["params"]["sandboxPolicy"]["type"], "workspaceWrite");
    }
}

#[test]
fn where_sandboxes_do_not_nest_everything_asks() {
    let launch = launch(Access::Write, Approval::Edits, Some(Fence::default()));
    let (_, machine) = prepare(CODEX, launch, OwnSandbox::Unavailable);
    let mut bench = Bench { machine, out: Outbox::default(), last_ask: String::new() };
    bench.machine.greet(&mut bench.out);

    let bench = bench.prompted(CODEX);
    assert_eq!(bench.request("thread/start")["params"]["approvalPolicy"], "untrusted");
    assert_eq!(bench.request("turn/start")["params"]["sandboxPolicy"]["type"], "externalSandbox");
}

#[test]
fn an_unfenced_reader_loses_its_shell_hooks_and_servers() {
    let (mut bench, _) = greeted(launch(Access::ReadOnly, Approval::All, None), json!({}));
    bench.feed(json!({ "replyTo": "config/read", "result": { "config": { "mcp_servers": { "a.b": {} } } } }));

    let thread = &bench.request("thread/start")["params"];
    assert_eq!(thread["approvalPolicy"], "never");
    assert_eq!(thread["config"]["features.shell_tool"], false);
    assert_eq!(thread["config"]["features.hooks"], false);
    assert_eq!(thread["config"]["mcp_servers"], json!({ "a.b": { "enabled": false } }));
}
