//! Finds an engine and says whether it can be used, without a call to its model.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use semver::Version;
use troupe_process::{Environment, Spawn};
use troupe_protocol::{Engine, EngineCopy, EngineStatus};

use crate::failure::describe_exit;
use crate::kind::Account;
use crate::{Kind, Settings};

/// For each question to the engine. They are asked side by side.
pub(crate) const LIMIT: Duration = Duration::from_secs(30);

impl Kind {
    /// What is known of it before anything is started.
    pub fn unexamined(self) -> Engine {
        Engine {
            id: self.id(),
            name: self.name().into(),
            base: self.id(),
            status: EngineStatus::Ready,
            abilities: self.abilities().to_vec(),
            version: None,
            path: None,
            copies: Vec::new(),
            billing: None,
            problem: None,
            remedy: None,
            probe: None,
        }
    }
}

pub async fn inspect(kind: Kind, settings: &Settings, environment: &Environment) -> Engine {
    let facts = kind.facts();
    let name = facts.name;
    // Away from every project, so that none of their settings is read.
    let neutral = environment.home().filter(|home| home.is_dir()).unwrap_or(Path::new("/"));
    let paths =
        locate(settings.command.as_deref().unwrap_or(facts.id), neutral, &settings.applied_to(environment));

    let engine = Engine { path: paths.first().cloned(), ..kind.unexamined() };
    let unready = |engine, status, problem, remedy: &str| Engine {
        status,
        problem: Some(problem),
        remedy: (!remedy.is_empty()).then(|| remedy.into()),
        ..engine
    };

    let Some(path) = paths.first() else {
        let problem = match &settings.command {
            Some(command) => {
                format!("{name} was not found: its configured command, `{command}`, is no program.")
            }
            None => format!("{name} is not installed."),
        };
        return unready(engine, EngineStatus::Missing, problem, facts.install);
    };

    let spawn = |path: &PathBuf| settings.spawn(path.clone(), neutral.into(), environment);
    let version_of = async |path: &PathBuf| match facts.oldest {
        Some(_) => version(spawn(path)).await.map(Some),
        None => Ok(None),
    };
    let (versions, account) =
        tokio::join!(join_all(paths.iter().map(version_of)), (facts.account)(spawn(path)));

    let known =
        |version: &Result<Option<Version>, String>| Some(version.as_ref().ok()?.as_ref()?.to_string());
    let copies = paths
        .iter()
        .zip(&versions)
        .map(|(path, version)| EngineCopy { path: path.clone(), version: known(version) });
    let engine = Engine { version: known(&versions[0]), copies: copies.collect(), ..engine };

    match (&versions[0], &facts.oldest, account) {
        (Ok(Some(version)), Some(oldest), _) if version < oldest => {
            let problem = format!("{name} {version} is too old ({oldest} or later is needed).");
            unready(engine, EngineStatus::TooOld, problem, facts.update)
        }
        (Err(why), ..) => {
            unready(engine, EngineStatus::Broken, format!("{name} does not start: {why}."), facts.install)
        }
        (.., Err(problem)) => unready(engine, EngineStatus::Broken, problem, facts.diagnose),
        (.., Ok(Account::SignedOut)) => {
            unready(engine, EngineStatus::SignedOut, format!("{name} is not signed in."), facts.sign_in)
        }
        (.., Ok(Account::SignedIn(billing))) => Engine { billing, ..engine },
    }
}

/// Every copy, the one that a shell would start first. Links to one file count once.
fn locate(command: &str, home: &Path, environment: &Environment) -> Vec<PathBuf> {
    let command = command.strip_prefix("~/").map_or(command.to_owned(), |rest| format!("./{rest}"));
    let mut seen = HashSet::new();
    let copies = environment.find_all(&command, home).into_iter();
    copies.filter(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))).collect()
}

async fn version(mut spawn: Spawn) -> Result<Version, String> {
    spawn.args.push("--version".into());
    let finished = spawn.run(LIMIT).await.map_err(|error| error.to_string())?;
    match finished.exit_code {
        Some(0) => (finished
            .output
            .split_whitespace()
            .find_map(|word| Version::parse(word.trim_matches(['v', '.', ','])).ok()))
        .ok_or_else(|| "`--version` printed no version".into()),
        Some(code) => Err(describe_exit(code, &finished.output)),
        None => Err(format!("it gave no answer in {} seconds", LIMIT.as_secs())),
    }
}
