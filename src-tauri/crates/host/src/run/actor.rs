//! The loop of a run's actor: decide, log, announce, and then bring the effects in line with the run.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::{Id, JoinError, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use troupe_protocol::{Ask, ErrorCode, Event, Request, RequestId, Result, Run, RunId, RunStatus};
use troupe_workflow::run::{Effect, Input, RunEvent, apply, create, decide, wanted};

use super::Message;
use super::effects::{self, Context};
use super::folders::private_ref;
use crate::activity::Busy;
use crate::registry::respond;
use crate::{Host, internal, now, title_of};

const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
const STORAGE_PAUSE: Duration = Duration::from_secs(5);

pub struct Actor {
    pub host: Arc<Host>,
    pub run: Arc<Run>,
    states: watch::Sender<Arc<Run>>,
    effects: JoinSet<Input>,
    under_way: HashMap<Id, (Effect, CancellationToken)>,
    busy: Option<Busy>,
}

pub async fn start(host: Arc<Host>, id: &RunId, mailbox: mpsc::Receiver<Message>) -> Result<()> {
    let events = host.store.run_events::<RunEvent>(id).await?;
    let Some((at, RunEvent::Created(creation))) = events.first() else {
        return Err(ErrorCode::NotFound.because(format!("There is no run \"{id}\".")));
    };
    let mut run = create(creation, *at);
    events.iter().for_each(|(at, event)| apply(&mut run, event, *at));

    let run = Arc::new(run);
    let states = watch::Sender::new(run.clone());
    let mut actor = Actor {
        host: host.clone(),
        run,
        states,
        effects: JoinSet::new(),
        under_way: HashMap::new(),
        busy: None,
    };
    actor.announce(None);
    host.actors.spawn(actor.serve(mailbox));
    Ok(())
}

impl Actor {
    async fn serve(mut self, mut mailbox: mpsc::Receiver<Message>) {
        let host = self.host.clone();
        if self.run.status == RunStatus::Running {
            self.move_branch(&self.run).await;
        }
        loop {
            self.reconcile();
            if self.run.stopping && self.under_way.is_empty() {
                self.insist(Input::Quiet).await;
            }
            tokio::select! {
                // First, so that a turn which the host's own stop interrupts is not taken for a failure.
                biased;
                () = host.stopping.cancelled() => return,
                Some(message) = mailbox.recv() => self.receive(message).await,
                Some(ended) = self.effects.join_next_with_id() => self.effect_ended(ended).await,
                () = sleep(IDLE_LIMIT), if self.under_way.is_empty() => {
                    if host.runs.retire(&self.run.id, &mailbox).await {
                        return;
                    }
                }
            }
        }
    }

    async fn receive(&mut self, message: Message) {
        match message {
            Message::Input(input, reply) => {
                respond(reply, self.input(*input).await.map(|()| self.run.clone()))
            }
            Message::Watch(reply) => respond(reply, Ok(self.states.subscribe())),
            Message::Merge(mode, reply) => respond(reply, self.merge(mode).await),
            Message::Cleanup(mode, reply) => respond(reply, self.cleanup(mode).await),
        }
    }

    pub async fn input(&mut self, input: Input) -> Result<()> {
        let (at, parallelism) = (now(), self.host.config_in_force().unwrap_or_default().parallelism());
        let events = decide(&self.run, input, parallelism, at)?;
        if events.is_empty() {
            return Ok(());
        }
        let mut run = Run::clone(&self.run);
        events.iter().for_each(|event| apply(&mut run, event, at));
        self.host.log(&run, &events, at).await?;

        if run.tip != self.run.tip || run.started_at != self.run.started_at {
            self.move_branch(&run).await;
        }
        let before = std::mem::replace(&mut self.run, Arc::new(run));
        self.announce(Some(&before));
        Ok(())
    }

    /// For a result that cost time and tokens, and so waits for the disk instead of being dropped.
    async fn insist(&mut self, input: Input) {
        while let Err(error) = self.input(input.clone()).await {
            tracing::error!(run = %self.run.id, %error, "a result is not logged yet");
            if self.host.stopping.run_until_cancelled(sleep(STORAGE_PAUSE)).await.is_none() {
                return;
            }
        }
    }

    /// The log is what counts, and a merge takes the tip from there. The branch is for people to look at.
    async fn move_branch(&self, run: &Run) {
        let (kept, branch, tip) = (private_ref(run, "tip"), run.branch.clone(), run.tip.clone());
        let moving = self.host.in_repository(&run.project, move |git| {
            git.set_ref(&kept, &tip)?;
            git.advance_branch(&branch, &tip)
        });
        if let Err(error) = moving.await {
            tracing::warn!(run = %run.id, %error, "the run's branch was not moved");
        }
    }

    fn announce(&mut self, before: Option<&Run>) {
        let (run, overview) = (&self.run, &self.host.overview);
        let request = RequestId(run.id.0.clone());
        if run.status == RunStatus::Confirming && !run.stopping {
            overview.add_request(Request {
                id: request,
                project: run.project.clone(),
                session: run.planner.as_ref().and_then(|planner| planner.session.clone()),
                run: Some(run.id.clone()),
                engine: None,
                title: title_of(&run.plan.goal),
                created_at: now(),
                always: None,
                ask: Ask::Plan,
            });
        } else {
            overview.remove_request(&request);
        }

        if before.is_none_or(|before| before.headline() != run.headline()) {
            overview.announce(Some(&run.project), &Event::RunHeadline { run: run.headline() });
        }
        self.states.send_replace(run.clone());
        self.busy = run.status.is_active().then(|| self.host.activity.begin());
    }

    fn reconcile(&mut self) {
        let wanted = wanted(&self.run);
        for (_, cancel) in self.under_way.values().filter(|(effect, _)| !wanted.contains(effect)) {
            cancel.cancel();
        }
        for effect in wanted {
            if self.under_way.values().all(|(other, _)| *other != effect) {
                let cancel = CancellationToken::new();
                let context =
                    Context { host: self.host.clone(), run: self.run.clone(), cancel: cancel.clone() };
                let id = self.effects.spawn(effects::perform(context, effect.clone())).id();
                self.under_way.insert(id, (effect, cancel));
            }
        }
    }

    async fn effect_ended(&mut self, ended: std::result::Result<(Id, Input), JoinError>) {
        let id = ended.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
        let Some((effect, _)) = self.under_way.remove(&id).filter(|(_, cancel)| !cancel.is_cancelled())
        else {
            return;
        };
        let input = match ended {
            Ok((_, input)) => input,
            Err(panic) => effects::failed(&self.run, effect, internal(panic)),
        };
        self.insist(input).await;
    }
}
