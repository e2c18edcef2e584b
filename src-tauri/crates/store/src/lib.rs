//! The SQLite database and the blob files of one data folder.

mod read;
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
    pub instructions: Option<String>,
    pub effort: Option<String>,
    /// The root of the run's worktree that it works in.
    pub worktree: Option<PathBuf>,
    /// A task's write scope.
    pub scope: Option<Vec<String>>,
    /// The plan's commands.
    pub commands: Vec<Argv>,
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

    /// Keeps the whole text of an item whose row has only its start.
    pub async fn put_blob(&self, session: &SessionId, position: u32, text: String) -> Result<()> {
        let folder = self.blobs.join(session.as_str());
        tokio::fs::create_dir_all(&folder).await.map_err(failed)?;
        tokio::fs::write(folder.join(position.to_string()), text).await.map_err(failed)
    }

    async fn blob(&self, session: &SessionId, position: u32) -> Result<String> {
        tokio::fs::read_to_string(self.blobs.join(session.as_str()).join(position.to_string()))
            .await
            .map_err(failed)
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    ErrorCode::Storage.because(format!("The data folder could not be read or written: {error}."))
}
