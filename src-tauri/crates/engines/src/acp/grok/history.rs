//! Grok's stored sessions, each of which has a log of the updates that it sent.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::SessionUpdate;
use serde::Deserialize;
use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::Outcome;

use super::tools::describe;
use crate::acp::past::{Files, document, entries, modified, records, without_preamble};
use crate::acp::transcript::Transcript;
use crate::json::{Lenient, epoch_seconds};
use crate::machine::Outbox;
use crate::replay::closed_items;
use crate::{History, PastSession, PastTurn};

pub async fn open(spawn: Spawn) -> Result<Box<dyn History>, String> {
    let usual = || spawn.environment.home().unwrap_or(Path::new("")).join(".grok");
    let home = spawn.environment.get("GROK_HOME").map_or_else(usual, PathBuf::from);
    Files::scan(move || {
        // A folder's name is the project's path only while that is short, but each session in it names the path.
        let is_ours = |group: &PathBuf| {
            let cwd = |folder: PathBuf| Some(PathBuf::from(summary(&folder)["info"]["cwd"].filled()?));
            entries(group).find_map(cwd).is_some_and(|cwd| cwd == spawn.cwd)
        };
        let folders = entries(&home.join("sessions")).filter(is_ours).flat_map(|group| entries(&group));
        Files { sessions: folders.filter_map(summarize).collect(), project: spawn.cwd.clone(), turns }
    })
    .await
}

fn summary(folder: &Path) -> Value {
    document(&folder.join("summary.json"))
}

fn summarize(folder: PathBuf) -> Option<(PastSession, PathBuf)> {
    let (summary, log) = (summary(&folder), folder.join("updates.jsonl"));
    if summary["session_kind"].text().starts_with("subagent") {
        return None;
    }
    let prompt = records(&log).ok()?.find_map(|record| prompt_in(&record).map(String::from))?;
    let title = summary["generated_title"].filled().map_or(prompt, Into::into);
    Some((
        PastSession { id: summary["info"]["id"].filled()?.into(), title, updated_at: modified(&log)? },
        log,
    ))
}

/// Grok wakes itself with prompts of its own.
fn prompt_in(record: &Value) -> Option<&str> {
    let update = &record["params"]["update"];
    let text = without_preamble(update["content"]["text"].text());
    (update["sessionUpdate"] == "user_message_chunk"
        && !text.is_empty()
        && !text.starts_with("<system-reminder>"))
    .then_some(text)
}

pub fn turns(project: &Path, records: Vec<Value>) -> Vec<PastTurn> {
    let turn = |records: &[Value]| {
        let (mut transcript, mut out) = (Transcript::new(project.into(), describe), Outbox::default());
        let mut outcome = Outcome::Interrupted;
        for update in records.iter().map(|record| &record["params"]["update"]) {
            match (update["sessionUpdate"].text(), update["stop_reason"].text()) {
                ("turn_completed", "end_turn") => outcome = Outcome::Completed,
                ("turn_completed", "cancelled") => outcome = Outcome::Cancelled,
                ("retry_state", _) if update["type"] == "retrying" => {
                    transcript.retry(None, update["reason"].text(), &mut out);
                }
                _ => SessionUpdate::deserialize(update)
                    .into_iter()
                    .for_each(|it| transcript.apply(None, it, &mut out)),
            }
        }
        transcript.end_turn(&mut out);
        Some(PastTurn {
            prompt: prompt_in(records.first()?)?.into(),
            started_at: epoch_seconds(&records.first()?["timestamp"]),
            outcome,
            items: closed_items(out.updates),
        })
    };
    records.chunk_by(|_, next| prompt_in(next).is_none()).filter_map(turn).collect()
}
