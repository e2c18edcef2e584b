//! The life of a turn. However it goes, it ends exactly once, in `end_turn`.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;
use troupe_engines::{Command, Prompt, TurnEnd, Update};
use troupe_git::Fingerprint;
use troupe_protocol::{
    Ability, Access, Cause, Context, ErrorCode, Event, Failure, ItemBody, Notice, Outcome, Result, Turn,
    Usage,
};

use super::actor::Actor;
use super::engine::{Engine, Prepared};
use super::{Ended, Prompter, Started, Typed};
use crate::activity::Busy;
use crate::engines::as_failure;
use crate::registry::{Reply, respond};
use crate::{now, title_of};

/// How long an engine has to honour Stop before its process is ended.
const STOP_GRACE: Duration = Duration::from_millis(1400);

pub struct Running {
    prompt: Prompt,
    /// The queued follow-up that the engine has been asked to take in.
    pub steering: Option<String>,
    answer: String,
    stall_limit: Duration,
    tripwire: Option<Fingerprint>,
    pub was_denied: bool,
    pub stop_by: Option<Instant>,
    stoppers: Vec<Reply<()>>,
    ended: oneshot::Sender<Ended>,
    _busy: Busy,
}

impl Actor {
    pub fn ensure_prompter(&self, by: Prompter) -> Result<()> {
        match &self.transcript.session.run {
            Some(run) if by == Prompter::Person => Err(ErrorCode::WrongState.because(format!(
                "Run {run} drives this session. Retry its task there, or hand the session off."
            ))),
            _ => Ok(()),
        }
    }

    pub fn ensure_free(&self, by: Prompter) -> Result<()> {
        self.ensure_prompter(by)?;
        let busy = format!(
            "Session {} is in a turn. Wait for it, stop it, or queue a follow-up.",
            self.transcript.session.id
        );
        self.turn.as_ref().map_or(Ok(()), |_| Err(ErrorCode::WrongState.because(busy)))
    }

    /// The prompt as an engine takes it, or why this one cannot.
    pub async fn load(&mut self, Typed { text, images }: &Typed) -> Result<Prompt> {
        if text.trim().is_empty() && images.is_empty() {
            return Err(ErrorCode::InvalidInput.because("The prompt is empty."));
        }
        let mut prompt = Prompt::from(text.as_str());
        if !images.is_empty() {
            let engine = self.host.config()?.engine(&self.transcript.session.engine)?;
            if !engine.kind.can(Ability::Images) {
                return Err(ErrorCode::InvalidInput.because(format!("{} takes no images.", engine.name())));
            }
            prompt.images =
                futures_util::future::try_join_all(images.iter().map(|id| self.host.image(id))).await?;
        }
        Ok(prompt)
    }

    pub async fn begin_turn(&mut self, typed: Typed, by: Prompter) -> Result<Started> {
        self.ensure_free(by)?;
        let prompt = self.load(&typed).await?;
        let tripwire = self.set_tripwire().await;

        let number = self.transcript.last_turn.as_ref().map_or(1, |turn| turn.number + 1);
        let turn =
            Turn { number, started_at: now(), ended_at: None, outcome: None, failure: None, usage: None };
        self.transcript.set_turn(turn.clone());
        self.transcript.tell(|session| Event::Turn { session, turn: turn.clone() });
        self.transcript.add_with_images(ItemBody::User, &typed.text, typed.images);
        if self.transcript.session.title.is_empty() {
            self.transcript.session.title = title_of(&typed.text);
        }

        let (ended, on_end) = oneshot::channel();
        let _busy = self.host.activity.begin();
        let (answer, stoppers) = Default::default();
        self.turn = Some(Running {
            prompt: prompt.clone(),
            steering: None,
            answer,
            stall_limit: self.host.config_in_force().unwrap_or_default().stall_limit(),
            tripwire,
            was_denied: false,
            stop_by: None,
            stoppers,
            ended,
            _busy,
        });
        self.last_progress = Instant::now();
        self.refresh_status();
        if let Err(error) = self.transcript.save().await {
            self.end_turn(Outcome::Failed, Some(as_failure(error.clone())), None).await;
            return Err(error);
        }
        self.announce();

        match self.engine {
            Engine::On(_) => self.engine.send(Command::Prompt(prompt)),
            _ => self.prepare_engine(),
        }
        Ok(Started { turn, status: self.status.subscribe(), ended: on_end })
    }

