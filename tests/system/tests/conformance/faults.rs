//! A fault ends as a typed outcome or a visible retry: never as an answer, a duplicate or a turn without end.

use std::{fs, os::unix::fs::PermissionsExt, time::Duration};

use troupe_protocol::{
    Ability, Approval, Cause, EngineStatus, Event, Notice, Outcome, ToolKind, Topic,
    method::{DoctorDepth, HostDoctor, TopicWatch},
};
use troupe_stage::{Engine, Stage, step};
use troupe_system::troupe;

use crate::support::{Chat, Lingering, Played, Process, Rig, eventually, stage_for};

/// Some engines retry for minutes and have no setting against it. After this long, showing that is enough.
const RETRIES_AWAITED: Duration = Duration::from_secs(15);

pub async fn provider_faults(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine).subscribed()).await;
    let mut chat = rig.chat(Approval::Ask).await;
    chat.say("well", "All is well.").await;
    assert_eq!(
        used_percents(&rig).await.contains(&25.0),
        rig.can(Ability::Limits),
        "limits are reported as declared"
    );

    let words = "These words are said once.";
    chat.play("cut", [step().say(words).cut().once()]).await;
    let played = chat.end(None).await;
    if played.outcome() == Some(Outcome::Completed) {
        assert_eq!(played.answer(), words, "text that a retry repeats is taken back");
    } else {
        assert!(matches!(cause(played), Cause::Network | Cause::Provider), "a cut stream has its cause");
    }

    // The limit is read as a turn begins, and would be too short for an engine that must start first.
    let config = rig.stage.data().join("config.toml");
    fs::write(&config, "stall_seconds = 3").unwrap();
    chat.play("stall", [step().say("No more than this ").stall()]).await;
    fs::remove_file(config).unwrap();
    assert_eq!(cause(chat.end(None).await), Cause::Stalled, "a stalled stream ends the turn");

    for (name, fault, expected) in [
        ("500", step().error(500, "api_error"), Cause::Provider),
        ("429", step().error(429, "rate_limit_error"), Cause::RateLimit),
        ("limit", step().usage_limit(), Cause::UsageLimit),
        ("401", step().error(401, "authentication_error"), Cause::Auth),
    ] {
        chat.play(name, [fault]).await;
        let played = failed_or_retrying(&mut chat).await;
        assert_eq!(played.answer(), "", "the error {name} is no answer");
        if played.outcome() != Some(Outcome::Cancelled) {
            assert_eq!(cause(played), expected, "the cause of the error {name}");
        }
    }
    chat.say("recovered", "All is well again.").await;
}

pub async fn process_faults(engine: Engine) {
    let stage = stage_for(engine).start().await.unwrap();
    print_junk_first(&stage, engine);
    let rig = Rig::on(engine, stage).await;
    let lingering = Lingering::new(&rig.stage);
    let mut chat = rig.chat(Approval::All).await;
    chat.say("junk", "Junk does no harm.").await;

    let flood = r#"node -e "process.stdout.write(('flood '.repeat(166) + 'end\n').repeat(20000))""#;
    chat.play("flood", [step().shell(flood), step().say("That was much.")]).await;
    let played = chat.complete().await;
    let (_, item) = played.tool(ToolKind::Command);
    assert!(
        item.text.contains("flood flood") && item.text.len() < 2 << 20,
        "20 MB of output are shown in part"
    );
    assert_eq!(played.answer(), "That was much.");

    chat.play("doomed", [step().say("These words are kept.").shell(&lingering.command)]).await;
    lingering.started().await;
    chat.until("text is shown before its tool ends", |played| played.answer().contains("are kept")).await;
    // The first that is not the host's own guardian. Where that is a launcher, the real program is left behind.
    let is_troupe = |process: &Process| process.command.contains("--guard-process-tree");
    let processes = Process::below(chat.client.status().pid);
    Process::kill(processes.iter().find(|process| !is_troupe(process)).expect("the engine runs").id);
    let played = chat.end(None).await;
    assert_eq!(played.answer(), "These words are kept.", "a crash loses no text");
    assert_eq!(cause(played), Cause::Crashed);
    eventually("a crashed engine's command is ended", || !lingering.runs()).await;

    chat.say("after", "Here again.").await;
    assert!(rig.last_heard().contains("Junk does no harm."), "the conversation goes on after a crash");
}

pub async fn unavailable(engine: Engine) {
    for (builder, status) in [
        (stage_for(engine).without(engine), EngineStatus::Missing),
        (stage_for(engine).signed_out(engine), EngineStatus::SignedOut),
    ] {
        let stage = builder.start().await.unwrap();
        let doctor =
            stage.connect().await.unwrap().call(HostDoctor { depth: DoctorDepth::Cached }).await.unwrap();
        let found = doctor.engines.into_iter().find(|found| found.id.as_str() == engine.id()).unwrap();
        assert_eq!(found.status, status, "{:?}", found.problem);
        let remedy = found.remedy.expect("the doctor names the remedy");

        let printed = troupe(&stage, &["chat", "--engine", engine.id(), "Hello"]).await.exits(3);
        assert!(printed.to_string().contains(&remedy), "a prompt fails with the remedy: {printed}");
        assert!(stage.model.calls().is_empty());
    }
}

async fn failed_or_retrying(chat: &mut Chat<'_>) -> Played {
    chat.until("a fault fails the turn or shows a retry", |played| {
        played.outcome().is_some() || played.has_notice(Notice::Retrying)
    })
    .await;
    match tokio::time::timeout(RETRIES_AWAITED, chat.end(None)).await {
        Ok(played) => played.ended_as(Outcome::Failed),
        Err(_) => chat.stop().await,
    }
}

#[track_caller]
fn cause(played: Played) -> Cause {
    played
        .ended_as(Outcome::Failed)
        .turn
        .and_then(|turn| turn.failure)
        .expect("a failed turn has a cause")
        .cause
}

async fn used_percents(rig: &Rig) -> Vec<f64> {
    let mut client = rig.connect().await;
    client.call(TopicWatch { topic: Topic::Overview { project: None } }).await.unwrap();
    let Event::Overview { overview } = client.next_event().await.unwrap() else {
        panic!("a snapshot comes first")
    };
    overview.limits.iter().flat_map(|engine| &engine.limits).map(|limit| limit.used_percent).collect()
}

/// As a version manager's shim or a talkative plugin does.
fn print_junk_first(stage: &Stage, engine: Engine) {
    let link = stage.root().join("bin").join(engine.id());
    let script = format!(
        r#"#!/bin/sh
if [ "$1" != --version ]; then
  printf 'Loading the toolchain \377...\n'
  echo '{{"jsonrpc": "2.0", "type": "novelty", "method": "novelty/arrived", "params": {{}}}}'
fi
exec '{}' "$@"
"#,
        fs::read_link(&link).unwrap().display()
    );
    fs::remove_file(&link).unwrap();
    fs::write(&link, script).unwrap();
    fs::set_permissions(&link, fs::Permissions::from_mode(0o755)).unwrap();
}
