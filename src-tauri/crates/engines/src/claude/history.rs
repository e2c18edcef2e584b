//! Claude Code's sessions, read from its files. Their rows are near enough to its messages for the same decoder.
//!
//! Most of a file is Claude's record of its requests. Such rows are known by their first bytes and never parsed,
//! and a listing reads only a file's two ends.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use troupe_process::Spawn;
use troupe_protocol::{ItemBody, Notice, Outcome, Timestamp};

use super::asks::PROPOSAL_TOOL;
use super::files::Home;
use super::tools::Workspace;
use super::transcript::{COMPACTED, Transcript};
use crate::json::{Lenient, rfc_3339};
use crate::machine::Outbox;
use crate::replay::closed_items;
use crate::{History, PastSession, PastTurn};

/// Claude repeats a session's name so that it stays this near the end.
const TAIL: u64 = 64 << 10;
/// How much of a row tells what it is.
const ROW_HEAD: usize = 160;
/// What Claude itself says in the user's name.
const NOT_PROMPTS: [&str; 4] = ["<local-command-", "<task-notification>", "<bash-stdout>", "<bash-stderr>"];

struct Sessions {
    project: PathBuf,
    files: HashMap<String, PathBuf>,
}

pub fn open(spawn: Spawn) -> BoxFuture<'static, Result<Box<dyn History>, String>> {
    Box::pin(on_disk(move || {
        let home = Home::of(&spawn.environment).ok_or_else(|| io::Error::other("there is no home folder"))?;
        let named = |file: PathBuf| Some((file.file_stem()?.to_str()?.to_owned(), file));
        let files = home.sessions(&spawn.cwd)?.into_iter().filter_map(named).collect();
        Ok(Box::new(Sessions { project: spawn.cwd, files }) as Box<dyn History>)
    }))
}

impl History for Sessions {
    fn list(&mut self) -> BoxFuture<'_, Result<Vec<PastSession>, String>> {
        let (project, files) = (self.project.clone(), self.files.clone());
        Box::pin(on_disk(move || {
            let summarized = |(id, file): (String, PathBuf)| {
                let unreadable =
                    |error: &io::Error| tracing::warn!(%error, ?file, "a session cannot be read");
                summary(id, &file, &project).inspect_err(unreadable).ok()?
            };
            Ok(files.into_iter().filter_map(summarized).collect())
        }))
    }

    fn read<'a>(&'a mut self, id: &'a str) -> BoxFuture<'a, Result<Vec<PastTurn>, String>> {
        let (project, file) = (self.project.clone(), self.files.get(id).cloned());
        let missing = io::Error::other(format!("this project has no session {id}"));
        Box::pin(on_disk(move || {
            let mut replay = Replay::new(project);
            for row in rows(File::open(file.ok_or(missing)?)?, is_conversation) {
                replay.take(row?);
            }
            Ok(replay.finish())
        }))
    }
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await.map_err(io::Error::other).and_then(|done| done);
    done.map_err(|error| format!("Claude Code's history could not be read: {error}."))
}

/// A line that is not JSON, such as a last one that was cut short, is passed over.
fn rows(file: impl io::Read, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = io::Result<Value>> {
    let lines = BufReader::with_capacity(TAIL as usize, file).split(b'\n');
    let parsed = move |line: Vec<u8>| {
        let head = String::from_utf8_lossy(&line[..line.len().min(ROW_HEAD)]);
        is_wanted(&head).then(|| serde_json::from_slice(&line).ok().filter(Value::is_object))?
    };
    lines.filter_map(move |line| line.map(parsed).transpose())
}

fn is_conversation(head: &str) -> bool {
    let attachment = head.split_once(r#""attachment":{"type":""#);
    !head.starts_with(r#"{"type":"api-"#)
        && attachment.is_none_or(|(_, kind)| kind.starts_with("queued_command"))
}

fn summary(id: String, path: &Path, project: &Path) -> io::Result<Option<PastSession>> {
    let mut file = File::open(path)?;
    let Some((prompt, folder)) = first_prompt(&file)? else { return Ok(None) };
    if folder.as_str().is_some_and(|folder| Path::new(folder) != project) {
        return Ok(None);
    }

    let metadata = file.metadata()?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(TAIL)))?;
    let names = rows(file, |head| head.contains("-title\"")).collect::<io::Result<Vec<_>>>()?;
    let latest = |field: &str| names.iter().rev().find_map(|row| row[field].filled());

    let title = latest("customTitle").or(latest("aiTitle")).map_or(prompt, String::from);
    let updated_at =
        metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Timestamp;
    Ok(Some(PastSession { id, title, updated_at }))
}

/// With the folder in which it was given. A command counts only if the model answered it.
fn first_prompt(file: &File) -> io::Result<Option<(String, Value)>> {
    let mut latest = None;
    for row in rows(file, is_conversation) {
        let row = row?;
        match prompt(&row) {
            Some(text) if !text.starts_with('/') => return Ok(Some((text, row["cwd"].clone()))),
            Some(command) => latest = Some((command, row["cwd"].clone())),
            None if row["type"] == "assistant" && latest.is_some() => return Ok(latest),
            None => {}
        }
    }
    Ok(None)
}

/// What the person typed, if this row is that.
fn prompt(row: &Value) -> Option<String> {
    let content = &row["message"]["content"];
    let is_claudes = ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| row[flag] == true);
    if row["type"] != "user"
        || is_claudes
        || content.list().iter().any(|block| block["type"] == "tool_result")
    {
        return None;
    }

    let text = content.prose();
    match tagged(&text, "command-name").filter(|_| text.starts_with("<command-")) {
        Some(name) => {
            Some(format!("{name} {}", tagged(&text, "command-args").unwrap_or_default()).trim_end().into())
        }
        None if is_interruption(&text) || NOT_PROMPTS.iter().any(|start| text.starts_with(start)) => None,
        None => Some(text),
    }
}

