use serde_json::{Value, json};
use troupe_protocol::{Answer, Cause, ItemBody, PLAN_MODE, ToolStatus, Tuning};

use super::{Bench, permission, say, stop, update, writing};
use crate::acp::plain::{ANY, Plain};
use crate::machine::Machine;
use crate::{Launch, TurnEnd, Update};

fn greeted(launch: Launch, capabilities: Value) -> Bench {
    let mut bench = Bench::new(Plain(ANY), launch);
    bench.reply("initialize", json!({ "protocolVersion": 1, "agentCapabilities": capabilities }));
    bench
}

fn prompted(launch: Launch) -> Bench {
    let mut bench = greeted(launch, json!({}));
    bench.reply("session/new", json!({ "sessionId": "s" })).prompt("Go.");
    bench
}

fn command() -> Value {
    json!({ "toolCallId": "c", "kind": "execute", "title": "Run", "rawInput": { "command": "rm x" } })
}

fn option(category: &str, values: &[&str]) -> Value {
    let options: Vec<_> = values.iter().map(|value| json!({ "value": value, "name": value })).collect();
    json!({ "id": category, "name": category, "category": category, "type": "select", "currentValue": values[0], "options": options })
}

#[test]
fn neither_files_nor_terminals_are_offered() {
    let offered =
        &greeted(writing(), json!({})).request("initialize")["params"]["clientCapabilities"].clone();
    assert!(offered["terminal"] != true && offered["fs"]["writeTextFile"] != true);
}

#[test]
fn the_model_is_chosen_before_its_effort_and_no_mode_but_plan_is_offered() {
    let tuning =
        Tuning { model: Some("big".into()), effort: Some("high".into()), mode: Some(PLAN_MODE.into()) };
    let mut bench = greeted(Launch { tuning, ..writing() }, json!({}));
    let modes = option("mode", &["build", "yolo", "plan"]);
    bench.reply(
        "session/new",
        json!({ "sessionId": "s", "configOptions": [option("model", &["small", "big"]), modes] }),
    );

    let options =
        json!([option("model", &["big", "small"]), option("thought_level", &["low", "high"]), modes]);
    for value in ["big", "high", "plan"] {
        assert!(!bench.agent.is_ready());
        assert_eq!(bench.sent()["params"]["value"], value);
        bench.reply("session/set_config_option", json!({ "configOptions": options }));
    }
    let Some(Update::Catalog(catalog)) = bench.out.updates.back() else { panic!("no catalog") };
    assert_eq!(catalog.modes.iter().map(|mode| mode.id.as_str()).collect::<Vec<_>>(), ["plan"]);
    assert!(catalog.models[0].is_default);
    assert_eq!(catalog.models[1].efforts, ["low", "high"]);
}

#[test]
fn a_session_that_starts_in_an_approving_mode_is_taken_out_of_it() {
    let mut bench = greeted(writing(), json!({}));
    bench.reply(
        "session/new",
        json!({ "sessionId": "s", "configOptions": [option("mode", &["auto", "default"])] }),
    );
    assert_eq!(bench.sent()["params"]["value"], "default");
}

#[test]
fn commands_that_come_before_the_session_has_a_name_are_kept() {
    let commands = ["review", "allow-all"].map(|name| json!({ "name": name, "description": "" }));
    let mut bench = greeted(writing(), json!({}));
    bench
        .feed(update(json!({ "sessionUpdate": "available_commands_update", "availableCommands": commands })));
    bench.reply("session/new", json!({ "sessionId": "s" }));
    let Some(Update::Catalog(catalog)) = bench.out.updates.back() else { panic!("no catalog") };
    assert_eq!(catalog.commands.iter().map(|command| command.id.as_str()).collect::<Vec<_>>(), ["review"]);
    assert_eq!(bench.prompt("/allow-all on").cause(), Cause::Provider);
}

#[test]
fn a_replay_is_not_shown_and_a_lost_session_is_a_failed_resume() {
    let mut bench = greeted(Launch { resume: Some("s".into()), ..writing() }, json!({ "loadSession": true }));
    assert_eq!(bench.feed(say("Earlier.")).items(), []);
    bench.feed(json!({ "replyTo": "session/load", "error": { "code": -32603, "message": "Not found" } }));
    assert_eq!(bench.cause(), Cause::Resume);
}

#[test]
fn an_agent_that_keeps_no_sessions_is_never_resumable() {
    let mut bench = prompted(writing());
    assert!(bench.feed(say("Hi.")).feed(stop("end_turn")).is_completed());
    assert!(!bench.has(Update::Resumable("s".into())));
}

