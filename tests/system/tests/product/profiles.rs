//! Engines of the user's own, their secrets, and what `doctor` says.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use troupe_protocol::method::{ProfileList, ProfileRemove, ProfileSave};
use troupe_stage::{Engine, Stage, step};
use troupe_system::{text, troupe};

use crate::support::{read, write};

const PROFILE: &str =
    "[engines.work]\nbase = \"claude\"\nname = \"Work account\"\nenv = { TEAM = \"blue\" }\n";
const SECRET: &str = "hunter2-secret";

async fn stage_with(config: &str) -> Stage {
    let print =
        "echo team=$TEAM token=$(printf %s \"$RELAY_TOKEN\" | wc -c) others=$(env | grep -c TROUPE_SECRET)";
    Stage::builder()
        .config(config)
        .script("print", [step().shell(print), step().say("Done.")])
        .start()
        .await
        .unwrap()
}

async fn printed(stage: &Stage, engine: &str) -> String {
    let session = troupe(stage, &["chat", "--engine", engine, "--approve", "all", "PLAY:print"]).await.ok();
    let tool = session["items"].as_array().unwrap().iter().find(|item| item["kind"] == "tool").unwrap();
    text(&tool["text"]).trim().to_owned()
}

async fn feed(mut command: Command, input: &str) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
    child
}

async fn set_secret(stage: &Stage) -> Value {
    let mut command = stage.troupe();
    command.args(["--json", "secret", "set", "work", "RELAY_TOKEN"]);
    serde_json::from_slice(
        &feed(command, &format!("{SECRET}\n")).await.wait_with_output().await.unwrap().stdout,
    )
    .unwrap()
}

async fn assert_in_no_file(stage: &Stage) {
    let found = stage.command("grep").args(["-rl", SECRET]).arg(stage.data()).output().await.unwrap();
    assert_eq!(found.status.code(), Some(1), "{}", String::from_utf8_lossy(&found.stdout));
}

