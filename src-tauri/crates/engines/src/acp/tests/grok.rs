use std::path::Path;

use serde_json::{Value, json};
use troupe_protocol::{
    Answer, Cause, ChangeKind, ItemBody, Notice, Outcome, StepStatus, ToolKind, ToolStatus,
};

use super::{Bench, permission, recording, say, stop, update, writing};
use crate::acp::grok::dialect::Grok;
use crate::acp::grok::history;
use crate::machine::Machine;
use crate::{Launch, Update};

fn prompted(launch: Launch) -> Bench {
    let mut bench = Bench::new(Grok::new(Some("Use tabs.".into())), launch);
    bench.play("grok/handshake").prompt("Go.");
    bench
}

fn hook(tool: &str) -> Value {
    json!({ "id": 1, "method": "_x.ai/hooks/run", "params": { "sessionId": "s", "toolName": tool } })
}

fn turn_completed() -> Value {
    update(json!({ "sessionUpdate": "turn_completed", "stop_reason": "end_turn" }))
}

#[test]
fn a_turn_has_whole_file_hunks_live_output_an_exit_code_and_its_usage() {
    let mut bench = prompted(writing());
    assert_eq!(
        bench.play("grok/tools").asked_tools()[0].changes[0].diff,
        "@@ -1,3 +1,3 @@\n one\n-two\n+TWO\n three\n"
    );

    let (command, output) = bench.tools().pop().unwrap();
    assert_eq!(
        (command.status, command.exit_code, output.as_str()),
        (ToolStatus::Failed, Some(3), "one\ntwo\n")
    );
    let deltas =
        bench.all(|update| if let Update::Delta { text, .. } = update { Some(text.as_str()) } else { None });
    assert!(deltas.windows(2).any(|pair| pair == ["one\n", "two\n"]));
    let usage = bench.end().unwrap().1.unwrap();
    assert_eq!((usage.input_tokens, usage.output_tokens), (6000, 300));
}

#[test]
fn a_step_that_was_never_finished_stays_active() {
    let items = prompted(writing()).play("grok/tools").items().into_iter();
    let plans =
        items.filter_map(
            |(body, _)| if let ItemBody::Plan { steps } = body { Some(steps[0].status) } else { None },
        );
    assert_eq!(plans.collect::<Vec<_>>(), [StepStatus::Active]);
}

#[test]
fn overwriting_a_file_is_not_shown_as_adding_one() {
    let diff = json!({ "type": "diff", "path": "/repo/a.txt", "oldText": "", "newText": "one\n" });
    let mut bench = prompted(writing());
    bench.feed(permission(json!({ "toolCallId": "c", "kind": "edit", "content": [diff] })));
    assert_eq!(bench.asked_tools()[0].changes[0].kind, ChangeKind::Modify);
    assert_eq!(bench.deny("No.")["result"]["_meta"]["followup_message"], "No.");
}

#[test]
fn a_turn_lasts_until_its_background_sub_agent_has_been_heard() {
    let mut bench = prompted(writing());
    assert!(bench.play("grok/sub-agent").is_completed());
    assert!(matches!(bench.out.updates.back(), Some(Update::TurnEnded { .. })));

    let nested = bench.all(|update| match update {
        Update::Open { parent: Some(_), body: ItemBody::Tool { tool }, .. } => Some(tool.subject.as_str()),
        _ => None,
    });
    assert_eq!((nested, bench.asked_tools()[1].subject.as_str()), (vec!["touch y"], "touch y"));
    let (agent, report) = bench.tools().into_iter().find(|(tool, _)| tool.kind == ToolKind::Agent).unwrap();
    assert_eq!((agent.status, report.as_str()), (ToolStatus::Done, "Done."));
    assert_eq!(bench.end().unwrap().1.unwrap().input_tokens, 500);
}

#[test]
fn a_tool_is_denied_if_the_hook_that_asks_did_not_run_for_it() {
    let runs =
        json!([{ "name": "agent:troupe:pre_tool_use[0].hooks[0]", "status": { "status": "success" } }]);
    let mut bench = prompted(writing());
    bench.feed(update(json!({ "sessionUpdate": "hook_execution", "runs": runs })));
    let decisions = ["grep", "write", "write", "shop__save"]
        .map(|tool| bench.feed(hook(tool)).sent()["result"]["decision"].clone());
    assert_eq!(decisions, ["continue", "continue", "deny", "deny"]);
}

#[test]
fn the_role_is_in_the_profile_and_an_untrusted_folders_instructions_in_the_prompt() {
    let bench = prompted(Launch { instructions: Some("Review.".into()), ..writing() });
    let meta = &bench.request("session/new")["params"]["_meta"];
    assert_eq!((&meta["agentProfile"]["promptBody"], &meta["yoloMode"]), (&json!("Review."), &json!(false)));
    let prompt = bench.sent().to_string();
    assert!(prompt.contains("Use tabs.") && !prompt.contains("Review."));
}

