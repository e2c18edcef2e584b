//! Commands about runs, from `plan` to `merge`.

mod view;

use std::collections::HashMap;

use troupe_protocol::method::{
    PlanValidate, RunCancel, RunCleanup, RunConfirm, RunDispatch, RunGet, RunMerge, RunPlan, RunRetry,
    TopicWatch,
};
use troupe_protocol::{
    Ask, EngineId, ErrorCode, Event, Overview, Result, Run, RunId, RunStatus, TaskId, Topic,
};

use crate::Terminal;
use crate::arguments::{Change, Start};
use crate::output::{Exit, progress};
use crate::requests::Desk;

impl Terminal {
    pub async fn plan(&mut self, goal: String, engine: Option<String>) -> Result<Exit> {
        let run = self
            .client
            .call(RunPlan { project: self.project.clone(), goal, engine: engine.map(EngineId) })
            .await?;
        self.follow_run(run.id).await
    }

    pub async fn confirm(&mut self, run: RunId, start: &Start) -> Result<Exit> {
        let run = self.client.call(RunConfirm { run, plan: None, approval: start.approval() }).await?;
        self.started(run, start).await
    }

    pub async fn dispatch(&mut self, manifest: String, start: &Start) -> Result<Exit> {
        let run = self
            .client
            .call(RunDispatch { project: self.project.clone(), manifest, approval: start.approval() })
            .await?;
        self.started(run, start).await
    }

    async fn started(&mut self, run: Run, start: &Start) -> Result<Exit> {
        if run.base.dirty {
            progress("The run starts from your last commit, and does not see your uncommitted files.");
        }
        if start.detach { Ok(self.detach(&run)) } else { self.follow_run(run.id).await }
    }

    pub async fn retry(&mut self, run: RunId, task: Option<String>, detach: bool) -> Result<Exit> {
        let run = self.client.call(RunRetry { run, task: task.map(TaskId) }).await?;
        if detach { Ok(self.detach(&run)) } else { self.follow_run(run.id).await }
    }

    pub async fn validate(&mut self, manifest: String) -> Result<Exit> {
        let plan = self.client.call(PlanValidate { project: self.project.clone(), manifest }).await?;
        Ok(self
            .output
            .result(&plan, || format!("{}\n{}\nThe plan is valid.", plan.goal, view::plan(&plan, &[]))))
    }

    pub async fn show_run(&mut self, run: RunId) -> Result<Exit> {
        let run = self.client.call(RunGet { run }).await?;
        Ok(self.output.result(&run, || view::run(&run)))
    }

    pub async fn cancel_run(&mut self, run: RunId) -> Result<Exit> {
        let run = self.client.call(RunCancel { run }).await?;
        Ok(self.conclude_run(&run))
    }

    pub async fn merge(&mut self, Change { run, dry_run }: Change) -> Result<Exit> {
        let merged = self.client.call(RunMerge { run: RunId(run), dry_run: Some(dry_run) }).await?;
        Ok(self.output.result(&merged, || view::merged(&merged)))
    }

    pub async fn cleanup(&mut self, Change { run, dry_run }: Change) -> Result<Exit> {
        let cleaned = self.client.call(RunCleanup { run: RunId(run), dry_run: Some(dry_run) }).await?;
        Ok(self
            .output
            .result(&cleaned, || view::cleaned(&cleaned, if dry_run { "Would remove" } else { "Removed" })))
    }

    /// Ctrl-C ends only the following.
    pub async fn follow_run(&mut self, id: RunId) -> Result<Exit> {
        self.client.call(TopicWatch { topic: Topic::Run { run: id.clone() } }).await?;
        match self.client.call(TopicWatch { topic: Topic::Overview { project: None } }).await {
            // An engine may follow a run, though not its requests.
            Err(error) if error.code == ErrorCode::Forbidden => {}
            watched => watched?,
        }

        let (mut desk, mut shown) = (Desk::default(), HashMap::new());
        loop {
            let event = tokio::select! {
                event = self.attend(&mut desk) => event?,
                _ = tokio::signal::ctrl_c() => {
                    progress("\nThe run goes on.");
                    let run = self.client.call(RunGet { run: id }).await?;
                    self.detach(&run);
                    return Ok(Exit::Failed);
                }
            };
            match event {
                Event::Run { run } if !run.status.is_active() && !run.stopping => {
                    return Ok(self.conclude_run(&run));
                }
                Event::Run { run } => {
                    for (subject, state) in view::states(&run) {
                        if shown.insert(subject.clone(), state.clone()).as_ref() != Some(&state) {
                            progress(&format!("{subject}: {state}"));
                        }
                    }
                }
                Event::Inbox { mut requests }
                | Event::Overview { overview: Overview { mut requests, .. } } => {
                    requests.retain(|request| request.run.as_ref() == Some(&id) && request.ask != Ask::Plan);
                    desk.show(requests);
                }
                _ => {}
            }
        }
    }

    fn detach(&self, run: &Run) -> Exit {
        progress(&how_to_follow(&run.id));
        self.output.result(run, || run.id.to_string())
    }

    fn conclude_run(&self, run: &Run) -> Exit {
        self.output.result(run, || view::run(run));
        match run.status {
            RunStatus::Confirming | RunStatus::Accepted | RunStatus::Merged => Exit::Done,
            _ => Exit::Failed,
        }
    }
}

fn how_to_follow(id: &RunId) -> String {
    format!("Follow it with `troupe wait {id}`, or stop it with `troupe cancel {id}`.")
}
