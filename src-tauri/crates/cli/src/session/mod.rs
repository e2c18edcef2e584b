//! Commands about sessions: `chat`, and `show`, `wait` and `cancel` for a session.

mod live;
mod native;

use serde::Serialize;
use troupe_protocol::method::{
    ImagePut, RoleList, SessionCreate, SessionGet, SessionSend, SessionStop, SessionUpdate, TopicWatch,
};
use troupe_protocol::{
    Cause, EngineId, ErrorCode, Failure, Item, ItemBody, Outcome, Page, Result, Session, SessionId, Topic,
    Tuning, Turn,
};

use crate::Terminal;
use crate::arguments::Chat;
use crate::output::{Exit, Output, indented, progress, word};
use crate::requests::Desk;
use live::Live;

#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    session: Session,
    /// The last turn's answer.
    text: String,
    failure: Option<Failure>,
    items: Vec<Item>,
    turns: Vec<Turn>,
}

impl Terminal {
    pub async fn chat(&mut self, chat: &Chat, prompt: String) -> Result<Exit> {
        let mut images = Vec::new();
        for path in &chat.images {
            images.push(self.client.call(ImagePut { data: crate::input::image(path)? }).await?);
        }
        let id = self.session_for(chat).await?;
        self.client.call(SessionSend { session: id.clone(), prompt, images: Some(images) }).await?;
        if chat.start.detach {
            progress(&format!("Follow it with `troupe wait {id}`, or stop it with `troupe cancel {id}`."));
            let document = self.document(&id).await?;
            return Ok(self.output.result(&document, || id.to_string()));
        }

        let mut live = Live::new(self.output);
        tokio::select! {
            followed = self.follow_turn(&id, &mut live) => followed?,
            _ = tokio::signal::ctrl_c() => self.client.call(SessionStop { session: id.clone() }).await?,
        }
        self.conclude(&id, &live).await
    }

    pub async fn wait_for_session(&mut self, id: &SessionId) -> Result<Exit> {
        let mut live = Live::new(self.output);
        self.follow_turn(id, &mut live).await?;
        self.conclude(id, &live).await
    }

    pub async fn cancel_session(&mut self, id: &SessionId) -> Result<Exit> {
        self.client.call(SessionStop { session: id.clone() }).await?;
        let document = self.document(id).await?;
        self.output.result(&document, || format!("Session {id}: {}.", document.state()));
        Ok(document.exit())
    }

    pub async fn show_session(&mut self, id: &SessionId) -> Result<Exit> {
        let document = self.document(id).await?;
        Ok(self.output.result(&document, || {
            let Session { engine, title, .. } = &document.session;
            let entry = |item: &Item| match item.body {
                ItemBody::User => format!("\n> {}\n\n", item.text.trim().replace('\n', "\n> ")),
                ItemBody::Text => format!("{}\n", item.text.trim()),
                _ => live::activity(item).map(|line| line + "\n").unwrap_or_default(),
            };
            let failure =
                document.failure.as_ref().map(|failure| indented(&failure.message)).unwrap_or_default();
            let entries: String = document.items.iter().map(entry).collect();
            format!("{title}\nSession {id} on {engine}: {}\n{failure}{entries}", document.state())
        }))
    }

