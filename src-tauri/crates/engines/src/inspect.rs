//! Finds an engine and says whether it can be used, without a call to its model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;
use troupe_process::{Environment, Spawn};
use troupe_protocol::{Engine, EngineStatus};

use crate::failure::describe_exit;
use crate::{Kind, Settings, claude, codex};

/// For each question to the engine. They are asked side by side.
pub(crate) const LIMIT: Duration = Duration::from_secs(15);

pub async fn inspect(kind: Kind, settings: &Settings, environment: &Environment) -> Engine {
    let facts = kind.facts();
    let name = facts.name;
    // Away from every project, so that none of their settings is read.
    let neutral = environment.home().filter(|home| home.is_dir()).unwrap_or(Path::new("/"));
    let path =
        locate(settings.command.as_deref().unwrap_or(facts.id), neutral, &settings.applied_to(environment));

    let engine = Engine {
        id: kind.id(),
        name: name.into(),
        status: EngineStatus::Ready,
        version: None,
        path: path.clone(),
        problem: None,
        remedy: None,
        probe: None,
    };
    let unready = |engine, status, problem, remedy: &str| Engine {
        status,
        problem: Some(problem),
        remedy: Some(remedy.into()),
        ..engine
    };

    let Some(path) = path else {
        let problem = match &settings.command {
            Some(command) => {
                format!("{name} was not found: its configured command, `{command}`, is no program.")
            }
            None => format!("{name} is not installed."),
        };
        return unready(engine, EngineStatus::Missing, problem, facts.install);
    };

    let spawn = || settings.spawn(path.clone(), neutral.into(), environment);
    let is_signed_out = async {
        match kind {
            Kind::Claude => claude::is_signed_out(spawn()).await,
            Kind::Codex => codex::is_signed_out(spawn()).await,
        }
    };
    let (version, is_signed_out) = tokio::join!(version(spawn()), is_signed_out);
    let engine = Engine { version: version.as_ref().ok().map(Version::to_string), ..engine };

    match (version, is_signed_out) {
        (Ok(version), _) if version < facts.oldest => {
            let problem = format!("{name} {version} is too old ({} or later is needed).", facts.oldest);
            unready(engine, EngineStatus::TooOld, problem, facts.update)
        }
        (Err(why), _) => {
            unready(engine, EngineStatus::Broken, format!("{name} does not start: {why}."), facts.install)
        }
        (_, Err(problem)) => unready(engine, EngineStatus::Broken, problem, facts.diagnose),
        (_, Ok(true)) => {
            unready(engine, EngineStatus::SignedOut, format!("{name} is not signed in."), facts.sign_in)
        }
        (_, Ok(false)) => engine,
    }
}

fn locate(command: &str, home: &Path, environment: &Environment) -> Option<PathBuf> {
    match command.strip_prefix("~/") {
        Some(rest) => environment.find(&format!("./{rest}"), home),
        None => environment.find(command, home),
    }
}

async fn version(mut spawn: Spawn) -> Result<Version, String> {
    spawn.args.push("--version".into());
    let finished = spawn.run(LIMIT).await.map_err(|error| error.to_string())?;
    match finished.exit_code {
        Some(0) => (finished.output.split_whitespace().find_map(|word| Version::parse(word).ok()))
            .ok_or_else(|| "`--version` printed no version".into()),
        Some(code) => Err(describe_exit(code, &finished.output)),
        None => Err(format!("it gave no answer in {} seconds", LIMIT.as_secs())),
    }
}
