//! A session's engine: off, being prepared, or running.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use troupe_engines::{Command, Driver, Kind, Launch, Update};
use troupe_protocol::rpc::{SESSION_TOKEN_VARIABLE, URL_VARIABLE};
use troupe_protocol::{Ability, Access, Approval, Cause, ErrorCode, Failure, Result, Rule, Session};
use troupe_store::{ForkPoint, Setup};
use troupe_workflow::approval::level_for_unfenced_task;

use super::brief;
use crate::Host;
use crate::auth::SessionToken;

pub enum Engine {
    Off,
    /// Polled by the actor's loop, which meanwhile still answers Stop.
    Preparing(std::sync::Mutex<BoxFuture<'static, Result<Prepared>>>),
    On(Process),
}

pub struct Process {
    driver: Driver,
    pub kind: Kind,
    pub is_fenced: bool,
    /// The level that holds for it, which may be below the session's.
    pub approval: Approval,
    _token: SessionToken,
}

pub enum Prepared {
    /// `brief` is what an engine that starts without its own memory must be told first.
    Started { process: Process, brief: Option<String> },
    /// Neither a fence nor the engine itself can keep it from changing the checkout.
    Unguarded { engine: String },
}

pub enum Happening {
    Prepared(Box<Result<Prepared>>),
    Update(Box<Update>),
}

impl Engine {
    pub fn prepare(host: Arc<Host>, session: Session, setup: Setup) -> Self {
        Self::Preparing(std::sync::Mutex::new(Box::pin(prepare(host, session, setup))))
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> Happening {
        match self {
            Self::Off => std::future::pending().await,
            Self::Preparing(preparing) => {
                let preparing = preparing.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
                Happening::Prepared(Box::new(preparing.await))
            }
            Self::On(process) => {
                let vanished = || {
                    Update::Exited(Failure::new(Cause::Crashed, "The engine ended. Send the prompt again."))
                };
                Happening::Update(Box::new(process.driver.next().await.unwrap_or_else(vanished)))
            }
        }
    }

    pub fn send(&self, command: Command) {
        if let Self::On(process) = self {
            process.driver.send(command);
        }
    }

    pub async fn stop(&mut self) {
        if let Self::On(process) = std::mem::replace(self, Self::Off) {
            process.driver.stop().await;
        }
    }
}

async fn prepare(host: Arc<Host>, session: Session, setup: Setup) -> Result<Prepared> {
    if !session.workdir.is_dir() {
        let folder = session.workdir.display();
        return Err(
            ErrorCode::NotFound.because(format!("The folder {folder} is gone. Put it back to go on here."))
        );
    }
    let fence = async {
        if session.access == Access::Write && session.run.is_none() {
            return Ok(None);
        }
        host.fence(&session.project, setup.worktree.as_deref().map(|path| (path, session.access))).await
    };
    let (engine, fence) = tokio::try_join!(host.ready_engine(&session.engine), fence)?;
    let (kind, is_fenced) = (engine.kind, fence.is_some());
    let holds_by_itself = match session.access {
        Access::ReadOnly => kind.can(Ability::ReadOnlyUnfenced),
        // No driver can keep the user's allow rules, hooks and MCP servers out of the checkout.
        Access::Write => session.run.is_none(),
    };
    if !is_fenced && !holds_by_itself && !setup.runs_unguarded {
        let consent = Rule::Unguarded { engine: session.engine.clone() };
        if !host.rules_of(&session).await.contains(&consent) {
            return Ok(Prepared::Unguarded { engine: engine.name });
        }
    }

    let can_resume = match &setup.fork {
        // An engine forks from the end of a conversation, which must still be where it was.
        Some(ForkPoint { session: original, turn }) => {
            kind.can(Ability::Fork)
                && host.store.last_turn(original).await?.is_some_and(|last| last.number == *turn)
        }
        None => true,
    };
    let resume = setup.resume.filter(|_| can_resume);
    let brief = if resume.is_some() { None } else { brief::of(&host, &session).await? };
    let approval = match session.run {
        Some(_) if !is_fenced => level_for_unfenced_task(session.approval),
        _ => session.approval,
    };

    let token = host.auth.session_token();
    let launch = Launch {
        workdir: session.workdir,
        fork: resume.is_some() && setup.fork.is_some(),
        resume,
        instructions: setup.instructions,
        tuning: session.tuning,
        access: session.access,
        approval,
        fence,
        environment: vec![
            (SESSION_TOKEN_VARIABLE.to_owned(), token.secret.clone()),
            (URL_VARIABLE.to_owned(), host.url.clone()),
        ],
    };
    let driver = host.start_engine(engine, launch).await;
    Ok(Prepared::Started { process: Process { driver, kind, is_fenced, approval, _token: token }, brief })
}
