//! Runs the user's own `git`.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{GitError, Result};

/// Set by git for its hooks. Inherited from one, they would point every command at another repository.
const LOCATIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

#[derive(Clone)]
pub struct Git(Arc<Shared>);

struct Shared {
    program: PathBuf,
    environment: Vec<(OsString, OsString)>,
    locks: Mutex<HashMap<PathBuf, Arc<Mutex<()>>>>,
}

pub(crate) struct Invocation(Command);

impl Git {
    pub fn new<'a>(program: PathBuf, environment: impl Iterator<Item = (&'a OsStr, &'a OsStr)>) -> Self {
        let kept = environment.filter(|(name, _)| !LOCATIONS.iter().any(|location| name == location));
        let environment = kept.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self(Arc::new(Shared { program, environment, locks: Mutex::default() }))
    }

    pub fn version(&self) -> Result<String> {
        Ok(self.in_folder(&std::env::temp_dir()).run(&["--version"])?.trim().to_owned())
    }

    pub(crate) fn in_folder(&self, folder: &Path) -> Invocation {
        let mut command = Command::new(&self.0.program);
        command.env_clear().envs(self.0.environment.iter().cloned()).current_dir(folder).stdin(Stdio::null());
        command.env("GIT_TERMINAL_PROMPT", "0").arg("--no-optional-locks");
        Invocation(command)
    }

    pub(crate) fn lock_of(&self, common_dir: &Path) -> Arc<Mutex<()>> {
        self.0
            .locks
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(common_dir.to_owned())
            .or_default()
            .clone()
    }
}

impl Invocation {
    /// For the host's own bookkeeping, which must run none of the repository's programs.
    pub fn without_hooks(self) -> Self {
        self.config("core.hooksPath=/dev/null").config("core.fsmonitor=false")
    }

    pub fn config(mut self, setting: &str) -> Self {
        self.0.args(["-c", setting]);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Its output goes to a file, so that it runs to its end and tidies up even if the host is killed.
    pub fn run_to_the_end(mut self, arguments: &[&str]) -> Result<()> {
        let output = tempfile::NamedTempFile::new()?;
        let file = output.as_file();
        match self.0.args(arguments).stdout(file.try_clone()?).stderr(file.try_clone()?).status()?.success() {
            true => Ok(()),
            false => Err(failure(arguments, &std::fs::read(output.path())?)),
        }
    }

    pub fn run(mut self, arguments: &[&str]) -> Result<String> {
        let output = self.0.args(arguments).output()?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Err(failure(arguments, &[output.stdout, output.stderr].concat()))
    }
}

fn failure(arguments: &[&str], output: &[u8]) -> GitError {
    let command = arguments.first().copied().unwrap_or_default().to_owned();
    GitError::Command { command, output: String::from_utf8_lossy(output).trim().to_owned() }
}