#[test]
fn a_wanted_sign_in_is_told_from_other_refusals() {
    let error = json!({ "replyTo": "session/new", "error": { "code": -32000, "message": "Authentication required" } });
    assert_eq!(greeted(writing(), json!({})).feed(error).cause(), Cause::SignedOut);
}

#[test]
fn an_unknown_stop_reason_or_an_unasked_cancel_is_no_success() {
    for reason in ["novel", "max_tokens", "refusal", "cancelled"] {
        assert_eq!(prompted(writing()).feed(stop(reason)).cause(), Cause::Provider);
    }
}

#[test]
fn unknown_requests_are_refused_and_other_strays_change_nothing() {
    let mut bench = prompted(writing());
    let before = bench.out.updates.len();
    let mut foreign = say("Not ours.");
    foreign["params"]["sessionId"] = "other".into();
    for stray in
        [json!(7), json!({ "id": 99, "result": 1 }), update(json!({ "sessionUpdate": "novel" })), foreign]
    {
        bench.feed(stray);
    }
    assert_eq!(
        bench.feed(json!({ "id": 3, "method": "fs/write_text_file" })).sent()["error"]["code"],
        -32601
    );
    assert_eq!(bench.out.updates.len(), before);
}

#[test]
fn a_tool_is_only_ever_allowed_once() {
    let mut bench = prompted(writing());
    assert_eq!(bench.feed(permission(command())).asked_tools()[0].subject, "rm x");
    assert_eq!(bench.answer(Answer::Allow)["result"]["outcome"]["optionId"], "allow_once");

    let mut only_always = permission(command());
    only_always["params"]["options"].as_array_mut().unwrap().pop();
    assert_eq!(bench.feed(only_always).sent()["result"]["outcome"]["optionId"], "reject_once");
}

#[test]
fn a_denials_note_becomes_a_prompt_in_the_same_turn() {
    let mut bench = prompted(writing());
    bench.feed(permission(command())).deny("Keep x.");
    assert_eq!(bench.feed(stop("cancelled")).end(), None);
    assert!(bench.sent()["params"]["prompt"][0]["text"].as_str().unwrap().ends_with("Keep x."));
    assert!(bench.feed(say("Kept.")).feed(stop("end_turn")).is_completed());
    assert_eq!(bench.tools()[0].0.status, ToolStatus::Denied);
    assert_eq!(bench.texts(ItemBody::Text), ["Kept."]);
}

#[test]
fn a_reader_without_the_fence_is_refused_a_command_unasked() {
    let mut bench = prompted(Launch::reading("/repo".into()));
    assert_eq!(bench.feed(permission(command())).sent()["result"]["outcome"]["optionId"], "reject_once");
    assert!(bench.asks().is_empty());
}

#[test]
fn a_stop_cancels_the_open_ask_and_a_killed_command_is_not_done() {
    let mut bench = prompted(writing());
    bench.feed(permission(command())).interrupt();
    assert_eq!(bench.sent()["result"]["outcome"]["outcome"], "cancelled");
    assert!(matches!(bench.out.updates.back(), Some(Update::Withdraw { .. })));

    bench.feed(update(
        json!({ "sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed" }),
    ));
    assert_eq!(bench.feed(stop("end_turn")).end().unwrap().0, &TurnEnd::Interrupted);
    assert_eq!(bench.tools()[0].0.status, ToolStatus::Stopped);
}

#[test]
fn a_running_total_of_cost_becomes_each_turns_own() {
    let mut bench = prompted(writing());
    for (total, own) in [(0.5, 0.5), (0.75, 0.25)] {
        let cost = json!({ "amount": total, "currency": "USD" });
        bench.feed(update(json!({ "sessionUpdate": "usage_update", "used": 1, "size": 9, "cost": cost })));
        assert_eq!(bench.feed(stop("end_turn")).end().unwrap().1.unwrap().cost_usd, Some(own));
        bench.prompt("More.").out.updates.clear();
    }
}

#[cfg(unix)]
#[test]
fn project_instructions_are_not_read_through_a_link_that_leaves_the_folder() {
    use crate::acp::session::project_instructions;

    let root = tempfile::tempdir().unwrap();
    let project = root.path().join("project");
    std::fs::create_dir(&project).unwrap();
    for (link, target) in
        [("AGENTS.md", project.join("rules.md")), ("GEMINI.md", root.path().join("private"))]
    {
        std::fs::write(&target, "Use tabs.").unwrap();
        std::os::unix::fs::symlink(target, project.join(link)).unwrap();
    }
    assert!(project_instructions(&project, "AGENTS.md").unwrap().ends_with("Use tabs."));
    assert_eq!(project_instructions(&project, "GEMINI.md"), None);
}
