//! A stage that stands, and its taking down.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::process::Command;
use troupe_client::{Client, Home};

use crate::{Builder, Engine, Model, environment::Variables};

/// Dropping it stops its host and removes its folder.
pub struct Stage {
    pub model: Model,
    pub(crate) program: PathBuf,
    pub(crate) variables: Variables,
    pub(crate) project: PathBuf,
    pub(crate) data: PathBuf,
    pub(crate) root: TempDir,
}

impl Stage {
    pub fn builder() -> Builder {
        Engine::USUAL.into_iter().fold(Builder::default(), Builder::with)
    }

    /// The built `troupe`, as `command` sets it up.
    pub fn troupe(&self) -> Command {
        self.command(&self.program)
    }

    /// A client of the stage's host, which is started if need be.
    pub async fn connect(&self) -> Result<Client> {
        let output = self.troupe().args(["host", "start"]).output().await;
        let output =
            output.with_context(|| format!("Cannot run {}. Build it first.", self.program.display()))?;
        ensure!(
            output.status.success(),
            "The host did not start: {}",
            String::from_utf8_lossy(&output.stderr)
        );

        // `Client::find` would follow the variables of a Troupe session that runs these tests.
        let address = Home::at(self.data.clone()).last_address().context("The host announced no address.")?;
        Ok(Client::connect(&address).await?)
    }

    /// A program with the stage's variables and no others, in the sample repository, without input.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(&self.project);
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Runs git in the sample repository and returns what it printed, without the last line break.
    /// Panics if it fails.
    pub async fn git(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        let mut git = self.command("git");
        let output = git.args(arguments).output().await.expect("git starts");
        let arguments = git.as_std().get_args();
        assert!(
            output.status.success(),
            "git {arguments:?} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// The sample repository: one commit on `main`, with tests that pass under `node --test`.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// `TROUPE_HOME`.
    pub fn data(&self) -> &Path {
        &self.data
    }

    /// Holds `bin`, `home`, the data folder and the project. Tests may add to it.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn variables(&self) -> &Variables {
        &self.variables
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        // Without a data folder no host has run.
        if self.data.exists() {
            let mut stop = self.command(&self.program);
            stop.args(["host", "stop"]).current_dir(self.root.path());
            if let Err(error) = stop.as_std_mut().output() {
                eprintln!("Could not stop the stage's host with {}: {error}", self.program.display());
            }
        }

        if std::env::var_os("TROUPE_STAGE_KEEP").is_some() {
            self.root.disable_cleanup(true);
            let requests: Vec<_> = self.model.calls().into_iter().map(|call| call.text).collect();
            if let Err(error) = std::fs::write(self.root.path().join("requests.jsonl"), requests.join("\n")) {
                eprintln!("Could not keep the model's requests: {error}");
            }
            eprintln!("The stage is kept in {}", self.root.path().display());
        }
    }
}
