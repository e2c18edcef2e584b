//! Queries. Lists are paged by key, so a page costs the same however much is stored.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use sqlx::query::QueryScalar;
use sqlx::sqlite::SqliteArguments;
use sqlx::types::Json;
use sqlx::{Sqlite, query_as, query_scalar};
use troupe_protocol::method::Sessions;
use troupe_protocol::{
    ErrorCode, Item, KeptRule, Page, Result, RunHeadline, RunId, Session, SessionId, Timestamp, Turn,
};

use crate::{Setup, Store, failed};

const ITEMS_A_PAGE: usize = 100;
const SESSIONS_A_PAGE: usize = 100;

impl Store {
    /// Last used first.
    pub async fn projects(&self) -> Result<Vec<PathBuf>> {
        let paths = query_scalar::<_, String>("SELECT path FROM projects ORDER BY used_at DESC");
        Ok(paths.fetch_all(&self.readers).await.map_err(failed)?.into_iter().map(PathBuf::from).collect())
    }

    pub async fn session(&self, id: &SessionId) -> Result<(Session, Setup)> {
        let row = query_as("SELECT data, setup FROM sessions WHERE id = ?").bind(id.as_str());
        let missing = || ErrorCode::NotFound.because(format!("There is no session \"{id}\"."));
        let (Json(session), Json(setup)) =
            row.fetch_optional(&self.readers).await.map_err(failed)?.ok_or_else(missing)?;
        Ok((session, setup))
    }

    pub async fn sessions(&self, project: Option<&Path>, after: Option<&Session>) -> Result<Sessions> {
        let page = match project {
            Some(_) => query_scalar(
                "SELECT data FROM sessions WHERE run IS NULL AND project = ?1 AND (updated_at, id) < (?2, ?3)
                 ORDER BY updated_at DESC, id DESC LIMIT ?4",
            ),
            None => query_scalar(
                "SELECT data FROM sessions WHERE run IS NULL AND (updated_at, id) < (?2, ?3)
                 ORDER BY updated_at DESC, id DESC LIMIT ?4",
            ),
        }
        .bind(project.map(Path::to_string_lossy))
        .bind(after.map_or(i64::MAX, |session| session.updated_at as i64))
        .bind(after.map_or("", |session| session.id.as_str()))
        .bind(SESSIONS_A_PAGE as i64 + 1);

        let mut sessions = self.documents(page).await?;
        let has_older = sessions.len() > SESSIONS_A_PAGE;
        sessions.truncate(SESSIONS_A_PAGE);
        Ok(Sessions { sessions, has_older })
    }

    /// The sessions of a project, by their engines' own ids.
    pub async fn native_ids(&self, project: &Path) -> Result<HashMap<String, SessionId>> {
        let rows = query_as("SELECT native, id FROM sessions WHERE project = ? AND native IS NOT NULL");
        let rows = rows.bind(project.to_string_lossy()).fetch_all(&self.readers).await.map_err(failed)?;
        Ok(rows.into_iter().map(|(native, id)| (native, SessionId(id))).collect())
    }

    pub async fn rules(&self, project: &Path) -> Result<Vec<KeptRule>> {
        let rows =
            query_as("SELECT id, owner, reach, created_at, data FROM rules WHERE project = ? ORDER BY id");
        let rows = rows.bind(project.to_string_lossy()).fetch_all(&self.readers).await.map_err(failed)?;
        let kept = |(id, owner, Json(reach), created_at, Json(rule))| KeptRule {
            id,
            rule,
            reach,
            owner,
            created_at,
        };
        Ok(rows.into_iter().map(kept).collect())
    }

    /// Those that were in a turn when the last host ended.
    pub async fn busy_sessions(&self) -> Result<Vec<Session>> {
        self.documents(query_scalar("SELECT data FROM sessions WHERE is_busy")).await
    }

