//! Hands a launch to its engine's driver.

use std::path::PathBuf;

use troupe_process::{Environment, Fence, Spawn};
use troupe_protocol::Cause;

use crate::failure::failure;
use crate::{Driver, History, Kind, Launch, Settings};

/// Whether an engine's own sandbox can start where the engine runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum OwnSandbox {
    Available,
    Unavailable,
}

/// Returns at once. A failure to start arrives as [`crate::Update::Exited`].
pub fn start(
    kind: Kind,
    program: PathBuf,
    settings: &Settings,
    environment: &Environment,
    launch: Launch,
) -> Driver {
    let bypasses = |argument: &&String| kind.facts().bypasses.iter().any(|bypass| argument.contains(bypass));
    if let Some(argument) = settings.args.iter().find(bypasses) {
        let refusal =
            failure(kind, Cause::Unusable, &format!("the argument `{argument}` would bypass permissions"));
        return Driver::spawn(|_, _| async { Some(refusal) });
    }

    let mut spawn = settings.spawn(program, launch.workdir.clone(), environment);
    spawn.environment = spawn.environment.with_all(launch.environment.iter().cloned());
    spawn.fence = launch.fence.clone();
    (kind.facts().start)(spawn, launch)
}

pub async fn history(
    kind: Kind,
    program: PathBuf,
    settings: &Settings,
    environment: &Environment,
    project: PathBuf,
) -> Result<Box<dyn History>, String> {
    let open =
        kind.facts().history.ok_or_else(|| format!("{}'s sessions cannot be imported.", kind.name()))?;
    open(settings.spawn(program, project, environment)).await
}

impl OwnSandbox {
    pub async fn of(spawn: &Spawn) -> Self {
        match spawn.fence.is_none() || Fence::nests(&spawn.environment).await {
            true => Self::Available,
            false => Self::Unavailable,
        }
    }
}
