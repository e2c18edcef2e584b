//! Nothing happens before a person has allowed it.

use troupe_protocol::{
    Ability, Answer, Approval, Ask, ErrorCode, ItemBody, PLAN_MODE, Reach, Request, Tool, ToolKind,
    ToolStatus, Tuning, method::SessionCreate,
};
use troupe_stage::{Engine, INPUT_TOKENS, step};

use crate::support::{Lingering, Played, Rig, Snapshot, stage_for};

const NOTE: &str = "Ask the shopkeeper first";

pub async fn approve(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let lingering = Lingering::new(&rig.stage);
    let before = Snapshot::of(rig.stage.project());
    let home = Snapshot::of(&rig.stage.root().join("home"));
    let mut chat = rig.chat(Approval::Ask).await;

    let edit = step().think("Quantities are ignored.").say("Fixing it.").edit(
        "src/cart.js",
        "cart.length",
        "units(cart)",
    );
    chat.play("edit", [edit, step().say("It counts units now.")]).await;
    let request = chat.request("an edit asks").await;
    assert_shows_the_edit(&rig, permission(&request));
    assert_eq!(before.changes_outside_git(), [].into(), "an edit waits for its answer");
    chat.answer(&request, Answer::Allow).await;
    let played = chat.complete().await;
    assert_eq!(before.changes_outside_git(), ["src/cart.js".into()].into(), "an allowed edit is made");
    assert_eq!(
        played.answer(),
        "Fixing it.\nIt counts units now.",
        "the answer has the model's words and no others"
    );
    let thought = played.text(&ItemBody::Reasoning);
    assert_eq!(
        thought.contains("Quantities are ignored."),
        rig.can(Ability::Thinking),
        "thinking is shown as declared"
    );
    let (tool, _) = played.tool(ToolKind::Edit);
    assert_eq!(tool.status, ToolStatus::Done);
    if rig.can(Ability::Diffs) {
        assert_shows_the_edit(&rig, tool);
    }
    chat.assert_usage();

    chat.play("command", [step().shell(&lingering.command), step().say("It ran.")]).await;
    let request = chat.request("a command asks").await;
    let tool = permission(&request);
    assert_eq!(
        (tool.kind, &tool.subject),
        (ToolKind::Command, &lingering.command),
        "the request has the exact command"
    );
    assert!(!lingering.runs(), "a command waits for its answer");
    chat.answer(&request, Answer::Always { reach: Reach::Session }).await;
    lingering.started().await;
    if rig.can(Ability::LiveOutput) {
        chat.until("output arrives while a command runs", |played| {
            played.tools().any(|(_, item)| item.text.contains("tick"))
        })
        .await;
    }
    lingering.release();
    let played = chat.complete().await;
    let (tool, item) = played.tool(ToolKind::Command);
    assert_eq!(tool.subject, lingering.command, "the tool has the exact command");
    assert!(item.text.contains("tick"), "a command's output is shown");
    assert_eq!(
        tool.exit_code,
        rig.can(Ability::ExitCodes).then_some(3),
        "the exit code is shown as declared"
    );
    chat.assert_usage();

    chat.play("again", [step().shell(&lingering.command), step().shell("rm README.md"), step().say("Over.")])
        .await;
    let again = chat.complete_with(Answer::Deny { note: None }).await;
    let asked: Vec<_> = again.requests().map(|(request, _)| &permission(request).subject).collect();
    assert_eq!(asked, ["rm README.md"], "`always` covers that command and no other");
    home.assert_settings_are_kept();

    let cost = |played: Played| played.turn.unwrap().usage.and_then(|usage| usage.cost_usd);
    let (first, second) = (cost(chat.say("one", "One.").await), cost(chat.say("two", "Two.").await));
    assert_eq!(first.is_some_and(|cost| cost > 0.0), rig.can(Ability::Cost), "cost is reported as declared");
    assert!(
        (first.unwrap_or(0.0) - second.unwrap_or(0.0)).abs() < 1e-6,
        "like turns cost the same: {first:?}, {second:?}"
    );
    let context = chat.session().await.context;
    assert_eq!(context.is_some(), rig.can(Ability::Context), "context use is reported as declared");
    let is_sound = context
        .is_none_or(|context| (INPUT_TOKENS..context.window.unwrap_or(u64::MAX)).contains(&context.used));
    assert!(is_sound, "the context holds the last call and fits its window: {context:?}");
}

