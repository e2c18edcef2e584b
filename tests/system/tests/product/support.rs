use std::path::Path;

use serde_json::Value;
use troupe_protocol::method::TopicWatch;
use troupe_protocol::{Ask, Event, Overview, Request, Topic};
use troupe_stage::{Stage, Step, step};
use troupe_system::{PATIENCE, Ran, troupe};

pub async fn dispatch(stage: &Stage, plan: &Value, options: &[&str]) -> Ran {
    let file = stage.root().join("plan.json");
    write(&file, &plan.to_string());
    troupe(stage, &[&["dispatch", "--manifest", file.to_str().unwrap()], options].concat()).await
}

/// Such as `failed: scope`, for each task.
pub fn states(run: &Value) -> Vec<String> {
    let state = |task: &Value| {
        [&task["status"], &task["failure"]]
            .map(Value::as_str)
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(": ")
    };
    run["tasks"].as_array().unwrap().iter().map(state).collect()
}

pub fn writes(path: &str, text: &str) -> [Step; 2] {
    [step().write(path, text), step().say(format!("I wrote {path}."))]
}

/// The first pending request of an engine, once there is one.
pub async fn next_request(stage: &Stage) -> Request {
    let mut client = stage.connect().await.unwrap();
    client.call(TopicWatch { topic: Topic::Overview { project: None } }).await.unwrap();
    loop {
        let event =
            tokio::time::timeout(PATIENCE, client.next_event()).await.expect("a request comes").unwrap();
        if let Event::Inbox { requests } | Event::Overview { overview: Overview { requests, .. } } = event
            && let Some(request) = requests.into_iter().find(|request| request.ask != Ask::Plan)
        {
            return request;
        }
    }
}

pub async fn kill_host(stage: &Stage) {
    let mut client = stage.connect().await.unwrap();
    let killed = stage.command("kill").args(["-9", &client.status().pid.to_string()]).status().await.unwrap();
    assert!(killed.success());
    client.closed().await;
}

pub fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
