//! The sessions in Copilot's own history. Its server lists them, and each is read from its journal of events.

use std::path::PathBuf;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use troupe_process::Spawn;
use troupe_protocol::Outcome;

use super::enquiry::enquire;
use super::provider::home;
use super::transcript::Transcript;
use super::turn::is_prompt;
use crate::json::{Lenient, rfc_3339};
use crate::machine::Outbox;
use crate::replay::closed_items;
use crate::{History, PastSession, PastTurn};

/// The largest event of a journal, which is passed over unparsed.
const SYSTEM_PROMPT: &str = r#"{"type":"system.message""#;

struct Journals {
    spawn: Spawn,
    folder: PathBuf,
}

pub async fn open(spawn: Spawn) -> Result<Box<dyn History>, String> {
    let home = home(&spawn.environment).ok_or("Copilot's sessions cannot be found without a home folder.")?;
    Ok(Box::new(Journals { folder: home.join("session-state"), spawn }))
}

impl History for Journals {
    fn list(&mut self) -> BoxFuture<'_, Result<Vec<PastSession>, String>> {
        async move {
            if !self.folder.is_dir() {
                return Ok(Vec::new());
            }
            let filter = json!({ "filter": { "cwd": self.spawn.cwd.to_string_lossy() } });
            let listed = enquire(self.spawn.clone(), "sessions.list", filter).await?;
            Ok(listed["sessions"].list().iter().filter_map(session).collect())
        }
        .boxed()
    }

    fn read<'a>(&'a mut self, id: &'a str) -> BoxFuture<'a, Result<Vec<PastTurn>, String>> {
        async move {
            if !id.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')) {
                return Err(format!("`{id}` is not the id of a Copilot session."));
            }
            let path = self.folder.join(id).join("events.jsonl");
            let journal = tokio::fs::read(&path)
                .await
                .map_err(|error| format!("{} cannot be read: {error}.", path.display()))?;
            Ok(turns(&String::from_utf8_lossy(&journal), self.spawn.cwd.clone()))
        }
        .boxed()
    }
}

/// A session has no summary until its first prompt.
fn session(listed: &Value) -> Option<PastSession> {
    Some(PastSession {
        id: listed["sessionId"].filled()?.into(),
        title: listed["name"].filled().or(listed["summary"].filled())?.into(),
        updated_at: rfc_3339(&listed["modifiedTime"]).unwrap_or_default(),
    })
}

pub fn turns(journal: &str, workdir: PathBuf) -> Vec<PastTurn> {
    let lines = journal.lines().filter(|line| !line.starts_with(SYSTEM_PROMPT));
    let events: Vec<Value> = lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
    let stretches = events.chunk_by(|_, next| !is_prompt(next)).filter(|events| is_prompt(&events[0]));
    stretches.map(|events| turn(events, workdir.clone())).collect()
}

fn turn(events: &[Value], workdir: PathBuf) -> PastTurn {
    let (mut transcript, mut out) = (Transcript::new(workdir), Outbox::default());
    let mut outcome = Outcome::Interrupted;
    for event in events {
        if event["type"] == "permission.requested" {
            transcript.requested(event, &mut out);
        }
        transcript.receive(event, &mut out);

        outcome = match event["type"].text() {
            _ if !event["agentId"].is_null() || outcome == Outcome::Cancelled => outcome,
            "assistant.turn_end" if outcome == Outcome::Failed => outcome,
            "assistant.turn_end" => Outcome::Completed,
            "assistant.turn_start" => Outcome::Interrupted,
            "session.error" => Outcome::Failed,
            "abort" => Outcome::Cancelled,
            _ => outcome,
        };
    }
    transcript.complete(&mut out);

    PastTurn {
        prompt: events[0]["data"]["content"].text().into(),
        started_at: rfc_3339(&events[0]["timestamp"]),
        outcome: if outcome == Outcome::Failed { Outcome::Interrupted } else { outcome },
        items: closed_items(out.updates),
    }
}
