use serde_json::{Value, json};
use troupe_process::Fence;
use troupe_protocol::{Access, Approval, Ask, Cause, ItemBody, Limit, Notice};

use super::{Bench, cause, launch, permission, prepare};
use crate::claude::CLAUDE;
use crate::json::Lenient;
use crate::machine::Outbox;
use crate::start::OwnSandbox;
use crate::{TurnEnd, Update, remove_placeholders};

fn bench() -> Bench {
    Bench::asking(CLAUDE).prompted(CLAUDE)
}

fn request(request: Value) -> Value {
    json!({ "type": "control_request", "request_id": "r", "request": request })
}

fn can_use(tool: &str, input: Value) -> Value {
    request(json!({ "subtype": "can_use_tool", "tool_name": tool, "input": input }))
}

fn finish(bench: &mut Bench, mut result: Value) -> Vec<Update> {
    result["type"] = "result".into();
    assert_eq!(bench.feed(result), []);
    bench.feed(json!({ "type": "system", "subtype": "session_state_changed", "state": "idle" }))
}

fn arguments(access: Access, approval: Approval, fence: Option<Fence>) -> String {
    let (spawn, _) = prepare(CLAUDE, launch(access, approval, fence), OwnSandbox::Unavailable);
    spawn.args.join(" ".as_ref()).into_string().unwrap()
}

#[test]
fn every_end_but_a_known_success_is_a_typed_failure() {
    let ends = [
        (json!({ "terminal_reason": "novel", "subtype": "success" }), Cause::Provider),
        (
            json!({ "terminal_reason": "completed", "subtype": "success", "stop_reason": "refusal" }),
            Cause::Provider,
        ),
        (json!({ "terminal_reason": "completed", "subtype": "success", "is_error": true }), Cause::Provider),
        (json!({ "terminal_reason": "api_error", "api_error_status": 429 }), Cause::RateLimit),
        (
            json!({ "terminal_reason": "api_error", "api_error_status": 429, "api_error": "usage_limit_reached" }),
            Cause::UsageLimit,
        ),
        (json!({ "terminal_reason": "api_error", "api_error": "no_credential" }), Cause::SignedOut),
    ];
    for (result, expected) in ends {
        assert_eq!(cause(&finish(&mut bench(), result)), expected);
    }
}

#[test]
fn a_sub_agents_api_error_is_no_text() {
    let content = json!([{ "type": "text", "text": "API Error" }]);
    let error = json!({ "type": "assistant", "is_api_error_message": true, "parent_tool_use_id": "t", "message": { "content": content } });
    assert_eq!(bench().feed(error), []);
}

#[test]
fn an_unknown_request_gets_an_error() {
    let mut bench = bench();
    assert_eq!(bench.feed(request(json!({ "subtype": "novel" }))), []);
    assert_eq!(bench.last_sent()["response"]["subtype"], "error");
}

#[test]
fn only_an_ask_for_more_than_the_command_has_a_reason() {
    let mut bench = bench();
    let mut plain = can_use("Bash", json!({ "command": "touch x" }));
    plain["request"]["blocked_path"] = "/repo/x".into();
    assert_eq!(permission(&bench.feed(plain.clone())).1, None);

    plain["request"]["blocked_path"] = "/repository/x".into();
    let unsandboxed = can_use("Bash", json!({ "command": "touch x", "dangerouslyDisableSandbox": true }));
    for wider in [plain, unsandboxed, can_use("SandboxNetworkAccess", json!({ "host": "example.org" }))] {
        assert!(permission(&bench.feed(wider)).1.is_some());
    }
}

#[test]
fn a_network_ask_names_the_command_only_if_one_runs_alone() {
    let mut bench = bench();
    for (id, subject) in [("a", "npm install"), ("b", "example.org")] {
        let call =
            json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "npm install" } });
        bench.feed(json!({ "type": "assistant", "message": { "content": [call] } }));
        let updates = bench.feed(can_use("SandboxNetworkAccess", json!({ "host": "example.org" })));
        assert_eq!(permission(&updates).0.subject, subject);
    }
}

#[test]
fn an_allowed_plan_goes_on_in_the_mode_that_asks() {
    let mut bench = bench();
    let updates = bench.feed(can_use("ExitPlanMode", json!({ "plan": "1. Do it" })));
    assert!(
        matches!(&updates[..], [Update::Ask { content: Ask::Proposal { text }, .. }] if text == "1. Do it")
    );

    bench.feed(json!({ "host": "answer", "answer": { "type": "allow" } }));
    assert_eq!(bench.last_sent()["response"]["response"]["updatedPermissions"][0]["mode"], "default");
}

