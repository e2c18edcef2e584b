//! A session's record: it changes items, tells watchers at once, and saves in batches.

use std::collections::BTreeMap;

use tokio::sync::broadcast;
use tokio::time::Instant;
use troupe_engines::{PastSession, PastTurn};
use troupe_protocol::{
    Event, ImageId, Item, ItemBody, Outcome, Resolution, Result, Session, SessionId, SessionStatus,
    Timestamp, ToolStatus, Turn,
};
use troupe_store::{Change, Setup, Store};

use super::NewSession;
use crate::{Frame, frame, now, title_of};

const BACKLOG: usize = 1024;
/// A tool's output beyond this goes to a blob file.
const PREVIEW_BYTES: usize = 32 << 10;
/// And beyond this it is only counted.
const KEPT_BYTES: usize = 64 << 20;

pub struct Transcript {
    pub session: Session,
    pub setup: Setup,
    pub last_turn: Option<Turn>,
    store: Store,
    next_position: u32,
    /// Stands in for the clock while an earlier conversation is written down.
    past: Option<Timestamp>,
    open: BTreeMap<u32, OpenItem>,
    unsaved: Vec<Change>,
    unsaved_blobs: Vec<(u32, String)>,
    unsaved_since: Option<Instant>,
    watchers: broadcast::Sender<Frame>,
}

struct OpenItem {
    item: Item,
    /// What follows the preview.
    overflow: String,
    is_saved: bool,
}

impl Transcript {
    pub async fn load(store: &Store, id: &SessionId) -> Result<Self> {
        let ((session, setup), last_turn, next_position) =
            tokio::try_join!(store.session(id), store.last_turn(id), store.next_position(id))?;
        Ok(Self { last_turn, next_position, ..Self::new(store, session, setup) })
    }

    fn new(store: &Store, session: Session, setup: Setup) -> Self {
        Self {
            session,
            setup,
            last_turn: None,
            store: store.clone(),
            next_position: 0,
            past: None,
            open: BTreeMap::new(),
            unsaved: Vec::new(),
            unsaved_blobs: Vec::new(),
            unsaved_since: None,
            watchers: broadcast::Sender::new(BACKLOG),
        }
    }

    pub fn watch(&self) -> broadcast::Receiver<Frame> {
        self.watchers.subscribe()
    }

    pub fn tell(&self, event: impl FnOnce(SessionId) -> Event) {
        if self.watchers.receiver_count() > 0 {
            let _ = self.watchers.send(frame(&event(self.session.id.clone())));
        }
    }

    pub fn open(&mut self, body: ItemBody, parent: Option<u32>, text: &str) -> u32 {
        let position = self.insert(body, parent, Vec::new());
        self.touch(position).map(|open| open.append(text));
        self.tell_state(position);
        position
    }

    /// An item that is whole from the start.
    pub fn add(&mut self, body: ItemBody, text: &str) {
        self.add_with_images(body, text, Vec::new());
    }

    pub fn add_with_images(&mut self, body: ItemBody, text: &str, images: Vec<ImageId>) {
        let position = self.insert(body, None, images);
        self.close(position, None, Some(text));
    }

    pub fn replace_body(&mut self, position: u32, body: ItemBody) {
        if let Some(open) = self.touch(position) {
            open.item.body = body;
            self.tell_state(position);
        }
    }

    pub fn append(&mut self, position: u32, text: &str) {
        let Some(open) = self.touch(position) else { return };
        let shown = open.append(text);
        if !shown.is_empty() {
            self.tell(|session| Event::Delta { session, position, text: shown.to_owned() });
        }
    }

    /// What is given replaces what was streamed. Returns the item's text if it is the engine's own message.
    pub fn close(&mut self, position: u32, body: Option<ItemBody>, text: Option<&str>) -> Option<String> {
        let mut open = self.open.remove(&position)?;
        if let Some(body) = body {
            open.item.body = body;
        }
        if let Some(text) = text {
            (open.item.text, open.item.full_bytes, open.overflow) = Default::default();
            open.append(text);
        }

        let OpenItem { mut item, overflow, .. } = open;
        item.ended_at = Some(self.now());
        match &mut item.body {
            ItemBody::Tool { tool } if tool.status == ToolStatus::Running => {
                tool.status = ToolStatus::Stopped
            }
            ItemBody::Request { resolution: resolution @ None, .. } => {
                *resolution = Some(Resolution::Withdrawn)
            }
            _ => {}
        }
        if !overflow.is_empty() {
            self.unsaved_blobs.push((position, [item.text.as_str(), &overflow].concat()));
        }
        self.tell(|session| Event::Item { session, item: item.clone() });
        let message = (item.body == ItemBody::Text && item.parent.is_none()).then(|| item.text.clone());
        self.note(Change::Item(self.session.id.clone(), Box::new(item)));
        message
    }

    pub fn open_positions(&self) -> Vec<u32> {
        self.open.keys().copied().collect()
    }

    pub fn has_running_tool(&self) -> bool {
        self.open.values().any(|open| matches!(open.item.body, ItemBody::Tool { .. }))
    }

    pub fn drop_item(&mut self, position: u32) {
        if self.open.remove(&position).is_some() {
            self.note(Change::DropItem(self.session.id.clone(), position));
            self.tell(|session| Event::Dropped { session, position });
        }
    }

