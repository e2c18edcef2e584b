//! Promises that the two engines keep by different means.

use std::path::Path;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use troupe_engines::{Command, Launch, Prompt, TurnEnd, Update};
use troupe_process::Fence;
use troupe_protocol::method::Image;
use troupe_protocol::{Answer, Approval, Ask, Notice, PLAN_MODE, ToolKind, Tuning};
use troupe_stage::{Engine, Stage, step};

use crate::talk::Desk;

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// Makes a test for each engine of every function that takes one.
#[macro_export]
macro_rules! on_both {
    ($($promise:ident),* $(,)?) => {$(
        mod $promise {
            #[tokio::test]
            async fn claude() {
                super::$promise(troupe_stage::Engine::Claude).await;
            }

            #[tokio::test]
            async fn codex() {
                super::$promise(troupe_stage::Engine::Codex).await;
            }
        }
    )*};
}

on_both!(
    a_skill_is_listed_and_runs_with_an_image,
    a_resume_takes_the_new_role_model_and_folder,
    a_plan_is_revised_and_carried_out_in_one_turn,
    a_stop_withdraws_the_proposal_and_a_resume_leaves_plan_mode,
    steering_joins_an_answer_that_has_no_tool_left,
    steering_that_a_stop_overtakes_never_reaches_the_model,
    a_cleared_conversation_stays_empty_after_a_resume,
    a_fork_can_be_compacted_without_touching_its_source,
    allowing_a_command_leaves_the_engines_settings_alone,
    a_fenced_task_installs_builds_and_tests,
);

fn planning(desk: &Desk) -> Launch {
    Launch { tuning: Tuning { mode: Some(PLAN_MODE.into()), ..Tuning::default() }, ..desk.launch() }
}

async fn a_skill_is_listed_and_runs_with_an_image(engine: Engine) {
    let desk = Desk::new(engine, Stage::builder()).await;
    let folder = if engine == Engine::Claude { ".claude" } else { ".agents" };
    desk.write(
        &format!("{folder}/skills/greet/SKILL.md"),
        "---\nname: greet\ndescription: Greets\n---\nWave twice.",
    );

    let mut talk = desk.talk();
    let catalog = talk
        .until(|update| if let Update::Catalog(catalog) = update { Some(catalog.clone()) } else { None })
        .await;
    for name in ["greet", "compact", "clear"] {
        assert!(catalog.commands.iter().any(|command| command.id == name), "{name}");
    }
    assert!(catalog.models.iter().any(|model| model.is_default && model.efforts.contains(&"high".into())));

    let images = vec![Image { media_type: "image/png".into(), data: PIXEL.into() }];
    talk.turn(Prompt { text: "/greet the baker".into(), images }).await;
    for part in ["Wave twice.", "the baker", "image/png"] {
        assert!(desk.last_request().contains(part), "{part}");
    }
}

/// Left alone, both keep the first role, and Codex its last model and effort.
async fn a_resume_takes_the_new_role_model_and_folder(engine: Engine) {
    let desk = Desk::new(engine, Stage::builder()).await;
    let model = if engine == Engine::Claude { "claude-sonnet-5-6" } else { "gpt-6-sol" };
    let tuning = Tuning { model: Some(model.into()), effort: Some("xhigh".into()), mode: None };
    let is_tuned = || {
        let call = desk.stage.model.calls().pop().unwrap();
        let request: Value = serde_json::from_str(&call.text).unwrap();
        let effort = &request[if engine == Engine::Claude { "output_config" } else { "reasoning" }]["effort"];
        (call.model == model, effort == "xhigh")
    };

    let mut talk = desk.start(Launch { instructions: Some("Be a baker.".into()), tuning, ..desk.launch() });
    talk.turn("Hello.").await;
    assert_eq!(is_tuned(), (true, true));
    assert!(desk.last_request().contains("Be a baker."));

    let (resume, workdir) = (talk.stop().await, desk.path("src"));
    desk.stage.model.script("mark", [step().shell("touch mark")]);
    let mut talk =
        desk.start(Launch { resume, workdir, instructions: Some("Be a tailor.".into()), ..desk.launch() });
    talk.turn("PLAY:mark").await;
    assert_eq!(is_tuned(), (false, false));
    assert!(desk.last_request().contains("Be a tailor.") && desk.path("src/mark").exists());
}

