//! The real window, on a real host and a real engine.

#![cfg(test)]
#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::PermissionsExt};

use fantoccini::key::Key;
use troupe_protocol::{
    SessionId,
    method::{ProjectAdd, SessionCreate},
};
use troupe_stage::{Engine, Stage, built_program, step};
use troupe_window::{Driver, Screen, eventually};

const ANSWER: &str = "[data-item=text]";

async fn create_session(stage: &Stage) -> SessionId {
    let mut client = stage.connect().await.unwrap();
    let project = client.call(ProjectAdd { path: stage.project().to_owned() }).await.unwrap().path;
    let engine = Some(Engine::Claude.id().into());
    client
        .call(SessionCreate { project, engine, role: None, approval: None, tuning: None, parent: None })
        .await
        .unwrap()
        .id
}

async fn open_window(stage: &Stage, screen: &Screen, session: &SessionId) -> Driver {
    let window = Driver::window(stage, screen).await.unwrap();
    window.find("button", "New session").await.unwrap();
    window
        .page
        .execute("location.hash = `session=${arguments[0]}`", vec![session.as_str().into()])
        .await
        .unwrap();
    window
}

async fn send(window: &Driver, prompt: &str) {
    let composer = window.find("[data-composer]", "").await.unwrap();
    composer.send_keys(&(prompt.to_owned() + &Key::Enter)).await.unwrap();
}

async fn stop_host(stage: &Stage) {
    assert!(stage.troupe().args(["host", "stop"]).output().await.unwrap().status.success());
}

/// WebKit writes its storage in batches, as UTF-16, and a driver kills the window instead of closing it.
async fn draft_is_saved(stage: &Stage, draft: &str) {
    let is_saved = async || {
        let files = fs::read_dir(stage.data().join("webview/localstorage")).ok()?;
        let mut contents = files.filter_map(|file| fs::read(file.ok()?.path()).ok());
        contents.find(|bytes| String::from_utf8_lossy(bytes).replace('\0', "").contains(draft))
    };
    eventually("the draft to be in the data folder", is_saved).await.unwrap();
}

#[tokio::test]
async fn a_turn_waits_for_allow_and_is_there_after_a_restart() {
    let note = [
        step().think("A note will do.").write("note.txt", "Buy more tea\n"),
        step().say("The note is **written**."),
    ];
    let stage = Stage::builder().script("note", note).script("recall", [step().say("It was about tea.")]);
    let stage = stage.start().await.unwrap();
    let screen = Screen::start().await.unwrap();
    let session = create_session(&stage).await;
    let window = open_window(&stage, &screen, &session).await;

    send(&window, "Leave a note PLAY:note").await;
    let allow = window.find("button", "Allow").await.unwrap();
    window.find("main", "Buy more tea").await.unwrap();
    assert!(!stage.project().join("note.txt").exists());
    allow.click().await.unwrap();
    window.find(ANSWER, "The note is written.").await.unwrap();
    assert_eq!(fs::read_to_string(stage.project().join("note.txt")).unwrap(), "Buy more tea\n");

    window.find("[data-composer]", "").await.unwrap().send_keys("What was it about?").await.unwrap();
    draft_is_saved(&stage, "What was it about?").await;
    window.quit().await.unwrap();
    stop_host(&stage).await;
    let window = Driver::window(&stage, &screen).await.unwrap();

    window.find(ANSWER, "The note is written.").await.unwrap();
    send(&window, " PLAY:recall").await;
    window.find(ANSWER, "It was about tea.").await.unwrap();
    let call = stage.model.reached("recall", 0).await;
    assert!(call.text.contains("Leave a note"), "the engine remembers the first turn");
    assert!(call.prompt.contains("What was it about?"), "the draft is kept: {}", call.prompt);
}

#[tokio::test]
async fn a_host_that_ends_is_started_again_under_the_same_page() {
    let stage = Stage::builder().script("hello", [step().say("Still here.")]).start().await.unwrap();
    let screen = Screen::start().await.unwrap();
    let window = open_window(&stage, &screen, &create_session(&stage).await).await;
    window.find("[data-composer]", "").await.unwrap();
    window.page.execute("document.body.id = 'same-page'", vec![]).await.unwrap();

    stop_host(&stage).await;

    send(&window, "PLAY:hello").await;
    window.find(&format!("#same-page {ANSWER}"), "Still here.").await.unwrap();
}

#[tokio::test]
async fn a_host_that_cannot_start_is_explained_until_it_can() {
    let stage = Stage::builder().start().await.unwrap();
    let obstacle = stage.data().join("host.lock");
    fs::create_dir_all(&obstacle).unwrap();
    let screen = Screen::start().await.unwrap();

    let window = Driver::window(&stage, &screen).await.unwrap();
    window.find("[role=alert]", &format!("{} cannot be used", stage.data().display())).await.unwrap();
    window.find("[role=alert]", "无法启动").await.unwrap();

    fs::remove_dir(obstacle).unwrap();
    window.find("body", "Welcome to Troupe").await.unwrap();
}

#[tokio::test]
async fn links_open_in_the_system_browser_and_never_in_the_window() {
    let stage = Stage::builder().start().await.unwrap();
    let (opener, opened) = (stage.root().join("bin/xdg-open"), stage.root().join("opened"));
    fs::write(&opener, format!("#!/bin/sh\necho \"$1\" >> '{}'\n", opened.display())).unwrap();
    fs::set_permissions(&opener, fs::Permissions::from_mode(0o755)).unwrap();
    let elsewhere = stage.model.url();
    stage.model.script("link", [step().say(format!("See [the guide]({elsewhere}/guide)."))]);
    let screen = Screen::start().await.unwrap();
    let window = open_window(&stage, &screen, &create_session(&stage).await).await;
    let was_opened = async |expected: String| {
        let is_logged = async || fs::read_to_string(&opened).ok().filter(|log| *log == expected);
        eventually(&expected, is_logged).await.unwrap();
    };

    send(&window, "PLAY:link").await;
    window.find("a", "the guide").await.unwrap().click().await.unwrap();
    was_opened(format!("{elsewhere}/guide\n")).await;

    window
        .page
        .execute("location.href = arguments[0]", vec![format!("{elsewhere}/away").into()])
        .await
        .unwrap();
    was_opened(format!("{elsewhere}/guide\n{elsewhere}/away\n")).await;

    window.find(ANSWER, "See the guide.").await.unwrap();
    assert_eq!(window.page.windows().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_data_folder_has_one_window() {
    let stage = Stage::builder().start().await.unwrap();
    let screen = Screen::start().await.unwrap();
    let _first = Driver::window(&stage, &screen).await.unwrap();

    let second = screen.command(&stage, built_program("troupe-desktop").unwrap()).output().await.unwrap();

    assert!(second.status.success());
    assert!(String::from_utf8_lossy(&second.stderr).contains("already open"));
}