    pub fn set_turn(&mut self, turn: Turn) {
        self.session.outcome = turn.outcome;
        self.session.updated_at = self.now();
        self.note(Change::Turn(self.session.id.clone(), turn.clone()));
        self.last_turn = Some(turn);
    }

    pub fn unsaved_since(&self) -> Option<Instant> {
        self.unsaved_since
    }

    /// Stores the session and all that has changed. After a failure everything stays unsaved, for another try.
    pub async fn save(&mut self) -> Result<()> {
        self.unsaved_since = Some(Instant::now());
        while let Some((position, text)) = self.unsaved_blobs.last() {
            self.store.put_blob(&self.session.id, *position, text.clone()).await?;
            self.unsaved_blobs.pop();
        }

        let mut changes = vec![Change::Session(Box::new(self.session.clone()), Box::new(self.setup.clone()))];
        changes.extend(self.unsaved.iter().cloned());
        let open = self.open.values().filter(|open| !open.is_saved);
        changes.extend(open.map(|open| Change::Item(self.session.id.clone(), Box::new(open.preview()))));
        self.store.commit(changes).await?;

        self.open.values_mut().for_each(|open| open.is_saved = true);
        (self.unsaved, self.unsaved_since) = (Vec::new(), None);
        Ok(())
    }

    fn insert(&mut self, body: ItemBody, parent: Option<u32>, images: Vec<ImageId>) -> u32 {
        let (position, turn) = (self.next_position, self.last_turn.as_ref().map_or(0, |turn| turn.number));
        let (started_at, text) = (self.now(), String::new());
        let item =
            Item { position, turn, parent, started_at, ended_at: None, text, full_bytes: None, images, body };
        self.next_position += 1;
        self.open.insert(position, OpenItem::new(item));
        self.touch(position);
        position
    }

    fn now(&self) -> Timestamp {
        self.past.unwrap_or_else(now)
    }

    fn touch(&mut self, position: u32) -> Option<&mut OpenItem> {
        let open = self.open.get_mut(&position)?;
        open.is_saved = false;
        self.unsaved_since.get_or_insert_with(Instant::now);
        Some(open)
    }

    fn note(&mut self, change: Change) {
        self.unsaved.push(change);
        self.unsaved_since.get_or_insert_with(Instant::now);
    }

    fn tell_state(&self, position: u32) {
        if let Some(open) = self.open.get(&position) {
            self.tell(|session| Event::Item { session, item: open.preview() });
        }
    }
}

impl OpenItem {
    fn new(item: Item) -> Self {
        Self { item, overflow: String::new(), is_saved: false }
    }

    /// Returns the part that watchers see.
    fn append<'a>(&mut self, text: &'a str) -> &'a str {
        let room = match self.item.body {
            ItemBody::Tool { .. } if self.item.full_bytes.is_some() => 0,
            ItemBody::Tool { .. } => PREVIEW_BYTES.saturating_sub(self.item.text.len()),
            _ => usize::MAX,
        };
        let (shown, rest) = text.split_at(text.floor_char_boundary(room));
        self.item.text.push_str(shown);
        if !rest.is_empty() {
            *self.item.full_bytes.get_or_insert(self.item.text.len() as u64) += rest.len() as u64;
            self.overflow
                .push_str(&rest[..rest.floor_char_boundary(KEPT_BYTES.saturating_sub(self.overflow.len()))]);
        }
        shown
    }

    /// Its blob is written only when it closes, so until then nothing may point to one.
    fn preview(&self) -> Item {
        Item { full_bytes: None, ..self.item.clone() }
    }
}

/// Ends, as interrupted, the turn that a session was in when its host died. Its text is kept.
pub async fn recover(store: &Store, id: &SessionId) -> Result<()> {
    let mut transcript = Transcript::load(store, id).await?;
    for item in store.open_items(id).await? {
        let position = item.position;
        transcript.open.insert(position, OpenItem::new(item));
        transcript.close(position, None, None);
    }
    if let Some(turn) = transcript.last_turn.clone().filter(|turn| turn.outcome.is_none()) {
        let ended_at = Some(transcript.session.updated_at);
        transcript.set_turn(Turn { outcome: Some(Outcome::Interrupted), ended_at, ..turn });
    }
    transcript.session.status = SessionStatus::Idle;
    transcript.save().await
}

/// Stores a conversation from an engine's own history as a session that resumes it.
pub async fn store_past(
    store: &Store,
    new: NewSession,
    past: PastSession,
    turns: Vec<PastTurn>,
) -> Result<Session> {
    let created_at = turns.first().and_then(|turn| turn.started_at).unwrap_or(past.updated_at);
    let session = Session { title: title_of(&past.title), created_at, ..new.session };
    let mut transcript = Transcript::new(store, session, Setup { resume: Some(past.id), ..new.setup });

    for (number, PastTurn { prompt, started_at, outcome, items }) in (1..).zip(turns) {
        let started_at = *transcript.past.insert(started_at.unwrap_or(past.updated_at));
        let (ended_at, outcome) = (Some(started_at), Some(outcome));
        transcript.set_turn(Turn { number, started_at, ended_at, outcome, failure: None, usage: None });
        transcript.add(ItemBody::User, &prompt);
        items.into_iter().for_each(|(body, text)| transcript.add(body, &text));
    }
    transcript.session.updated_at = past.updated_at;
    transcript.save().await?;
    Ok(transcript.session)
}