    pub fn prepare_engine(&mut self) {
        self.engine = Engine::prepare(
            self.host.clone(),
            self.transcript.session.clone(),
            self.transcript.setup.clone(),
        );
    }

    pub async fn launch(&mut self, prepared: Result<Prepared>) {
        let (process, brief) = match prepared {
            Ok(Prepared::Started { process, brief }) => (process, brief),
            Ok(Prepared::Unguarded { engine }) => {
                self.engine = Engine::Off;
                return self.ask_to_run_unguarded(&engine);
            }
            Err(error) => return self.abandon_turn(Outcome::Failed, Some(as_failure(error))).await,
        };
        (self.engine, self.last_progress) = (Engine::On(process), Instant::now());

        let Some(mut prompt) = self.turn.as_ref().map(|turn| turn.prompt.clone()) else { return };
        if let Some(brief) = brief {
            self.transcript.add(ItemBody::Notice { notice: Notice::Brief }, &brief);
            prompt.text = format!("{brief}\n\n# The new request\n\n{}", prompt.text);
        }
        self.engine.send(Command::Prompt(prompt));
    }

    pub async fn update(&mut self, update: Update) {
        // An engine can retry an unreachable provider for ever, so that is no progress.
        if !matches!(update, Update::Open { body: ItemBody::Notice { .. }, .. } | Update::Close { .. }) {
            self.last_progress = Instant::now();
        }
        match update {
            Update::Resumable(id) => {
                (self.transcript.setup.resume, self.transcript.setup.fork) = (Some(id), None);
                self.save().await;
            }
            Update::Catalog(catalog) => {
                let session = &self.transcript.session;
                if session.run.is_none() && session.access == Access::Write {
                    self.host.keep_catalog(&session.engine, &session.project, catalog);
                }
            }
            Update::Mode(mode) => {
                self.transcript.session.tuning.mode = mode;
                self.announce();
            }
            Update::Context(context) => {
                let window =
                    context.window.or(self.transcript.session.context.and_then(|known| known.window));
                self.transcript.session.context = Some(Context { window, ..context });
                self.announce();
            }
            Update::Limits(limits) => {
                self.host.overview.report_limits(&self.transcript.session.engine, limits)
            }
            Update::Steered => self.steered(),
            Update::Open { item, parent, body } => match self.items.get(&item) {
                Some(position) => self.transcript.replace_body(*position, body),
                None => {
                    let parent = parent.and_then(|parent| self.items.get(&parent).copied());
                    self.items.insert(item, self.transcript.open(body, parent, ""));
                }
            },
            Update::Delta { item, text } => {
                if let Some(position) = self.items.get(&item) {
                    self.transcript.append(*position, &text);
                }
            }
            Update::Close { item, body, text } => {
                if let Some(position) = self.items.remove(&item) {
                    if matches!(body, Some(ItemBody::Tool { .. })) {
                        self.last_progress = Instant::now();
                    }
                    self.close_item(position, body, text.as_deref());
                }
            }
            Update::Drop { item } => {
                if let Some(position) = self.items.remove(&item) {
                    self.transcript.drop_item(position);
                }
            }
            Update::Ask { ask, content, .. } => self.ask(ask, content).await,
            Update::Withdraw { ask } => self.withdraw(|key| key == Some(&ask)),
            Update::TurnEnded { end, usage } => match end {
                TurnEnd::Completed => {
                    let was_stopped = self.is_stopping();
                    self.end_turn(Outcome::Completed, None, usage).await;
                    if !was_stopped {
                        self.send_queued().await;
                    }
                }
                TurnEnd::Failed(failure) if !self.is_stopping() => {
                    // A process keeps the credentials that it started with, so the next turn gets a new one.
                    if matches!(failure.cause, Cause::Auth | Cause::SignedOut) {
                        self.engine.stop().await;
                    }
                    self.end_turn(Outcome::Failed, Some(failure), usage).await;
                }
                TurnEnd::Failed(_) | TurnEnd::Interrupted => {
                    self.end_turn(Outcome::Cancelled, None, usage).await
                }
            },
            Update::Exited(_) if self.is_stopping() => self.abandon_turn(Outcome::Cancelled, None).await,
            Update::Exited(failure)
                if failure.cause == Cause::Resume && self.transcript.setup.resume.is_some() =>
            {
                self.engine.stop().await;
                self.transcript.setup.resume = None;
                if self.turn.is_none() {
                    return;
                }
                let warning = "The engine no longer has this conversation, so it goes on from a brief of it.";
                self.transcript.add(ItemBody::Notice { notice: Notice::Warning }, warning);
                self.prepare_engine();
            }
            Update::Exited(failure) => self.abandon_turn(Outcome::Failed, Some(failure)).await,
        }
    }

