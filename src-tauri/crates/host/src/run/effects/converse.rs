//! Holds the run's side of a session: opens it, prompts it, and times it.

use tokio::time::{Instant, sleep};
use troupe_git::Worktree;
use troupe_protocol::{
    Access, Cause, EngineId, FailureClass, Outcome, Rejection, Result, SessionId, SessionStatus,
};
use troupe_workflow::prompt;
use troupe_workflow::run::Evidence;

use super::{Context, Job};
use crate::registry::gone;
use crate::session::{Ended, Message, NewSession, Prompter, Started, Typed};

/// Why a turn gave no answer.
pub enum Halt {
    Stopped,
    Failed(Rejection),
}

pub enum Reading<T> {
    Read(T),
    /// Even after one correction.
    Unreadable {
        problem: String,
        reply: String,
    },
    Halted(Halt),
}

impl Context {
    /// Read-only whatever the role says, until the caller gives it more.
    pub(super) async fn new_session(
        &self,
        role: &str,
        engine: Option<EngineId>,
        worktree: Option<&Worktree>,
        title: &str,
    ) -> Result<NewSession> {
        let config = self.host.config_in_force()?;
        let roles = self.host.roles_in_force(&config, &self.run.project)?;
        let mut new = self.host.session_for(&config, &self.run.project, engine, Some(roles.get(role)?)).await;

        new.session.title = crate::title_of(title);
        new.session.run = Some(self.run.id.clone());
        new.session.access = Access::ReadOnly;
        new.session.approval = self.run.approval;
        if let Some(worktree) = worktree {
            new.session.workdir = worktree.project();
            new.setup.worktree = Some(worktree.path().to_owned());
        }
        Ok(new)
    }

    /// One turn, after which the engine's process and all that it started have ended.
    pub(super) async fn converse(
        &self,
        session: &SessionId,
        prompt: String,
        job: Option<Job<'_>>,
    ) -> Result<std::result::Result<Ended, Halt>> {
        if self.cancel.is_cancelled() {
            return Ok(Err(Halt::Stopped));
        }
        let actor = self.host.session(session).await?;
        let started = actor
            .ask(|reply| Message::Send {
                typed: Typed { text: prompt, images: Vec::new() },
                by: Prompter::Run,
                reply,
            })
            .await?;
        let result = self.follow(started, job).await;
        actor.ask(Message::Stop).await?;
        actor.ask(Message::Release).await?;
        result
    }

    /// Asks for a document, and for one correction if `read` finds fault with the reply.
    pub(super) async fn ask_for<T, Read: Future<Output = Result<std::result::Result<T, String>>>>(
        &self,
        document: &str,
        session: &SessionId,
        mut prompt: String,
        job: Option<Job<'_>>,
        read: impl Fn(String) -> Read,
    ) -> Result<Reading<T>> {
        let mut first_reply = None;
        loop {
            let reply = match self.converse(session, prompt, job).await? {
                Ok(ended) => ended.answer,
                Err(halt) => return Ok(Reading::Halted(halt)),
            };
            match (read(reply.clone()).await?, first_reply.take()) {
                (Ok(document), _) => return Ok(Reading::Read(document)),
                (Err(problem), Some(first)) if first == reply => {
                    return Ok(Reading::Unreadable { problem, reply });
                }
                (Err(problem), Some(first)) => {
                    return Ok(Reading::Unreadable { problem, reply: format!("{first}\n\n---\n\n{reply}") });
                }
                (Err(problem), None) => {
                    (prompt, first_reply) = (prompt::correction(document, &problem), Some(reply))
                }
            }
        }
    }

    /// The clock stops while a request waits for a person.
    async fn follow(
        &self,
        Started { mut status, mut ended, .. }: Started,
        job: Option<Job<'_>>,
    ) -> Result<std::result::Result<Ended, Halt>> {
        let limit = self.time_limit(job);
        let (mut left, mut is_waiting) = (limit, false);
        loop {
            let since = Instant::now();
            tokio::select! {
                biased;
                ended = &mut ended => return Ok(answered(ended.map_err(gone)?)),
                () = self.cancel.cancelled() => return Ok(Err(Halt::Stopped)),
                () = sleep(left), if !is_waiting => {
                    let message = format!("It did not finish in {} seconds. Retry it, or raise `timeout_seconds`.", limit.as_secs());
                    return Ok(Err(Halt::Failed(Rejection::new(FailureClass::Limit, message))));
                }
                changed = status.changed() => changed.map_err(gone)?,
            }

            if !is_waiting {
                left = left.saturating_sub(since.elapsed());
            }
            let now_waiting = *status.borrow_and_update() == SessionStatus::Waiting;
            if let Some(job) = job.filter(|_| now_waiting != is_waiting) {
                self.report(job.input(if now_waiting { Evidence::Blocked } else { Evidence::Unblocked }))
                    .await?;
            }
            is_waiting = now_waiting;
        }
    }
}

fn answered(ended: Ended) -> std::result::Result<Ended, Halt> {
    match (ended.turn.outcome, &ended.turn.failure) {
        (Some(Outcome::Completed), _) => Ok(ended),
        (_, None) => Err(Halt::Stopped),
        (_, Some(failure)) => {
            let class = match failure.cause {
                Cause::RateLimit | Cause::UsageLimit => FailureClass::Limit,
                Cause::Stalled => FailureClass::Stalled,
                _ => FailureClass::Infrastructure,
            };
            Err(Halt::Failed(Rejection::new(class, failure.message.clone())))
        }
    }
}

impl From<Halt> for Evidence {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Stopped => Self::Stopped,
            Halt::Failed(rejection) => Self::Rejected(rejection),
        }
    }
}
