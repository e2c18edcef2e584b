//! What the readers of the agents' stored sessions share.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;
use troupe_protocol::Timestamp;

use super::session::{PREAMBLE_END, PREAMBLE_START};
use crate::{History, PastSession, PastTurn};

/// Sessions that are one file each.
pub struct Files {
    pub project: PathBuf,
    pub sessions: Vec<(PastSession, PathBuf)>,
    pub turns: fn(&Path, Vec<Value>) -> Vec<PastTurn>,
}

impl Files {
    pub async fn scan(find: impl FnOnce() -> Self + Send + 'static) -> Result<Box<dyn History>, String> {
        Ok(Box::new(tokio::task::spawn_blocking(find).await.map_err(|error| error.to_string())?))
    }
}

impl History for Files {
    fn list(&mut self) -> BoxFuture<'_, Result<Vec<PastSession>, String>> {
        std::future::ready(Ok(self.sessions.iter().map(|(session, _)| session.clone()).collect())).boxed()
    }

    fn read<'a>(&'a mut self, id: &'a str) -> BoxFuture<'a, Result<Vec<PastTurn>, String>> {
        async move {
            let found = self.sessions.iter().find(|(session, _)| session.id == id);
            let (_, file) = found.ok_or_else(|| format!("This project has no session {id}."))?;
            let (project, file, turns) = (self.project.clone(), file.clone(), self.turns);
            let reading = move || match records(&file) {
                Ok(records) => Ok(turns(&project, records.collect())),
                Err(error) => Err(format!("{} cannot be read: {error}.", file.display())),
            };
            tokio::task::spawn_blocking(reading).await.map_err(|error| error.to_string())?
        }
        .boxed()
    }
}

/// A line that a crash cut short is passed over.
pub fn records(file: &Path) -> std::io::Result<impl Iterator<Item = Value> + use<>> {
    let lines = std::io::BufRead::split(std::io::BufReader::new(fs::File::open(file)?), b'\n');
    Ok(lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok()))
}

/// Null for a file that is missing or is not JSON.
pub fn document(file: &Path) -> Value {
    fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn modified(file: &Path) -> Option<Timestamp> {
    fs::metadata(file).ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}

/// The user's own words.
pub fn without_preamble(prompt: &str) -> &str {
    let after = prompt.strip_prefix(PREAMBLE_START).and_then(|rest| rest.split_once(PREAMBLE_END.trim_end()));
    after.map_or(prompt, |(_, words)| words.trim_start())
}
