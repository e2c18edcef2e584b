//! Has the summarizer report on a run in which no task can move any more.

use troupe_protocol::Result;
use troupe_workflow::prompt;
use troupe_workflow::run::Input;

use super::Context;
use super::converse::Halt;

impl Context {
    pub(super) async fn summarize(&self) -> Result<Input> {
        let worktree = self.merge_worktree_at(&self.run.tip).await?;
        let new = self.new_session("summarizer", None, Some(&worktree), &self.run.plan.goal).await?;
        let session = self.host.store_session(new).await?.id;
        self.report(Input::SummarizerStarted(session.clone())).await?;

        Ok(Input::Summarized(match self.converse(&session, prompt::summarizer(&self.run), None).await? {
            Ok(ended) => Ok(ended.answer),
            Err(Halt::Stopped) => Err("The summarizer was stopped.".to_owned()),
            Err(Halt::Failed(rejection)) => Err(rejection.message),
        }))
    }
}
