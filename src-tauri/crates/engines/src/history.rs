//! An engine's own record of the sessions that were held in one project.

use futures_util::future::BoxFuture;
use troupe_protocol::{ItemBody, Outcome, Timestamp};

/// One process, or one scan of files, serves any number of reads. It changes no session and starts no hook.
/// An error names its cause.
pub trait History: Send {
    /// Without sub-agents' sessions, and without those that have no prompt.
    fn list(&mut self) -> BoxFuture<'_, Result<Vec<PastSession>, String>>;
    fn read<'a>(&'a mut self, id: &'a str) -> BoxFuture<'a, Result<Vec<PastTurn>, String>>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct PastSession {
    /// What [`crate::Launch::resume`] takes.
    pub id: String,
    /// Its name, or else its first prompt.
    pub title: String,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PastTurn {
    pub prompt: String,
    pub started_at: Option<Timestamp>,
    /// Never `Failed`: a turn that broke off is `Interrupted`.
    pub outcome: Outcome,
    /// Closed items with their texts, without the prompt.
    pub items: Vec<(ItemBody, String)>,
}
