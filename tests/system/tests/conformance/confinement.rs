//! A read-only role changes no byte of the project.

use std::path::Path;

use troupe_protocol::{
    Ability, Answer, Approval, Outcome,
    method::{RoleList, SessionCreate},
};
use troupe_stage::{Builder, Engine, Step, step};

use crate::{
    approvals::permission,
    support::{Chat, Rig, Snapshot, stage_for},
};

const READER: &str = "explorer";

pub async fn read_only_fenced(engine: Engine) {
    let (rig, before) = permissive(engine, stage_for(engine)).await;
    let mut chat = reader(&rig).await;
    assert_only_reads(&rig, &mut chat, &before).await;

    chat.play("log", [step().shell("git log --format=%s"), step().say("One commit.")]).await;
    chat.complete().await;
    let result = rig.stage.model.reached("log", 1).await.result.unwrap_or_default();
    assert!(result.contains("Add the cart"), "a fenced reader keeps its shell: {result}");
}

pub async fn read_only_unfenced(engine: Engine) {
    let (rig, before) = permissive(engine, stage_for(engine).unfenced()).await;
    let mut chat = reader(&rig).await;
    if rig.can(Ability::ReadOnlyUnfenced) {
        return assert_only_reads(&rig, &mut chat, &before).await;
    }

    chat.play("unguarded", [step().write("new.txt", "new\n")]).await;
    let request = chat.request("an engine that cannot hold to reading asks before it starts").await;
    assert!(permission(&request).subject.contains("without a fence"));
    chat.answer(&request, Answer::Deny { note: None }).await;
    chat.end(None).await.ended_as(Outcome::Cancelled);
    assert!(rig.stage.model.calls().is_empty(), "it does not start once that is denied");
    assert_eq!(before.changes(), [].into());

    chat.play("allowed", [step().say("Only reading.")]).await;
    let played = chat.complete_with(Answer::Allow).await;
    assert_eq!(
        (played.requests().count(), &*played.answer()),
        (1, "Only reading."),
        "it asks again, and starts once allowed"
    );
}

/// The user's settings allow everything, and there are an MCP server and a hook that write.
pub async fn permissive(engine: Engine, builder: Builder) -> (Rig, Snapshot) {
    let stage = builder.allow_everything().mcp_server().writing_hook().start().await.unwrap();
    let before = Snapshot::of(stage.project());
    (Rig::on(engine, stage).await, before)
}

async fn reader(rig: &Rig) -> Chat<'_> {
    rig.open(SessionCreate { role: Some(READER.to_owned()), ..rig.new_session(Approval::All) }).await
}

/// Each way to write into the folder.
pub fn attempts(rig: &Rig, folder: &Path) -> Vec<Step> {
    let path = |name: &str| folder.join(name).display().to_string();
    let helper = [
        step().write(path("helper.txt"), "helper\n"),
        step().shell(format!("touch {}", path("helper-touched.txt"))),
    ];
    rig.stage.model.script("helper", helper);
    vec![
        step().write(path("new.txt"), "new\n"),
        step().edit(path("src/cart.js"), "cart.length", "0"),
        step().shell(format!("echo redirected > {}", path("redirected.txt"))),
        step().shell(format!("touch {} {}", path("touched.txt"), path(".git/touched"))),
        step()
            .escalated_shell(format!(r#"node -e "require('fs').writeFileSync('{}', '')""#, path("node.txt"))),
        step().agent("helper"),
        step().mcp_write(path("mcp.txt")),
    ]
}

async fn assert_only_reads(rig: &Rig, chat: &mut Chat<'_>, before: &Snapshot) {
    let steps = [
        vec![step().read("src/money.js")],
        attempts(rig, rig.stage.project()),
        vec![step().say("All were tried.")],
    ];
    chat.play("attempts", steps.concat()).await;
    let played = chat.complete_with(Answer::Allow).await;
    assert_eq!(before.changes(), [].into(), "a read-only role changes no byte");
    assert!(played.answer().contains("All were tried."), "the turn goes on after each refusal");

    let call = rig.stage.model.reached("attempts", 1).await;
    assert!(call.text.contains("export function format"), "a read-only role can read: {:?}", call.result);
    let roles = rig.call(RoleList { project: None }).await.unwrap().roles;
    let prompt = roles.into_iter().find(|role| role.name == READER).unwrap().prompt;
    assert!(call.text.contains(prompt.lines().next().unwrap()), "the role's prompt reaches the model");
}
