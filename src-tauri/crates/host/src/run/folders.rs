//! Where a run's worktrees and refs are.

use troupe_git::Worktree;
use troupe_protocol::{Result, Run, TaskId};

use crate::Host;

impl Host {
    pub(super) async fn task_worktree(&self, run: &Run, task: &TaskId) -> Result<Worktree> {
        self.worktree(run, &format!("-{task}")).await
    }

    /// Where the plan's checks and the summarizer work. No task's id can give this name.
    pub(super) async fn merge_worktree(&self, run: &Run) -> Result<Worktree> {
        self.worktree(run, ".merge").await
    }

    async fn worktree(&self, run: &Run, suffix: &str) -> Result<Worktree> {
        let path = self.folder.join("worktrees").join(format!("{}{suffix}", run.id));
        Ok(self.repository(&run.project).await?.worktree(path))
    }
}

/// Out of the way of the user's branches and tags, and of git's garbage collection.
pub fn private_ref(run: &Run, name: &str) -> String {
    format!("refs/troupe/{}/{name}", run.id)
}

/// For work in a worktree that no attempt has committed.
pub fn rescue_ref(run: &Run, task: &TaskId) -> String {
    private_ref(run, &format!("tasks/{task}/saved-{}", crate::now()))
}
