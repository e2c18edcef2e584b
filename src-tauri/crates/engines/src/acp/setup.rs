//! The handshake: greet, open, resume or fork the session, then choose its model, effort and mode in turn.

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, InitializeResponse, LoadSessionRequest, NewSessionRequest, ResumeSessionRequest,
    SetSessionConfigOptionRequest, SetSessionModeRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};
use troupe_protocol::{Cause, Failure, PLAN_MODE};

use super::dialect::Dialect;
use super::errors::refusal;
use super::rpc::Purpose;
use super::session::Session;
use crate::failure::failure;
use crate::json::Lenient;
use crate::machine::Outbox;

#[derive(Default)]
pub struct Setup {
    capabilities: AgentCapabilities,
    /// What is still to be chosen, the next one last. A model's efforts are known only once it is chosen.
    settings: Vec<Setting>,
    pub is_over: bool,
}

#[derive(Clone, Copy)]
enum Setting {
    Model,
    Effort,
    Mode,
}

impl Setup {
    pub fn can_resume(&self) -> bool {
        self.capabilities.load_session || self.capabilities.session_capabilities.resume.is_some()
    }

    pub fn receive(
        &mut self,
        purpose: Purpose,
        result: Result<&Value, &Value>,
        session: &mut Session,
        dialect: &mut dyn Dialect,
        out: &mut Outbox,
    ) -> Result<(), Failure> {
        let kind = dialect.kind();
        let resuming = session.launch.resume.is_some() && matches!(purpose, Purpose::Copy | Purpose::Open);
        let cause = if resuming { Cause::Resume } else { Cause::Unusable };
        let reply = result.map_err(|error| refusal(kind, cause, error))?;

        match purpose {
            Purpose::Initialize => {
                let greeting = InitializeResponse::deserialize(reply).ok();
                let greeting = greeting.filter(|greeting| greeting.protocol_version == ProtocolVersion::V1);
                let unspoken =
                    || failure(kind, cause, "it does not speak version 1 of the Agent Client Protocol");
                self.capabilities = greeting.ok_or_else(unspoken)?.agent_capabilities;
                session.takes_images |= self.capabilities.prompt_capabilities.image;

                match session.launch.resume.clone() {
                    Some(source) if session.launch.fork => dialect.fork(&source, session, out),
                    Some(id) => self.resume(id, session, dialect, out)?,
                    None => {
                        let request =
                            NewSessionRequest::new(&session.launch.workdir).meta(dialect.meta(session));
                        session.rpc.request(Purpose::Open, &request, out);
                    }
                }
            }
            Purpose::Open => {
                session.id = reply["sessionId"].filled().unwrap_or(&session.id).into();
                if session.id.is_empty() {
                    return Err(failure(kind, cause, "it gave the session no id"));
                }
                session.offers.read(reply);
                self.settings = vec![Setting::Mode, Setting::Effort, Setting::Model];
                dialect.opened(session, out);
            }
            Purpose::Copy => self.resume(reply["newSessionId"].text().into(), session, dialect, out)?,
            Purpose::Tune => session.offers.read(reply),
            Purpose::Prompt | Purpose::Extension(_) => {}
        }
        Ok(())
    }

    /// Loading replays the whole conversation first, which resuming does not.
    fn resume(
        &self,
        id: String,
        session: &mut Session,
        dialect: &dyn Dialect,
        out: &mut Outbox,
    ) -> Result<(), Failure> {
        let (workdir, meta) = (&session.launch.workdir, dialect.meta(session));
        session.id.clone_from(&id);
        if self.capabilities.session_capabilities.resume.is_some() {
            session.rpc.request(Purpose::Open, &ResumeSessionRequest::new(id, workdir).meta(meta), out);
        } else if self.capabilities.load_session {
            session.rpc.request(Purpose::Open, &LoadSessionRequest::new(id, workdir).meta(meta), out);
        } else {
            return Err(failure(dialect.kind(), Cause::Resume, "it keeps no sessions"));
        }
        Ok(())
    }

    /// Takes the next step, once every request so far has had its reply.
    pub fn advance(&mut self, session: &mut Session, out: &mut Outbox) -> Result<(), &'static str> {
        while !self.is_over && !session.rpc.is_waiting() {
            match self.settings.pop() {
                Some(setting) => setting.choose(session, out)?,
                None => self.is_over = true,
            }
        }
        Ok(())
    }
}

impl Setting {
    fn choose(self, session: &mut Session, out: &mut Outbox) -> Result<(), &'static str> {
        let Session { launch, offers, rpc, id, .. } = session;
        let tuning = &launch.tuning;
        let (wanted, picker) = match self {
            // A resumed session is on the model that it last had.
            Self::Model => (tuning.model.clone().or(offers.default_model.clone()), &mut offers.models),
            Self::Effort => {
                (tuning.effort.clone().filter(|_| offers.efforts.option.is_some()), &mut offers.efforts)
            }
            Self::Mode => {
                let mode = match tuning.mode.as_deref() {
                    Some(PLAN_MODE) => Some(offers.plan_mode().ok_or("it has no plan mode")?),
                    Some(_) => return Err("it has no such mode"),
                    None => offers.ordinary_mode(),
                };
                (mode.map(String::from), &mut offers.modes)
            }
        };
        let Some(wanted) = wanted.filter(|wanted| picker.current.as_ref() != Some(wanted)) else {
            return Ok(());
        };

        match (picker.option.clone(), self) {
            (Some(option), _) => {
                rpc.request(
                    Purpose::Tune,
                    &SetSessionConfigOptionRequest::new(id.clone(), option, &*wanted),
                    out,
                );
            }
            (None, Self::Mode) => {
                rpc.request(Purpose::Tune, &SetSessionModeRequest::new(id.clone(), wanted.clone()), out);
            }
            (None, _) => {
                rpc.untyped(
                    Purpose::Tune,
                    "session/set_model",
                    json!({ "sessionId": id, "modelId": wanted }),
                    out,
                );
            }
        }
        picker.current = Some(wanted);
        Ok(())
    }
}