#[test]
fn a_retry_takes_its_text_back_and_a_stream_that_merely_stops_is_a_failure() {
    let mut bench = prompted(writing());
    bench.feed(say("Partial")).feed(update(json!({ "sessionUpdate": "retry_state", "type": "retrying" })));
    bench.feed(say("Part")).feed(update(json!({ "sessionUpdate": "response_completed" })));
    assert_eq!(bench.feed(stop("end_turn")).cause(), Cause::Network);
    assert_eq!(bench.texts(ItemBody::Text), ["Part"]);
    assert_eq!(bench.texts(ItemBody::Notice { notice: Notice::Retrying }).len(), 1);
}

#[test]
fn an_errors_cause_is_in_its_data() {
    let cases = [
        (-32603, "Unauthorized (401) from http://localhost/v1: No.\n\n  Auth: ApiKey", Cause::Auth),
        (-32003, "API error (status 429 Too Many Requests): No.", Cause::RateLimit),
        (-32603, "API error (status 402 Payment Required): No.", Cause::UsageLimit),
        (-32603, "reqwest error stream: Transport error: error decoding response body", Cause::Network),
    ];
    for (code, data, cause) in cases {
        let error = json!({ "replyTo": "session/prompt", "error": { "code": code, "message": "Error", "data": data } });
        assert_eq!(prompted(writing()).feed(error).cause(), cause);
    }
}

#[test]
fn questions_are_answered_by_their_texts_and_a_refused_plan_gets_the_note() {
    let params = json!({ "questions": [{ "question": "Which?", "options": [], "multiSelect": true }] });
    let mut bench = prompted(writing());
    bench.feed(json!({ "id": 0, "method": "_x.ai/ask_user_question", "params": params }));
    let reply = bench.answer(Answer::Reply { answers: vec![vec!["A".into(), "B".into()]] });
    assert_eq!(reply["result"], json!({ "outcome": "accepted", "answers": { "Which?": ["A", "B"] } }));

    bench.feed(json!({ "id": 1, "method": "_x.ai/exit_plan_mode", "params": { "planContent": "# Plan" } }));
    assert_eq!(bench.deny("Shorter.")["result"], json!({ "outcome": "cancelled", "feedback": "Shorter." }));
}

#[test]
fn a_late_steer_keeps_the_turn_open_for_its_answer() {
    let mut bench = prompted(writing());
    bench.agent.steer("Also this.".into(), &mut bench.out);
    bench.feed(turn_completed()).feed(stop("end_turn")).reply("_x.ai/interject", json!({}));
    assert!(bench.has(Update::Steered) && bench.end().is_none());
    assert!(bench.feed(say("That too.")).feed(turn_completed()).is_completed());
}

#[test]
fn a_stop_that_cannot_reach_a_background_command_ends_the_process() {
    let mut bench = prompted(writing());
    bench.feed(update(json!({ "sessionUpdate": "task_backgrounded" }))).interrupt();
    assert!(matches!(bench.out.updates.back(), Some(Update::Exited(_))));
}

#[test]
fn a_stored_session_reads_as_it_was_shown() {
    let turns = history::turns(Path::new("/repo"), recording("grok/stored"));
    let texts: Vec<_> = turns[0].items.iter().map(|(_, text)| text.as_str()).collect();
    assert_eq!((turns[0].prompt.as_str(), turns[0].outcome), ("First.", Outcome::Completed));
    assert_eq!(texts, ["hm", "", "Done."]);
}

#[test]
fn only_the_plan_itself_is_written_unasked_and_only_in_plan_mode() {
    let mut bench = prompted(writing());
    let plan = "/home/.grok/sessions/repo/s/plan.md";
    let cases = [
        ("default", plan),
        ("plan", plan),
        ("plan", "/repo/sessions/x/s/plan.md"),
        ("plan", "/home/../repo/sessions/x/s/plan.md"),
    ];
    let asks = cases.map(|(mode, path)| {
        bench.feed(update(json!({ "sessionUpdate": "current_mode_update", "currentModeId": mode })));
        let diff = json!({ "type": "diff", "path": path, "newText": "# Plan" });
        let call = json!({ "toolCallId": format!("{mode}{path}"), "kind": "edit", "content": [diff] });
        bench.feed(permission(call)).asks().len()
    });
    assert_eq!(asks, [1, 1, 2, 3]);
}

#[test]
fn a_chunk_that_the_notice_of_a_retry_overtook_is_taken_back_too() {
    let chunk = |text, began: u64| {
        let mut chunk = say(text);
        chunk["params"]["_meta"] = json!({ "streamStartMs": began });
        chunk
    };
    let mut bench = prompted(writing());
    bench.feed(chunk("Said ", 1)).feed(update(json!({ "sessionUpdate": "retry_state", "type": "retrying" })));
    bench.feed(chunk("once.", 1)).feed(chunk("Said ", 2)).feed(chunk("once.", 2)).feed(stop("end_turn"));
    assert_eq!(bench.texts(ItemBody::Text), ["Said once."]);
}
