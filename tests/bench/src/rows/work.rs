//! Whole jobs, against the least that they could take.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::process::Command;
use troupe_protocol::{
    Event, TaskStatus, Topic,
    method::{RunDispatch, TopicWatch},
};
use troupe_stage::{Engine, step};

use crate::{
    Options, answer,
    report::{Report, TROUPE, milliseconds_since},
};

const TASKS_IN_A_LAYER: usize = 3;
const WORDS_IN_A_TASK: u32 = 100;
const MODEL_TIME_OF_A_TASK: Duration = Duration::from_secs(5);

pub async fn chat(options: &Options, report: &mut Report) -> Result<()> {
    let stage = options.stage().script("answer", [answer::markdown(150)]).start().await?;
    stage.connect().await?;

    for engine in Engine::USUAL {
        let mut through_troupe = stage.troupe();
        through_troupe.args(["chat", "--engine", engine.id(), "PLAY:answer"]);
        let mut bare = stage.command(engine.id());
        bare.args(engine.one_shot("PLAY:answer"));
        // An engine's first start fills its home folder.
        time(&mut through_troupe).await?;

        let row = format!("`troupe chat` with {engine}, new session (ms)");
        for _ in 0..options.scaled(7) {
            report.add(&row, TROUPE, time(&mut through_troupe).await?);
            report.add(&row, "Bare engine", time(&mut bare).await?);
        }
    }
    Ok(())
}

async fn time(command: &mut Command) -> Result<f64> {
    let started = Instant::now();
    let output = command.output().await?;
    let elapsed = milliseconds_since(started);
    ensure!(String::from_utf8_lossy(&output.stdout).contains(answer::END), "There was no answer: {output:?}");
    Ok(elapsed)
}

/// Layers of tasks, each of which waits for the whole layer before it and writes one file.
pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let layers = options.scaled(10).max(2);
    let row = format!("A run of {} tasks (ms)", layers * TASKS_IN_A_LAYER);
    let ids = |layer: usize| (0..TASKS_IN_A_LAYER).map(move |place| format!("task-{layer}-{place}"));
    let mut tasks = Vec::new();
    for layer in 0..layers {
        let before: Value = layer.checked_sub(1).into_iter().flat_map(ids).collect();
        tasks.extend(ids(layer).zip(Engine::USUAL.iter().cycle()).map(|(id, engine)| {
            json!({"id": id, "role": "coder", "engine": engine, "depends_on": before, "objective": format!("PLAY:{id}")})
        }));
    }
    let manifest = json!({"goal": "Write many files", "tasks": tasks}).to_string();

    for _ in 0..options.scaled(3) {
        let stage = options.stage().start().await?;
        for id in (0..layers).flat_map(ids) {
            let think = step()
                .say("word ".repeat(WORDS_IN_A_TASK as usize))
                .pace(MODEL_TIME_OF_A_TASK / WORDS_IN_A_TASK);
            stage.model.script(&id, [think.write(format!("{id}.txt"), "done\n")]);
        }
        let mut client = stage.connect().await?;

        let started = Instant::now();
        let dispatch =
            RunDispatch { project: stage.project().to_owned(), manifest: manifest.clone(), approval: None };
        let run = client.call(dispatch).await?.id;
        client.call(TopicWatch { topic: Topic::Run { run } }).await?;
        loop {
            let Event::Run { run } = client.next_event().await? else { continue };
            if run.tasks.iter().all(|task| task.status == TaskStatus::Accepted) {
                break;
            }
            let is_stuck = run.tasks.iter().any(|task| task.status == TaskStatus::Blocked);
            ensure!(run.status.is_active() && !is_stuck, "The run cannot finish: {:?}", run.tasks);
        }
        report.add(&row, TROUPE, milliseconds_since(started));
        report.add(&row, "Critical path", MODEL_TIME_OF_A_TASK.as_secs_f64() * 1000.0 * layers as f64);
    }
    Ok(())
}
