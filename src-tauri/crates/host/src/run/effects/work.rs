//! Has a worker do its task in its worktree, and commits what it leaves.

use troupe_engines::remove_placeholders;
use troupe_git::{GitError, Worktree};
use troupe_protocol::{Access, FailureClass, Rejection, Report, ReportStatus, Result, SessionId, Work};
use troupe_workflow::run::{Evidence, checks_of};
use troupe_workflow::{Scope, document, prompt};

use super::{Context, Job};
use crate::run::folders::{private_ref, rescue_ref};
use crate::{blocking, title_of};

impl Context {
    pub(super) async fn work(&self, job: Job<'_>) -> Result<Evidence> {
        let task = job.node.task;
        let worktree = self.host.task_worktree(&self.run, &task.id).await?;
        let files_were_kept = self.prepare(job, &worktree).await?;

        let (session, remembers) = match &task.session {
            Some(id) if files_were_kept => {
                (id.clone(), self.host.store.session(id).await?.1.resume.is_some())
            }
            _ => (self.open_worker(job, &worktree).await?, false),
        };
        let started =
            Evidence::WorkerStarted { session: session.clone(), worktree: worktree.path().to_owned() };
        self.report(job.input(started)).await?;

        let prompt =
            if remembers { prompt::continuation(job.node) } else { prompt::worker(&self.run, job.node) };
        let ended = match self.converse(&session, prompt, Some(job)).await? {
            Ok(ended) => ended,
            Err(halt) => return Ok(halt.into()),
        };

        let report = match document::parse_report(&ended.answer) {
            Ok(report) => report,
            Err(problem) => match self
                .converse(&session, prompt::correction("report", &problem), Some(job))
                .await?
            {
                Ok(corrected) => document::parse_reply(&corrected.answer).unwrap_or_else(|problem| Report {
                    status: ReportStatus::Blocked,
                    summary: format!("its report cannot be read ({problem}). It said: {}", ended.answer),
                }),
                Err(halt) => return Ok(halt.into()),
            },
        };
        let work = self.commit(job, worktree, report).await?;
        if ended.was_denied && work.files.is_empty() && task.access == Access::Write {
            let message = "A permission was denied, and it then changed nothing. Retry it to be asked again.";
            return Ok(Evidence::Rejected(Rejection::new(FailureClass::Permission, message)));
        }
        Ok(Evidence::Worked(work))
    }

    /// Says whether the worktree is still as the task's session left it.
    async fn prepare(&self, job: Job<'_>, worktree: &Worktree) -> Result<bool> {
        let task = job.node.task;
        if task.session.is_some() && worktree.exists() {
            return Ok(true);
        }

        let mut commits = task.history.iter().rev().filter_map(|attempt| attempt.work.as_ref());
        let last_work = commits.next().map(|work| work.commit.clone());
        let (worktree, base, rescue) =
            (worktree.clone(), job.attempt.base.clone(), rescue_ref(&self.run, &task.id));
        let preparing = self.host.in_repository(&self.run.project, move |git| {
            if worktree.exists() {
                worktree.save_changes(&worktree.head()?, &rescue)?;
            }
            worktree.check_out(&base)?;
            match last_work.map(|commit| git.combine(&commit, &base)) {
                None | Some(Err(GitError::Conflict(_))) => Ok(()),
                Some(carried) => worktree.restore(&carried?),
            }
        });
        preparing.await.map(|()| false)
    }

    async fn open_worker(&self, job: Job<'_>, worktree: &Worktree) -> Result<SessionId> {
        let (contract, task) = (job.node.contract, job.node.task);
        let mut new = self
            .new_session(&contract.role, Some(task.engine.clone()), Some(worktree), contract.label())
            .await?;
        new.session.access = task.access;
        new.setup.scope = Some(contract.allowed_writes.clone());
        new.setup.commands =
            [self.run.plan.checks.clone(), contract.checks.clone(), checks_of(&self.run, job.node)].concat();
        Ok(self.host.store_session(new).await?.id)
    }

    async fn commit(&self, job: Job<'_>, worktree: Worktree, report: Report) -> Result<Work> {
        let (run, contract) = (&self.run, job.node.contract);
        let message = format!(
            "{}\n\nTroupe-Run: {}\nTroupe-Task: {}\n",
            title_of(contract.label()),
            run.id,
            contract.id
        );
        let reference = private_ref(run, &format!("tasks/{}/attempt-{}", contract.id, job.attempt.number));
        let (base, expected) = (job.attempt.base.clone(), contract.expected_files.clone());

        self.host
            .in_repository(&run.project, move |git| {
                if worktree.project().is_dir() {
                    remove_placeholders(&worktree.project())?;
                }
                let commit = worktree.snapshot(&base, &message)?;
                git.set_ref(&reference, &commit)?;
                let files = git.stats(&base, &commit)?;

                let mut missing = Vec::new();
                for path in expected {
                    let pattern = Scope::new(std::slice::from_ref(&path));
                    let matches_a_change = |file: &troupe_protocol::FileStat| {
                        pattern.allows(&file.path) && git.has_file(&commit, &file.path).unwrap_or(false)
                    };
                    if !git.has_file(&commit, &path)? && !files.iter().any(matches_a_change) {
                        missing.push(path);
                    }
                }
                Ok::<_, GitError>(Work { commit, files, missing, report })
            })
            .await
    }

    /// The task's worktree, holding exactly the attempt's commit.
    pub(super) async fn worktree_at_commit(&self, job: Job<'_>) -> Result<Worktree> {
        let worktree = self.host.task_worktree(&self.run, &job.node.task.id).await?;
        let (base, commit) = (job.attempt.base.clone(), job.work()?.commit.clone());
        blocking(move || {
            if !worktree.exists() {
                worktree.check_out(&base)?;
            }
            worktree.restore(&commit).map(|()| worktree)
        })
        .await
    }
}
