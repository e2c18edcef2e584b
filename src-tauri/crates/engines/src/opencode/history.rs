//! OpenCode's own sessions, through its API. Its database also holds credentials, so it is never opened.

use std::path::{Path, PathBuf};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use serde_json::Value;
use tokio::time::timeout;
use troupe_process::Spawn;
use troupe_protocol::{Cause, ItemBody, Notice, Outcome};

use super::launch::inert;
use super::server::{CallError, Server};
use super::tools::{TODO_TOOL, describe, finish, todo_list};
use crate::inspect::LIMIT;
use crate::json::Lenient;
use crate::{History, PastSession, PastTurn};

/// The title of a session that has had no prompt, or whose naming failed.
const UNNAMED: &str = "New session - ";
/// Without a limit it lists 100.
const MOST_SESSIONS: &str = "1000000";
const PARALLEL_READS: usize = 8;

struct Sessions {
    server: Server,
    project: PathBuf,
}

pub async fn open(spawn: Spawn) -> Result<Box<dyn History>, String> {
    let project = spawn.cwd.clone();
    let mut server = Server::start(inert(spawn)).map_err(|failure| failure.message)?;
    let ready = timeout(LIMIT * 2, server.ready()).await.map_err(|_| "OpenCode's server did not start.")?;
    ready.map_err(|failure| failure.message)?;
    Ok(Box::new(Sessions { server, project }))
}

impl History for Sessions {
    fn list(&mut self) -> BoxFuture<'_, Result<Vec<PastSession>, String>> {
        let (api, project) = (&self.server.api, &self.project);
        let listing = async move {
            // The plain route lists by repository, which this server is kept from recognising.
            let query =
                [("directory", &*project.to_string_lossy()), ("roots", "true"), ("limit", MOST_SESSIONS)];
            let sessions = api.search(&["experimental", "session"], &query).await?;
            let sessions: Vec<_> = sessions.list().iter().map(past_session).collect();

            let named = stream::iter(sessions).map(|mut session| async move {
                if session.title.starts_with(UNNAMED) {
                    let messages = api.get(&["session", &session.id, "message"]).await?;
                    let Some(first) = turns(&messages, project).into_iter().next() else { return Ok(None) };
                    session.title = first.prompt;
                }
                Ok::<_, CallError>(Some(session))
            });
            let named: Vec<_> = named.buffered(PARALLEL_READS).try_collect().await?;
            Ok(named.into_iter().flatten().collect())
        };
        listing.map(explained).boxed()
    }

    fn read<'a>(&'a mut self, id: &'a str) -> BoxFuture<'a, Result<Vec<PastTurn>, String>> {
        let (api, project) = (&self.server.api, &self.project);
        let reading = async move { Ok(turns(&api.get(&["session", id, "message"]).await?, project)) };
        reading.map(explained).boxed()
    }
}

fn explained<T>(result: Result<T, CallError>) -> Result<T, String> {
    result.map_err(|error| match error {
        CallError::Refused(detail) => format!("OpenCode could not read its history: {detail}."),
        gone => gone.into_failure(Cause::Crashed).message,
    })
}

fn past_session(session: &Value) -> PastSession {
    let updated_at = session["time"]["updated"].count();
    PastSession { id: session["id"].text().into(), title: session["title"].text().into(), updated_at }
}

pub fn turns(messages: &Value, project: &Path) -> Vec<PastTurn> {
    let mut turns: Vec<PastTurn> = Vec::new();
    for message in messages.list() {
        let (info, parts) = (&message["info"], message["parts"].list());
        match (info["role"].text(), turns.last_mut()) {
            ("user", _) => turns.extend(prompt(parts).map(|prompt| PastTurn {
                prompt,
                started_at: info["time"]["created"].as_u64(),
                outcome: Outcome::Interrupted,
                items: Vec::new(),
            })),
            (_, Some(turn)) if info["summary"] == true => {
                turn.items.push((ItemBody::Notice { notice: Notice::Compacted }, String::new()));
            }
            (_, Some(turn)) => {
                turn.items.extend(parts.iter().filter_map(|part| item(part, project)));
                turn.outcome = match (info["error"]["name"].text(), info["finish"].text()) {
                    ("MessageAbortedError", _) => Outcome::Cancelled,
                    ("", "stop") => Outcome::Completed,
                    _ => Outcome::Interrupted,
                };
            }
            (_, None) => {}
        }
    }
    turns
}

/// Absent for a message that OpenCode wrote in the user's name.
fn prompt(parts: &[Value]) -> Option<String> {
    let own = parts.iter().filter(|part| part["synthetic"] != true);
    let texts: Vec<_> = own.filter_map(|part| part["text"].filled().or(part["prompt"].filled())).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

fn item(part: &Value, project: &Path) -> Option<(ItemBody, String)> {
    let state = &part["state"];
    match part["type"].text() {
        "text" => Some((ItemBody::Text, part["text"].filled()?.into())),
        "reasoning" => Some((ItemBody::Reasoning, part["text"].filled()?.into())),
        "tool" if part["tool"] == TODO_TOOL => Some((todo_list(&state["input"]["todos"]), String::new())),
        "tool" => {
            let mut tool = describe(part["tool"].text(), &state["input"], project);
            let output = finish(&mut tool, state);
            Some((ItemBody::Tool { tool }, output))
        }
        _ => None,
    }
}
