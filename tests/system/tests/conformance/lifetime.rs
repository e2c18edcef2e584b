//! Stop always works, and no process outlives the host.

use std::time::Duration;

use troupe_protocol::{Ability, Answer, Approval, Notice, Outcome, Resolution, ToolKind, ToolStatus};
use troupe_stage::{Engine, step};
use troupe_system::troupe;

use crate::support::{Chat, Lingering, Played, Process, Rig, eventually, stage_for};

pub async fn stop(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let lingering = Lingering::new(&rig.stage);
    let mut chat = rig.chat(Approval::Ask).await;

    chat.play("early", [step().gate("never")]).await;
    stop_everything(&mut chat, &lingering).await;

    chat.play("stream", [step().say("The first half of it ").stall()]).await;
    chat.until("text arrives while it streams", |played| played.answer().contains("first half")).await;
    let played = stop_everything(&mut chat, &lingering).await;
    assert!(played.answer().starts_with("The first half"), "a stopped turn keeps its text");

    chat.play("command", [step().shell(&lingering.command)]).await;
    let request = chat.request("a command asks").await;
    chat.answer(&request, Answer::Allow).await;
    lingering.started().await;
    let played = stop_everything(&mut chat, &lingering).await;
    assert_eq!(played.tool(ToolKind::Command).0.status, ToolStatus::Stopped, "a stopped command says so");

    chat.play("request", [step().shell("rm README.md")]).await;
    chat.request("a command asks").await;
    let played = stop_everything(&mut chat, &lingering).await;
    assert!(
        played.requests().all(|(_, resolution)| resolution == Some(&Resolution::Withdrawn)),
        "Stop withdraws the request"
    );

    chat.say("after", "Still here.").await;
    assert!(rig.has_file("README.md"), "a withdrawn request is not allowed");
    assert!(rig.last_heard().contains("PLAY:command"), "the conversation goes on after Stop");
}

pub async fn restart(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let lingering = Lingering::new(&rig.stage);
    let mut chat = rig.chat(Approval::All).await;
    chat.say("first", "The password is marzipan.").await;

    troupe(&rig.stage, &["host", "stop"]).await.ok();
    let mut chat = Chat::watch(&rig, &chat.id).await;
    assert_remembers(&rig, &mut chat, Ability::Resume, "marzipan").await;
    chat.assert_usage();

    chat.play("doomed", [step().say("These words are kept.").shell(&lingering.command)]).await;
    lingering.started().await;
    let host = chat.client.status().pid;
    // Open text is saved each second, and nothing tells when that has happened.
    tokio::time::sleep(Duration::from_secs(2)).await;
    let started = Process::below(host);
    Process::kill(host);
    let is_left = |process: &Process| {
        started.iter().any(|old| (old.id, &old.command) == (process.id, &process.command))
    };
    eventually("no engine or command outlives a killed host", || {
        !Process::all().iter().any(is_left) && !lingering.runs()
    })
    .await;

    let mut chat = Chat::watch(&rig, &chat.id).await;
    let played = chat.played().ended_as(Outcome::Interrupted);
    assert_eq!(played.answer(), "These words are kept.", "an interrupted turn keeps its text");
    assert_remembers(&rig, &mut chat, Ability::Resume, "marzipan").await;
}

/// By the engine's own memory if it has the ability, and otherwise by a brief.
pub async fn assert_remembers(rig: &Rig, chat: &mut Chat<'_>, ability: Ability, words: &str) {
    let played = chat.say(&format!("recall-{}", rig.stage.model.calls().len()), "I remember.").await;
    assert!(rig.last_heard().contains(words), "the model is told of the earlier turns");
    assert_eq!(
        played.has_notice(Notice::Brief),
        !rig.can(ability),
        "a brief is given only without the ability {ability:?}"
    );
}

async fn stop_everything(chat: &mut Chat<'_>, lingering: &Lingering) -> Played {
    let played = chat.stop().await.ended_as(Outcome::Cancelled);
    eventually("Stop ends the turn's commands", || !lingering.runs()).await;
    played
}
