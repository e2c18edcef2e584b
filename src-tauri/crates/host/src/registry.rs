//! The actors that are running, by id. One is loaded on first use, and retires when nobody holds its address.

use std::collections::HashMap;
use std::hash::Hash;

use tokio::sync::{Mutex, mpsc, oneshot};
use troupe_protocol::{ErrorCode, Result};

const MAILBOX: usize = 32;

pub type Reply<T> = oneshot::Sender<Result<T>>;

pub struct Registry<Id, Message>(Mutex<HashMap<Id, mpsc::Sender<Message>>>);

pub struct Address<Message>(mpsc::Sender<Message>);

impl<Id: Hash + Eq + Clone, Message> Registry<Id, Message> {
    /// `start` loads the actor and spawns it on the mailbox that it is given.
    pub async fn address<Starting: Future<Output = Result<()>>>(
        &self,
        id: &Id,
        start: impl FnOnce(mpsc::Receiver<Message>) -> Starting,
    ) -> Result<Address<Message>> {
        let mut actors = self.0.lock().await;
        if let Some(sender) = actors.get(id).filter(|sender| !sender.is_closed()) {
            return Ok(Address(sender.clone()));
        }
        let (sender, mailbox) = mpsc::channel(MAILBOX);
        start(mailbox).await?;
        actors.insert(id.clone(), sender.clone());
        Ok(Address(sender))
    }

    /// Says whether the actor may end, because nothing can reach it any more.
    pub async fn retire(&self, id: &Id, mailbox: &mpsc::Receiver<Message>) -> bool {
        let mut actors = self.0.lock().await;
        mailbox.sender_strong_count() == 1 && mailbox.is_empty() && actors.remove(id).is_some()
    }
}

impl<Id, Message> Default for Registry<Id, Message> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Message> Address<Message> {
    pub async fn ask<T>(&self, message: impl FnOnce(Reply<T>) -> Message) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        self.0.send(message(reply)).await.map_err(gone)?;
        replied.await.map_err(gone)?
    }
}

impl<Message> Clone for Address<Message> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

pub fn gone(_: impl Sized) -> troupe_protocol::Error {
    ErrorCode::HostUnreachable.because("The host is stopping. Try again; any command starts it anew.")
}

/// Nothing is lost if the caller has stopped waiting.
pub fn respond<T>(reply: Reply<T>, result: Result<T>) {
    let _ = reply.send(result);
}
