//! Does what a run wants. Each effect ends in one input, and can be done again after a crash.
//!
//! Cancelling ends an effect's turn or check. Its git commands always run to their end.

mod checks;
mod converse;
mod plan;
mod review;
mod summary;
mod work;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use troupe_protocol::{Attempt, Check, Error, ErrorCode, FailureClass, Rejection, Result, Run, TaskId};
use troupe_workflow::run::{Effect, Evidence, Input, Node, Step, node};

use crate::Host;

pub struct Context {
    pub host: Arc<Host>,
    /// As it was when the effect started.
    pub run: Arc<Run>,
    pub cancel: CancellationToken,
}

/// An effect's place in the run, when it belongs to an attempt.
#[derive(Clone, Copy)]
struct Job<'a> {
    node: Node<'a>,
    attempt: &'a Attempt,
    step: Step,
}

/// Boxed, because an effect reaches its run's actor, whose future holds effects.
pub fn perform(context: Context, effect: Effect) -> BoxFuture<'static, Input> {
    async move {
        let result = match &effect {
            Effect::Plan => context.plan().await,
            Effect::CheckBase => context.check_base().await.map(Input::BaseChecked),
            Effect::Summarize => context.summarize().await,
            Effect::Attempt { task, step, .. } => context.attempt(task, *step).await,
        };
        result.unwrap_or_else(|error| failed(&context.run, effect, error))
    }
    .boxed()
}

/// The input for an effect that could not be done at all.
pub fn failed(run: &Run, effect: Effect, error: Error) -> Input {
    tracing::warn!(run = %run.id, ?effect, %error, "an effect failed");
    match effect {
        Effect::Plan => Input::PlanningFailed { error: error.message, reply: None },
        Effect::CheckBase => {
            let not_run =
                |command| Check { command, exit_code: None, duration_ms: 0, output: error.message.clone() };
            Input::BaseChecked(run.plan.checks.iter().cloned().map(not_run).collect())
        }
        Effect::Summarize => Input::Summarized(Err(error.message)),
        Effect::Attempt { task, attempt, step } => {
            let rejection = match error.code {
                ErrorCode::MergeConflict => Rejection::new(
                    FailureClass::Conflict,
                    format!(
                        "It conflicts with another task. {error} A retry starts it afresh on that task's work."
                    ),
                ),
                _ => Rejection::new(FailureClass::Infrastructure, error.message),
            };
            Input::Attempt { task, attempt, step, evidence: Evidence::Rejected(rejection) }
        }
    }
}

impl Context {
    async fn attempt(&self, task: &TaskId, step: Step) -> Result<Input> {
        let job = node(&self.run, task)
            .and_then(|node| Some(Job { node, attempt: node.task.history.last()?, step }));
        let job = job.ok_or_else(|| crate::internal(format!("task {task} has no attempt")))?;
        Ok(job.input(match step {
            Step::Work => self.work(job).await?,
            Step::Check => self.check_task(job).await?,
            Step::Review => self.review(job).await?,
            Step::Integrate => self.integrate(job).await?,
        }))
    }

    /// Tells the run something on the way.
    async fn report(&self, input: Input) -> Result<()> {
        self.host
            .run(&self.run.id)
            .await?
            .ask(|reply| super::Message::Input(Box::new(input), reply))
            .await
            .map(drop)
    }

    fn time_limit(&self, job: Option<Job>) -> Duration {
        let own = job.and_then(|job| job.node.contract.timeout_seconds);
        Duration::from_secs(
            own.unwrap_or_else(|| self.host.config_in_force().unwrap_or_default().timeout_seconds()).into(),
        )
    }
}

impl Job<'_> {
    fn input(self, evidence: Evidence) -> Input {
        Input::Attempt {
            task: self.node.task.id.clone(),
            attempt: self.attempt.number,
            step: self.step,
            evidence,
        }
    }

    fn work(&self) -> Result<&troupe_protocol::Work> {
        self.attempt.work.as_ref().ok_or_else(|| crate::internal("the attempt has no commit"))
    }
}
