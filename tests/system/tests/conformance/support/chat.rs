//! One session, as a client sees it that applies the host's events.

use tokio::time::{Instant, timeout_at};
use troupe_client::Client;
use troupe_protocol::{
    Ability, Answer, Ask, Event, ItemBody, Outcome, Page, Request, Session, SessionId, Topic,
    method::{RequestAnswer, SessionGet, SessionSend, SessionStop, TopicWatch},
};
use troupe_stage::{INPUT_TOKENS, OUTPUT_TOKENS, Step, step};

use super::{PATIENCE, Played, Rig};

/// Prints its transcript when a test fails.
pub struct Chat<'a> {
    rig: &'a Rig,
    pub client: Client,
    pub id: SessionId,
    page: Page,
    /// The turn that the waits are about.
    turn: u32,
    calls_before: usize,
}

impl<'a> Chat<'a> {
    pub async fn watch(rig: &'a Rig, id: &SessionId) -> Self {
        let mut client = rig.connect().await;
        client.call(TopicWatch { topic: Topic::Session { session: id.clone() } }).await.unwrap();
        let Event::Page { page } = client.next_event().await.unwrap() else {
            panic!("a snapshot comes first")
        };
        let turn = page.turns.last().map_or(0, |turn| turn.number);
        Self { rig, client, id: id.clone(), page, turn, calls_before: 0 }
    }

    /// Adds the script, and gives the prompt that plays it.
    pub fn cue(&self, name: &str, steps: impl IntoIterator<Item = Step>) -> SessionSend {
        self.rig.stage.model.script(name, steps);
        SessionSend { session: self.id.clone(), prompt: format!("PLAY:{name}"), images: None }
    }

    pub async fn play(&mut self, name: &str, steps: impl IntoIterator<Item = Step>) {
        self.send(self.cue(name, steps)).await;
    }

    pub async fn send(&mut self, prompt: SessionSend) {
        self.calls_before = self.rig.stage.model.calls().len();
        self.turn = self.client.call(prompt).await.unwrap().number;
    }

    /// A turn that shows that the session works: the model's words are its whole answer.
    pub async fn say(&mut self, name: &str, words: &str) -> Played {
        self.play(name, [step().say(words)]).await;
        let played = self.complete().await;
        assert_eq!(played.answer(), words, "the answer is what the model said, once");
        played
    }

    /// Moves on to a turn that the host starts by itself.
    pub fn follow_next_turn(&mut self) {
        self.turn += 1;
    }

    pub async fn session(&mut self) -> Session {
        self.client.call(SessionGet { session: self.id.clone(), before: None }).await.unwrap().session
    }

    pub fn played(&self) -> Played {
        Played {
            turn: self.page.turns.iter().find(|turn| turn.number == self.turn).cloned(),
            items: self.page.items.iter().filter(|item| item.turn == self.turn).cloned().collect(),
        }
    }

    /// Waits until it holds, which it must before the turn is over.
    pub async fn until(&mut self, promise: &str, holds: impl Fn(&Played) -> bool) -> Played {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let played = self.played();
            if holds(&played) {
                return played;
            }
            assert!(played.outcome().is_none(), "The turn ended, and this was not kept: {promise}");
            let event = timeout_at(deadline, self.client.next_event()).await;
            self.apply(event.unwrap_or_else(|_| panic!("Not kept in {PATIENCE:?}: {promise}")).unwrap());
        }
    }

    pub async fn request(&mut self, promise: &str) -> Request {
        self.until(promise, |played| played.pending().is_some()).await.pending().unwrap().clone()
    }

    pub async fn answer(&mut self, request: &Request, answer: Answer) {
        self.client.call(RequestAnswer { request: request.id.clone(), answer }).await.unwrap();
        self.until("an answered request closes", |played| {
            played.pending().is_none_or(|other| other.id != request.id)
        })
        .await;
    }

    /// Waits for the end of the turn, however it ends. Each permission gets the answer; without one, none may come.
    pub async fn end(&mut self, answer: Option<Answer>) -> Played {
        loop {
            let played = self
                .until("the turn ends", |played| played.outcome().is_some() || played.pending().is_some())
                .await;
            match (played.pending(), &answer) {
                (None, _) => return played,
                (Some(request @ Request { ask: Ask::Permission { .. }, .. }), Some(answer)) => {
                    self.answer(request, answer.clone()).await
                }
                (Some(request), _) => panic!("Nothing more should be asked, but this is: {:?}", request.ask),
            }
        }
    }

    pub async fn complete(&mut self) -> Played {
        self.end(None).await.ended_as(Outcome::Completed)
    }

    pub async fn complete_with(&mut self, answer: Answer) -> Played {
        self.end(Some(answer)).await.ended_as(Outcome::Completed)
    }

    pub async fn stop(&mut self) -> Played {
        self.client.call(SessionStop { session: self.id.clone() }).await.unwrap();
        self.until("Stop ends the turn", |played| played.outcome().is_some()).await
    }

    /// Every call of the model uses the same, so the turn's usage follows from their number.
    pub fn assert_usage(&self) {
        let calls = (self.rig.stage.model.calls().len() - self.calls_before) as u64;
        let tokens = self.played().turn.unwrap().usage.map(|usage| (usage.input_tokens, usage.output_tokens));
        let expected = self.rig.can(Ability::Tokens).then_some((calls * INPUT_TOKENS, calls * OUTPUT_TOKENS));
        assert_eq!(
            tokens, expected,
            "usage is the sum over this turn's {calls} calls, cached input and reasoning included"
        );
    }

    fn apply(&mut self, event: Event) {
        let Page { items, turns, .. } = &mut self.page;
        match event {
            Event::Page { page } => self.page = page,
            Event::Item { item, .. } => match items.iter_mut().find(|old| old.position == item.position) {
                Some(old) => *old = item,
                None => items.push(item),
            },
            Event::Delta { position, text, .. } => {
                items
                    .iter_mut()
                    .find(|item| item.position == position)
                    .expect("a delta has its item")
                    .text += &text;
            }
            Event::Dropped { position, .. } => items.retain(|item| item.position != position),
            Event::Turn { turn, .. } => {
                let has_ended = turns.iter().any(|old| old.number == turn.number && old.outcome.is_some());
                assert!(!has_ended, "a turn ends once");
                turns.retain(|old| old.number != turn.number);
                turns.push(turn);
            }
            _ => {}
        }
    }
}

impl Drop for Chat<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        eprintln!("\nThe last turns of {}:", self.id);
        for turn in self.page.turns.iter().filter(|turn| turn.number + 1 >= self.turn) {
            eprintln!("turn {}: {:?} {:?} {:?}", turn.number, turn.outcome, turn.failure, turn.usage);
            for item in self.page.items.iter().filter(|item| item.turn == turn.number) {
                let body = match &item.body {
                    ItemBody::Request { request, resolution } => format!("{resolution:?} {:?}", request.ask),
                    body => format!("{body:?}"),
                };
                let parent = item.parent.map(|parent| format!(" (in {parent})")).unwrap_or_default();
                eprintln!("  {}{parent}: {body:.500} {:.300}", item.position, format!("{:?}", item.text));
            }
        }
        let calls = self.rig.stage.model.calls();
        let calls =
            calls.iter().map(|call| format!("{}/{}", call.script.as_deref().unwrap_or("-"), call.step));
        eprintln!("The model played: {}", calls.collect::<Vec<_>>().join(" "));
    }
}
