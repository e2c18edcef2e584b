//! Which engines are ready, and which one a role gets.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::sync::Mutex;
use troupe_engines::{Command, Kind, Launch, Settings, TurnEnd, Update};
use troupe_protocol::method::DoctorDepth;
use troupe_protocol::{
    Access, Approval, Cause, Doctor, Engine, EngineId, EngineStatus, Error, ErrorCode, Failure, Probe, Result,
};
use troupe_workflow::plan::engine_id;

use crate::{Config, Host};

const PROBE_LIMIT: Duration = Duration::from_secs(60);

/// A lock for each engine, so that sessions which start together share one inspection.
pub struct Findings(HashMap<Kind, Mutex<Option<(Settings, Engine)>>>);

impl Default for Findings {
    fn default() -> Self {
        Self(Kind::ALL.into_iter().map(|kind| (kind, Mutex::default())).collect())
    }
}

/// Which earlier finding spares a new inspection.
#[derive(Clone, Copy)]
enum Trust {
    Any,
    Ready,
    Nothing,
}

pub struct ReadyEngine {
    pub kind: Kind,
    pub program: PathBuf,
    pub settings: Settings,
}

pub fn engine_ids() -> Vec<String> {
    Kind::ALL.iter().map(|kind| kind.id().0).collect()
}

pub fn kind_of(id: &EngineId) -> Result<Kind> {
    let known = engine_ids().join(", ");
    let unknown = || {
        ErrorCode::InvalidInput
            .because(format!("Troupe cannot drive an engine \"{id}\". Use one of: {known}."))
    };
    Kind::from_id(&engine_id(id)).ok_or_else(unknown)
}

impl Host {
    pub(crate) async fn doctor(&self, depth: DoctorDepth) -> Result<Doctor> {
        let config = self.config()?;
        let examine = async |kind| {
            let trust = if depth == DoctorDepth::Cached { Trust::Ready } else { Trust::Nothing };
            let mut engine = self.inspect(kind, &config, trust).await;
            if depth == DoctorDepth::Probe
                && let Ok(ready) = readiness(kind, &config, engine.clone())
            {
                engine.probe = Some(self.probe(ready).await);
            }
            engine
        };
        let (engines, git, fence) =
            tokio::join!(join_all(Kind::ALL.map(examine)), self.git_status(), self.fence_status());
        Ok(Doctor { engines, git, fence })
    }

    pub(crate) async fn ready_engine(&self, id: &EngineId) -> Result<ReadyEngine> {
        let (kind, config) = (kind_of(id)?, self.config()?);
        readiness(kind, &config, self.inspect(kind, &config, Trust::Ready).await)
    }

    /// For an engine that turned out not to be ready after all.
    pub(crate) async fn forget_engine(&self, id: &EngineId) {
        if let Some(finding) = Kind::from_id(id).and_then(|kind| self.engines.0.get(&kind)) {
            finding.lock().await.take();
        }
    }

    /// The preferred engine, or the first that is ready, or else the one that is nearest to it.
    pub(crate) async fn default_engine(&self, config: &Config) -> EngineId {
        if let Some(preferred) = &config.default_engine {
            return engine_id(preferred);
        }
        let mut installed = None;
        for trust in [Trust::Any, Trust::Ready] {
            for kind in Kind::ALL {
                match self.inspect(kind, config, trust).await.status {
                    EngineStatus::Ready => return kind.id(),
                    EngineStatus::Missing | EngineStatus::Disabled => {}
                    _ => installed = installed.or(Some(kind)),
                }
            }
        }
        installed.unwrap_or(Kind::Claude).id()
    }

    async fn inspect(&self, kind: Kind, config: &Config, trust: Trust) -> Engine {
        if !config.is_enabled(kind) {
            return Engine {
                id: kind.id(),
                name: kind.name().to_owned(),
                status: EngineStatus::Disabled,
                version: None,
                path: None,
                problem: Some(format!(
                    "{} is turned off. Set `enabled = true` for it in config.toml.",
                    kind.name()
                )),
                remedy: None,
                probe: None,
            };
        }

        let settings = config.settings(kind);
        let mut finding = self.engines.0[&kind].lock().await;
        let known =
            finding.as_ref().filter(|(found_with, _)| *found_with == settings).map(|(_, engine)| engine);
        match (known, trust) {
            (Some(engine), Trust::Any) => return engine.clone(),
            (Some(engine), Trust::Ready) if engine.status == EngineStatus::Ready => return engine.clone(),
            _ => {}
        }
        let engine = troupe_engines::inspect(kind, &settings, self.environment().await).await;
        *finding = Some((settings, engine.clone()));
        engine
    }

    async fn probe(&self, engine: ReadyEngine) -> Probe {
        let started = Instant::now();
        let call = async {
            let workdir =
                tempfile::tempdir().map_err(|error| Failure::new(Cause::Unusable, error.to_string()))?;
            let launch = Launch {
                workdir: workdir.path().to_owned(),
                resume: None,
                instructions: None,
                model: None,
                effort: None,
                access: Access::ReadOnly,
                approval: Approval::Ask,
                fence: None,
                environment: Vec::new(),
            };
            let environment = self.environment().await;
            let mut driver =
                troupe_engines::start(engine.kind, engine.program, &engine.settings, environment, launch);
            driver.send(Command::Prompt("Reply with the one word OK, and use no tool.".to_owned()));
            while let Some(update) = driver.next().await {
                match update {
                    Update::TurnEnded { end: TurnEnd::Completed, .. } => return Ok(()),
                    Update::TurnEnded { end: TurnEnd::Failed(failure), .. } | Update::Exited(failure) => {
                        return Err(failure);
                    }
                    _ => {}
                }
            }
            Err(Failure::new(Cause::Crashed, "It ended without an answer."))
        };

        let late =
            |_| Err(Failure::new(Cause::Stalled, format!("No answer came in {} s.", PROBE_LIMIT.as_secs())));
        let result = tokio::time::timeout(PROBE_LIMIT, call).await.unwrap_or_else(late);
        Probe { duration_ms: started.elapsed().as_millis() as u64, failure: result.err() }
    }
}

fn readiness(kind: Kind, config: &Config, engine: Engine) -> Result<ReadyEngine> {
    let code = match (engine.status, engine.path) {
        (EngineStatus::Ready, Some(program)) => {
            return Ok(ReadyEngine { kind, program, settings: config.settings(kind) });
        }
        (EngineStatus::Missing, _) => ErrorCode::EngineMissing,
        (EngineStatus::SignedOut, _) => ErrorCode::EngineSignedOut,
        _ => ErrorCode::EngineUnusable,
    };
    let problem = engine.problem.unwrap_or_else(|| format!("{} is not ready.", engine.name));
    let remedy = engine.remedy.filter(|command| !problem.contains(command));
    Err(code.because(remedy.map_or(problem.clone(), |command| format!("{problem} Run `{command}`."))))
}

/// An error that kept an engine from starting, as the failure of the turn that needed it.
pub fn as_failure(error: Error) -> Failure {
    let cause = match error.code {
        ErrorCode::EngineMissing => Cause::Missing,
        ErrorCode::EngineSignedOut => Cause::SignedOut,
        _ => Cause::Unusable,
    };
    Failure::new(cause, error.message)
}
