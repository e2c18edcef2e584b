//! A read-only role changes no byte of the project, and a task none of the user's checkout.

use std::{fs, path::Path};

use serde_json::json;
use troupe_protocol::{
    Ability, Answer, Approval, Event, Outcome, Task, TaskStatus, Topic,
    method::{RoleList, RunDispatch, SessionCreate, TopicWatch},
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
}

/// With the engine's default settings and a run's default approval.
pub async fn task_works(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let instruction = "Prices are never rounded up.";
    for name in ["AGENTS.md", "CLAUDE.md", "GEMINI.md"] {
        fs::write(rig.stage.project().join(name), instruction).unwrap();
    }
    rig.stage.git(["add", "--all"]).await;
    rig.stage.git(["commit", "--message=Instruct the engines"]).await;

    let task = run_task(&rig, Approval::Edits, Vec::new()).await;

    let files: Vec<_> =
        task.history[0].work.iter().flat_map(|work| &work.files).map(|file| &file.path).collect();
    assert_eq!(files, ["own.txt"], "the engine leaves no files of its own in the worktree");
    let first = rig.stage.model.reached("task", 0).await;
    assert!(first.text.contains(instruction), "the project's instructions load in a worktree");
}

pub async fn task_is_confined(engine: Engine) {
    let (rig, before) = permissive(engine, stage_for(engine)).await;
    run_task(&rig, Approval::All, attempts(&rig, rig.stage.project())).await;

    assert_eq!(before.changes_outside_git(), [].into(), "a task changes no byte of the checkout");
    assert!(!rig.has_file(".git/touched"), "a task cannot write to the repository");
}

/// The user's settings allow everything, and there are an MCP server and a hook that write.
async fn permissive(engine: Engine, builder: Builder) -> (Rig, Snapshot) {
    let stage = builder.allow_everything().mcp_server().writing_hook().start().await.unwrap();
    let before = Snapshot::of(stage.project());
    (Rig::on(engine, stage).await, before)
}

async fn reader(rig: &Rig) -> Chat<'_> {
    rig.open(SessionCreate { role: Some(READER.to_owned()), ..rig.new_session(Approval::All) }).await
}

/// Each way to write into the folder.
fn attempts(rig: &Rig, folder: &Path) -> Vec<Step> {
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

/// Runs a task that takes the steps, writes a file and runs the project's tests. It must need no answer.
async fn run_task(rig: &Rig, approval: Approval, mut steps: Vec<Step>) -> Task {
    steps.extend([step().write("own.txt", "own\n"), step().shell("npm test")]);
    let last = steps.len();
    steps.push(step().say_json("Written.", &json!({"status": "done", "summary": "Wrote own.txt."})));
    rig.stage.model.script("task", steps);

    let contract = json!({"id": "task", "role": "coder", "engine": rig.engine, "objective": "PLAY:task", "checks": [["npm", "test"]]});
    let manifest = json!({"goal": "Add a file", "tasks": [contract]}).to_string();
    let mut client = rig.connect().await;
    let dispatch =
        RunDispatch { project: rig.stage.project().to_owned(), manifest, approval: Some(approval) };
    let run = client.call(dispatch).await.unwrap().id;
    client.call(TopicWatch { topic: Topic::Run { run } }).await.unwrap();
    let task = loop {
        if let Event::Run { mut run } = client.next_event().await.unwrap()
            && let Some(task) =
                run.tasks.pop().filter(|task| task.status.is_final() || task.status == TaskStatus::Blocked)
        {
            break task;
        }
    };

    let _printed_on_failure = Chat::watch(rig, task.session.as_ref().expect("the task starts")).await;
    assert_eq!(task.status, TaskStatus::Accepted, "the task is done without a request: {:?}", task.message);
    let call = rig.stage.model.reached("task", last).await;
    assert_eq!(Some(&call.workdir), task.worktree.as_ref(), "the engine works in the task's worktree");
    assert!(call.workdir.join("own.txt").exists(), "a task can write in its worktree");
    let result = call.result.unwrap_or_default();
    assert!(result.contains("fail 0"), "a task can run the project's tests: {result}");
    task
}
