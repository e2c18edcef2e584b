//! Sessions. Each has an actor that owns its transcript, its engine's process and its pending requests.

mod actor;
mod branching;
mod brief;
mod engine;
mod queue;
mod requests;
mod transcript;
mod tripwire;
mod turn;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::{broadcast, oneshot, watch};
use troupe_protocol::method::{NativeCommand, SessionCreate, SessionUpdate};
use troupe_protocol::{
    Ability, Access, Answer, Approval, EngineId, ErrorCode, Event, ImageId, PLAN_MODE, Page, Project,
    RequestId, Result, Role, Session, SessionId, SessionStatus, Tuning, Turn,
};
use troupe_store::{Change, Setup};

pub use queue::Urgency;
pub use transcript::{recover, store_past};

use crate::registry::{Address, Reply};
use crate::{Frame, Host, new_id, now};

pub enum Message {
    Send {
        typed: Typed,
        by: Prompter,
        reply: Reply<Started>,
    },
    FollowUp {
        typed: Typed,
        urgency: Urgency,
        reply: Reply<()>,
    },
    Unqueue(String, Reply<()>),
    Fork(Reply<Session>),
    Export(Reply<NativeCommand>),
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

pub struct Typed {
    pub text: String,
    pub images: Vec<ImageId>,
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
    pub fn new(project: &Path, engine: EngineId) -> Self {
        let session = Session {
            id: SessionId(new_id(SessionId::PREFIX)),
            project: project.to_owned(),
            engine,
            title: String::new(),
            role: None,
            tuning: Tuning::default(),
            access: Access::Write,
            approval: Approval::Ask,
            workdir: project.to_owned(),
            run: None,
            parent: None,
            is_fork: false,
            status: SessionStatus::Idle,
            outcome: None,
            queue: Vec::new(),
            context: None,
            created_at: now(),
            updated_at: now(),
        };
        Self { session, setup: Setup::default() }
    }
}

impl Host {
    pub(crate) async fn session(self: &Arc<Self>, id: &SessionId) -> Result<Address<Message>> {
        self.sessions.address(id, |mailbox| actor::start(self.clone(), id, mailbox)).await
    }

    pub(crate) async fn create_session(&self, params: SessionCreate) -> Result<Session> {
        let config = self.config()?;
        let named =
            params.engine.as_ref().map(|id| config.engine(id)).transpose()?.map(|engine| engine.profile.id);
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
        if let Some(Tuning { model, effort, mode }) = params.tuning {
            let own = new.session.tuning;
            new.session.tuning = Tuning { model: model.or(own.model), effort: effort.or(own.effort), mode };
        }
        self.ensure_mode_exists(&new.session, &new.session.tuning).await?;
        self.store_session(new).await
    }

    /// On the named engine, or else the role's, or else the default one.
    pub(crate) async fn session_for(
        &self,
        config: &crate::Config,
        project: &Path,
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
        let mut new = NewSession::new(project, named.unwrap_or_else(|| usual.clone()));
        if let Some(role) = role {
            (new.session.role, new.session.access) = (Some(role.name.clone()), role.access);
            new.setup.instructions = Some(role.prompt.clone()).filter(|prompt| !prompt.is_empty());
            // A model belongs to its engine.
            if new.session.engine == usual {
                new.session.tuning =
                    Tuning { model: role.model.clone(), effort: role.effort.clone(), mode: None };
            }
        }
        new
    }

    pub(crate) async fn store_session(&self, NewSession { session, setup }: NewSession) -> Result<Session> {
        self.store.commit(vec![Change::Session(Box::new(session.clone()), Box::new(setup))]).await?;
        self.announce_session(&session);
        Ok(session)
    }

    pub(crate) fn announce_session(&self, session: &Session) {
        if session.run.is_none() {
            self.overview.announce(Some(&session.project), &Event::Session { session: session.clone() });
        }
    }
}

impl Host {
    /// Somebody who asks for plan mode counts on it, so neither an engine without it nor a slip of the finger
    /// may quietly go ahead in the ordinary one.
    async fn ensure_mode_exists(&self, session: &Session, tuning: &Tuning) -> Result<()> {
        let Some(mode) = &tuning.mode else { return Ok(()) };
        let engine = self.config()?.engine(&session.engine)?;
        let known: Vec<String> = match mode == PLAN_MODE && engine.kind.can(Ability::PlanMode) {
            true => return Ok(()),
            false => self
                .catalog(&session.engine, &session.project)
                .await?
                .modes
                .into_iter()
                .map(|mode| mode.id)
                .collect(),
        };
        if known.contains(mode) {
            return Ok(());
        }
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Err(ErrorCode::InvalidInput
            .because(format!("{} has no mode \"{mode}\". Its modes: {known}.", engine.name())))
    }
}