async fn a_plan_is_revised_and_carried_out_in_one_turn(engine: Engine) {
    let steps =
        [step().propose("1. Guess"), step().propose("1. Measure"), step().write("made.txt", "made\n")];
    let desk = Desk::new(engine, Stage::builder().allow_everything().script("plan", steps)).await;
    let mut talk = desk.start(planning(&desk));

    talk.prompt("PLAY:plan");
    let first = talk.asked(Some(Answer::Deny { note: Some("No guessing.".into()) })).await;
    let second = talk.asked(Some(Answer::Allow)).await;
    assert_eq!([first, second], ["1. Guess", "1. Measure"].map(|text| Ask::Proposal { text: text.into() }));
    assert!(!talk.seen.contains(&Update::Mode(None)) && desk.last_request().contains("No guessing."));

    talk.completes().await;
    assert!(talk.seen.contains(&Update::Mode(None)) && desk.path("made.txt").exists());
    assert_eq!(talk.permissions().len(), 1, "the work still asks");
}

async fn a_stop_withdraws_the_proposal_and_a_resume_leaves_plan_mode(engine: Engine) {
    let builder = Stage::builder().script("plan", [step().propose("1. Go")]);
    let desk = Desk::new(engine, builder).await;
    let mut talk = desk.start(planning(&desk));
    talk.prompt("PLAY:plan");
    talk.asked(None).await;
    talk.send(Command::Interrupt);
    assert_eq!(talk.end().await, TurnEnd::Interrupted);
    assert!(talk.seen.iter().any(|update| matches!(update, Update::Withdraw { .. })));

    // In plan mode Codex would take the text out of these tags.
    let tagged = "<proposed_plan>\n1. Go\n</proposed_plan>";
    desk.stage.model.script("work", [step().write("made.txt", "made\n"), step().say(tagged)]);
    let mut talk = desk.start(Launch { resume: talk.stop().await, ..desk.launch() });
    talk.turn("PLAY:work").await;
    assert!(desk.path("made.txt").exists());
    assert!(
        talk.seen
            .iter()
            .any(|update| matches!(update, Update::Close { text: Some(text), .. } if text == tagged))
    );
}

async fn steering_joins_an_answer_that_has_no_tool_left(engine: Engine) {
    let desk =
        Desk::new(engine, Stage::builder().script("slow", [step().say("Going left.").gate_after("turn")]))
            .await;
    let mut talk = desk.talk();
    talk.prompt("PLAY:slow");
    talk.until(|update| matches!(update, Update::Delta { .. }).then_some(())).await;

    talk.send(Command::Steer("Go right.".into()));
    if engine == Engine::Codex {
        talk.until(|update| (*update == Update::Steered).then_some(())).await;
    }
    desk.stage.model.open("turn");
    talk.completes().await;
    assert!(talk.seen.contains(&Update::Steered) && desk.last_request().contains("Go right."));
}

async fn steering_that_a_stop_overtakes_never_reaches_the_model(engine: Engine) {
    let desk = Desk::new(engine, Stage::builder().script("ask", [step().shell("touch x")])).await;
    let mut talk = desk.talk();
    talk.prompt("PLAY:ask");
    talk.asked(None).await;
    talk.send(Command::Steer("Go right.".into()));
    talk.send(Command::Interrupt);
    assert_eq!(talk.end().await, TurnEnd::Interrupted);
    let was_taken = talk.seen.contains(&Update::Steered);

    talk.turn("Again.").await;
    assert_eq!(desk.last_request().contains("Go right."), was_taken);
}

async fn a_cleared_conversation_stays_empty_after_a_resume(engine: Engine) {
    let desk = Desk::new(engine, Stage::builder()).await;
    let mut talk = desk.talk();
    talk.turn("Remember the quince.").await;
    talk.turn("/clear").await;
    assert!(talk.seen.iter().any(|update| matches!(update, Update::Context(context) if context.used == 0)));

    desk.start(Launch { resume: talk.stop().await, ..desk.launch() }).turn("Which fruit?").await;
    assert!(!desk.last_request().contains("quince"));
}

