//! The demo, played through the built `troupe`.

#![cfg(test)]

use std::{collections::HashMap, path::PathBuf, process::Stdio};

use serde::Deserialize;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use troupe_stage::Engine;

#[derive(Deserialize)]
struct Demo {
    environment: HashMap<String, String>,
    project: PathBuf,
    root: PathBuf,
}

impl Demo {
    /// The stage lasts until the child's input is closed.
    async fn start() -> (Self, Child) {
        let mut serve = Command::new(env!("CARGO_BIN_EXE_troupe-stage"));
        let mut child =
            serve.args(["serve", "--demo"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        (serde_json::from_str(&line).unwrap(), child)
    }

    async fn run(&self, program: &str, arguments: &[&str]) -> String {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.environment).current_dir(&self.project);
        let output = command.stdin(Stdio::null()).output().await.unwrap();
        assert!(output.status.success(), "{program} {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

#[tokio::test]
async fn any_prompt_fixes_a_bug_and_the_next_adds_a_passing_test() {
    let (demo, mut stage) = Demo::start().await;

    for engine in Engine::USUAL {
        for changed in ["This is now in `src/", "This is now in `test/"] {
            let answer =
                demo.run("troupe", &["chat", "--engine", engine.id(), "--approve", "all", "Hello"]).await;
            assert!(
                answer.contains(changed) && answer.contains("The answer is scripted"),
                "{engine}: {answer}"
            );
        }
    }
    assert!(demo.run("node", &["--test", "--test-reporter=tap"]).await.contains("# pass 5"));

    assert!(stage.wait().await.unwrap().success());
    assert!(!demo.root.exists());
}

#[tokio::test]
async fn any_goal_gets_a_run_that_merges_and_so_does_the_next() {
    let (demo, mut stage) = Demo::start().await;

    for offer in ["src/offer-10/checkout.js", "src/offer-11/checkout.js"] {
        let run: Value =
            serde_json::from_str(&demo.run("troupe", &["plan", "--json", "Sell more"]).await).unwrap();
        let run = run["id"].as_str().unwrap();
        demo.run("troupe", &["confirm", run]).await;
        demo.run("troupe", &["merge", run]).await;
        assert!(demo.project.join(offer).exists());
    }
    assert!(stage.wait().await.unwrap().success());
}
