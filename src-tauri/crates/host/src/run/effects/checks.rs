//! Runs checks: on the base, on a task's commit, and on a candidate merge.

use std::time::Instant;

use troupe_git::Worktree;
use troupe_process::Spawn;
use troupe_protocol::{Access, Argv, Candidate, Check, CommitId, Result};
use troupe_workflow::run::{Evidence, checks_of};

use super::{Context, Job};
use crate::blocking;

impl Context {
    pub(super) async fn check_base(&self) -> Result<Vec<Check>> {
        self.check_plan(&self.run.base.commit).await
    }

    pub(super) async fn check_task(&self, job: Job<'_>) -> Result<Evidence> {
        let worktree = self.worktree_at_commit(job).await?;
        let checks = self.run_checks(&worktree, &checks_of(&self.run, job.node), Some(job)).await?;
        // What a check leaves behind is no part of the worker's work.
        self.worktree_at_commit(job).await?;
        Ok(Evidence::Checked(checks))
    }

    pub(super) async fn integrate(&self, job: Job<'_>) -> Result<Evidence> {
        let (work, tip) = (job.work()?.commit.clone(), self.run.tip.clone());
        let commit = self.host.in_repository(&self.run.project, move |git| git.combine(&work, &tip)).await?;
        Ok(Evidence::Integrated(Candidate { checks: self.check_plan(&commit).await?, commit }))
    }

    async fn check_plan(&self, commit: &CommitId) -> Result<Vec<Check>> {
        if self.run.plan.checks.is_empty() {
            return Ok(Vec::new());
        }
        self.run_checks(&self.merge_worktree_at(commit).await?, &self.run.plan.checks, None).await
    }

    pub(super) async fn merge_worktree_at(&self, commit: &CommitId) -> Result<Worktree> {
        let (worktree, commit) = (self.host.merge_worktree(&self.run).await?, commit.clone());
        blocking(move || worktree.check_out(&commit).map(|()| worktree)).await
    }

    /// In order, inside the fence. A failure does not stop the rest.
    async fn run_checks(
        &self,
        worktree: &Worktree,
        commands: &[Argv],
        job: Option<Job<'_>>,
    ) -> Result<Vec<Check>> {
        let fence = self.host.fence(&self.run.project, Some((worktree.path(), Access::Write))).await?;
        // Test runners that would watch for changes run once under CI.
        let environment = self.host.environment().await.clone().with("CI", "true");
        let limit = self.time_limit(job);

        let mut checks = Vec::new();
        for command in commands {
            let spawn = Spawn {
                program: command.first().map(Into::into).unwrap_or_default(),
                args: command.iter().skip(1).map(Into::into).collect(),
                cwd: worktree.project(),
                environment: environment.clone(),
                fence: fence.clone(),
            };
            let started = Instant::now();
            let (exit_code, output) = match self.cancel.run_until_cancelled(spawn.run(limit)).await {
                Some(Ok(ran)) if ran.timed_out => {
                    (None, format!("{}\nIt was stopped after {} seconds.", ran.output, limit.as_secs()))
                }
                Some(Ok(ran)) => (ran.exit_code, ran.output),
                Some(Err(error)) => (None, format!("It did not start: {error}.")),
                None => (None, "It was cancelled.".to_owned()),
            };
            checks.push(Check {
                command: command.clone(),
                exit_code,
                duration_ms: started.elapsed().as_millis() as u64,
                output,
            });
        }
        Ok(checks)
    }
}
