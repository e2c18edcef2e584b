//! The loop of a session's actor: messages, its engine's updates, and its timers.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};
use troupe_engines::Key;
use troupe_protocol::method::SessionUpdate;
use troupe_protocol::{ErrorCode, Event, Outcome, Page, Result, Session, SessionId, SessionStatus};

use super::Message;
use super::engine::{Engine, Happening};
use super::requests::Pending;
use super::transcript::Transcript;
use super::turn::Running;
use crate::registry::respond;
use crate::{Host, frame, title_of};

const SAVE_WITHIN: Duration = Duration::from_secs(1);
const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);

pub struct Actor {
    pub host: Arc<Host>,
    pub transcript: Transcript,
    pub engine: Engine,
    pub turn: Option<Running>,
    /// The positions of the open items, by the driver's names for them.
    pub items: HashMap<Key, u32>,
    pub pending: Vec<Pending>,
    pub status: watch::Sender<SessionStatus>,
    pub last_progress: Instant,
}

pub async fn start(host: Arc<Host>, id: &SessionId, mailbox: mpsc::Receiver<Message>) -> Result<()> {
    let actor = Actor {
        transcript: Transcript::load(&host.store, id).await?,
        host: host.clone(),
        engine: Engine::Off,
        turn: None,
        items: HashMap::new(),
        pending: Vec::new(),
        status: watch::Sender::new(SessionStatus::Idle),
        last_progress: Instant::now(),
    };
    host.actors.spawn(actor.run(mailbox));
    Ok(())
}

impl Actor {
    async fn run(mut self, mut mailbox: mpsc::Receiver<Message>) {
        let host = self.host.clone();
        loop {
            let save_at = self.transcript.unsaved_since().map(|since| since + SAVE_WITHIN);
            let give_up_at = self.turn_deadline();
            let rest_at = self.turn.is_none().then(|| self.last_progress + IDLE_LIMIT);
            tokio::select! {
                biased;
                () = host.stopping.cancelled() => break,
                Some(message) = mailbox.recv() => self.receive(message).await,
                () = until(save_at) => self.save().await,
                () = until(give_up_at) => self.give_up().await,
                happening = self.engine.next() => match happening {
                    Happening::Prepared(prepared) => self.launch(*prepared).await,
                    Happening::Update(update) => self.update(*update).await,
                },
                () = until(rest_at) => {
                    self.release().await;
                    if host.sessions.retire(&self.transcript.session.id, &mailbox).await {
                        return;
                    }
                    self.last_progress = Instant::now();
                }
            }
        }
        self.abandon_turn(Outcome::Interrupted, None).await;
    }

    async fn receive(&mut self, message: Message) {
        match message {
            Message::Send { typed, by, reply } => respond(reply, self.begin_turn(typed, by).await),
            Message::FollowUp { typed, urgency, reply } => {
                respond(reply, self.follow_up(typed, urgency).await)
            }
            Message::Unqueue(id, reply) => respond(reply, self.unqueue(&id).await),
            Message::Fork(reply) => respond(reply, self.fork().await),
            Message::Export(reply) => respond(reply, self.export().await),
            Message::Stop(reply) => self.stop_turn(reply).await,
            Message::Release(reply) => {
                self.release().await;
                respond(reply, Ok(()));
            }
            Message::Answer { request, answer, reply } => respond(reply, self.answer(&request, answer).await),
            Message::Update(update, reply) => respond(reply, self.change(update).await),
            Message::Page { before, reply } => respond(reply, self.page(before).await),
            Message::Watch(reply) => {
                let page = self.page(None).await;
                respond(reply, page.map(|page| (frame(&Event::Page { page }), self.transcript.watch())));
            }
        }
    }

    pub async fn release(&mut self) {
        self.abandon_turn(Outcome::Cancelled, None).await;
    }

    async fn page(&mut self, before: Option<u32>) -> Result<Page> {
        if self.transcript.unsaved_since().is_some() {
            self.transcript.save().await?;
        }
        self.host.store.page(self.transcript.session.clone(), before).await
    }

    async fn change(
        &mut self,
        SessionUpdate { title, approval, tuning, .. }: SessionUpdate,
    ) -> Result<Session> {
        let session = &self.transcript.session;
        let wanted = (approval.unwrap_or(session.approval), tuning.unwrap_or_else(|| session.tuning.clone()));
        if wanted != (session.approval, session.tuning.clone()) {
            self.ensure_free(super::Prompter::Person)?;
            self.host.ensure_mode_exists(session, &wanted.1).await?;
            // Both are set when the engine starts, which it does again at the next prompt.
            self.release().await;
            (self.transcript.session.approval, self.transcript.session.tuning) = wanted;
        }
        if let Some(title) = title {
            if title.trim().is_empty() {
                return Err(ErrorCode::InvalidInput.because("A title cannot be empty."));
            }
            self.transcript.session.title = title_of(&title);
        }
        self.transcript.save().await?;
        self.announce();
        Ok(self.transcript.session.clone())
    }

    /// A failure is tried again within a second, so it is only logged.
    pub async fn save(&mut self) {
        if let Err(error) = self.transcript.save().await {
            tracing::error!(session = %self.transcript.session.id, %error, "the transcript is not saved yet");
        }
    }

    pub fn refresh_status(&mut self) {
        self.transcript.session.status = match &self.turn {
            _ if !self.pending.is_empty() => SessionStatus::Waiting,
            Some(_) => SessionStatus::Running,
            None => SessionStatus::Idle,
        };
    }

    pub fn announce(&self) {
        let session = &self.transcript.session;
        self.status.send_replace(session.status);
        self.transcript.tell(|_| Event::Session { session: session.clone() });
        self.host.announce_session(session);
    }
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
