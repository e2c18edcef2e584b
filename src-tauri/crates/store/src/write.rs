//! The one writer. It commits everything that is waiting in one transaction.

use std::path::PathBuf;

use sqlx::types::Json;
use sqlx::{Connection, SqliteConnection, query};
use tokio::sync::{mpsc, oneshot};
use troupe_protocol::{
    Item, KeptRule, Result, RunHeadline, RunId, RunStatus, Session, SessionId, SessionStatus, Timestamp, Turn,
};

use crate::{Setup, Store, failed};

const QUEUE: usize = 256;

#[derive(Debug, Clone)]
pub enum Change {
    UseProject(PathBuf, Timestamp),
    RemoveProject(PathBuf),
    Session(Box<Session>, Box<Setup>),
    CopyTranscript {
        from: SessionId,
        to: SessionId,
    },
    Turn(SessionId, Turn),
    Item(SessionId, Box<Item>),
    DropItem(SessionId, u32),
    Run(RunHeadline),
    /// The event as JSON.
    RunEvent(RunId, Timestamp, String),
    /// With its project. The store gives it its id.
    Rule(PathBuf, KeptRule),
    RemoveRule(u64),
    Credential(Vec<u8>, Timestamp),
}

pub(crate) struct Batch {
    changes: Vec<Change>,
    done: oneshot::Sender<Result<()>>,
}

impl Store {
    /// Stores all of the changes or none.
    pub async fn commit(&self, changes: Vec<Change>) -> Result<()> {
        let (done, committed) = oneshot::channel();
        self.writer.send(Batch { changes, done }).await.map_err(failed)?;
        committed.await.map_err(failed)?
    }
}

pub(crate) fn start(mut connection: SqliteConnection) -> mpsc::Sender<Batch> {
    let (sender, mut queue) = mpsc::channel::<Batch>(QUEUE);
    tokio::spawn(async move {
        let mut group = Vec::new();
        while queue.recv_many(&mut group, QUEUE).await > 0 {
            let result = write_group(&mut connection, &group).await.map_err(failed);
            for batch in group.drain(..) {
                let _ = batch.done.send(result.clone());
            }
        }
    });
    sender
}

async fn write_group(connection: &mut SqliteConnection, group: &[Batch]) -> sqlx::Result<()> {
    let mut transaction = connection.begin().await?;
    for batch in group {
        for change in &batch.changes {
            write(&mut transaction, change).await?;
        }
    }
    transaction.commit().await
}

async fn write(connection: &mut SqliteConnection, change: &Change) -> sqlx::Result<()> {
    let statement = match change {
        Change::UseProject(path, at) => {
            query("INSERT OR REPLACE INTO projects VALUES (?, ?)").bind(path.to_string_lossy()).bind(*at as i64)
        }
        Change::RemoveProject(path) => query("DELETE FROM projects WHERE path = ?").bind(path.to_string_lossy()),
        Change::Session(session, setup) => query(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT DO UPDATE SET is_busy = ?4, updated_at = ?5, data = ?6, setup = ?7, native = ?8",
        )
        .bind(session.id.as_str())
        .bind(session.project.to_string_lossy())
        .bind(session.run.as_ref().map(RunId::as_str))
        .bind(session.status != SessionStatus::Idle)
        .bind(session.updated_at as i64)
        .bind(Json(session))
        .bind(Json(setup))
        .bind(setup.native_id()),
        Change::CopyTranscript { from, to } => {
            let turns = query("INSERT INTO turns SELECT ?, number, data FROM turns WHERE session = ?");
            turns.bind(to.as_str()).bind(from.as_str()).execute(&mut *connection).await?;
            query(
                "INSERT INTO items (session, position, is_open, data)
                 SELECT ?, position, is_open, data FROM items WHERE session = ? AND NOT is_open",
            )
            .bind(to.as_str())
            .bind(from.as_str())
        }
        Change::Rule(project, kept) => query("INSERT INTO rules VALUES (NULL, ?, ?, ?, ?, ?)")
            .bind(project.to_string_lossy())
            .bind(&kept.owner)
            .bind(Json(kept.reach))
            .bind(kept.created_at as i64)
            .bind(Json(&kept.rule)),
        Change::RemoveRule(id) => query("DELETE FROM rules WHERE id = ?").bind(*id as i64),
        Change::Turn(session, turn) => {
            query("INSERT OR REPLACE INTO turns VALUES (?, ?, ?)").bind(session.as_str()).bind(turn.number).bind(Json(turn))
        }
        Change::Item(session, item) => query(
            "INSERT INTO items (session, position, is_open, data) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET is_open = ?3, data = ?4",
        )
        .bind(session.as_str())
        .bind(item.position)
        .bind(item.ended_at.is_none())
        .bind(Json(item)),
        Change::DropItem(session, position) => {
            query("DELETE FROM items WHERE session = ? AND position = ?").bind(session.as_str()).bind(position)
        }
        Change::Run(run) => {
            query("INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET is_open = ?3, headline = ?5")
                .bind(run.id.as_str())
                .bind(run.project.to_string_lossy())
                .bind(run.status.is_active() || run.status == RunStatus::Confirming)
                .bind(run.created_at as i64)
                .bind(Json(run))
        }
        Change::RunEvent(run, at, event) => query("INSERT INTO run_events (run, at, data) VALUES (?, ?, ?)")
            .bind(run.as_str())
            .bind(*at as i64)
            .bind(event),
        Change::Credential(hash, at) => query("INSERT INTO credentials VALUES (?, ?)").bind(hash).bind(*at as i64),
    };
    statement.execute(connection).await.map(drop)
}