    pub async fn stop_turn(&mut self, reply: Reply<()>) {
        let Some(turn) = &mut self.turn else { return respond(reply, Ok(())) };
        turn.stoppers.push(reply);
        if !matches!(self.engine, Engine::On(_)) {
            return self.abandon_turn(Outcome::Cancelled, None).await;
        }
        if turn.stop_by.is_none() {
            turn.stop_by = Some(Instant::now() + STOP_GRACE);
            self.engine.send(Command::Interrupt);
        }
    }

    /// When to end a turn that the engine does not end.
    pub fn turn_deadline(&self) -> Option<Instant> {
        let may_be_silent = || {
            !matches!(self.engine, Engine::On(_))
                || !self.pending.is_empty()
                || self.transcript.has_running_tool()
        };
        let turn = self.turn.as_ref()?;
        turn.stop_by.or_else(|| (!may_be_silent()).then(|| self.last_progress + turn.stall_limit))
    }

    pub async fn give_up(&mut self) {
        let Some(turn) = self.turn.as_ref().filter(|turn| turn.stop_by.is_none()) else {
            return self.abandon_turn(Outcome::Cancelled, None).await;
        };
        let seconds = turn.stall_limit.as_secs();
        let message = format!(
            "The engine made no progress for {seconds} seconds. Check the network, and send the prompt again."
        );
        self.abandon_turn(Outcome::Failed, Some(Failure::new(Cause::Stalled, message))).await;
    }

    /// Ends the engine's process, and with it the turn if there is one.
    pub async fn abandon_turn(&mut self, outcome: Outcome, failure: Option<Failure>) {
        self.engine.stop().await;
        self.end_turn(outcome, failure, None).await;
    }

    async fn end_turn(&mut self, outcome: Outcome, failure: Option<Failure>, usage: Option<Usage>) {
        self.withdraw(|_| true);
        self.items.clear();
        for position in self.transcript.open_positions() {
            self.close_item(position, None, None);
        }
        let (Some(running), Some(turn)) = (self.turn.take(), self.transcript.last_turn.clone()) else {
            if self.transcript.unsaved_since().is_some() {
                self.save().await;
            }
            return;
        };

        if let Some(before) = &running.tripwire {
            self.check_tripwire(before).await;
        }
        if let Some(failure) = &failure {
            tracing::warn!(session = %self.transcript.session.id, cause = ?failure.cause, "a turn failed");
            if matches!(failure.cause, Cause::Missing | Cause::Unusable | Cause::SignedOut | Cause::Auth) {
                self.host.forget_engine(&self.transcript.session.engine);
            }
        }
        let turn = Turn { ended_at: Some(now()), outcome: Some(outcome), failure, usage, ..turn };
        self.transcript.set_turn(turn.clone());
        self.last_progress = Instant::now();
        self.refresh_status();
        self.save().await;
        self.transcript.tell(|session| Event::Turn { session, turn: turn.clone() });
        self.announce();

        let _ = running.ended.send(Ended { turn, answer: running.answer, was_denied: running.was_denied });
        running.stoppers.into_iter().for_each(|stopper| respond(stopper, Ok(())));
    }

    fn close_item(&mut self, position: u32, body: Option<ItemBody>, text: Option<&str>) {
        let message =
            self.transcript.close(position, body, text).filter(|message| !message.trim().is_empty());
        if let (Some(message), Some(turn)) = (message, &mut self.turn) {
            turn.answer = message;
        }
    }

    fn is_stopping(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stop_by.is_some())
    }
}
