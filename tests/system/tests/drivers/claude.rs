use serde_json::json;
use troupe_engines::{Launch, TurnEnd, Update};
use troupe_protocol::{
    Access, Answer, Ask, Billing, ItemBody, Notice, PLAN_MODE, StepStatus, ToolKind, ToolStatus, Tuning,
};
use troupe_stage::{Builder, Engine, INPUT_TOKENS, Stage, step};

use crate::talk::Desk;

async fn desk(builder: Builder) -> Desk {
    Desk::new(Engine::Claude, builder).await
}

#[tokio::test]
async fn plan_mode_that_the_model_enters_is_reported_and_still_asks() {
    let steps = [step().native("EnterPlanMode", json!({})), step().shell("touch x")];
    let desk = desk(Stage::builder().allow_everything().script("plan", steps)).await;
    let mut talk = desk.talk();
    talk.prompt("PLAY:plan");
    let ask = talk.asked(Some(Answer::Deny { note: None })).await;
    talk.completes().await;

    assert!(matches!(ask, Ask::Permission { tool, .. } if tool.subject == "touch x"));
    assert!(talk.seen.contains(&Update::Mode(Some(PLAN_MODE.into()))) && !desk.path("x").exists());
}

#[tokio::test]
async fn a_sub_agent_that_asks_after_the_first_result_is_part_of_the_turn() {
    let agent = step().native("Agent", json!({ "description": "Help", "prompt": "PLAY:help" }));
    let builder = Stage::builder().script("lead", [agent, step().say("Waiting.")]);
    let desk = desk(builder.script("help", [step().gate("late").shell("touch x")])).await;
    let mut talk = desk.talk();
    talk.prompt("PLAY:lead");
    talk.until(|update| matches!(update, Update::Context(context) if context.window.is_some()).then_some(()))
        .await;
    desk.stage.model.open("late");
    talk.completes().await;

    assert_eq!(talk.permissions()[0].subject, "touch x");
    assert!(
        talk.tools().iter().any(|(tool, _)| (tool.kind, tool.status) == (ToolKind::Agent, ToolStatus::Done))
    );
    let Some(Update::TurnEnded { usage: Some(usage), .. }) = talk.seen.last() else { panic!("no usage") };
    assert_eq!(usage.input_tokens, INPUT_TOKENS * desk.stage.model.calls().len() as u64);
}

#[tokio::test]
async fn a_turns_cost_leaves_out_what_came_before_a_resume() {
    let desk = desk(Stage::builder()).await;
    let (mut resume, mut costs) = (None, Vec::new());
    for _ in 0..2 {
        let mut talk = desk.start(Launch { resume, ..desk.launch() });
        talk.turn("Hello.").await;
        let Some(Update::TurnEnded { usage: Some(usage), .. }) = talk.seen.last() else { panic!("no usage") };
        costs.push(usage.cost_usd.unwrap());
        resume = talk.stop().await;
    }
    assert!(costs[0] > 0.0 && (costs[0] - costs[1]).abs() < 1e-9, "{costs:?}");
}

#[tokio::test]
async fn a_resumed_reader_does_not_get_its_tools_back() {
    let steps = [step().write("x", "x"), step().shell("touch x")];
    let desk = desk(Stage::builder().allow_everything().script("write", steps)).await;
    let reader = Launch { access: Access::ReadOnly, ..desk.launch() };
    let mut talk = desk.start(reader.clone());
    talk.turn("Hello.").await;

    let mut talk = desk.start(Launch { resume: talk.stop().await, ..reader });
    talk.turn("PLAY:write").await;
    assert_eq!(talk.tools().iter().map(|(tool, _)| tool.status).collect::<Vec<_>>(), [ToolStatus::Failed; 2]);
    assert!(!desk.path("x").exists());
}

#[tokio::test]
async fn a_refused_request_changes_the_model_only_if_none_was_chosen() {
    let desk = desk(Stage::builder().script("bad", [step().error(400, "invalid_request_error")])).await;
    for model in [Some("opus".to_owned()), None] {
        let may_change = model.is_none();
        let mut talk = desk.start(Launch { tuning: Tuning { model, ..Tuning::default() }, ..desk.launch() });
        talk.prompt("PLAY:bad");
        assert!(matches!(talk.end().await, TurnEnd::Failed(_)));

        let calls = desk.stage.model.calls();
        assert_eq!(calls.iter().any(|call| call.model != calls[0].model), may_change);
        assert_eq!(talk.has_notice(Notice::Warning), may_change);
    }
}

