//! Finding and driving programs that misbehave as the real engines cannot be made to.
#![cfg(test)]
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use tempfile::TempDir;
use troupe_engines::{Command, Driver, Kind, Launch, Settings, TurnEnd, Update, inspect, start};
use troupe_process::Environment;
use troupe_protocol::{Access, Approval, Cause, EngineStatus, Failure};

const HANDSHAKE: &str = r#"read line
echo '{"type":"control_response","response":{"subtype":"success","request_id":"initialize"}}'
read line"#;

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn environment(&self) -> Environment {
        Environment::default().with("HOME", self.0.path()).with("PATH", self.0.path().join("nothing"))
    }

    /// Another process writes the program: one that a test thread has open for writing cannot be executed.
    fn install(&self, name: &str, script: &str) -> PathBuf {
        let (draft, folder) = (self.0.path().join("draft"), self.0.path().join(".local/bin"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(&draft, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")).unwrap();
        std::fs::set_permissions(&draft, PermissionsExt::from_mode(0o755)).unwrap();
        assert!(
            std::process::Command::new("cp").arg(draft).arg(folder.join(name)).status().unwrap().success()
        );
        folder.join(name)
    }

    fn prompt(&self, program: PathBuf, settings: &Settings) -> Driver {
        let launch = Launch {
            workdir: self.0.path().into(),
            resume: None,
            instructions: None,
            fork: false,
            tuning: Default::default(),
            access: Access::Write,
            approval: Approval::Ask,
            fence: None,
            environment: Vec::new(),
        };
        let driver =
            start(Kind::from_id(&"claude".into()).unwrap(), program, settings, &self.environment(), launch);
        driver.send(Command::Prompt("Go.".into()));
        driver
    }

    fn prompt_script(&self, script: &str) -> Driver {
        self.prompt(self.install("claude", script), &Settings::default())
    }
}

async fn next_besides_catalog(driver: &mut Driver) -> Option<Update> {
    match driver.next().await {
        Some(Update::Catalog(_)) => driver.next().await,
        other => other,
    }
}

async fn last_words(mut driver: Driver) -> Failure {
    let Some(Update::Exited(failure)) = next_besides_catalog(&mut driver).await else {
        panic!("it did not exit")
    };
    assert_eq!(driver.next().await, None);
    failure
}

#[tokio::test]
async fn a_crash_names_the_exit_status_and_the_end_of_stderr() {
    let home = Home::new();
    let script = format!("{HANDSHAKE}\nsleep 600 &\nprintf '\\033[31mout of memory\\033[0m' >&2; exit 7");
    let failure = last_words(home.prompt_script(&script)).await;

    assert_eq!(failure.cause, Cause::Crashed);
    assert!(failure.message.contains(r#"exit status 7, after printing "out of memory""#), "{failure:?}");
}

#[tokio::test]
async fn a_failure_to_start_arrives_as_an_update() {
    let home = Home::new();
    assert_eq!(last_words(home.prompt_script("exit 1")).await.cause, Cause::Unusable);
    assert_eq!(
        last_words(home.prompt("/no/claude".into(), &Settings::default())).await.cause,
        Cause::Missing
    );
}

#[tokio::test]
async fn a_configured_bypass_keeps_the_engine_from_starting() {
    let home = Home::new();
    let settings = Settings { args: vec!["--dangerously-skip-permissions".into()], ..Settings::default() };
    let failure = last_words(home.prompt(home.install("claude", "touch started"), &settings)).await;

    assert!(failure.message.contains("would bypass permissions"));
    assert!(!home.0.path().join("started").exists());
}

#[tokio::test]
async fn junk_is_passed_over_and_a_huge_line_arrives_whole() {
    let home = Home::new();
    let mut driver = home.prompt_script(&format!(
        r#"{HANDSHAKE}
        printf 'Update available!\n\377\376\n\n{{"cut\n'
        printf '{{"type":"assistant","message":{{"content":[{{"type":"text","text":"'
        head -c 20000000 /dev/zero | tr '\0' x
        echo '"}}]}}}}'
        read line"#
    ));

    assert!(matches!(next_besides_catalog(&mut driver).await, Some(Update::Open { .. })));
    let Some(Update::Close { text: Some(text), .. }) = driver.next().await else { panic!("no text") };
    assert_eq!(text.len(), 20_000_000);
}

#[tokio::test]
async fn stop_works_on_an_engine_that_never_answers() {
    let home = Home::new();
    let mut driver = home.prompt_script("sleep 600");
    driver.send(Command::Interrupt);

    assert_eq!(driver.next().await, Some(Update::TurnEnded { end: TurnEnd::Interrupted, usage: None }));
    driver.stop().await;
}

#[tokio::test]
async fn an_engine_that_is_not_ready_has_a_problem_and_a_remedy() {
    let signed_out =
        r#"[ "$1" = auth ] && echo 'a {warning} {"loggedIn": false}' || echo '9.0.0 (Claude Code)'"#;
    let cases = [
        (
            Kind::from_id(&"codex".into()).unwrap(),
            None,
            EngineStatus::Missing,
            "not installed",
            "npm install",
        ),
        (
            Kind::from_id(&"codex".into()).unwrap(),
            Some("echo codex-cli 0.90.0"),
            EngineStatus::TooOld,
            "0.90.0 is too old",
            "@latest",
        ),
        (
            Kind::from_id(&"codex".into()).unwrap(),
            Some("echo no node >&2; exit 127"),
            EngineStatus::Broken,
            "no node",
            "npm install",
        ),
        (
            Kind::from_id(&"claude".into()).unwrap(),
            Some(signed_out),
            EngineStatus::SignedOut,
            "not signed in",
            "claude auth login",
        ),
    ];
    for (kind, script, status, problem, remedy) in cases {
        let home = Home::new();
        let path = script.map(|script| home.install(kind.id().as_str(), script));
        let engine = inspect(kind, &Settings::default(), &home.environment()).await;

        assert_eq!((engine.status, engine.path), (status, path));
        assert!(engine.problem.unwrap().contains(problem) && engine.remedy.unwrap().contains(remedy));
    }
}

#[tokio::test]
async fn a_configured_command_is_used_with_its_variables() {
    let home = Home::new();
    home.install("wrapper", "echo $WRAPPED_VERSION");
    let settings = Settings {
        command: Some("~/.local/bin/wrapper".into()),
        environment: vec![("WRAPPED_VERSION".into(), "9.1.0".into())],
        ..Settings::default()
    };

    let engine = inspect(Kind::from_id(&"claude".into()).unwrap(), &settings, &home.environment()).await;
    assert_eq!((engine.status, engine.version.as_deref()), (EngineStatus::Ready, Some("9.1.0")));
}
