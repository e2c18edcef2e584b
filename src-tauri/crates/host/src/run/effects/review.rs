//! Has one commit judged by a fresh, read-only session.

use troupe_protocol::{FailureClass, Rejection, Result, Review, Reviewer};
use troupe_workflow::run::Evidence;
use troupe_workflow::{document, prompt};

use super::converse::Reading;
use super::{Context, Job};

impl Context {
    pub(super) async fn review(&self, job: Job<'_>) -> Result<Evidence> {
        let worktree = self.worktree_at_commit(job).await?;
        let new = self.new_session("reviewer", None, Some(&worktree), job.node.contract.label()).await?;
        let session = self.host.store_session(new).await?;
        let reviewer = Reviewer { engine: session.engine, session: session.id.clone() };
        self.report(job.input(Evidence::ReviewerStarted(reviewer))).await?;

        let changes = self.host.run_changes(&self.run, Some(job.node.task.id.clone())).await?.changes;
        let files = changes
            .iter()
            .map(|change| format!("=== {} ({:?})\n{}", change.path.display(), change.kind, change.diff));
        let prompt = prompt::reviewer(&self.run, job.node, &files.collect::<Vec<_>>().join("\n"));

        let read = |reply: String| std::future::ready(Ok(document::parse_reply::<Review>(&reply)));
        Ok(match self.ask_for("verdict", &session.id, prompt, Some(job), read).await? {
            Reading::Read(review) => Evidence::Reviewed(review),
            Reading::Unreadable { problem, .. } => {
                let message = format!(
                    "The review cannot be read, even after one correction: {problem}. Retry the task."
                );
                Evidence::Rejected(Rejection::new(FailureClass::Review, message))
            }
            Reading::Halted(halt) => halt.into(),
        })
    }
}
