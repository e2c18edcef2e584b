use std::path::Path;

use serde_json::json;
use troupe_protocol::{
    Answer, Ask, Cause, ChangeKind, ItemBody, Notice, Outcome, PLAN_MODE, ToolKind, ToolStatus, Tuning,
};

use super::{Bench, permission, recording, say, stop, update, writing};
use crate::acp::gemini::dialect::Gemini;
use crate::acp::gemini::{history, home};
use crate::{Launch, Update};

fn prompted(launch: Launch) -> Bench {
    let mut bench =
        Bench::new(Gemini { project_instructions: Some("Use tabs.".into()), _policy: None }, launch);
    bench.play("gemini/handshake").prompt("Go.");
    bench
}

#[test]
fn tools_are_named_by_their_ids_and_edits_have_their_hunks_in_the_ask() {
    let mut bench = prompted(writing());
    let asked = bench.play("gemini/tools").asked_tools();
    assert_eq!(asked[0].changes[0].diff, "@@ -1,3 +1,3 @@\n one\n-two\n+TWO\n three\n");
    assert_eq!((asked[1].subject.as_str(), asked[1].changes[0].kind), ("/repo/b.txt", ChangeKind::Add));
    assert_eq!(asked[2].subject, "echo one; sleep 1; echo two; touch c.txt; exit 3");

    let names: Vec<_> = bench.tools().into_iter().map(|(tool, _)| tool.name).collect();
    assert_eq!(names, ["read_file", "replace", "write_file", "run_shell_command"]);
    assert_eq!(bench.tools()[3].1, "one\ntwo");
    assert_eq!(bench.texts(ItemBody::Text), ["Looking.", "All done."]);
    let usage = bench.end().unwrap().1.unwrap();
    assert_eq!((usage.input_tokens, usage.output_tokens), (6000, 300));
}

#[test]
fn an_answer_that_breaks_off_every_time_is_a_failure_and_is_not_repeated() {
    let mut bench = prompted(writing());
    assert_eq!(bench.play("gemini/unfinished").cause(), Cause::Network);
    assert_eq!(bench.texts(ItemBody::Text), ["Partial answer "]);
    assert_eq!(bench.texts(ItemBody::Notice { notice: Notice::Retrying }).len(), 3);
    assert!(bench.texts(ItemBody::Reasoning).is_empty());
}

#[test]
fn an_errors_code_is_an_http_status() {
    let cases = [
        (401, r#"{"error":{"message":"No."}}"#, Cause::Auth),
        (429, "Rate limit exceeded.", Cause::RateLimit),
        (429, "You have exhausted your daily quota.", Cause::UsageLimit),
        (500, "terminated", Cause::Network),
        (500, "Internal", Cause::Provider),
    ];
    for (code, message, cause) in cases {
        let error = json!({ "replyTo": "session/prompt", "error": { "code": code, "message": message } });
        assert_eq!(prompted(writing()).feed(error).cause(), cause);
    }
}

#[test]
fn instructions_and_an_untrusted_folders_own_go_before_the_first_prompt_only() {
    let mut bench = prompted(Launch { instructions: Some("Review.".into()), ..writing() });
    let first = bench.sent()["params"]["prompt"][0]["text"].to_string();
    assert!(first.contains("Use tabs.") && first.contains("Review."));
    assert_eq!(bench.feed(stop("end_turn")).prompt("More.").sent()["params"]["prompt"][0]["text"], "More.");
}

#[test]
fn plan_mode_is_set_again_after_a_load_and_ends_with_the_allowed_proposal() {
    let tuning = Tuning { mode: Some(PLAN_MODE.into()), ..Tuning::default() };
    let launch = Launch { resume: Some("s".into()), tuning, ..writing() };
    let mut bench = Bench::new(Gemini::default(), launch);
    let handshake = recording("gemini/handshake");
    bench.feed(handshake[0].clone()).reply("session/load", handshake[1]["result"].clone());
    assert_eq!(bench.sent()["params"]["modeId"], "plan");
    bench.feed(say("[MODE_UPDATE] plan")).reply("session/set_mode", json!({})).prompt("Go.");

    let title = "Requesting plan approval for: /home/plans/plan.md";
    bench.feed(permission(json!({ "toolCallId": "exit_plan_mode__1", "title": title })));
    assert_eq!(bench.asks(), [&Ask::Proposal { text: "# The plan".into() }]);
    bench.answer(Answer::Allow);
    assert!(bench.feed(say("[MODE_UPDATE] default")).has(Update::Mode(None)));
    assert_eq!(bench.feed(stop("end_turn")).items(), []);
}

#[test]
fn a_command_in_another_folder_says_so_and_its_denial_carries_the_note() {
    let content = json!([{ "type": "content", "content": { "type": "text", "text": "[in src] (tidy)" } }]);
    let call = json!({ "toolCallId": "run_shell_command__1", "kind": "execute", "title": "rm x", "content": content });
    let mut bench = prompted(writing());
    assert_eq!(
        bench.feed(permission(call)).asked_tools()[0].input["cwd"],
        json!(Path::new("/repo").join("src"))
    );
    assert_eq!(bench.deny("Keep x.")["error"], "The user denied this: Keep x.");
    assert!(bench.feed(stop("end_turn")).is_completed());
}

#[test]
fn a_call_that_its_policy_denies_appears_although_it_was_never_announced() {
    let failed =
        json!({ "sessionUpdate": "tool_call_update", "toolCallId": "invoke_agent__1", "status": "failed" });
    let (tool, _) = prompted(writing()).feed(update(failed)).tools().remove(0);
    assert_eq!((tool.kind, tool.status), (ToolKind::Agent, ToolStatus::Failed));
}

#[test]
fn a_reader_cannot_run_the_command_that_writes_a_file() {
    let mut bench = Bench::new(Gemini::default(), Launch::reading("/repo".into()));
    assert_eq!(bench.play("gemini/handshake").prompt(" /init").cause(), Cause::Provider);
}

#[test]
fn the_longest_rule_decides_trust() {
    let rules = json!({ "/code/one": "TRUST_PARENT", "/code/foreign": "DO_NOT_TRUST" });
    let trusted =
        ["/code/two", "/code/foreign/x", "/elsewhere"].map(|path| home::is_listed(&rules, Path::new(path)));
    assert_eq!(trusted, [true, false, false]);
}

#[test]
fn a_stored_chat_has_each_message_once_and_none_of_geminis_own_as_prompts() {
    let turns = history::turns(Path::new("/repo"), recording("gemini/stored"));
    assert_eq!(turns.iter().map(|turn| turn.prompt.as_str()).collect::<Vec<_>>(), ["First.", "Second."]);
    let ItemBody::Tool { tool } = &turns[1].items[1].0 else { panic!("no edit") };
    assert_eq!(tool.changes[0].diff, "@@ -1,2 +1 @@\n-one\n-two\n+x\n");
    assert_eq!((turns[1].items.len(), turns[1].outcome), (3, Outcome::Completed));
}
