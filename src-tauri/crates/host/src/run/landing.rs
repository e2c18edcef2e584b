//! What a person does with a run's work: look at it, merge it, and clear up after it.

use troupe_git::GitError;
use troupe_protocol::method::{Changes, Cleaned, Merged};
use troupe_protocol::{ErrorCode, Merge, Result, Run, RunStatus, TaskId};
use troupe_workflow::run::{Input, ensure_mergeable, node};

use super::Mode;
use super::actor::Actor;
use super::folders::{private_ref, rescue_ref};
use crate::{Host, blocking, title_of};

impl Host {
    pub(crate) async fn run_changes(&self, run: &Run, task: Option<TaskId>) -> Result<Changes> {
        let (from, to) = match task {
            None => (run.base.commit.clone(), run.tip.clone()),
            Some(id) => {
                let missing = || ErrorCode::NotFound.because(format!("Run {} has no task \"{id}\".", run.id));
                let attempts = node(run, &id).ok_or_else(missing)?.task.history.iter().rev();
                let mut commits =
                    attempts.filter_map(|attempt| Some((&attempt.base, &attempt.work.as_ref()?.commit)));
                let Some((base, commit)) = commits.next() else { return Ok(Changes { changes: Vec::new() }) };
                (base.clone(), commit.clone())
            }
        };
        Ok(Changes { changes: self.in_repository(&run.project, move |git| git.changes(&from, &to)).await? })
    }
}

impl Actor {
    pub async fn merge(&mut self, mode: Mode) -> Result<Merged> {
        let run = self.run.clone();
        ensure_mergeable(&run)?;

        let (base, tip, branch) = (run.base.commit.clone(), run.tip.clone(), run.branch.clone());
        let preview = self.host.in_repository(&run.project, move |git| match git.has_commits_beyond(&branch, &tip)? {
            true => Err(GitError::Refused(format!(
                "{branch} has commits that the run did not make or check. Take them with `git merge {branch} {}`.",
                tip.short()
            ))),
            false => git.preview_merge(&base, &tip),
        });
        let preview = preview.await;
        let preview = preview.map_err(|mut error| {
            if error.code == ErrorCode::MergeConflict {
                error.message += &format!(
                    " Nothing was changed. Run `git merge {}` to resolve it by hand.",
                    run.tip.short()
                );
            }
            error
        })?;

        if mode == Mode::ForReal {
            let message = format!("Merge {}: {}", run.branch, title_of(&run.plan.goal));
            let (tip, backup, is_empty) =
                (run.tip.clone(), private_ref(&run, "before-merge"), preview.files.is_empty());
            let merging = self.host.in_repository(&run.project, move |git| match is_empty {
                true => git.base().map(|head| head.commit),
                false => git.merge(&tip, &message, &backup),
            });
            let commit = merging.await?;
            self.input(Input::Merged(Merge { branch: preview.into.clone(), commit })).await?;
        }
        Ok(Merged { run: Run::clone(&self.run), into: preview.into, files: preview.files })
    }

    pub async fn cleanup(&mut self, mode: Mode) -> Result<Cleaned> {
        let run = self.run.clone();
        if run.status.is_active() {
            return Err(ErrorCode::WrongState
                .because(format!("Run {} is still at work. Wait for it, or cancel it.", run.id)));
        }

        let mut cleaned = Cleaned { worktrees: Vec::new(), saved: Vec::new(), branch_removed: false };
        let mut worktrees = vec![(self.host.merge_worktree(&run).await?, None)];
        for task in &run.tasks {
            let Some(attempt) = task.history.last() else { continue };
            let known = attempt.work.as_ref().map_or(&attempt.base, |work| &work.commit).clone();
            worktrees.push((
                self.host.task_worktree(&run, &task.id).await?,
                Some((known, rescue_ref(&run, &task.id))),
            ));
        }

        let mut kept = Vec::new();
        for (worktree, rescue) in worktrees {
            cleaned.worktrees.extend(Some(worktree.path().to_owned()).filter(|path| path.exists()));
            if mode == Mode::ForReal {
                let removing = blocking(move || {
                    let mut saved = None;
                    if let Some((known, reference)) = rescue.filter(|_| worktree.exists()) {
                        saved = worktree.save_changes(&known, &reference)?.then_some(reference);
                    }
                    worktree.remove().map(|()| saved)
                });
                match removing.await {
                    Ok(saved) => cleaned.saved.extend(saved),
                    Err(error) => kept.push(error.message),
                }
            }
        }
        if !kept.is_empty() {
            let saved: String =
                cleaned.saved.iter().map(|name| format!("\nUncommitted work was saved as {name}.")).collect();
            let message = format!(
                "{} of the worktrees stay, and the rest are removed.\n{}{saved}",
                kept.len(),
                kept.join("\n")
            );
            return Err(ErrorCode::Git.because(message));
        }

        let (branch, is_merged) = (run.branch.clone(), run.status == RunStatus::Merged);
        let pruning = self.host.in_repository(&run.project, move |git| {
            let is_spent = is_merged && git.is_branch_spent(&branch)?;
            if is_spent && mode == Mode::ForReal {
                git.delete_branch(&branch)?;
            }
            Ok(is_spent)
        });
        cleaned.branch_removed = pruning.await?;
        if mode == Mode::ForReal {
            self.input(Input::WorktreesRemoved).await?;
        }
        Ok(cleaned)
    }
}
