//! What an engine asks for: settled by the rules where they can, and otherwise put to a person.

use std::path::{Path, PathBuf};

use tokio::time::Instant;
use troupe_engines::{Command, Key};
use troupe_protocol::{
    Answer, Ask, ErrorCode, ItemBody, Notice, Request, RequestId, Resolution, Result, Tool,
};
use troupe_workflow::Scope;
use troupe_workflow::approval::{Policy, Ruling};

use super::actor::Actor;
use super::engine::Engine;
use crate::overview::not_pending;
use crate::{new_id, now};

pub struct Pending {
    key: Key,
    request: Request,
    position: u32,
}

impl Actor {
    pub fn ask(&mut self, key: Key, ask: Ask) {
        let ruling = match &ask {
            Ask::Permission { tool, .. } => self.rule(tool),
            _ => Ruling::Ask,
        };
        match ruling {
            Ruling::Allow => self.engine.send(Command::Answer { ask: key, answer: Answer::Allow }),
            Ruling::Refuse(note) => {
                self.transcript.add(ItemBody::Notice { notice: Notice::Refused }, &note);
                self.engine.send(Command::Answer { ask: key, answer: Answer::Deny { note: Some(note) } });
            }
            Ruling::Ask => self.put_to_person(key, ask),
        }
    }

    pub fn answer(&mut self, id: &RequestId, answer: Answer) -> Result<()> {
        let index = self
            .pending
            .iter()
            .position(|pending| pending.request.id == *id)
            .ok_or_else(|| not_pending(id))?;
        ensure_fits(&self.pending[index].request.ask, &answer)?;

        let pending = self.pending.remove(index);
        if let (Answer::Deny { .. }, Some(turn)) = (&answer, &mut self.turn) {
            turn.was_denied = true;
        }
        self.engine.send(Command::Answer { ask: pending.key.clone(), answer: answer.clone() });
        self.resolve(pending, Resolution::Answered { answer });
        Ok(())
    }

    pub fn withdraw(&mut self, is_meant: impl Fn(&Key) -> bool) {
        while let Some(index) = self.pending.iter().position(|pending| is_meant(&pending.key)) {
            let pending = self.pending.remove(index);
            self.resolve(pending, Resolution::Withdrawn);
        }
    }

    fn rule(&self, tool: &Tool) -> Ruling {
        let (session, setup) = (&self.transcript.session, &self.transcript.setup);
        let policy = Policy {
            access: session.access,
            approval: session.approval,
            workdir: &session.workdir,
            is_fenced: matches!(&self.engine, Engine::On(process) if process.is_fenced),
            scope: setup.scope.as_deref().map(Scope::new),
            commands: &setup.commands,
        };
        let targets = tool.changes.iter().map(|change| followed(&session.workdir.join(&change.path)));
        policy.rule(tool, &targets.collect::<Option<Vec<_>>>().unwrap_or_default())
    }

    fn put_to_person(&mut self, key: Key, ask: Ask) {
        let session = &self.transcript.session;
        let text = match &ask {
            Ask::Permission { tool, .. } => tool.subject.clone(),
            Ask::Question { questions } => {
                questions.iter().map(|question| &*question.text).collect::<Vec<_>>().join("\n")
            }
            Ask::Plan => String::new(),
        };
        let request = Request {
            id: RequestId(new_id("q-")),
            project: session.project.clone(),
            session: Some(session.id.clone()),
            run: session.run.clone(),
            engine: Some(session.engine.clone()),
            title: session.title.clone(),
            created_at: now(),
            ask,
        };

        self.host.overview.add_request(request.clone());
        let body = ItemBody::Request { request: Box::new(request.clone()), resolution: None };
        let position = self.transcript.open(body, None, &text);
        self.pending.push(Pending { key, request, position });
        self.refresh_status();
        self.announce();
    }

    fn resolve(&mut self, Pending { request, position, .. }: Pending, resolution: Resolution) {
        self.host.overview.remove_request(&request.id);
        let body = ItemBody::Request { request: Box::new(request), resolution: Some(resolution) };
        self.transcript.close(position, Some(body), None);
        self.last_progress = Instant::now();
        self.refresh_status();
        self.announce();
    }
}

fn ensure_fits(ask: &Ask, answer: &Answer) -> Result<()> {
    let problem = match (ask, answer) {
        (_, Answer::Deny { .. }) | (Ask::Permission { .. }, Answer::Allow) => return Ok(()),
        (Ask::Question { questions }, Answer::Reply { answers }) if questions.len() == answers.len() => {
            return Ok(());
        }
        (Ask::Question { questions }, _) => {
            format!("Give an answer to each question (there are {}), or deny.", questions.len())
        }
        _ => "This request asks for a permission. Answer it with allow or deny.".to_owned(),
    };
    Err(ErrorCode::InvalidInput.because(problem))
}

/// Where a write to `path` would land. Absent behind a dangling link, which may lead anywhere.
fn followed(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    Some(dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?).components().collect())
}
