use troupe_engines::{Command, Launch, PastTurn};
use troupe_protocol::{Answer, ItemBody, Outcome};
use troupe_stage::{Engine, Stage, step};

use crate::talk::Desk;

crate::on_both!(a_forks_history_has_every_turn_and_tool, only_the_projects_own_prompted_sessions_are_listed);

fn outline(turn: &PastTurn) -> Vec<String> {
    let items = turn.items.iter().filter_map(|(body, text)| match body {
        ItemBody::Tool { tool } if ["Read", "wait"].contains(&tool.name.as_str()) => None,
        ItemBody::Tool { tool } => Some(format!("{:?} {:?} {:?}", tool.kind, tool.status, tool.exit_code)),
        ItemBody::Notice { notice } => Some(format!("{notice:?}")),
        _ => Some(format!("{body:?} {text}")),
    });
    items.collect()
}

async fn a_forks_history_has_every_turn_and_tool(engine: Engine) {
    let work = [
        step().think("Easy.").shell("touch denied"),
        step().shell("echo out; exit 3"),
        step().edit("notes.txt", "two", "three"),
        step().agent("help"),
        step().say("Changed."),
    ];
    let builder = Stage::builder().script("work", work).script("help", [step().say("Helped.")]);
    let desk = Desk::new(engine, builder.script("wait", [step().gate("stopped")])).await;
    desk.write("notes.txt", "one\ntwo\n");

    let mut talk = desk.talk();
    talk.prompt("PLAY:work");
    talk.asked(Some(Answer::Deny { note: None })).await;
    talk.completes().await;
    let mut fork = desk.start(Launch { resume: talk.stop().await, fork: true, ..desk.launch() });
    fork.prompt("PLAY:wait");
    desk.stage.model.reached("wait", 0).await;
    fork.send(Command::Interrupt);
    fork.end().await;
    // Codex's request for a summary plays the script again.
    desk.stage.model.open("stopped");
    fork.turn("/compact").await;
    let id = fork.stop().await.unwrap();

    let mut history = desk.history(desk.stage.project()).await;
    assert_eq!(history.list().await.unwrap().len(), 2, "the sub-agent's is not among them");
    let turns = history.read(&id).await.unwrap();
    let heads: Vec<_> = turns.iter().map(|turn| (turn.prompt.as_str(), turn.outcome)).collect();
    assert_eq!(heads[..2], [("PLAY:work", Outcome::Completed), ("PLAY:wait", Outcome::Interrupted)]);
    assert!(turns[0].started_at.is_some() && turns[1].started_at >= turns[0].started_at);

    let expected = [
        "Reasoning Easy.",
        "Command Denied None",
        "Command Failed Some(3)",
        "Edit Done None",
        "Agent Done None",
        "Text Changed.",
    ];
    assert_eq!(outline(&turns[0]), expected);
    assert_eq!(outline(&turns[1]), ["Compacted"]);
    let has_hunk = |body: &ItemBody| matches!(body, ItemBody::Tool { tool } if tool.changes.iter().any(|it| it.diff.contains(" one\n-two\n+three")));
    assert!(turns[0].items.iter().any(|(body, _)| has_hunk(body)));
    assert!(history.read("absent").await.is_err());
}

/// Claude keeps the first two projects in one folder, and shortens the name of the third.
async fn only_the_projects_own_prompted_sessions_are_listed(engine: Engine) {
    let desk = Desk::new(engine, Stage::builder()).await;
    let names = ["a.b".to_owned(), "a-b".to_owned(), format!("é🥐{}", "x".repeat(200))];
    for name in &names {
        std::fs::create_dir(desk.path(name)).unwrap();
        let [verb, prompt] = engine.one_shot(name);
        let mut native = desk.stage.command(engine.id());
        assert!(
            native.args([verb, prompt]).current_dir(desk.path(name)).output().await.unwrap().status.success()
        );
    }
    let mut unprompted = desk.start(Launch { workdir: desk.path("a.b"), ..desk.launch() });
    unprompted.turn("/clear").await;
    unprompted.stop().await;

    for name in &names {
        let listed = desk.history(&desk.path(name)).await.list().await.unwrap();
        assert_eq!(listed.iter().map(|session| &session.title).collect::<Vec<_>>(), [name]);
    }
    assert_eq!(desk.history(desk.stage.project()).await.list().await.unwrap(), []);
}

#[tokio::test]
async fn claudes_name_is_the_title_and_a_rewound_turn_is_left_out() {
    let desk = Desk::new(Engine::Claude, Stage::builder()).await;
    let mut talk = desk.talk();
    for prompt in ["First.", "/rename Baking", "Regretted."] {
        talk.turn(prompt).await;
    }
    let id = talk.stop().await.unwrap();

    // A rewind leaves the old rows in the file, and a crash may leave half of one.
    let folder = std::fs::read_dir(desk.path("~/.claude/projects")).unwrap().next().unwrap().unwrap().path();
    let file = folder.join(format!("{id}.jsonl"));
    let rows = std::fs::read_to_string(&file).unwrap();
    let regretted =
        rows.lines().find(|row| row.contains(r#""type":"user""#) && row.contains("Regretted.")).unwrap();
    std::fs::write(
        &file,
        format!("{rows}{}\n{}", regretted.replace("Regretted.", "Instead."), &regretted[..40]),
    )
    .unwrap();

    let mut history = desk.history(desk.stage.project()).await;
    assert_eq!(history.list().await.unwrap()[0].title, "Baking");
    let turns = history.read(&id).await.unwrap();
    let prompts: Vec<_> = turns.iter().map(|turn| turn.prompt.as_str()).collect();
    assert_eq!(prompts, ["First.", "/rename Baking", "Instead."]);
}