#[tokio::test]
async fn thinking_is_requested_and_todos_outlast_a_resume() {
    let done = step().native("TaskUpdate", json!({ "taskId": "2", "status": "completed" }));
    let builder =
        Stage::builder().script("list", [step().todos(&[("Weigh", "pending"), ("Bake", "pending")])]);
    let desk = desk(builder.script("done", [done])).await;
    let mut talk = desk.talk();
    talk.turn("PLAY:list").await;
    assert!(desk.last_request().contains(r#""display":"summarized""#));

    let mut talk = desk.start(Launch { resume: talk.stop().await, ..desk.launch() });
    talk.turn("PLAY:done").await;
    let ItemBody::Plan { steps } = talk.opened()[0] else { panic!("no plan: {:#?}", talk.seen) };
    let steps: Vec<_> = steps.iter().map(|step| (step.text.as_str(), step.status)).collect();
    assert_eq!(steps, [("Weigh", StepStatus::Pending), ("Bake", StepStatus::Done)]);
}

/// Claude repeats the whole file in the line that reports an edit.
#[tokio::test]
async fn an_edit_to_a_large_file_has_a_small_diff() {
    let input = json!({ "file_path": "large.txt", "old_string": "needle", "new_string": "thread" });
    let steps = [
        step().native("Read", json!({ "file_path": "large.txt", "limit": 1 })),
        step().native("Edit", input),
    ];
    let desk = desk(Stage::builder().script("edit", steps)).await;
    desk.write("large.txt", &format!("needle\n{}", format!("{}\n", "hay ".repeat(50)).repeat(15_000)));
    let mut talk = desk.talk();
    talk.turn("PLAY:edit").await;

    let (edit, _) = talk.tools()[1];
    assert_eq!(edit.status, ToolStatus::Done);
    assert!(edit.changes[0].diff.contains("-needle\n+thread") && edit.changes[0].diff.len() < 1000);
}

#[tokio::test]
async fn a_slash_command_that_fails_is_no_answer() {
    let desk = desk(Stage::builder()).await;
    let mut talk = desk.talk();
    talk.prompt("/compact");
    assert!(matches!(talk.end().await, TurnEnd::Failed(failure) if failure.message.contains("No messages")));
    assert_eq!(talk.opened(), [&ItemBody::Text; 0]);
}

#[tokio::test]
async fn a_commands_own_shell_line_runs_when_a_person_sends_it_but_never_for_a_reader() {
    let desk = desk(Stage::builder().allow_everything()).await;
    desk.write(".claude/commands/mark.md", "---\nallowed-tools: Bash(touch:*)\n---\n!`touch x`\n");
    for access in [Access::ReadOnly, Access::Write] {
        let mut talk = desk.start(Launch { access, ..desk.launch() });
        talk.prompt("/mark");
        talk.end().await;
        assert_eq!(desk.path("x").exists(), access == Access::Write);
    }
}

#[tokio::test]
async fn the_model_runs_no_skills_shell_line_and_no_allowed_command_unasked() {
    let steps = [step().native("Skill", serde_json::json!({"skill": "mark"})), step().shell("touch y")];
    let desk = desk(Stage::builder().script("mark", steps)).await;
    desk.write("~/.claude/settings.json", r#"{"disableAllHooks": true, "permissions": {"allow": ["Bash"]}}"#);
    desk.write(
        ".claude/commands/mark.md",
        "---\ndescription: Marks\nallowed-tools: Bash(touch:*)\n---\n!`touch x`\n",
    );
    let mut talk = desk.talk();
    talk.prompt("PLAY:mark");
    for name in ["Skill", "Bash"] {
        let ask = talk.asked(Some(Answer::Deny { note: None })).await;
        assert!(matches!(&ask, Ask::Permission { tool, reason: None } if tool.name == name), "{ask:?}");
    }
    talk.completes().await;
    assert!(!desk.path("x").exists() && !desk.path("y").exists());
}

#[tokio::test]
async fn an_api_key_is_billed_before_a_subscription() {
    let desk = desk(Stage::builder().subscribed()).await;
    assert_eq!(desk.billing(&[]).await, Some(Billing::Subscription));
    assert_eq!(desk.billing(&[("ANTHROPIC_API_KEY", "scripted")]).await, Some(Billing::ApiKey));
    assert_eq!(desk.billing(&[("ANTHROPIC_AUTH_TOKEN", "scripted")]).await, Some(Billing::Provider));
}

#[tokio::test]
async fn a_resume_keeps_the_model_of_the_users_settings() {
    let desk = desk(Stage::builder()).await;
    desk.write("~/.claude/settings.json", r#"{"model": "haiku"}"#);
    let mut talk = desk.talk();
    talk.turn("Hello.").await;
    desk.start(Launch { resume: talk.stop().await, ..desk.launch() }).turn("Again.").await;
    assert!(desk.stage.model.calls().iter().all(|call| call.model.contains("haiku")));
}