fn is_interruption(text: &str) -> bool {
    text.starts_with("[Request interrupted by user")
}

fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

struct Replay {
    transcript: Transcript,
    out: Outbox,
    /// Each with the id of the row that its prompt follows.
    turns: Vec<(Value, PastTurn)>,
}

impl Replay {
    fn new(workdir: PathBuf) -> Self {
        // Today's files say nothing of what an old edit found.
        let transcript = Transcript::new(Workspace { workdir, read: |_| None });
        Self { transcript, out: Outbox::default(), turns: Vec::new() }
    }

    fn take(&mut self, mut row: Value) {
        if let Some(prompt) = prompt(&row) {
            return self.begin_turn(prompt, &row);
        }
        let Some((_, turn)) = self.turns.last_mut().filter(|_| row["isSidechain"] != true) else { return };
        let (transcript, out) = (&mut self.transcript, &mut self.out);

        match (row["type"].text(), row["subtype"].text()) {
            ("assistant", _) if row["isApiErrorMessage"] == true => turn.outcome = Outcome::Interrupted,
            // Claude makes these up when it resumes a turn that broke off.
            ("assistant", _) if row["message"]["model"] == "<synthetic>" => {}
            ("assistant", _) => {
                let blocks = row["message"]["content"].list();
                for plan in blocks.iter().filter(|block| block["name"] == PROPOSAL_TOOL) {
                    out.whole(None, ItemBody::Text, plan["input"]["plan"].text());
                }
                let has_answered = blocks.last().is_some_and(|block| block["type"] == "text");
                turn.outcome = if has_answered { Outcome::Completed } else { Outcome::Interrupted };
                transcript.assistant(&row, out);
            }
            ("user", _) => {
                let text = row["message"]["content"].prose();
                if is_interruption(&text) {
                    turn.outcome = Outcome::Interrupted;
                } else if text.starts_with("<local-command-") && row["isMeta"] != true {
                    turn.outcome = Outcome::Completed;
                }
                transcript.task_ended(&notification(&text), out);
                row["tool_use_result"] = row["toolUseResult"].take();
                let decision = row["permissionDecision"].take();
                let id = row["message"]["content"][0]["tool_use_id"].clone();
                row["tool_result_meta"] = json!([{ "id": id, "permission_decision": decision }]);
                transcript.results(&row, out);
            }
            ("attachment", _) => match row["attachment"]["prompt"].prose() {
                text if text.starts_with("<task-notification>") => {
                    transcript.task_ended(&notification(&text), out)
                }
                text if text.is_empty() => {}
                steering => out.whole(None, ItemBody::User, steering),
            },
            ("system", "compact_boundary") => out.notice(Notice::Compacted, COMPACTED),
            ("system", "local_command") if turn.prompt.starts_with('/') => {
                turn.outcome = Outcome::Completed;
                if let Some(output) =
                    tagged(row["content"].text(), "local-command-stdout").filter(|it| !it.is_empty())
                {
                    out.whole(None, ItemBody::Text, output);
                }
            }
            _ => {}
        }
    }

    fn begin_turn(&mut self, prompt: String, row: &Value) {
        self.end_turn();
        // After a rewind, the new prompt follows the same row as the one that it replaces.
        let follows = row["parentUuid"].clone();
        if let Some(replaced) =
            self.turns.iter().position(|(earlier, _)| follows.is_string() && *earlier == follows)
        {
            self.turns.truncate(replaced);
        }
        let started_at = rfc_3339(&row["timestamp"]);
        self.turns.push((
            follows,
            PastTurn { prompt, started_at, outcome: Outcome::Interrupted, items: Vec::new() },
        ));
    }

    fn end_turn(&mut self) {
        self.transcript.end_turn();
        if let Some((_, turn)) = self.turns.last_mut() {
            turn.items = closed_items(self.out.updates.drain(..));
        }
    }

    fn finish(mut self) -> Vec<PastTurn> {
        self.end_turn();
        self.turns.into_iter().map(|(_, turn)| turn).collect()
    }
}

/// The end of a background task as the model was told it, in the form in which the protocol has it.
fn notification(text: &str) -> Value {
    let field = |tag| tagged(text, tag);
    json!({ "tool_use_id": field("tool-use-id"), "status": field("status"), "summary": field("result") })
}
