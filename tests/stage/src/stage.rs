//! Sets a stage up and takes it down.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::process::Command;
use troupe_client::{Client, Home};

use crate::{
    Conversation, Engine, Model, Playbook, Rule, Step, built_program,
    engine::Account,
    environment::{self, Variables},
};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample");

/// Dropping it stops its host and removes its folder.
pub struct Stage {
    pub model: Model,
    program: PathBuf,
    variables: Variables,
    project: PathBuf,
    data: PathBuf,
    root: TempDir,
}

#[derive(Default)]
pub struct Builder {
    playbook: Playbook,
    missing: Vec<Engine>,
    signed_out: Vec<Engine>,
    config: Option<String>,
    program: Option<PathBuf>,
}

impl Builder {
    /// Replaces every script and rule.
    pub fn playbook(self, playbook: Playbook) -> Self {
        Self { playbook, ..self }
    }

    pub fn script(mut self, name: &str, steps: impl IntoIterator<Item = Step>) -> Self {
        self.playbook.scripts.insert(name.to_owned(), steps.into_iter().collect());
        self
    }

    /// A prompt that contains all of the texts plays the script. The first rule that fits wins.
    pub fn rule(mut self, contains: &[&str], script: &str) -> Self {
        let contains = contains.iter().map(|&text| text.to_owned()).collect();
        self.playbook.rules.push(Rule { contains, play: script.to_owned() });
        self
    }

    /// Makes up the next step for conversations that no rule or marker fits.
    pub fn improvise(mut self, next: impl Fn(&Conversation) -> Step + Send + Sync + 'static) -> Self {
        self.playbook.improviser = Some(Arc::new(next));
        self
    }

    pub fn without(mut self, engine: Engine) -> Self {
        self.missing.push(engine);
        self
    }

    pub fn signed_out(mut self, engine: Engine) -> Self {
        self.signed_out.push(engine);
        self
    }

    /// The text of the data folder's `config.toml`.
    pub fn config(self, text: impl Into<String>) -> Self {
        Self { config: Some(text.into()), ..self }
    }

    /// Another `troupe` than the one built beside the running test.
    pub fn program(self, path: impl Into<PathBuf>) -> Self {
        Self { program: Some(path.into()), ..self }
    }

    /// Starts the model, but no host: the first `troupe` command does that.
    pub async fn start(self) -> Result<Stage> {
        let root = temporary_folder()?;
        let model = Model::start(self.playbook)?;
        let program = self.program.map_or_else(|| built_program("troupe"), Ok)?;
        let engines: Vec<_> =
            Engine::ALL.into_iter().filter(|engine| !self.missing.contains(engine)).collect();
        let mut variables = environment::furnish(root.path(), &program, &engines)?;

        for engine in engines {
            let account =
                if self.signed_out.contains(&engine) { Account::SignedOut } else { Account::SignedIn };
            let settings = engine.cast().settings(&format!("{}/{engine}", model.url()), account);
            variables.extend(settings.variables.into_iter().map(|(name, value)| (name.to_owned(), value)));
            for (path, text) in settings.files {
                write(&Path::new(&variables["HOME"]).join(path), &text)?;
            }
        }

        let data = root.path().join("data");
        variables.insert("TROUPE_HOME".to_owned(), data.display().to_string());
        if let Some(config) = self.config {
            write(&data.join("config.toml"), &config)?;
        }

        let project = root.path().join("shop");
        fs::create_dir(&project)?;
        let stage = Stage { model, program, variables, project, data, root };
        stage.git(["init", "--initial-branch=main"]).await;
        stage.git(["--work-tree", SAMPLE, "add", "--all"]).await;
        stage.git(["checkout-index", "--all", "--index"]).await;
        stage.git(["commit", "--message=Add the cart"]).await;
        Ok(stage)
    }
}

impl Stage {
    pub fn builder() -> Builder {
        Builder::default()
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
            eprintln!("The stage is kept in {}", self.root.path().display());
        }
    }
}

/// Not in `/tmp`, which Codex's sandbox leaves writable, and not in the checkout, because engines read
/// instructions from parent folders.
fn temporary_folder() -> Result<TempDir> {
    let parent = dunce::canonicalize(if cfg!(unix) { "/var/tmp".into() } else { std::env::temp_dir() })?;
    TempDir::with_prefix_in("troupe-stage-", &parent)
        .with_context(|| format!("Cannot write to {}.", parent.display()))
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)
}
