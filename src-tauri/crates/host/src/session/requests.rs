//! What an engine asks for: settled by the rules where they can, and otherwise put to a person.

use std::path::{Path, PathBuf};

use tokio::time::Instant;
use troupe_engines::{Command, Key};
use troupe_protocol::{
    Access, Answer, Ask, ErrorCode, ItemBody, KeptRule, Notice, Reach, Request, RequestId, Resolution,
    Result, Rule, RunId, Session, Tool, ToolKind, ToolStatus,
};
use troupe_store::Change;
use troupe_workflow::Scope;
use troupe_workflow::approval::{Policy, Ruling};

use super::actor::Actor;
use super::engine::Engine;
use crate::overview::not_pending;
use crate::{Host, new_id, now};

pub struct Pending {
    /// Absent when the host itself asks.
    key: Option<Key>,
    request: Request,
    position: u32,
}

impl Actor {
    pub async fn ask(&mut self, key: Key, ask: Ask) {
        let (ruling, always) = match &ask {
            Ask::Permission { tool, .. } => self.rule(tool).await,
            _ => (Ruling::Ask, None),
        };
        match ruling {
            Ruling::Allow => self.engine.send(Command::Answer { ask: key, answer: Answer::Allow }),
            Ruling::Refuse(note) => {
                self.transcript.add(ItemBody::Notice { notice: Notice::Refused }, &note);
                self.engine.send(Command::Answer { ask: key, answer: Answer::Deny { note: Some(note) } });
            }
            Ruling::Ask => self.put_to_person(Some(key), ask, always),
        }
    }

    pub fn ask_to_run_unguarded(&mut self, engine: &str) {
        let tool = Tool {
            kind: ToolKind::Other,
            name: "start".to_owned(),
            subject: format!("Start {engine} without a fence"),
            input: serde_json::Value::Null,
            changes: Vec::new(),
            status: ToolStatus::Running,
            exit_code: None,
        };
        let session = &self.transcript.session;
        let promise = match session.access {
            Access::ReadOnly => "This role is read-only",
            Access::Write => "This task should change only its worktree",
        };
        let reason = format!(
            "{promise}, but this machine has no fence, and the hooks, MCP servers or allow rules of {engine} \
             could change the project's files without asking."
        );
        let always = Rule::Unguarded { engine: session.engine.clone() };
        self.put_to_person(None, Ask::Permission { tool, reason: Some(reason) }, Some(always));
    }

    pub async fn answer(&mut self, id: &RequestId, answer: Answer) -> Result<()> {
        let index = self
            .pending
            .iter()
            .position(|pending| pending.request.id == *id)
            .ok_or_else(|| not_pending(id))?;
        let request = &self.pending[index].request;
        ensure_fits(&request.ask, &answer)?;
        let once = match &answer {
            Answer::Always { reach } => {
                self.host.store.commit(vec![keeping(request, *reach)?]).await?;
                Answer::Allow
            }
            other => other.clone(),
        };

        let pending = self.pending.remove(index);
        let (key, is_denied) = (pending.key.clone(), matches!(once, Answer::Deny { .. }));
        if let Some(turn) = &mut self.turn {
            turn.was_denied |= is_denied;
        }
        self.resolve(pending, Resolution::Answered { answer });
        match key {
            Some(ask) => self.engine.send(Command::Answer { ask, answer: once }),
            None if is_denied => self.release().await,
            None => {
                self.transcript.setup.runs_unguarded = true;
                self.prepare_engine();
            }
        }
        Ok(())
    }

    pub fn withdraw(&mut self, is_meant: impl Fn(Option<&Key>) -> bool) {
        while let Some(index) = self.pending.iter().position(|pending| is_meant(pending.key.as_ref())) {
            let pending = self.pending.remove(index);
            self.resolve(pending, Resolution::Withdrawn);
        }
    }

    /// The ruling, and the rule that a person may choose to keep.
    async fn rule(&mut self, tool: &Tool) -> (Ruling, Option<Rule>) {
        let (session, setup) = (&self.transcript.session, &self.transcript.setup);
        let rules = self.host.rules_of(session).await;
        let Engine::On(process) = &self.engine else { return (Ruling::Ask, None) };
        let policy = Policy {
            access: session.access,
            approval: process.approval,
            workdir: &session.workdir,
            is_fenced: process.is_fenced,
            scope: setup.scope.as_deref().map(Scope::new),
            commands: &setup.commands,
            rules: &rules,
            follow: followed,
        };
        (policy.rule(tool), policy.offer(tool))
    }

    fn put_to_person(&mut self, key: Option<Key>, ask: Ask, always: Option<Rule>) {
        let session = &self.transcript.session;
        let text = match &ask {
            Ask::Permission { tool, .. } => tool.subject.clone(),
            Ask::Question { questions } => {
                questions.iter().map(|question| &*question.text).collect::<Vec<_>>().join("\n")
            }
            Ask::Proposal { text } => text.clone(),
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
            always,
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

impl Host {
    /// What a person has allowed for good in a session, its run or its project.
    pub(super) async fn rules_of(&self, session: &Session) -> Vec<Rule> {
        let kept = self.store.rules(&session.project).await.unwrap_or_else(|error| {
            tracing::error!(%error, "the rules cannot be read, so a person is asked");
            Vec::new()
        });
        let run = session.run.as_ref().map(RunId::as_str);
        let reaches = |kept: &KeptRule| {
            kept.reach == Reach::Project || kept.owner == session.id.as_str() || Some(&*kept.owner) == run
        };
        kept.into_iter().filter(reaches).map(|kept| kept.rule).collect()
    }
}

fn keeping(request: &Request, reach: Reach) -> Result<Change> {
    let owner = match reach {
        Reach::Session => request.session.as_ref().map(ToString::to_string),
        Reach::Run => request.run.as_ref().map(ToString::to_string),
        Reach::Project => Some(request.project.display().to_string()),
    };
    let owner = owner.ok_or_else(|| ErrorCode::InvalidInput.because("This request belongs to no run."))?;
    let unsuited =
        || ErrorCode::InvalidInput.because("No safe rule covers this request. Allow it once instead.");
    let rule = request.always.clone().ok_or_else(unsuited)?;
    Ok(Change::Rule(request.project.clone(), KeptRule { id: 0, rule, reach, owner, created_at: now() }))
}

fn ensure_fits(ask: &Ask, answer: &Answer) -> Result<()> {
    let problem = match (ask, answer) {
        (_, Answer::Deny { .. })
        | (Ask::Permission { .. } | Ask::Proposal { .. }, Answer::Allow | Answer::Always { .. }) => {
            return Ok(());
        }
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

/// Where `path` leads, whether or not it exists yet. Absent behind a dangling link, which may lead anywhere.
fn followed(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    Some(dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?).components().collect())
}