#[test]
fn steering_that_crosses_the_idle_state_keeps_the_turn_open() {
    let mut bench = bench();
    bench.feed(json!({ "host": "steer" }));
    let started =
        json!({ "type": "command_lifecycle", "command_uuid": bench.last_sent()["uuid"], "state": "started" });

    assert_eq!(finish(&mut bench, json!({ "subtype": "success" })), []);
    assert_eq!(bench.feed(started), [Update::Steered]);
    let updates = finish(&mut bench, json!({ "subtype": "success" }));
    assert!(matches!(updates[..], [Update::TurnEnded { end: TurnEnd::Completed, .. }]));
}

#[test]
fn a_refusal_without_figures_shows_its_window_as_spent() {
    let info = json!({ "status": "rejected", "resetsAt": 7, "rateLimitType": "five_hour" });
    let spent = Limit {
        name: "five_hour".into(),
        window_minutes: Some(300),
        used_percent: 100.0,
        resets_at: Some(7000),
    };
    let updates = bench().feed(json!({ "type": "rate_limit_event", "rate_limit_info": info }));
    assert_eq!(updates, [Update::Limits(vec![spent])]);
}

#[test]
fn a_reloaded_skill_joins_the_catalog() {
    let commands = json!([{ "name": "model", "builtin": true }, { "name": "greet" }]);
    let updates =
        bench().feed(json!({ "type": "system", "subtype": "commands_changed", "commands": commands }));
    let [Update::Catalog(catalog)] = &updates[..] else { panic!("{updates:?}") };
    assert_eq!(catalog.commands.iter().map(|command| &command.id).collect::<Vec<_>>(), ["greet"]);
}

#[test]
fn between_turns_asks_are_refused_and_words_are_kept() {
    let mut bench = bench();
    finish(&mut bench, json!({ "subtype": "success" }));

    assert_eq!(bench.feed(can_use("Bash", json!({ "command": "touch x" }))), []);
    assert_eq!(bench.last_sent()["response"]["response"]["behavior"], "deny");
    assert_eq!(finish(&mut bench, json!({ "subtype": "success", "result": "The build passed." })), []);

    let updates = bench.feed(json!({ "host": "prompt" }));
    assert!(matches!(&updates[..], [
        Update::Open { body: ItemBody::Notice { notice: Notice::Warning }, .. },
        Update::Close { text: Some(text), .. },
    ] if text.ends_with("The build passed.")));
}

#[test]
fn every_launch_asks_the_host_about_writing_tools() {
    for approval in [Approval::Ask, Approval::Edits, Approval::All] {
        for fence in [None, Some(Fence::default())] {
            let (_, mut machine) =
                prepare(CLAUDE, launch(Access::Write, approval, fence.clone()), OwnSandbox::Unavailable);
            let mut greeting = Outbox::default();
            machine.greet(&mut greeting);
            let hooked = &greeting.messages[0]["request"]["hooks"]["PreToolUse"][0]["matcher"];
            let arguments = arguments(Access::Write, approval, fence);
            let settings: Value =
                serde_json::from_str(arguments.split_once("--settings=").unwrap().1).unwrap();

            assert!(arguments.contains("--permission-mode=manual"));
            assert_ne!(settings["sandbox"]["autoAllowBashIfSandboxed"], true);
            for tool in ["Bash", "Edit", "Write"] {
                assert!(
                    settings["permissions"]["ask"].list().contains(&tool.into()) || hooked == tool,
                    "{tool}"
                );
            }
        }
    }
}

#[test]
fn a_reader_has_a_shell_only_inside_the_fence() {
    let has = |arguments: &str, tool| {
        let tools = arguments.split(' ').find_map(|argument| argument.strip_prefix("--tools=")).unwrap();
        tools.split(',').any(|listed| listed == tool)
    };
    let fenced = arguments(Access::ReadOnly, Approval::All, Some(Fence::default()));
    assert!(has(&fenced, "Bash") && !has(&fenced, "Write") && !has(&fenced, "EnterWorktree"));

    let unfenced = arguments(Access::ReadOnly, Approval::All, None);
    assert!(has(&unfenced, "Read") && !has(&unfenced, "Bash") && !has(&unfenced, "Agent"));
    assert!(unfenced.contains("--strict-mcp-config") && unfenced.contains(r#""disableAllHooks":true"#));
}

#[test]
fn removing_placeholders_keeps_the_tasks_own_files() {
    let worktree = tempfile::tempdir().unwrap();
    std::fs::create_dir(worktree.path().join(".claude")).unwrap();
    let files = [
        (".bashrc", "", "read-only", "removed"),
        (".claude/settings.json", "", "read-only", "removed"),
        (".gitkeep", "", "writable", "kept"),
        (".profile", "text", "read-only", "kept"),
        ("empty", "", "read-only", "kept"),
    ];
    for (name, text, mode, _) in files {
        let path = worktree.path().join(name);
        std::fs::write(&path, text).unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(mode == "read-only");
        std::fs::set_permissions(path, permissions).unwrap();
    }

    remove_placeholders(worktree.path()).unwrap();
    for (name, _, _, fate) in files {
        assert_eq!(worktree.path().join(name).exists(), fate == "kept", "{name}");
    }
}
