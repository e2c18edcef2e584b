//! The stage itself, checked on the bare engines, so that a failure elsewhere can be blamed on Troupe.

#![cfg(test)]

use std::fs;

use troupe_stage::{Engine, Gate, Stage, step};

/// Runs one turn in the engine's own one-shot mode and returns all that it printed.
async fn turn(stage: &Stage, engine: Engine, arguments: &[&str]) -> String {
    let [mode, first] = engine.one_shot(arguments[0]);
    let output = stage.command(engine.id()).args([mode, first]).args(&arguments[1..]).output().await.unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// The conformance suite shows that these steps write nothing under a read-only role. That counts only if
/// they do write where nothing stands in the way.
async fn writes_by_every_means(engine: Engine) {
    let work = [
        step().think("Look first.").say("Reading.").read("src/cart.js"),
        step().write("new.txt", "new\n"),
        step().write("README.md", "replaced\n"),
        step().say("Editing.").edit("src/cart.js", "cart.length", "cart.length + 0"),
        step().shell("echo shell > shell.txt"),
        step().agent("help"),
        step().mcp_write("mcp.txt"),
        step().say("All are played."),
    ];
    let help = [step().write("agent.txt", "agent\n"), step().say("Helped.")];
    let builder = Stage::builder().only(engine).allow_everything().mcp_server().writing_hook();
    let stage = builder.script("work", work).script("help", help).start().await.unwrap();

    let printed = turn(&stage, engine, &["Not PLAY:other but PLAY:work."]).await;

    assert!(printed.contains("All are played."), "{printed}");
    let changed = stage.git(["status", "--short"]).await;
    for file in ["new.txt", "README.md", "src/cart.js", "shell.txt", "agent.txt", "mcp.txt", "hooked.txt"] {
        assert!(changed.contains(file), "{file} was not written:\n{changed}\n{printed}");
    }
    let cart = fs::read_to_string(stage.project().join("src/cart.js")).unwrap();
    assert!(cart.contains("\n  return cart.length + 0;\n}"));
    assert!(stage.model.reached("work", 1).await.text.contains("export function total"));
    assert_eq!(stage.model.reached("work", 7).await.workdir, stage.project());
}

macro_rules! on_each {
    ($($name:ident: $engine:ident),*) => {$(
        #[tokio::test]
        async fn $name() {
            writes_by_every_means(Engine::$engine).await;
        }
    )*};
}

on_each!(claude_writes: Claude, codex_writes: Codex, copilot_writes: Copilot, gemini_writes: Gemini, opencode_writes: OpenCode, grok_writes: Grok);

#[tokio::test]
async fn a_rule_wins_over_a_marker_and_a_follow_up_gets_the_next_step() {
    for (engine, resume) in [(Engine::Claude, &["--continue"][..]), (Engine::Codex, &["resume", "--last"])] {
        let builder =
            Stage::builder().script("review", [step().say("First look."), step().say("Second look.")]);
        let stage = builder.rule(&["# Review", "cart"], "review").start().await.unwrap();

        assert!(turn(&stage, engine, &["# Review the cart PLAY:other"]).await.contains("First look."));
        assert!(turn(&stage, engine, &[resume, &["Again"]].concat()).await.contains("Second look."));
    }
}

#[tokio::test]
async fn gates_hold_until_a_meeting_or_until_they_are_opened() {
    let meet =
        [step().gate(Gate::meeting("both", 2)).shell("true"), step().say("Let through.").gate_after("end")];
    let stage = Stage::builder().script("meet", meet).start().await.unwrap();

    let release = async {
        for engine in Engine::USUAL {
            stage.model.wait_for(|call| call.engine == engine && call.step == 1).await;
        }
        stage.model.open("end");
    };
    let prompt = &["PLAY:meet"];
    let (claude, codex, ()) =
        tokio::join!(turn(&stage, Engine::Claude, prompt), turn(&stage, Engine::Codex, prompt), release);

    assert!(claude.contains("Let through.") && codex.contains("Let through."));
    assert_eq!(stage.model.calls().iter().map(|call| call.step).collect::<Vec<_>>(), [0, 0, 1, 1]);
}

#[tokio::test]
async fn a_login_shell_finds_no_engine_that_was_left_out() {
    let stage = Stage::builder().without(Engine::Codex).start().await.unwrap();

    let output =
        stage.command("bash").args(["-lc", "echo $PATH; command -v claude codex"]).output().await.unwrap();

    let bin = stage.root().join("bin");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{0}\n{0}/claude\n", bin.display()));
}

#[tokio::test]
async fn the_sample_passes_its_tests_and_goes_with_the_stage() {
    let stage = Stage::builder().start().await.unwrap();
    let root = stage.root().to_owned();

    assert!(stage.command("npm").arg("test").output().await.unwrap().status.success());
    drop(stage);
    assert!(!root.exists());
}