    pub async fn page(&self, session: Session, before: Option<u32>) -> Result<Page> {
        let items = query_scalar(
            "SELECT data FROM items WHERE session = ? AND position < ? ORDER BY position DESC LIMIT ?",
        )
        .bind(session.id.as_str())
        .bind(before.unwrap_or(u32::MAX))
        .bind(ITEMS_A_PAGE as i64 + 1);
        let mut items: Vec<Item> = self.documents(items).await?;
        let has_older = items.len() > ITEMS_A_PAGE;
        items.truncate(ITEMS_A_PAGE);
        items.reverse();

        let turns = query_scalar(
            "SELECT data FROM turns WHERE session = ? AND number BETWEEN ? AND ? ORDER BY number",
        )
        .bind(session.id.as_str())
        .bind(items.first().map(|item| item.turn))
        .bind(items.last().map(|item| item.turn));
        let turns = self.documents(turns).await?;
        Ok(Page { session, items, turns, has_older })
    }

    pub async fn last_turn(&self, session: &SessionId) -> Result<Option<Turn>> {
        let last = query_scalar("SELECT data FROM turns WHERE session = ? ORDER BY number DESC LIMIT 1");
        Ok(self.documents(last.bind(session.as_str())).await?.pop())
    }

    pub async fn next_position(&self, session: &SessionId) -> Result<u32> {
        let next = query_scalar("SELECT coalesce(max(position) + 1, 0) FROM items WHERE session = ?");
        next.bind(session.as_str()).fetch_one(&self.readers).await.map_err(failed)
    }

    pub async fn open_items(&self, session: &SessionId) -> Result<Vec<Item>> {
        self.documents(
            query_scalar("SELECT data FROM items WHERE session = ? AND is_open").bind(session.as_str()),
        )
        .await
    }

    pub async fn item_text(&self, session: &SessionId, position: u32) -> Result<String> {
        let item = query_scalar("SELECT data FROM items WHERE session = ? AND position = ?");
        match self.documents::<Item>(item.bind(session.as_str()).bind(position)).await?.pop() {
            Some(item) if item.full_bytes.is_some() => self.blob(session, position).await,
            Some(item) => Ok(item.text),
            None => Err(ErrorCode::NotFound.because(format!("Session {session} has no item {position}."))),
        }
    }

    /// Newest first.
    pub async fn runs(&self, project: &Path) -> Result<Vec<RunHeadline>> {
        let runs = query_scalar("SELECT headline FROM runs WHERE project = ? ORDER BY created_at DESC");
        self.documents(runs.bind(project.to_string_lossy())).await
    }

    /// Those that are at work, or wait for a confirmation.
    pub async fn open_runs(&self) -> Result<Vec<RunHeadline>> {
        self.documents(query_scalar("SELECT headline FROM runs WHERE is_open")).await
    }

    pub async fn run_events<Event>(&self, run: &RunId) -> Result<Vec<(Timestamp, Event)>>
    where
        Event: DeserializeOwned + Send + Unpin + 'static,
    {
        let events =
            query_as("SELECT at, data FROM run_events WHERE run = ? ORDER BY sequence").bind(run.as_str());
        let events: Vec<(Timestamp, Json<Event>)> = events.fetch_all(&self.readers).await.map_err(failed)?;
        Ok(events.into_iter().map(|(at, Json(event))| (at, event)).collect())
    }

    pub async fn has_credential(&self, hash: &[u8], issued_after: Timestamp) -> Result<bool> {
        let exists =
            query_scalar("SELECT EXISTS (SELECT 1 FROM credentials WHERE hash = ? AND created_at > ?)");
        exists.bind(hash).bind(issued_after as i64).fetch_one(&self.readers).await.map_err(failed)
    }

    async fn documents<T>(&self, query: QueryScalar<'_, Sqlite, Json<T>, SqliteArguments>) -> Result<Vec<T>>
    where
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        Ok(query
            .fetch_all(&self.readers)
            .await
            .map_err(failed)?
            .into_iter()
            .map(|Json(value)| value)
            .collect())
    }
}