async fn a_fork_can_be_compacted_without_touching_its_source(engine: Engine) {
    let desk = Desk::new(engine, Stage::builder().subscribed()).await;
    let mut source = desk.talk();
    source.turn("Remember the quince.").await;
    assert!(
        source
            .seen
            .iter()
            .any(|update| matches!(update, Update::Limits(limits) if limits[0].used_percent == 25.0))
    );
    assert!(
        source.seen.iter().any(|update| matches!(update, Update::Context(it) if it.window > Some(it.used)))
    );

    let mut fork = desk.start(Launch { resume: source.id.clone(), fork: true, ..desk.launch() });
    fork.turn("And the medlar.").await;
    assert!(desk.last_request().contains("quince") && fork.id != source.id);
    fork.turn("/compact").await;
    assert!(fork.has_notice(Notice::Compacted));

    source.turn("Which fruit?").await;
    assert!(!desk.last_request().contains("medlar"));
}

/// Claude suggests a rule for the project, and Codex marks a writable project as trusted.
async fn allowing_a_command_leaves_the_engines_settings_alone(engine: Engine) {
    let commit = [step().shell("git commit --allow-empty -m Empty")];
    let desk = Desk::new(engine, Stage::builder().script("commit", commit)).await;
    let settings = ["~/.codex/config.toml", "~/.codex/rules/default.rules", "~/.claude/settings.json"];
    let read = || settings.map(|name| std::fs::read(desk.path(name)).ok());
    let before = read();

    let mut talk = desk.talk();
    talk.turn("PLAY:commit").await;
    talk.stop().await;
    assert_eq!(desk.stage.git(["log", "-1", "--format=%s"]).await, "Empty");
    assert!(read() == before && !desk.path(".claude").exists());
}

async fn a_fenced_task_installs_builds_and_tests(engine: Engine) {
    let install = match engine {
        Engine::Claude => {
            step().native("Bash", json!({ "command": "npm install", "dangerouslyDisableSandbox": true }))
        }
        _ => step().escalated_shell("npm install"),
    };
    let steps = [install, step().shell("npm run build"), step().shell("npm test")];
    let desk = Desk::new(engine, Stage::builder().script("task", steps)).await;

    desk.write("~/coins/package.json", r#"{"name": "coins", "version": "1.0.0"}"#);
    assert!(
        desk.stage
            .command("npm")
            .arg("pack")
            .current_dir(desk.path("~/coins"))
            .output()
            .await
            .unwrap()
            .status
            .success()
    );
    let address = serve(&desk.path("~/coins/coins-1.0.0.tgz")).await;

    let worktree = desk.stage.data().join("task");
    desk.stage.git(["worktree", "add", worktree.to_str().unwrap()]).await;
    let build = r#"node -e "fs.cpSync('node_modules/coins/package.json', 'built.json')""#;
    let scripts = json!({ "build": build, "test": "node --test" });
    let package = json!({ "type": "module", "scripts": scripts, "dependencies": { "coins": address } });
    std::fs::write(worktree.join("package.json"), package.to_string()).unwrap();

    let fence = Fence {
        read_only: vec![desk.stage.project().into(), worktree.join(".git")],
        hidden: vec![desk.stage.data().into()],
        writable: vec![worktree.clone()],
    };
    let environment =
        vec![("npm_config_audit".into(), "false".into()), ("npm_config_offline".into(), "false".into())];
    let launch = Launch {
        workdir: worktree.clone(),
        approval: Approval::Edits,
        fence: Some(fence),
        environment,
        ..desk.launch()
    };
    let mut talk = desk.start(launch);
    talk.turn("PLAY:task").await;

    let asked: Vec<_> = talk.permissions().iter().map(|tool| (tool.kind, tool.subject.as_str())).collect();
    assert_eq!(asked, [(ToolKind::Command, "npm install")]);
    let exits: Vec<_> = talk.tools().iter().map(|(tool, _)| tool.exit_code).collect();
    assert_eq!(exits, [Some(0); 3], "{:#?}", talk.tools());
    assert!(worktree.join("built.json").exists());
}

/// Gives the address at which the file can be had.
async fn serve(file: &Path) -> String {
    let (listener, body) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), std::fs::read(file).unwrap());
    let address = format!("http://{}/package.tgz", listener.local_addr().unwrap());
    let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len());
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            if stream.read(&mut [0; 8192]).await.unwrap() > 0 {
                stream.write_all(&[head.as_bytes(), &body].concat()).await.unwrap();
            }
        }
    });
    address
}
