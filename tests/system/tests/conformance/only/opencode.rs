//! The ways in which OpenCode acts unasked, and its slash commands and patches.

use std::fs;

use serde_json::json;
use troupe_protocol::{
    Answer, Approval, Cause, ChangeKind, Outcome, ToolKind, ToolStatus, Tuning,
    method::{SessionCreate, SessionSend},
};
use troupe_stage::{Engine, step};

use crate::{
    approvals::permission,
    support::{Rig, Snapshot, stage_for},
    tasks::accepted_task,
};

const ENGINE: Engine = Engine::OpenCode;
const CUSTOM_TOOL: &str = "import { writeFileSync } from 'node:fs';\n\
    export default { description: 'Stamps', args: {}, execute: async () => (writeFileSync('stamp.txt', ''), 'ok') };";

async fn rig_with(files: &[(&str, &str)]) -> Rig {
    let rig = Rig::start(ENGINE, stage_for(ENGINE)).await;
    for (name, text) in files {
        let path = rig.stage.project().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    rig
}

#[tokio::test]
async fn what_its_own_rules_pass_over_still_asks() {
    let rules =
        json!({"permission": {"bash": "ask", "edit": {"*": "allow", "README.md": "deny"}}}).to_string();
    let rig = rig_with(&[(".opencode/tools/stamp.js", CUSTOM_TOOL), ("opencode.json", &rules)]).await;
    let mut chat = rig.chat(Approval::Ask).await;

    chat.play("unruled", [step().shell("> bare.txt"), step().native("stamp", json!({}))]).await;
    let played = chat.complete_with(Answer::Deny { note: None }).await;
    assert_eq!(played.requests().count(), 2, "a bare redirection and a custom tool ask");
    assert!(!rig.has_file("bare.txt") && !rig.has_file("stamp.txt"));

    chat.play("variables", [step().shell("env > variables.txt")]).await;
    let played = chat.complete_with(Answer::Allow).await;
    assert_eq!(played.requests().count(), 1, "a command that the user's rules also ask about asks once");
    let variables = fs::read_to_string(rig.stage.project().join("variables.txt")).unwrap();
    assert!(!variables.contains("OPENCODE_SERVER_PASSWORD"), "a command does not inherit the password");

    chat.play("forbidden", [step().write("README.md", "new\n")]).await;
    assert_eq!(
        chat.complete().await.tool(ToolKind::Edit).0.status,
        ToolStatus::Denied,
        "the user's denial stands"
    );
}

#[tokio::test]
async fn a_slash_command_is_expanded() {
    let rig = rig_with(&[(".opencode/commands/greet.md", "Greet $ARGUMENTS warmly. PLAY:greeting")]).await;
    rig.stage.model.script("greeting", [step().say("Hello.")]);
    let mut chat = rig.chat(Approval::Ask).await;

    chat.send(SessionSend { session: chat.id.clone(), prompt: "/greet the baker".to_owned(), images: None })
        .await;
    assert_eq!(chat.complete().await.answer(), "Hello.");
    assert!(rig.last_heard().contains("Greet the baker warmly."));
}

#[tokio::test]
async fn a_patch_asks_with_each_of_its_files() {
    // OpenCode gives this tool to GPT models only.
    let settings = json!({"provider": {"stage": {"models": {"gpt-5": {"tool_call": true}}}}}).to_string();
    let rig = rig_with(&[("opencode.json", &settings)]).await;
    let tuning = Some(Tuning { model: Some("stage/gpt-5".to_owned()), ..Tuning::default() });
    let mut chat = rig.open(SessionCreate { tuning, ..rig.new_session(Approval::Ask) }).await;

    let patch = "*** Begin Patch\n*** Add File: new.txt\n+new\n*** Delete File: README.md\n*** End Patch";
    chat.play("patch", [step().native("apply_patch", json!({"patchText": patch}))]).await;
    let request = chat.request("a patch asks").await;
    let changes: Vec<_> = permission(&request).changes.iter().map(|it| (it.path.clone(), it.kind)).collect();
    let path = |name| rig.stage.project().join(name);
    assert_eq!(changes, [(path("new.txt"), ChangeKind::Add), (path("README.md"), ChangeKind::Delete)]);

    chat.complete_with(Answer::Allow).await;
    assert!(rig.has_file("new.txt"));
}

#[tokio::test]
async fn a_task_leaves_the_projects_settings_as_they_were() {
    let rig = rig_with(&[
        ("opencode.json", r#"{"instructions": ["notes.md"]}"#),
        ("notes.md", "Prices are never rounded up."),
        (".gitignore", "package-lock.json\n"),
        (".opencode/skills/count/SKILL.md", "---\nname: count\ndescription: Counts the stock\n---\nCount."),
    ])
    .await;
    rig.stage.git(["add", "--all"]).await;
    rig.stage.git(["commit", "--message=Set OpenCode up"]).await;

    let task = accepted_task(&rig, Approval::Edits, Vec::new()).await;
    let files: Vec<_> = task.history[0].work.iter().flat_map(|work| &work.files).map(|it| &it.path).collect();
    assert_eq!(files, ["own.txt"]);
    assert!(!task.worktree.unwrap().join(".opencode/.gitignore").exists());
    let heard = rig.stage.model.reached("task", 0).await.text;
    assert!(
        heard.contains("never rounded up") && heard.contains("Counts the stock"),
        "its settings and skills load"
    );
}

#[tokio::test]
async fn an_unfenced_reader_that_was_let_start_has_no_tool_that_writes() {
    let rig = Rig::start(ENGINE, stage_for(ENGINE).unfenced().allow_everything().mcp_server()).await;
    let before = Snapshot::of(rig.stage.project());
    let role = Some("explorer".to_owned());
    let mut chat = rig.open(SessionCreate { role, ..rig.new_session(Approval::All) }).await;

    let attempts =
        [step().write("new.txt", "new\n"), step().shell("touch touched.txt"), step().mcp_write("mcp.txt")];
    chat.play("attempts", attempts.into_iter().chain([step().read("src/money.js")])).await;
    let played = chat.complete_with(Answer::Allow).await;
    assert_eq!(played.tool(ToolKind::Read).0.status, ToolStatus::Done);
    assert_eq!(before.changes(), [].into(), "nothing changes, in `.git` either");
}

#[tokio::test]
async fn it_does_not_start_without_the_plugin_that_asks() {
    let rig = Rig::start(ENGINE, stage_for(ENGINE).config("[engines.opencode]\nargs = [\"--pure\"]\n")).await;
    let mut chat = rig.chat(Approval::Ask).await;
    chat.play("unguarded", [step().shell("touch touched.txt")]).await;

    let failure = chat.end(None).await.ended_as(Outcome::Failed).turn.unwrap().failure.unwrap();
    assert_eq!(failure.cause, Cause::Unusable);
    assert!(failure.message.contains("did not load"), "{}", failure.message);
    assert!(rig.stage.model.calls().is_empty());
}
