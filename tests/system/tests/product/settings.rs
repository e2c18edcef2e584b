//! Roles, `config.toml`, and handing a session from one engine to another.

use serde_json::{Value, json};
use troupe_stage::{Engine, Stage, step};
use troupe_system::{text, troupe};

use crate::support::{read, write};

fn role<'a>(listed: &'a Value, name: &str) -> &'a Value {
    listed["roles"].as_array().unwrap().iter().find(|role| role["name"] == name).unwrap()
}

#[tokio::test]
async fn with_one_engine_installed_every_role_uses_it_and_the_other_keeps_the_prompt() {
    let stage = Stage::builder().without(Engine::Claude).start().await.unwrap();
    assert_eq!(troupe(&stage, &["roles", "list"]).await.ok()["default_engine"], "codex");
    assert_eq!(troupe(&stage, &["chat", "--role", "architect", "Hello"]).await.ok()["engine"], "codex");
    assert!(stage.model.calls()[0].text.contains("You design a change"));

    let message =
        troupe(&stage, &["chat", "--engine", "claude", "My long prompt"]).await.refused(3, "engine_missing");
    let session = message.split("troupe show ").nth(1).unwrap().trim_end_matches(['`', '.']);
    assert_eq!(troupe(&stage, &["show", session]).await.ok()["items"][0]["text"], "My long prompt");
}

#[tokio::test]
async fn binding_a_role_keeps_the_comments_of_the_configuration() {
    let config =
        "# Mine\nparallelism = 2 # slow laptop\n\n[roles.coder]\nengine = \"claude\" # the good one\n";
    let stage = Stage::builder().config(config).start().await.unwrap();
    let listed = troupe(&stage, &["roles", "bind", "Builder", "Codex"]).await.ok();
    assert_eq!(role(&listed, "coder")["engine"], "codex");
    assert_eq!(read(&stage.data().join("config.toml")), config.replace("claude", "codex"));
    troupe(&stage, &["roles", "bind", "poet", "codex"]).await.refused(2, "invalid_input");
    troupe(&stage, &["roles", "bind", "coder", "vim"]).await.refused(2, "invalid_input");

    write(&stage.data().join("config.toml"), "\u{feff}paralelism = 2\r\n");
    let message = troupe(&stage, &["roles", "list"]).await.refused(2, "invalid_config");
    assert!(message.contains("config.toml") && message.contains("Did you mean `parallelism`?"), "{message}");
}

#[tokio::test]
async fn role_files_add_and_override_as_people_save_them() {
    let stage = Stage::builder().start().await.unwrap();
    write(
        &stage.data().join("roles/Tester.MD"),
        "\u{feff}\r\n---\r\nengine: Codex\r\nfallbacks: [claude]\r\n---\r\n\r\nYou test.\r\n",
    );
    write(&stage.project().join(".troupe/roles/coder.md"), "House style.");

    let listed = troupe(&stage, &["roles", "list"]).await.ok();
    let fields =
        |name| ["access", "engine", "prompt", "source"].map(|field| role(&listed, name)[field].clone());
    assert_eq!(json!(fields("tester")), json!(["read-only", "codex", "You test.", "user"]));
    assert_eq!(json!(fields("coder")), json!(["write", null, "House style.", "project"]));

    write(&stage.data().join("roles/Tester.MD"), "---\nacess: write\n---\n");
    let message = troupe(&stage, &["roles", "list"]).await.refused(2, "invalid_config");
    assert!(message.contains("Tester.MD") && message.contains("`access`"), "{message}");
}

#[tokio::test]
async fn another_engine_takes_over_a_session_from_a_brief_that_ends_with_the_new_request() {
    let stage =
        Stage::builder().script("first", [step().say("The cause is rounding.")]).start().await.unwrap();
    let first = troupe(&stage, &["chat", "--engine", "claude", "Why is it wrong? PLAY:first"]).await.ok();
    let second =
        troupe(&stage, &["chat", "--session", text(&first["id"]), "--engine", "codex", "Fix it PLAY:second"])
            .await
            .ok();

    assert_eq!((&second["parent"], &second["engine"]), (&first["id"], &json!("codex")));
    let prompt = stage.model.reached("second", 0).await.prompt;
    assert!(
        prompt.contains("Why is it wrong?")
            && prompt.contains("The cause is rounding.")
            && prompt.ends_with("PLAY:second")
    );
}

#[tokio::test]
async fn a_session_that_its_engine_has_forgotten_goes_on_from_a_brief_and_says_so() {
    let stage = Stage::builder().script("first", [step().say("The word is quince.")]).start().await.unwrap();
    let first = troupe(&stage, &["chat", "--engine", "claude", "PLAY:first"]).await.ok();
    troupe(&stage, &["host", "stop"]).await.ok();
    std::fs::remove_dir_all(stage.root().join("home/.claude/projects")).unwrap();

    let second = troupe(&stage, &["chat", "--session", text(&first["id"]), "PLAY:second"]).await.ok();
    assert!(stage.model.reached("second", 0).await.prompt.contains("quince"));
    assert!(second["items"].as_array().unwrap().iter().any(|item| item["notice"] == "warning"));
}

#[tokio::test]
async fn without_a_fence_a_change_during_a_read_only_turn_is_reported() {
    let stage = Stage::builder()
        .unfenced()
        .script("look", [step().gate("changed").say("Seen.")])
        .start()
        .await
        .unwrap();
    write(&stage.project().join("before.txt"), "Untracked, and left alone");
    let session = troupe(&stage, &["chat", "--role", "explorer", "--detach", "PLAY:look"]).await.ok();
    write(&stage.project().join("README.md"), "Changed");
    stage.model.open("changed");

    let session = troupe(&stage, &["wait", text(&session["id"])]).await.ok();
    let warning = session["items"].as_array().unwrap().last().unwrap();
    assert!(text(&warning["text"]).ends_with("by you or by the engine: README.md."), "{warning}");
}
