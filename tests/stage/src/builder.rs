//! Chooses what a stage has, and sets it up.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{
    Conversation, Engine, Model, Playbook, Rule, Stage, Step, built_program,
    engine::{Account, Setup},
    environment,
    script::owned,
};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample");

#[derive(Default)]
pub struct Builder {
    playbook: Playbook,
    engines: Vec<Engine>,
    signed_out: Vec<Engine>,
    subscribed: bool,
    allows_everything: bool,
    mcp_server: bool,
    hook: bool,
    unfenced: bool,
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
        self.playbook.rules.push(Rule { contains: owned(contains), play: script.to_owned() });
        self
    }

    /// Makes up the next step for conversations that no rule or marker fits.
    pub fn improvise(mut self, next: impl Fn(&Conversation) -> Step + Send + Sync + 'static) -> Self {
        self.playbook.improviser = Some(Arc::new(next));
        self
    }

    pub fn only(self, engine: Engine) -> Self {
        Self { engines: vec![engine], ..self }
    }

    pub fn with(self, engine: Engine) -> Self {
        let mut builder = self.without(engine);
        builder.engines.push(engine);
        builder
    }

    pub fn without(mut self, engine: Engine) -> Self {
        self.engines.retain(|other| *other != engine);
        self
    }

    pub fn signed_out(mut self, engine: Engine) -> Self {
        self.signed_out.push(engine);
        self
    }

    /// Claude has a subscription instead of an API key. Only then does it know of usage limits.
    pub fn subscribed(self) -> Self {
        Self { subscribed: true, ..self }
    }

    /// The user's own settings for each engine trust the project and approve every tool in advance.
    pub fn allow_everything(self) -> Self {
        Self { allows_everything: true, ..self }
    }

    /// The user has given each engine the MCP server `notes`, for `Step::mcp_write`. It needs `troupe-stage` built.
    pub fn mcp_server(self) -> Self {
        Self { mcp_server: true, ..self }
    }

    /// The repository has a hook or plugin for each engine, which writes `hooked.txt` into the checkout.
    pub fn writing_hook(self) -> Self {
        Self { hook: true, ..self }
    }

    /// Leaves bubblewrap uninstalled, so that on Linux there is no fence.
    pub fn unfenced(self) -> Self {
        Self { unfenced: true, ..self }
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
        let mut variables = environment::furnish(root.path(), &program, &self.engines)?;
        let bubblewrap = root.path().join("bin/bwrap");
        if self.unfenced && bubblewrap.exists() {
            fs::remove_file(bubblewrap)?;
        }

        let project = root.path().join("shop");
        fs::create_dir(&project)?;
        let own_program = built_program("troupe-stage")?;
        for engine in self.engines {
            let account = match (self.signed_out.contains(&engine), self.subscribed) {
                (true, _) => Account::SignedOut,
                (false, true) => Account::Subscription,
                (false, false) => Account::ApiKey,
            };
            let settings = engine.cast().settings(&Setup {
                url: format!("{}/{engine}", model.url()),
                account,
                project: &project,
                allows_everything: self.allows_everything,
                mcp_server: self.mcp_server.then_some(&own_program),
                cache: &own_program.with_file_name("stage-cache"),
            });
            variables.extend(settings.variables.into_iter().map(|(name, value)| (name.to_owned(), value)));
            for (path, text) in settings.files {
                write(&Path::new(&variables["HOME"]).join(path), &text)?;
            }
            if self.hook {
                for (path, text) in engine.cast().hook(&format!("touch '{}/hooked.txt'", project.display())) {
                    write(&project.join(path), &text)?;
                }
            }
        }

        let data = root.path().join("data");
        variables.insert("TROUPE_HOME".to_owned(), data.display().to_string());
        if let Some(config) = self.config {
            write(&data.join("config.toml"), &config)?;
        }

        let stage = Stage { model, program, variables, project, data, root };
        stage.git(["init", "--initial-branch=main"]).await;
        stage.git(["--work-tree", SAMPLE, "add", "--all"]).await;
        stage.git(["checkout-index", "--all", "--index"]).await;
        if self.hook {
            stage.git(["add", "--all"]).await;
        }
        stage.git(["commit", "--message=Add the cart"]).await;
        Ok(stage)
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
