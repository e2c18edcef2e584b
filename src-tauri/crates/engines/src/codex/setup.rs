//! The handshake, and what it finds out: the user's configuration, the catalog and the thread.

use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_protocol::Cause;

use super::CODEX;
use super::catalog::{catalog, enabled_skills};
use super::launch::{self, Confinement};
use super::rpc::{INITIALIZE, READ_ACCOUNT, initialized};
use crate::failure::failure;
use crate::json::Lenient;
use crate::machine::Outbox;
use crate::rpc::Rpc;
use crate::{Launch, Update};

pub const START_THREAD: &str = "thread/start";
const RESUME_THREAD: &str = "thread/resume";
const FORK_THREAD: &str = "thread/fork";
const READ_CONFIG: &str = "config/read";
const LIST_MODELS: &str = "model/list";
const LIST_SKILLS: &str = "skills/list";

pub struct Setup {
    /// Its mode is kept up to date.
    pub launch: Launch,
    pub confinement: Confinement,
    pub codex_home: PathBuf,
    /// Codex's effective configuration in the working folder.
    pub config: Value,
    /// The reply that opened the thread, with the model and the effort in force.
    pub opened: Value,
    models: Option<Vec<Value>>,
    skills: Option<Vec<Value>>,
}

impl Setup {
    pub fn new(launch: Launch, confinement: Confinement) -> Self {
        let (codex_home, config, opened) = Default::default();
        Self { launch, confinement, codex_home, config, opened, models: None, skills: None }
    }

    /// Empty until the thread is open.
    pub fn thread(&self) -> &str {
        self.opened["thread"]["id"].text()
    }

    pub fn skills(&self) -> &[Value] {
        self.skills.as_deref().unwrap_or_default()
    }

    /// A prompt may name a skill, but need not wait for the models, which may come over the network.
    pub fn is_done(&self) -> bool {
        !self.thread().is_empty() && self.skills.is_some()
    }

    pub fn replied(&mut self, method: &str, result: Result<&Value, &str>, rpc: &mut Rpc, out: &mut Outbox) {
        let give_up = |cause, why| Update::Exited(failure(CODEX, cause, why));
        match (method, result) {
            (INITIALIZE, Ok(server)) => {
                self.codex_home = server["codexHome"].text().into();
                out.send(initialized());
                rpc.call(READ_ACCOUNT, json!({}), out);
            }
            (READ_ACCOUNT, _) => {
                rpc.call(READ_CONFIG, json!({ "cwd": self.launch.workdir.to_string_lossy() }), out);
            }
            (READ_CONFIG, Ok(read)) => {
                self.config = read["config"].clone();
                self.open_thread(rpc, out);
                self.list_skills(rpc, out);
                rpc.call(LIST_MODELS, json!({}), out);
            }
            (LIST_MODELS, listed) => {
                self.models = Some(listed.map(|listed| listed["data"].list().to_vec()).unwrap_or_default());
                self.offer_catalog(out);
            }
            (LIST_SKILLS, listed) => {
                self.skills = Some(listed.map(enabled_skills).unwrap_or_default());
                self.offer_catalog(out);
            }
            (START_THREAD | RESUME_THREAD | FORK_THREAD, Ok(opened)) => {
                self.opened = opened.clone();
                match self.thread() {
                    "" => return out.update(give_up(Cause::Unusable, "it named no thread")),
                    copy if method == FORK_THREAD => out.update(Update::Resumable(copy.into())),
                    _ => {}
                }
                self.offer_catalog(out);
            }
            (RESUME_THREAD, Err(why)) if why.contains("active writer") => {
                let why = "another Codex has this conversation open, and must be closed first";
                out.update(give_up(Cause::Unusable, why));
            }
            (RESUME_THREAD | FORK_THREAD, Err(why)) if !why.starts_with("failed to load configuration") => {
                out.update(give_up(Cause::Resume, why));
            }
            (READ_CONFIG | START_THREAD | RESUME_THREAD | FORK_THREAD, Err(why)) => {
                out.update(give_up(Cause::Unusable, why));
            }
            (_, Err(why)) => tracing::debug!(method, why, "Codex refused a request"),
            (_, Ok(_)) => {}
        }
    }

    /// Leaves the thread for a new one.
    pub fn start_afresh(&mut self, rpc: &mut Rpc, out: &mut Outbox) {
        rpc.call("thread/unsubscribe", json!({ "threadId": self.thread() }), out);
        self.launch.resume = None;
        self.open_thread(rpc, out);
    }

    pub fn list_skills(&self, rpc: &mut Rpc, out: &mut Outbox) {
        rpc.call(LIST_SKILLS, json!({ "cwds": [self.launch.workdir.to_string_lossy()] }), out);
    }

    fn open_thread(&self, rpc: &mut Rpc, out: &mut Outbox) {
        let method = match self.launch.resume {
            None => START_THREAD,
            Some(_) if self.launch.fork => FORK_THREAD,
            Some(_) => RESUME_THREAD,
        };
        rpc.call(method, launch::thread(self), out);
    }

    fn offer_catalog(&self, out: &mut Outbox) {
        if let Some(models) = self.models.as_ref().filter(|_| self.is_done()) {
            out.update(Update::Catalog(catalog(models, self.skills(), self.config["model"].filled())));
        }
    }
}
