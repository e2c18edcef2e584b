//! Sessions. Each has an actor that owns its transcript, its engine's process and its pending requests.

mod actor;
mod brief;
mod engine;
mod requests;
mod transcript;
mod turn;

use std::sync::Arc;

use tokio::sync::{broadcast, oneshot, watch};
use troupe_protocol::method::{SessionCreate, SessionUpdate};
use troupe_protocol::{
    Access, Answer, Approval, EngineId, Event, Page, Project, RequestId, Result, Role, Session, SessionId,
    SessionStatus, Turn,
};
use troupe_store::{Change, Setup};

pub use transcript::recover;

use crate::engines::kind_of;
use crate::registry::{Address, Reply};
use crate::{Frame, Host, new_id, now};

pub enum Message {
    Send {
        prompt: String,
        by: Prompter,
        reply: Reply<Started>,
    },
    /// Answered once no turn runs.
    Stop(Reply<()>),
    /// Ends the engine's process now, instead of after some idle minutes.
    Release(Reply<()>),
    Answer {
        request: RequestId,
        answer: Answer,
        reply: Reply<()>,
    },
    Update(SessionUpdate, Reply<Session>),
    Page {
        before: Option<u32>,
        reply: Reply<Page>,
    },
    /// The last page and the stream that follows it, with nothing between the two.
    Watch(Reply<(Frame, broadcast::Receiver<Frame>)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Prompter {
    Person,
    Run,
}

pub struct Started {
    pub turn: Turn,
    pub status: watch::Receiver<SessionStatus>,
    pub ended: oneshot::Receiver<Ended>,
}

pub struct Ended {
    pub turn: Turn,
    /// The engine's last message.
    pub answer: String,
    /// A person denied one of its requests.
    pub was_denied: bool,
}

/// A session that is not stored yet.
pub struct NewSession {
    pub session: Session,
    pub setup: Setup,
}

impl NewSession {
    /// `default_engine` is what an unbound role uses: its model is given to that engine only.
    pub fn new(
        project: &std::path::Path,
        engine: EngineId,
        role: Option<&Role>,
        default_engine: &EngineId,
    ) -> Self {
        let tuned = role.filter(|role| *role.engine.as_ref().unwrap_or(default_engine) == engine);
        let session = Session {
            id: SessionId(new_id(SessionId::PREFIX)),
            project: project.to_owned(),
            engine,
            title: String::new(),
            role: role.map(|role| role.name.clone()),
            model: tuned.and_then(|role| role.model.clone()),
            access: role.map_or(Access::Write, |role| role.access),
            approval: Approval::Ask,
            workdir: project.to_owned(),
            run: None,
            parent: None,
            status: SessionStatus::Idle,
            outcome: None,
            created_at: now(),
            updated_at: now(),
        };
        let instructions = role.map(|role| role.prompt.clone()).filter(|prompt| !prompt.is_empty());
        let effort = tuned.and_then(|role| role.effort.clone());
        Self { session, setup: Setup { instructions, effort, ..Setup::default() } }
    }
}

impl Host {
    pub(crate) async fn session(self: &Arc<Self>, id: &SessionId) -> Result<Address<Message>> {
        self.sessions.address(id, |mailbox| actor::start(self.clone(), id, mailbox)).await
    }

    pub(crate) async fn create_session(&self, params: SessionCreate) -> Result<Session> {
        let named = params.engine.as_ref().map(kind_of).transpose()?.map(|kind| kind.id());
        let config = self.config()?;
        let Project { path, .. } = self.use_project(&params.project).await?;
        let role = match &params.role {
            Some(name) => Some(self.roles(&config, Some(&path))?.get(name)?.clone()),
            None => None,
        };
        if let Some(parent) = &params.parent {
            self.store.session(parent).await?;
        }

        let mut new = self.session_for(&config, &path, named, role.as_ref()).await;
        new.session.approval = params.approval.unwrap_or(Approval::Ask);
        new.session.parent = params.parent;
        self.store_session(new).await
    }

    /// On the named engine, or else the role's, or else the default one.
    pub(crate) async fn session_for(
        &self,
        config: &crate::Config,
        project: &std::path::Path,
        named: Option<EngineId>,
        role: Option<&Role>,
    ) -> NewSession {
        let bound = role.and_then(|role| role.engine.clone());
        let is_tuned = role.is_some_and(|role| role.model.is_some() || role.effort.is_some());
        // Finding the default engine starts processes, so it is done only where it makes a difference.
        let usual = match (bound, &named) {
            (Some(bound), _) => bound,
            (None, Some(named)) if !is_tuned => named.clone(),
            (None, _) => self.default_engine(config).await,
        };
        NewSession::new(project, named.unwrap_or_else(|| usual.clone()), role, &usual)
    }

    pub(crate) async fn store_session(&self, NewSession { session, setup }: NewSession) -> Result<Session> {
        self.store.commit(vec![Change::Session(Box::new(session.clone()), setup)]).await?;
        self.announce_session(&session);
        Ok(session)
    }

    fn announce_session(&self, session: &Session) {
        if session.run.is_none() {
            self.overview.announce(Some(&session.project), &Event::Session { session: session.clone() });
        }
    }
}
