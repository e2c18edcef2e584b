//! From the process's start to an open session, in three rounds of calls. Each begins when the one before
//! has been answered.

use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_protocol::{Access, Cause, Failure, PLAN_MODE};

use super::COPILOT;
use super::launch::{self, is_sealed};
use super::provider::Providers;
use crate::failure::failure;
use crate::json::{Lenient, with};
use crate::machine::Outbox;
use crate::rpc::Rpc;
use crate::{Launch, Update};

const CONNECT: &str = "connect";
pub const READ_LOGIN: &str = "auth.getStatus";
const READ_SETTINGS: &str = "user.settings.get";
const CHECK_TRUST: &str = "permissions.folderTrust.checkTrust";
const FIND_SERVERS: &str = "mcp.discover";
const FIND_AGENTS: &str = "agents.discover";
const FIND_HOOKS: &str = "hooks.discover";
const FORK: &str = "sessions.fork";
const CREATE: &str = "session.create";
const RESUME: &str = "session.resume";
const SET_MODE: &str = "session.mode.set";
const RESET_EFFORT: &str = "session.model.switchTo";
const ALLOW_READS: &str = "session.permissions.configure";

const SURVEY: [&str; 7] =
    [READ_LOGIN, READ_SETTINGS, CHECK_TRUST, FIND_SERVERS, FIND_HOOKS, FIND_AGENTS, FORK];
const SET_UP: [&str; 3] = [SET_MODE, ALLOW_READS, RESET_EFFORT];

pub struct Handshake {
    launch: Launch,
    providers: Providers,
    findings: Findings,
    has_effort: bool,
    session: Session,
}

#[derive(Default)]
struct Findings {
    is_signed_out: bool,
    is_trusted: bool,
    settings: Value,
    /// The MCP servers that must not start, unless the folder is trusted.
    servers: Vec<String>,
}

#[derive(Default, Clone)]
pub struct Session {
    pub id: String,
    /// Where Copilot keeps this session's own files.
    pub folder: PathBuf,
    /// The model that is used when none is chosen.
    pub default_model: Option<String>,
}

impl Handshake {
    pub fn new(launch: Launch, providers: Providers) -> Self {
        Self {
            launch,
            providers,
            findings: Findings::default(),
            has_effort: false,
            session: Session::default(),
        }
    }

    pub fn begin(&self, rpc: &mut Rpc, out: &mut Outbox) {
        rpc.call(CONNECT, json!({}), out);
    }

    /// Gives the session once it is ready for a prompt.
    pub fn replied(
        &mut self,
        method: &str,
        result: Result<&Value, &str>,
        rpc: &mut Rpc,
        out: &mut Outbox,
    ) -> Result<Option<Session>, Failure> {
        let result = match result {
            // The model may be gone, which the first turn will say.
            Err(_) if method == RESET_EFFORT => &Value::Null,
            result => result.map_err(|why| refusal(method, why))?,
        };
        match method {
            CONNECT => self.survey(rpc, out),
            READ_LOGIN => self.findings.is_signed_out = result["isAuthenticated"] != true,
            READ_SETTINGS => self.findings.settings = result["settings"].clone(),
            CHECK_TRUST => self.findings.is_trusted = result["trusted"] == true,
            FIND_SERVERS => {
                self.findings.servers =
                    result["servers"].list().iter().map(|it| it["name"].text().into()).collect()
            }
            FIND_AGENTS => {
                let lists =
                    result["agents"].list().iter().filter_map(|agent| agent["mcpServers"].as_object());
                self.findings.servers = lists.flat_map(|servers| servers.keys().cloned()).collect();
            }
            FIND_HOOKS => forbid_hooks(result["hooks"].list())?,
            FORK => self.launch.resume = Some(session_id(result)?),
            CREATE | RESUME => {
                self.session.id = session_id(result)?;
                self.session.folder = result["workspacePath"].text().into();
                self.set_up(&result["modelState"], rpc, out);
            }
            _ => {}
        }

        let completes =
            |round: &[&str]| round.contains(&method) && !round.iter().any(|it| rpc.is_waiting_for(it));
        let (is_surveyed, is_set_up) = (completes(&SURVEY), completes(&SET_UP));
        if is_surveyed {
            self.open(rpc, out)?;
        }
        if is_set_up && self.launch.fork {
            out.update(Update::Resumable(self.session.id.clone()));
        }
        Ok(is_set_up.then(|| self.session.clone()))
    }