    async fn session_for(&mut self, chat: &Chat) -> Result<SessionId> {
        let (engine, approval) = (chat.engine.clone().map(EngineId), chat.start.approval());
        let mut create = SessionCreate {
            project: self.project.clone(),
            engine,
            role: chat.role.clone(),
            approval,
            tuning: Some(chat.tuning(Tuning::default())),
            parent: None,
        };

        if let Some(id) = chat.session.as_deref().map(SessionId::from) {
            let old = self.client.call(SessionGet { session: id.clone(), before: Some(0) }).await?.session;
            let keeps = |wanted: &Option<String>, has: &str| {
                wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(has))
            };
            let role = chat.role.as_deref().map(troupe_workflow::plan::role_name);
            if keeps(&chat.engine, old.engine.as_str())
                && keeps(&role, old.role.as_deref().unwrap_or_default())
            {
                let tuning = Some(chat.tuning(old.tuning.clone())).filter(|tuning| *tuning != old.tuning);
                if approval.is_some() || tuning.is_some() {
                    self.client
                        .call(SessionUpdate { session: id.clone(), title: None, approval, tuning })
                        .await?;
                }
                return Ok(id);
            }
            let roles = self.client.call(RoleList { project: Some(old.project.clone()) }).await?.roles;
            let is_bound =
                roles.iter().any(|known| Some(&known.name) == role.as_ref() && known.engine.is_some());
            create.engine = create.engine.or((!is_bound).then_some(old.engine));
            (create.project, create.role, create.parent) = (old.project, role.or(old.role), Some(id));
        }
        Ok(self.client.call(create).await?.id)
    }

    async fn follow_turn(&mut self, id: &SessionId, live: &mut Live) -> Result<()> {
        self.client.call(TopicWatch { topic: Topic::Session { session: id.clone() } }).await?;
        let mut desk = Desk::default();
        while !live.has_ended() {
            live.take(self.attend(&mut desk).await?);
            desk.show(live.requests());
        }
        Ok(())
    }

    async fn conclude(&mut self, id: &SessionId, live: &Live) -> Result<Exit> {
        let document = self.document(id).await?;
        if let Some(Failure { cause, message }) = &document.failure {
            let blocked = match cause {
                Cause::Missing => Some(ErrorCode::EngineMissing),
                Cause::SignedOut => Some(ErrorCode::EngineSignedOut),
                Cause::Unusable => Some(ErrorCode::EngineUnusable),
                _ => None,
            };
            let message = format!("{message} Your prompt is kept: `troupe show {id}`.");
            match blocked {
                Some(code) => return Err(code.because(message)),
                None => progress(&format!("error: {message}")),
            }
        }

        self.output
            .result(&document, || if live.is_streaming() { String::new() } else { document.text.clone() });
        if self.output == Output::Text {
            progress(&format!("[{}; continue with `troupe chat --session {id}`]", document.state()));
        }
        Ok(document.exit())
    }

    async fn document(&mut self, id: &SessionId) -> Result<Document> {
        let mut pages: Vec<Page> = Vec::new();
        while pages.last().is_none_or(|page| page.has_older) {
            let before = pages.last().and_then(|page| page.items.first()).map(|item| item.position);
            pages.push(self.client.call(SessionGet { session: id.clone(), before }).await?);
        }
        let session = pages[0].session.clone();
        let (mut items, mut turns) = (Vec::new(), Vec::new());
        for page in pages.into_iter().rev() {
            items.extend(page.items);
            turns.extend(page.turns);
        }
        turns.dedup_by_key(|turn| turn.number);

        let failure = turns.last().and_then(|turn| turn.failure.clone());
        let last_turn =
            items.iter().rev().take_while(|item| turns.last().is_some_and(|turn| turn.number == item.turn));
        let mut messages = last_turn
            .filter(|item| item.body == ItemBody::Text && item.parent.is_none() && failure.is_none());
        let text = messages.next().map(|item| item.text.clone()).unwrap_or_default();
        Ok(Document { session, text, failure, items, turns })
    }
}

impl Chat {
    fn tuning(&self, old: Tuning) -> Tuning {
        let chosen = |new: &Option<String>, old| new.clone().or(old).filter(|choice| choice != "default");
        Tuning {
            model: chosen(&self.model, old.model),
            effort: chosen(&self.effort, old.effort),
            mode: chosen(&self.mode, old.mode),
        }
    }
}

impl Document {
    fn state(&self) -> String {
        self.session.outcome.map_or_else(|| word(self.session.status), word)
    }

    fn exit(&self) -> Exit {
        if self.session.outcome.is_none_or(|outcome| outcome == Outcome::Completed) {
            Exit::Done
        } else {
            Exit::Failed
        }
    }
}
