//! A conversation keeps its memory when it is tuned, forked, compacted or imported.

use troupe_protocol::{
    Ability, Approval, Catalog, ItemBody, Notice, Outcome, PLAN_MODE, ToolKind, Tuning,
    method::{
        EngineCatalog, NativeImport, NativeList, SessionExport, SessionFork, SessionSend, SessionUpdate,
    },
};
use troupe_stage::{Engine, step};

use crate::{
    lifetime::assert_remembers,
    support::{Chat, Rig, stage_for},
};

pub async fn tune_fork_compact(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let project = rig.stage.project().to_owned();
    let catalog = rig.call(EngineCatalog { engine: rig.engine.clone(), project }).await.unwrap();
    assert!(rig.stage.model.calls().is_empty(), "the catalog costs no call of the model");
    for (ability, is_listed) in [
        (Ability::Models, !catalog.models.is_empty()),
        (Ability::Effort, catalog.models.iter().any(|model| !model.efforts.is_empty())),
        (Ability::PlanMode, catalog.modes.iter().any(|mode| mode.id == PLAN_MODE)),
        (Ability::Compaction, catalog.commands.iter().any(|command| command.id == "compact")),
    ] {
        assert_eq!(
            is_listed,
            rig.can(ability),
            "the catalog agrees with the ability {ability:?}: {catalog:?}"
        );
    }
    assert!(!rig.can(Ability::Commands) || !catalog.commands.is_empty(), "the catalog lists commands");

    let mut chat = rig.chat(Approval::Ask).await;
    chat.say("first", "Hello.").await;
    if rig.can(Ability::Models) {
        tune(&rig, &mut chat, &catalog).await;
    }

    let copy = rig.call(SessionFork { session: chat.id.clone() }).await.unwrap();
    let mut fork = Chat::watch(&rig, &copy.id).await;
    assert_remembers(&rig, &mut fork, Ability::Fork, "PLAY:first").await;
    fork.say("apart", "Only the fork knows of nougat.").await;
    chat.say("original", "The original goes on.").await;
    assert!(!rig.last_heard().contains("nougat"), "a fork's turns stay out of the original");

    if rig.can(Ability::Compaction) {
        // The request for a summary has no marker, so it gets the next step. Grok refuses a short one.
        let summary = step().say("The conversation so far was about sweets. ".repeat(40));
        chat.play("last", [step().say("Nearly full."), summary]).await;
        chat.complete().await;
        chat.send(SessionSend { session: chat.id.clone(), prompt: "/compact".to_owned(), images: None })
            .await;
        let played = chat.complete().await;
        assert!(played.has_notice(Notice::Compacted), "compaction is shown");
        assert_eq!(played.answer(), "", "a summary is no answer");
        chat.say("compacted", "Shorter now.").await;
    }
}

async fn tune(rig: &Rig, chat: &mut Chat<'_>, catalog: &Catalog) {
    let usual = rig.stage.model.reached("first", 0).await.model;
    let others = catalog.models.iter().filter(|model| !model.is_default && !usual.contains(&model.id));
    let model = others.max_by_key(|model| !model.efforts.is_empty()).expect("there is a model to choose");
    let effort = model.efforts.first().cloned();
    let tuning = Some(Tuning { model: Some(model.id.clone()), effort: effort.clone(), mode: None });
    chat.client
        .call(SessionUpdate { session: chat.id.clone(), title: None, approval: None, tuning })
        .await
        .unwrap();

    // Codex compacts when the model changes, and keeps only the prompts as they were.
    assert_remembers(rig, chat, Ability::Resume, "PLAY:first").await;
    let call = rig.stage.model.calls().pop().unwrap();
    assert_ne!(call.model, usual, "the chosen model {} is called", model.id);
    if let Some(effort) = effort {
        assert!(call.text.contains(&format!(r#"effort":"{effort}""#)), "the effort {effort} is asked for");
    }
}

pub async fn import(engine: Engine) {
    let native = [step().shell("echo from the shell"), step().say("The password is marzipan.")];
    let rig = Rig::start(engine, stage_for(engine).allow_everything().script("native", native)).await;
    let (project, only) = (rig.stage.project().to_owned(), Some(rig.engine.clone()));
    let list = NativeList { project: project.clone(), engine: only.clone() };
    let import = NativeImport { project, engine: only, ids: None };
    if !rig.can(Ability::Import) {
        let says_so = rig.call(import).await.map_or(true, |imported| !imported.problems.is_empty());
        return assert!(says_so, "an engine whose history cannot be read does not seem to have none");
    }

    let mut own_cli = rig.stage.command(engine.id());
    let output = own_cli.args(engine.one_shot("PLAY:native")).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut own = rig.chat(Approval::Ask).await;
    own.say("own", "Made in Troupe.").await;

    let listed = rig.call(list).await.unwrap();
    let (known, new): (Vec<_>, Vec<_>) = listed.sessions.iter().partition(|native| native.session.is_some());
    assert_eq!(
        (known.len(), new.len()),
        (1, 1),
        "both sessions are listed, and Troupe knows its own: {listed:?}"
    );
    let imported = rig.call(import.clone()).await.unwrap();
    let [session] = &imported.sessions[..] else { panic!("One session is new: {imported:?}") };
    assert_eq!(rig.call(import).await.unwrap().sessions, [], "a session is imported once");

    let mut chat = Chat::watch(&rig, &session.id).await;
    let past = chat.played().ended_as(Outcome::Completed);
    assert_eq!(
        past.text(&ItemBody::User),
        "PLAY:native",
        "the prompt is imported without the engine's additions"
    );
    assert_eq!(past.answer(), "The password is marzipan.");
    assert_eq!(past.tool(ToolKind::Command).0.subject, "echo from the shell");
    assert_remembers(&rig, &mut chat, Ability::Resume, "marzipan").await;

    let way_back = rig.call(SessionExport { session: session.id.clone() }).await.unwrap();
    assert!(way_back.line.contains(&new[0].id), "the way back names the engine's own session: {way_back:?}");
}
