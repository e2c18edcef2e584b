//! Which engines are ready, and which one a role gets.

mod catalog;
mod doctor;
mod import;
mod secrets;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use troupe_engines::{Driver, Kind, Launch, Settings};
use troupe_protocol::{Catalog, Cause, Engine, EngineId, EngineStatus, Error, ErrorCode, Failure, Result};

pub use secrets::VARIABLE_PREFIX as SECRET_PREFIX;

use crate::settings::Configured;
use crate::{Config, Host, locked};

#[derive(Default)]
pub struct Findings {
    /// A lock for each engine, so that sessions which start together share one inspection.
    inspected: Mutex<HashMap<EngineId, Arc<tokio::sync::Mutex<Option<Finding>>>>>,
    catalogs: Mutex<HashMap<(EngineId, PathBuf), Catalog>>,
    importing: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
struct Finding {
    kind: Kind,
    settings: Settings,
    engine: Engine,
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
    pub name: String,
    program: PathBuf,
    settings: Settings,
}

impl Host {
    pub(crate) async fn ready_engine(&self, id: &EngineId) -> Result<ReadyEngine> {
        self.inspect(&self.config_in_force()?.engine(id)?, Trust::Ready).await.ready()
    }

    pub(crate) async fn start_engine(&self, engine: ReadyEngine, launch: Launch) -> Driver {
        troupe_engines::start(engine.kind, engine.program, &engine.settings, self.environment().await, launch)
    }

    /// For an engine that was set up anew, or turned out not to be ready after all.
    pub(crate) fn forget_engine(&self, id: &EngineId) {
        locked(&self.engines.inspected).remove(id);
        locked(&self.engines.catalogs).retain(|(engine, _), _| engine != id);
    }

    /// The preferred engine, or the first that is ready, or else the one that is nearest to it.
    pub(crate) async fn default_engine(&self, config: &Config) -> EngineId {
        if let Some(preferred) = &config.default_engine {
            return troupe_workflow::plan::engine_id(preferred);
        }
        let (engines, mut installed) = (config.engines(), None);
        for trust in [Trust::Any, Trust::Ready] {
            for configured in &engines {
                match self.inspect(configured, trust).await.engine.status {
                    EngineStatus::Ready => return configured.profile.id.clone(),
                    EngineStatus::Missing | EngineStatus::Disabled => {}
                    _ => installed = installed.or(Some(configured)),
                }
            }
        }
        let nearest =
            installed.or(engines.iter().find(|configured| configured.profile.enabled)).or(engines.first());
        nearest.map(|configured| configured.profile.id.clone()).unwrap_or_default()
    }

    async fn inspect(&self, configured: &Configured, trust: Trust) -> Finding {
        let Configured { profile, kind } = configured;
        let name = configured.name();
        let unready = |status, problem| Finding {
            kind: *kind,
            settings: Settings::default(),
            engine: Engine {
                id: profile.id.clone(),
                name: name.clone(),
                status,
                problem: Some(problem),
                ..kind.unexamined()
            },
        };
        if !profile.enabled {
            return unready(
                EngineStatus::Disabled,
                format!("{name} is turned off. Turn it on in the settings."),
            );
        }
        let settings = match self.settings_of(profile).await {
            Ok(settings) => settings,
            Err(error) => return unready(EngineStatus::SignedOut, error.message),
        };

        let slot = locked(&self.engines.inspected).entry(profile.id.clone()).or_default().clone();
        let mut known = slot.lock().await;
        let is_trusted = |finding: &Finding| match trust {
            _ if finding.settings != settings || finding.kind != *kind || finding.engine.name != name => {
                false
            }
            Trust::Any => true,
            Trust::Ready => finding.engine.status == EngineStatus::Ready,
            Trust::Nothing => false,
        };
        if let Some(finding) = known.as_ref().filter(|finding| is_trusted(finding)) {
            return finding.clone();
        }
        let found = troupe_engines::inspect(*kind, &settings, self.environment().await).await;
        known
            .insert(Finding {
                kind: *kind,
                settings,
                engine: Engine { id: profile.id.clone(), name, ..found },
            })
            .clone()
    }
}

impl Finding {
    fn ready(self) -> Result<ReadyEngine> {
        let Self { kind, settings, engine: Engine { name, status, path, problem, remedy, .. } } = self;
        let code = match (status, path) {
            (EngineStatus::Ready, Some(program)) => return Ok(ReadyEngine { kind, name, program, settings }),
            (EngineStatus::Missing, _) => ErrorCode::EngineMissing,
            (EngineStatus::SignedOut, _) => ErrorCode::EngineSignedOut,
            _ => ErrorCode::EngineUnusable,
        };
        let problem = problem.unwrap_or_else(|| format!("{name} is not ready."));
        let remedy = remedy.filter(|command| !problem.contains(command));
        Err(code.because(remedy.map_or(problem.clone(), |command| format!("{problem} Run `{command}`."))))
    }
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
