//! The host: it owns the data and every child process, and decides who may call what.
//!
//! Each session and each run that is in use has an actor, the only task that changes it.

mod activity;
mod api;
mod auth;
mod engines;
mod images;
mod machine;
mod overview;
mod projects;
mod registry;
mod run;
mod session;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use troupe_protocol::method::HostStatus;
use troupe_protocol::{Error, ErrorCode, Event, Result, RunId, SessionId, Timestamp, rpc};
use troupe_store::Store;

pub use api::Connection;
pub use settings::Config;

/// A message to a client, as JSON. An event is encoded once, however many watch it.
pub type Frame = Arc<str>;

pub struct Host {
    folder: PathBuf,
    url: String,
    store: Store,
    auth: auth::Auth,
    machine: machine::Machine,
    engines: engines::Findings,
    overview: overview::Overview,
    sessions: registry::Registry<SessionId, session::Message>,
    runs: registry::Registry<RunId, run::Message>,
    last_good: settings::LastGood,
    keys: api::Keys,
    activity: activity::Activity,
    /// Set once somebody wants it to stay even when idle.
    staying: OnceLock<activity::Busy>,
    stopping: CancellationToken,
    actors: TaskTracker,
}

impl Host {
    /// The caller must hold the data folder's lock. Work that the last host left is taken up again.
    pub async fn open(folder: &Path, url: String) -> Result<Arc<Self>> {
        let folder =
            dunce::canonicalize(folder).map_err(|error| ErrorCode::Storage.because(error.to_string()))?;
        let host = Arc::new(Self {
            store: Store::open(&folder).await?,
            folder,
            url,
            auth: auth::Auth::new(),
            machine: Default::default(),
            engines: Default::default(),
            overview: Default::default(),
            sessions: Default::default(),
            runs: Default::default(),
            last_good: Default::default(),
            keys: Default::default(),
            activity: Default::default(),
            staying: OnceLock::new(),
            stopping: CancellationToken::new(),
            actors: TaskTracker::new(),
        });

        for session in host.store.busy_sessions().await? {
            session::recover(&host.store, &session.id).await?;
        }
        for run in host.store.open_runs().await? {
            if let Err(error) = host.run(&run.id).await {
                tracing::error!(run = %run.id, %error, "a run cannot be taken up again");
            }
        }
        Ok(host)
    }

    /// The credential of the user who owns the data folder. It lasts as long as this host.
    pub fn credential(&self) -> &str {
        self.auth.owner()
    }

    pub fn status(&self) -> HostStatus {
        HostStatus {
            pid: std::process::id(),
            url: self.url.clone(),
            version: troupe_protocol::VERSION.to_owned(),
        }
    }

    /// Returns when a client has asked it to stop.
    pub async fn asked_to_stop(&self) {
        self.stopping.cancelled().await;
    }

    /// Returns when it has had no client and no work for this long.
    pub async fn idle_for(&self, duration: Duration) {
        self.activity.none_for(duration).await;
    }

    /// Ends every turn as interrupted and stops every engine. Runs go on under the next host.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.actors.close();
        self.actors.wait().await;
    }
}

fn now() -> Timestamp {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as Timestamp
}

fn new_id(prefix: &str) -> String {
    // The first 12 digits of a version 4 UUID are all random.
    format!("{prefix}{:.12}", uuid::Uuid::new_v4().simple().to_string())
}

fn frame(event: &Event) -> Frame {
    let encoded = rpc::notification(event);
    encoded.unwrap_or_else(|error| rpc::reply(&serde_json::Value::Null, Err(internal(error)))).into()
}

fn internal(error: impl std::fmt::Display) -> Error {
    ErrorCode::Internal.because(format!("The host met an error of its own: {error}."))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn blocking<T, E>(work: impl FnOnce() -> std::result::Result<T, E> + Send + 'static) -> Result<T>
where
    T: Send + 'static,
    E: Into<Error> + Send + 'static,
{
    tokio::task::spawn_blocking(work).await.map_err(internal)?.map_err(Into::into)
}

/// The first line of a text, short enough for a list.
fn title_of(text: &str) -> String {
    const LONGEST: usize = 80;
    let line = text.trim().lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