    fn survey(&self, rpc: &mut Rpc, out: &mut Outbox) {
        let workdir = self.launch.workdir.to_string_lossy();
        rpc.call(READ_SETTINGS, json!({}), out);
        if self.providers.sole.is_none() {
            rpc.call(READ_LOGIN, json!({}), out);
        }
        if self.launch.access == Access::Write {
            rpc.call(CHECK_TRUST, json!({ "path": workdir }), out);
            // The server minds trust for the repository's own MCP servers, but not for those of its agents.
            rpc.call(FIND_AGENTS, json!({ "projectPaths": [workdir], "excludeHostAgents": true }), out);
        }
        if is_sealed(&self.launch) {
            rpc.call(FIND_SERVERS, json!({ "workingDirectory": workdir }), out);
            rpc.call(FIND_HOOKS, json!({ "projectPaths": [workdir] }), out);
        }
        if self.launch.fork {
            rpc.call(FORK, json!({ "sessionId": self.launch.resume }), out);
        }
    }

    fn open(&mut self, rpc: &mut Rpc, out: &mut Outbox) -> Result<(), Failure> {
        // The server ignores the model and the effort that the user has saved.
        let saved = |name: &str| self.findings.settings[name]["value"].filled().map(String::from);
        let mut model = self.providers.model.clone().or_else(|| saved("model"));
        if self.findings.is_signed_out {
            let own =
                self.providers.first_registered().ok_or_else(|| failure(COPILOT, Cause::SignedOut, ""))?;
            model = model.filter(|model| model.contains('/')).or(Some(own));
        }
        let tuning = &self.launch.tuning;
        let is_default_model = tuning.model.is_none() || tuning.model == model;
        let effort = tuning.effort.clone().or_else(|| saved("effortLevel").filter(|_| is_default_model));

        self.has_effort = effort.is_some();

        let chosen = [
            ("sessionId", self.launch.resume.clone()),
            ("model", tuning.model.clone().or(model.clone())),
            ("reasoningEffort", effort),
        ];
        let mut options = self.providers.added_to(launch::session(&self.launch, self.findings.is_trusted));
        for (name, value) in chosen.into_iter().filter(|(_, value)| value.is_some()) {
            options = with(options, name, value);
        }
        if !self.findings.is_trusted {
            options = with(options, "disabledMcpServers", self.findings.servers.clone());
        }

        self.session.default_model = model;
        rpc.call(if self.launch.resume.is_some() { RESUME } else { CREATE }, options, out);
        Ok(())
    }

    fn set_up(&self, model: &Value, rpc: &mut Rpc, out: &mut Outbox) {
        // A resumed session comes back in the mode that it had, which may be autopilot.
        let mode = if self.launch.tuning.mode.as_deref() == Some(PLAN_MODE) { "plan" } else { "interactive" };
        rpc.call(SET_MODE, json!({ "sessionId": self.session.id, "mode": mode }), out);
        // It also keeps an effort that is no longer chosen.
        if self.launch.resume.is_some()
            && !self.has_effort
            && model["reasoningEffort"].is_string()
            && model["modelId"].is_string()
        {
            let reset =
                json!({ "sessionId": self.session.id, "modelId": model["modelId"], "reasoningEffort": null });
            rpc.call(RESET_EFFORT, reset, out);
        }
        // A read outside the working folder still asks.
        let reads = json!({ "sessionId": self.session.id, "approveAllReadPermissionRequests": true });
        rpc.call(ALLOW_READS, reads, out);
    }
}

fn session_id(result: &Value) -> Result<String, Failure> {
    let id = result["sessionId"].filled().map(String::from);
    id.ok_or_else(|| failure(COPILOT, Cause::Unusable, "it named no session"))
}

fn refusal(method: &str, why: &str) -> Failure {
    let is_lost = method == FORK || (method == RESUME && why.contains("Failed to load session"));
    failure(COPILOT, if is_lost { Cause::Resume } else { Cause::Unusable }, super::errors::bare(why))
}

/// Only the repository's hooks have a switch. An administrator's are not the user's to remove.
fn forbid_hooks(hooks: &[Value]) -> Result<(), Failure> {
    let would_run =
        |hook: &&Value| hook["enabled"] != false && !matches!(hook["origin"].text(), "repository" | "policy");
    let Some(hook) = hooks.iter().find(would_run) else { return Ok(()) };
    let message = format!(
        "{} cannot be kept read-only without the fence, because it would run your hooks ({}). Disable them in \
         Copilot, or give this role another engine.",
        COPILOT.name(),
        hook["source"].text(),
    );
    Err(Failure::new(Cause::Unusable, message))
}
