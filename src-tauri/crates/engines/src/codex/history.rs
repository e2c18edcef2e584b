//! Codex's sessions, through its API: a fork's file lacks the turns that it inherited.

use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use troupe_process::Spawn;
use troupe_protocol::{ItemBody, Outcome, ToolStatus};

use super::client::Client;
use super::transcript::Transcript;
use crate::json::{Lenient, epoch_seconds, with};
use crate::machine::Outbox;
use crate::replay::closed_items;
use crate::{History, PastSession, PastTurn};

/// The most that Codex gives.
const PAGE: u32 = 100;

struct Threads {
    client: Client,
    project: PathBuf,
}

pub fn open(spawn: Spawn) -> BoxFuture<'static, Result<Box<dyn History>, String>> {
    Box::pin(async {
        let project = spawn.cwd.clone();
        let client = Client::open(spawn).await.map_err(|failure| failure.message)?;
        Ok(Box::new(Threads { client, project }) as Box<dyn History>)
    })
}

impl Threads {
    async fn all_pages(&mut self, method: &'static str, params: Value) -> Result<Vec<Value>, String> {
        let (mut entries, mut params) = (Vec::new(), with(params, "limit", PAGE));
        loop {
            let reply = self.client.call(method, params.clone()).await.map_err(|failure| failure.message)?;
            let mut page = reply.map_err(|why| format!("Codex could not read its history: {why}."))?;
            if let Some(Value::Array(data)) = page.get_mut("data") {
                entries.append(data);
            }
            match page["nextCursor"].filled().filter(|next| params["cursor"] != *next) {
                Some(next) => params["cursor"] = next.into(),
                None => return Ok(entries),
            }
        }
    }
}

impl History for Threads {
    fn list(&mut self) -> BoxFuture<'_, Result<Vec<PastSession>, String>> {
        // Left alone, Codex lists only the present provider's threads, and none from `codex exec`.
        let params = json!({
            "cwd": self.project.to_string_lossy(),
            "modelProviders": [],
            "sourceKinds": ["cli", "vscode", "exec", "appServer"],
        });
        async move { Ok(self.all_pages("thread/list", params).await?.iter().filter_map(session).collect()) }
            .boxed()
    }

    fn read<'a>(&'a mut self, id: &'a str) -> BoxFuture<'a, Result<Vec<PastTurn>, String>> {
        Box::pin(async move {
            let params = json!({ "threadId": id, "itemsView": "full", "sortDirection": "asc" });
            let native = self.all_pages("thread/turns/list", params).await?;
            Ok(turns(&native, &self.project))
        })
    }
}

fn session(thread: &Value) -> Option<PastSession> {
    let prompt = thread["preview"].filled()?;
    Some(PastSession {
        id: thread["id"].filled()?.into(),
        title: thread["name"].filled().unwrap_or(prompt).into(),
        updated_at: epoch_seconds(&thread["updatedAt"]).unwrap_or_default(),
    })
}

/// A turn that Codex began without a prompt, as it does to compact or review, joins the one before it.
fn turns(native: &[Value], project: &Path) -> Vec<PastTurn> {
    let mut turns: Vec<PastTurn> = Vec::new();
    for turn in native {
        let outcome = if turn["status"] == "completed" { Outcome::Completed } else { Outcome::Interrupted };
        let started_at = epoch_seconds(&turn["startedAt"]);
        match (turn["items"].list(), turns.last_mut()) {
            ([first, rest @ ..], _) if first["type"] == "userMessage" => {
                let prompt = first["content"].prose();
                turns.push(PastTurn { prompt, started_at, outcome, items: replayed(rest, project) });
            }
            (all, Some(before)) => {
                before.items.extend(replayed(all, project));
                // A review's prompt is stored as a turn that never ends.
                if all.first().is_some_and(|first| first["type"] == "enteredReviewMode") {
                    before.outcome = outcome;
                }
            }
            (_, None) => {}
        }
    }
    turns
}

fn replayed(stored: &[Value], project: &Path) -> Vec<(ItemBody, String)> {
    let (mut transcript, mut out) = (Transcript::new(project.into()), Outbox::default());
    for item in stored {
        if item["type"] == "userMessage" {
            out.whole(None, ItemBody::User, item["content"].prose());
        }
        transcript.started("", item, &mut out);
        if item["status"] != "inProgress" {
            transcript.completed("", item, &mut out);
        }
        if item["type"] == "subAgentActivity" && item["kind"] == "completed" {
            transcript.close_agent(item["agentThreadId"].text(), ToolStatus::Done, String::new(), &mut out);
        }
    }
    closed_items(out.updates)
}
