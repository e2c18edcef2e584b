//! Turns a launch into an engine's command line and state machine.

use std::path::PathBuf;

use troupe_process::{Environment, Fence};
use troupe_protocol::Cause;

use crate::failure::failure;
use crate::{Driver, Kind, Launch, Settings, claude, codex};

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
    let mut spawn = settings.spawn(program, launch.workdir.clone(), environment);
    spawn.environment = spawn.environment.with_all(launch.environment.iter().cloned());
    spawn.fence = launch.fence.clone();

    let bypasses = |argument: &&String| kind.facts().bypasses.iter().any(|bypass| argument.contains(bypass));
    let bypass = settings.args.iter().find(bypasses).cloned();

    Driver::new(kind, async move {
        if let Some(argument) = bypass {
            return Err(failure(
                kind,
                Cause::Unusable,
                &format!("the argument `{argument}` would bypass permissions"),
            ));
        }
        let sandbox = match launch.fence.is_none() || Fence::nests(&spawn.environment).await {
            true => OwnSandbox::Available,
            false => OwnSandbox::Unavailable,
        };
        Ok(match kind {
            Kind::Claude => claude::prepare(spawn, launch, sandbox),
            Kind::Codex => codex::prepare(spawn, launch, sandbox),
        })
    })
}
