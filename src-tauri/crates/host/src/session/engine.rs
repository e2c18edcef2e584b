//! A session's engine: off, being prepared, or running.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use troupe_engines::{Command, Driver, Launch, Update};
use troupe_protocol::rpc::{SESSION_TOKEN_VARIABLE, URL_VARIABLE};
use troupe_protocol::{Access, Cause, ErrorCode, Failure, Result, Session};
use troupe_store::Setup;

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
    pub is_fenced: bool,
    _token: SessionToken,
}

pub struct Prepared {
    pub process: Process,
    /// What an engine that starts without its own memory must be told first.
    pub brief: Option<String>,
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
    let brief = async {
        match setup.resume {
            Some(_) => Ok(None),
            None => brief::of(&host, &session).await,
        }
    };
    let (engine, fence, brief) = tokio::try_join!(host.ready_engine(&session.engine), fence, brief)?;

    let (token, is_fenced) = (host.auth.session_token(), fence.is_some());
    let launch = Launch {
        workdir: session.workdir,
        resume: setup.resume,
        instructions: setup.instructions,
        model: session.model,
        effort: setup.effort,
        access: session.access,
        approval: session.approval,
        fence,
        environment: vec![
            (SESSION_TOKEN_VARIABLE.to_owned(), token.secret.clone()),
            (URL_VARIABLE.to_owned(), host.url.clone()),
        ],
    };
    let driver = troupe_engines::start(
        engine.kind,
        engine.program,
        &engine.settings,
        host.environment().await,
        launch,
    );
    Ok(Prepared { process: Process { driver, is_fenced, _token: token }, brief })
}
