//! The SQLite database and the blob files of one data folder.

mod blobs;
mod read;
pub mod secrets;
mod write;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlitePool};
use tokio::sync::mpsc;
use troupe_protocol::{Argv, Error, ErrorCode, Result, SessionId};

pub use write::Change;

#[derive(Clone)]
pub struct Store {
    readers: SqlitePool,
    writer: mpsc::Sender<write::Batch>,
    blobs: PathBuf,
}

/// What the host needs to start a session's engine again, and clients do not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// The engine's own id for the conversation.
    pub resume: Option<String>,
    /// Present until a fork has a conversation of its own. Meanwhile `resume` is the original's.
    pub fork: Option<ForkPoint>,
    /// A person has let it run where nothing keeps it from changing the checkout.
    pub runs_unguarded: bool,
    pub instructions: Option<String>,
    /// The root of the run's worktree that it works in.
    pub worktree: Option<PathBuf>,
    /// A task's write scope.
    pub scope: Option<Vec<String>>,
    /// The plan's commands.
    pub commands: Vec<Argv>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ForkPoint {
    pub session: SessionId,
    /// The original's last turn when it was forked.
    pub turn: u32,
}

impl Setup {
    pub fn native_id(&self) -> Option<&str> {
        self.resume.as_deref().filter(|_| self.fork.is_none())
    }
}

impl Store {
    pub async fn open(folder: &Path) -> Result<Self> {
        let file = folder.join("troupe.db");
        let unusable = |error: &dyn std::fmt::Display| {
            ErrorCode::Storage.because(format!("The database {} cannot be opened: {error}.", file.display()))
        };
        let options = SqliteConnectOptions::new()
            .filename(&file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal)
            .disable_statement_logging();

        let mut connection = options.connect().await.map_err(|error| unusable(&error))?;
        sqlx::migrate!().run(&mut connection).await.map_err(|error| match error {
            sqlx::migrate::MigrateError::VersionMissing(_) => {
                unusable(&"a newer Troupe wrote it, so update this one")
            }
            error => unusable(&error),
        })?;

        let readers = SqlitePoolOptions::new()
            .max_connections(2)
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false)
            .connect_lazy_with(options.read_only(true));
        Ok(Self { readers, writer: write::start(connection), blobs: folder.join("blobs") })
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    ErrorCode::Storage.because(format!("The data folder could not be read or written: {error}."))
}
