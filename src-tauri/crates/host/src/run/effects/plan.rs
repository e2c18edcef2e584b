//! Asks the planner for a plan.

use troupe_protocol::{Plan, Result};
use troupe_workflow::run::Input;
use troupe_workflow::{document, prompt};

use super::Context;
use super::converse::{Halt, Reading};

impl Context {
    pub(super) async fn plan(&self) -> Result<Input> {
        let (host, run) = (&self.host, &self.run);
        let engine = run.planner.as_ref().map(|planner| planner.engine.clone());
        let session =
            host.store_session(self.new_session("planner", engine, None, &run.plan.goal).await?).await?.id;
        self.report(Input::PlannerStarted(session.clone())).await?;

        let read = async |reply: String| {
            let plan = match document::parse_reply::<Plan>(&reply) {
                // The goal stays in the user's own words.
                Ok(plan) => Plan { goal: run.plan.goal.clone(), ..plan },
                Err(problem) => return Ok(Err(problem)),
            };
            let draft = host.draft(&run.project, plan).await?;
            Ok(draft.ensure_valid().map(|()| draft).map_err(|error| error.message))
        };
        let roles = host.roles(&host.config()?, Some(&run.project))?.all();
        Ok(
            match self.ask_for("plan", &session, prompt::planner(&run.plan.goal, &roles), None, read).await? {
                Reading::Read(draft) => Input::Planned(draft),
                Reading::Unreadable { problem, reply } => Input::PlanningFailed {
                    error: format!(
                        "The planner's reply is not a plan, even after one correction: {}. \
                     Retry, reword the goal, or write the plan yourself.",
                        problem.trim_end_matches('.')
                    ),
                    reply: Some(reply),
                },
                Reading::Halted(Halt::Stopped) => Input::Cancel,
                Reading::Halted(Halt::Failed(rejection)) => {
                    Input::PlanningFailed { error: rejection.message, reply: None }
                }
            },
        )
    }
}
