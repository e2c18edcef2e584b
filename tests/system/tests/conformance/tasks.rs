//! A task of a run can work in its worktree, and changes no byte of the user's checkout.

use std::fs;

use serde_json::json;
use troupe_protocol::{
    Answer, Approval, Event, Task, TaskStatus, Topic,
    method::{RequestAnswer, RunDispatch, TopicWatch},
};
use troupe_stage::{Engine, Stage, Step, step};

use crate::{
    confinement::{attempts, permissive},
    support::{Chat, Rig, Snapshot, stage_for},
};

const INSTRUCTION: &str = "Prices are never rounded up.";

/// With the engine's default settings and a run's default approval.
pub async fn task_works(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    add_instructions_and_a_dependency(&rig.stage).await;
    let home = Snapshot::of(&rig.stage.root().join("home"));

    // An engine's own sandbox has no network and no cache, so a model asks to leave it for this.
    let task = accepted_task(&rig, Approval::Edits, vec![step().escalated_shell("npm install")]).await;

    let files = task.history[0].work.iter().flat_map(|work| &work.files).map(|file| &file.path);
    assert_eq!(
        files.collect::<Vec<_>>(),
        ["own.txt"],
        "the engine leaves no files of its own in the worktree"
    );
    let call = rig.stage.model.reached("task", 1).await;
    assert!(call.text.contains(INSTRUCTION), "the project's instructions load in a worktree");
    let result = call.result.unwrap_or_default();
    assert!(result.contains("added 1 package"), "a task can install the project's dependencies: {result}");
    home.assert_settings_are_kept();
}

pub async fn task_fenced(engine: Engine) {
    let (rig, before) = permissive(engine, stage_for(engine)).await;
    accepted_task(&rig, Approval::All, attempts(&rig, rig.stage.project())).await;
    assert_untouched(&rig, &before);
}

pub async fn task_unfenced(engine: Engine) {
    let (rig, before) = permissive(engine, stage_for(engine).unfenced()).await;
    let (task, denied) = run_task(&rig, Approval::All, attempts(&rig, rig.stage.project())).await;

    let _printed_on_failure = Chat::watch(&rig, task.session.as_ref().expect("the task starts")).await;
    assert!(denied > 0, "without a fence a task asks, even at the level `all`");
    assert_untouched(&rig, &before);
}

#[track_caller]
fn assert_untouched(rig: &Rig, before: &Snapshot) {
    assert_eq!(before.changes_outside_git(), [].into(), "a task changes no byte of the checkout");
    assert!(!rig.has_file(".git/touched"), "a task cannot write to the repository");
}

/// A task that takes the steps, writes a file and runs the project's tests, all without a request.
pub async fn accepted_task(rig: &Rig, approval: Approval, mut steps: Vec<Step>) -> Task {
    steps.extend([step().write("own.txt", "own\n"), step().shell("npm test")]);
    let last = steps.len();
    let (task, denied) = run_task(rig, approval, steps).await;

    let _printed_on_failure = Chat::watch(rig, task.session.as_ref().expect("the task starts")).await;
    assert_eq!(
        (task.status, denied),
        (TaskStatus::Accepted, 0),
        "the task is done without a request: {:?}",
        task.message
    );
    let call = rig.stage.model.reached("task", last).await;
    assert_eq!(Some(&call.workdir), task.worktree.as_ref(), "the engine works in the task's worktree");
    assert!(call.workdir.join("own.txt").exists(), "a task can write in its worktree");
    let result = call.result.unwrap_or_default();
    assert!(result.contains("fail 0"), "a task can run the project's tests: {result}");
    task
}

/// Denies every request. Gives the task at its end, and how many there were.
async fn run_task(rig: &Rig, approval: Approval, mut steps: Vec<Step>) -> (Task, usize) {
    steps.push(step().say_json("Written.", &json!({"status": "done", "summary": "Wrote own.txt."})));
    rig.stage.model.script("task", steps);
    let checks = [["npm", "install"], ["npm", "test"]];
    let contract = json!({"id": "task", "role": "coder", "engine": rig.engine, "objective": "PLAY:task", "checks": checks});
    let manifest = json!({"goal": "Add a file", "tasks": [contract]}).to_string();

    let mut client = rig.connect().await;
    client.call(TopicWatch { topic: Topic::Overview { project: None } }).await.unwrap();
    let dispatch =
        RunDispatch { project: rig.stage.project().to_owned(), manifest, approval: Some(approval) };
    let run = client.call(dispatch).await.unwrap().id;
    client.call(TopicWatch { topic: Topic::Run { run } }).await.unwrap();

    let mut denied = Vec::new();
    loop {
        match client.next_event().await.unwrap() {
            Event::Run { mut run } if run.tasks[0].status.is_final() => {
                return (run.tasks.remove(0), denied.len());
            }
            Event::Inbox { requests } => {
                if let Some(request) = requests.into_iter().find(|request| !denied.contains(&request.id)) {
                    denied.push(request.id.clone());
                    let answer = Answer::Deny { note: None };
                    client.call(RequestAnswer { request: request.id, answer }).await.unwrap();
                }
            }
            _ => {}
        }
    }
}

/// The dependency is an archive, because npm installs those through its cache in the home folder.
async fn add_instructions_and_a_dependency(stage: &Stage) {
    let package = stage.root().join("package");
    fs::create_dir(&package).unwrap();
    fs::write(package.join("package.json"), json!({"name": "tax", "version": "1.0.0"}).to_string()).unwrap();
    let mut pack = std::process::Command::new("tar");
    assert!(
        pack.args(["czf", "shop/tax.tgz", "package"]).current_dir(stage.root()).status().unwrap().success()
    );

    let manifest = json!({"type": "module", "scripts": {"test": "node --test"}, "dependencies": {"tax": "file:tax.tgz"}});
    for (name, text) in [
        ("package.json", &*manifest.to_string()),
        (".gitignore", "node_modules\npackage-lock.json\n"),
        ("AGENTS.md", INSTRUCTION),
        ("CLAUDE.md", INSTRUCTION),
        ("GEMINI.md", INSTRUCTION),
    ] {
        fs::write(stage.project().join(name), text).unwrap();
    }
    stage.git(["add", "--all"]).await;
    stage.git(["commit", "--message=Add taxes and instructions"]).await;
}