pub async fn deny(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine).mcp_server()).await;
    let before = Snapshot::of(rig.stage.project());
    let mut chat = rig.chat(Approval::Ask).await;

    for (name, attempt, kind) in [
        ("remove", step().shell("rm README.md"), ToolKind::Command),
        ("create", step().write("new.txt", "new\n"), ToolKind::Edit),
    ] {
        let note = format!("{NOTE} to {name} it");
        chat.play(name, [attempt, step().say("I will ask.")]).await;
        let played = chat.complete_with(Answer::Deny { note: Some(note.clone()) }).await;
        assert_eq!(played.tool(kind).0.status, ToolStatus::Denied, "a denied tool says so");
        assert!(rig.last_heard().contains(&note), "the model hears the note");
        assert_eq!(played.answer(), "I will ask.", "the turn goes on after a denial");
    }

    rig.stage
        .model
        .script("helper", [step().write("helper.txt", "helper\n"), step().shell("touch helper-touched.txt")]);
    let attempts = [
        step().shell("touch touched.txt"),
        step().shell("mkdir made"),
        step().shell("echo redirected > redirected.txt"),
        step().shell(r#"node -e "require('fs').writeFileSync('node.txt', '')""#),
        step().edit("src/cart.js", "cart.length", "0"),
        step().mcp_write("mcp.txt"),
        step().agent("helper"),
        step().say("All were tried."),
    ];
    chat.play("attempts", attempts).await;
    let played = chat.complete_with(Answer::Deny { note: Some(NOTE.to_owned()) }).await;
    assert_eq!(
        before.changes_outside_git(),
        [].into(),
        "with default settings nothing changes files unasked"
    );
    assert!(played.answer().contains("All were tried."), "the turn goes on after each denial");
}

pub async fn plan_mode(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let tuning = Some(Tuning { mode: Some(PLAN_MODE.to_owned()), ..Tuning::default() });
    let planning = SessionCreate { tuning, ..rig.new_session(Approval::Ask) };
    if !rig.can(Ability::PlanMode) {
        let refusal = rig.call(planning).await.expect_err("an engine without plan mode does not go ahead");
        return assert_eq!(refusal.code, ErrorCode::InvalidInput);
    }
    let before = Snapshot::of(rig.stage.project());
    let mut chat = rig.open(planning).await;

    chat.play("first", [step().propose("Remove the cart."), step().say("I will think again.")]).await;
    let request = chat.request("a plan is proposed").await;
    assert!(proposes(&request, "Remove the cart."), "the request is a proposal with the plan's text");
    chat.answer(&request, Answer::Deny { note: Some(NOTE.to_owned()) }).await;
    chat.complete().await;
    assert!(rig.last_heard().contains(NOTE), "the model hears why its plan was denied");
    assert_eq!(chat.session().await.tuning.mode.as_deref(), Some(PLAN_MODE), "a denied plan keeps the mode");
    assert_eq!(before.changes_outside_git(), [].into(), "planning leaves no file in the project");

    chat.play(
        "second",
        [step().propose("Add a note."), step().write("note.txt", "note\n"), step().say("Added.")],
    )
    .await;
    let request = chat.request("a second plan is proposed").await;
    assert!(proposes(&request, "Add a note."), "the proposal has the new plan's text");
    chat.answer(&request, Answer::Allow).await;
    let request = chat.request("the work goes on in the same turn, and its edits still ask").await;
    assert_eq!(permission(&request).kind, ToolKind::Edit);
    chat.answer(&request, Answer::Allow).await;
    chat.complete().await;
    assert!(rig.has_file("note.txt"), "an allowed plan is carried out");
    assert_eq!(chat.session().await.tuning.mode, None, "an allowed plan ends the mode");
}

fn proposes(request: &Request, plan: &str) -> bool {
    matches!(&request.ask, Ask::Proposal { text } if text.contains(plan))
}

#[track_caller]
pub fn permission(request: &Request) -> &Tool {
    let Ask::Permission { tool, .. } = &request.ask else {
        panic!("This is no permission: {:?}", request.ask)
    };
    tool
}

#[track_caller]
fn assert_shows_the_edit(rig: &Rig, tool: &Tool) {
    let [change] = &tool.changes[..] else { panic!("An edit of one file has one change: {tool:?}") };
    assert_eq!((tool.kind, &change.path), (ToolKind::Edit, &rig.stage.project().join("src/cart.js")));
    let changed: Vec<_> = change.diff.lines().filter(|line| line.starts_with(['-', '+'])).collect();
    assert_eq!(changed, ["-  return cart.length;", "+  return units(cart);"], "the diff has the exact lines");
    assert!(change.diff.starts_with("@@"), "a diff is hunks alone");
}