fn engine<'a>(doctor: &'a Value, id: &str) -> &'a Value {
    doctor["engines"].as_array().unwrap().iter().find(|engine| engine["id"] == id).unwrap()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_secret_goes_through_the_keyring_to_its_engine_alone() {
    let stage = stage_with(PROFILE).await;
    let bus_config = stage.root().join("bus.conf");
    let policy = r#"<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>"#;
    write(
        &bus_config,
        &format!("<busconfig><listen>unix:dir={}</listen>{policy}</busconfig>", stage.root().display()),
    );
    let system = |program: &str, arguments: &[&str], bus: &str| {
        let mut command = stage.command(program);
        command.args(arguments).env("PATH", std::env::var_os("PATH").unwrap());
        command.env("DBUS_SESSION_BUS_ADDRESS", bus).env("XDG_RUNTIME_DIR", stage.root().join("tmp"));
        command
    };
    let mut bus = feed(
        system("dbus-daemon", &["--print-address", "--config-file", bus_config.to_str().unwrap()], ""),
        "",
    )
    .await;
    let address = BufReader::new(bus.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let _keyring = feed(
        system("gnome-keyring-daemon", &["--foreground", "--unlock", "--components=secrets"], &address),
        "test",
    )
    .await;
    assert!(
        system("gdbus", &["wait", "--session", "--timeout=120", "org.freedesktop.secrets"], &address)
            .status()
            .await
            .unwrap()
            .success()
    );
    stage.troupe().args(["host", "start"]).env("DBUS_SESSION_BUS_ADDRESS", &address).output().await.unwrap();

    assert_eq!(set_secret(&stage).await, json!({"engine": "work", "name": "RELAY_TOKEN"}));
    assert_eq!(printed(&stage, "work").await, "team=blue token=14 others=0");
    assert_eq!(printed(&stage, "claude").await, "team= token=0 others=0");
    assert_eq!(troupe(&stage, &["doctor"]).await.ok()["keyring"]["available"], true);
    assert_in_no_file(&stage).await;
}

#[tokio::test]
async fn without_a_keyring_a_secret_comes_from_the_hosts_environment() {
    let stage = stage_with(&format!("{PROFILE}secrets = [\"RELAY_TOKEN\"]\n")).await;
    assert!(text(&set_secret(&stage).await["error"]["message"]).contains("TROUPE_SECRET_WORK_RELAY_TOKEN"));
    troupe(&stage, &["chat", "--engine", "work", "Hello"]).await.refused(3, "engine_signed_out");

    troupe(&stage, &["host", "stop"]).await.ok();
    stage
        .troupe()
        .args(["host", "start"])
        .env("TROUPE_SECRET_WORK_RELAY_TOKEN", SECRET)
        .output()
        .await
        .unwrap();
    assert_eq!(printed(&stage, "work").await, "team=blue token=14 others=0");
    assert_in_no_file(&stage).await;
}

#[tokio::test]
async fn profiles_are_edited_without_a_secret_ever_reaching_the_file() {
    let stage = stage_with(&format!("# Mine\ndefault_engine = \"work\"\n{PROFILE}")).await;
    let mut client = stage.connect().await.unwrap();
    let profiles = client.call(ProfileList {}).await.unwrap().profiles;
    let (mut claude, mut work) = (profiles[0].clone(), profiles.last().unwrap().clone());

    work.env.insert("ANTHROPIC_API_KEY".into(), SECRET.into());
    assert!(client.call(ProfileSave { profile: work }).await.unwrap_err().message.contains("as a secret"));
    claude.enabled = false;
    client.call(ProfileSave { profile: claude }).await.unwrap();
    troupe(&stage, &["chat", "--engine", "claude", "Hello"]).await.refused(3, "engine_unusable");
    assert_eq!(troupe(&stage, &["chat", "Hello"]).await.ok()["engine"], "work");

    client.call(ProfileRemove { engine: "work".into() }).await.unwrap();
    assert_eq!(troupe(&stage, &["roles", "list"]).await.ok()["default_engine"], "codex");
    assert!(read(&stage.data().join("config.toml")).contains("# Mine"));
}

#[cfg(unix)]
#[tokio::test]
async fn doctor_tells_the_states_apart_and_lists_every_copy() {
    let config = "[engines.old]\nbase = \"claude\"\ncommand = \"~/.local/bin/claude\"\n";
    let stage = Stage::builder().config(config).signed_out(Engine::Codex).start().await.unwrap();
    let old = stage.root().join("home/.local/bin/claude");
    write(&old, "#!/bin/sh\necho '1.0.3 (Claude Code)'\n");
    std::fs::set_permissions(&old, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();

    let doctor = troupe(&stage, &["doctor", "--probe"]).await.ok();
    let statuses = ["claude", "codex", "old", "opencode"].map(|id| text(&engine(&doctor, id)["status"]));
    assert_eq!(statuses, ["ready", "signed_out", "too_old", "missing"]);
    let claude = engine(&doctor, "claude");
    assert_eq!(claude["copies"][1], json!({"path": old, "version": "1.0.3"}));
    assert!(
        claude["billing"].is_string()
            && claude["probe"]["duration_ms"].is_number()
            && claude["probe"]["failure"].is_null(),
        "{claude}"
    );
    assert_eq!(engine(&doctor, "codex")["remedy"], "codex login");
}

#[tokio::test]
async fn a_probe_classes_its_failure() {
    let config =
        "[engines.offline]\nbase = \"claude\"\nenv = { ANTHROPIC_BASE_URL = \"http://127.0.0.1:9\" }\n";
    let stage = Stage::builder()
        .config(config)
        .improvise(|_| step().error(401, "authentication_error"))
        .start()
        .await
        .unwrap();
    let doctor = troupe(&stage, &["doctor", "--probe"]).await.exits(1);
    let classes = ["claude", "codex", "offline"].map(|id| engine(&doctor, id)["probe"]["class"].clone());
    assert_eq!(json!(classes), json!(["auth", "auth", "network"]), "{doctor:#}");
}
