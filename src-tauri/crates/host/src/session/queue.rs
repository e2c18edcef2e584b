//! Prompts that arrive during a turn. One that steers also waits in the queue until the engine has taken it,
//! so it is stored, and is never lost to the turn's end.

use troupe_engines::Command;
use troupe_protocol::{Ability, ErrorCode, ItemBody, Queued, Result};

use super::actor::Actor;
use super::engine::Engine;
use super::{Prompter, Typed};
use crate::new_id;

const LONGEST_QUEUE: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    AfterTheTurn,
    Steer,
}

impl Actor {
    pub async fn follow_up(&mut self, typed: Typed, urgency: Urgency) -> Result<()> {
        if self.turn.is_none() {
            return self.begin_turn(typed, Prompter::Person).await.map(drop);
        }
        self.ensure_prompter(Prompter::Person)?;
        let prompt = self.load(&typed).await?;
        if self.transcript.session.queue.len() >= LONGEST_QUEUE {
            return Err(
                ErrorCode::WrongState.because(format!("{LONGEST_QUEUE} follow-ups are queued already."))
            );
        }

        let id = new_id("f-");
        self.transcript.session.queue.push(Queued {
            id: id.clone(),
            prompt: typed.text,
            images: typed.images,
        });
        self.save().await;
        self.announce();

        let can_steer = matches!(&self.engine, Engine::On(process) if process.kind.can(Ability::Steering));
        if let Some(turn) =
            self.turn.as_mut().filter(|turn| turn.steering.is_none() && turn.stop_by.is_none())
            && can_steer
            && urgency == Urgency::Steer
        {
            turn.steering = Some(id);
            self.engine.send(Command::Steer(prompt));
        }
        Ok(())
    }

    pub fn steered(&mut self) {
        let id = self.turn.as_mut().and_then(|turn| turn.steering.take());
        if let Some(Queued { prompt, images, .. }) = id.and_then(|id| self.take_queued(&id)) {
            self.transcript.add_with_images(ItemBody::User, &prompt, images);
            self.announce();
        }
    }

    pub async fn unqueue(&mut self, id: &str) -> Result<()> {
        let is_steering = self.turn.as_ref().is_some_and(|turn| turn.steering.as_deref() == Some(id));
        if is_steering || self.take_queued(id).is_none() {
            return Err(ErrorCode::WrongState.because("That follow-up has already been sent."));
        }
        self.transcript.save().await?;
        self.announce();
        Ok(())
    }

    pub async fn send_queued(&mut self) {
        let Some(next) = self.transcript.session.queue.first().cloned().filter(|_| self.turn.is_none())
        else {
            return;
        };
        self.take_queued(&next.id);
        let typed = Typed { text: next.prompt.clone(), images: next.images.clone() };
        if let Err(error) = self.begin_turn(typed, Prompter::Person).await {
            tracing::error!(session = %self.transcript.session.id, %error, "a follow-up stays queued");
            self.transcript.session.queue.insert(0, next);
        }
    }

    fn take_queued(&mut self, id: &str) -> Option<Queued> {
        let queue = &mut self.transcript.session.queue;
        Some(queue.remove(queue.iter().position(|queued| queued.id == id)?))
    }
}
