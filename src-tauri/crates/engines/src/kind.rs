//! The engines that can be driven, and what is known of each without starting it.

use std::ffi::OsString;
use std::path::PathBuf;

use futures_util::future::BoxFuture;
use semver::Version;
use troupe_process::{Environment, Spawn};
use troupe_protocol::{Ability, Billing, EngineId};

use crate::{Driver, History, Launch, acp, claude, codex, copilot, opencode};

/// Where installers put programs, from the home folder.
const USER_FOLDERS: [&str; 12] = [
    ".local/bin",
    ".opencode/bin",
    ".grok/bin",
    ".claude/local",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".local/share/pnpm",
    "Library/pnpm",
    ".local/share/mise/shims",
    ".asdf/shims",
    "AppData/Roaming/npm",
];

/// One way of driving an engine. A profile has the kind of its base.
#[derive(Clone, Copy)]
pub struct Kind(pub(crate) &'static Facts);

pub(crate) struct Facts {
    /// Also the name of its program.
    pub id: &'static str,
    pub name: &'static str,
    /// Absent for a program that may have no `--version`.
    pub oldest: Option<Version>,
    pub install: &'static str,
    pub update: &'static str,
    pub sign_in: &'static str,
    /// Shows what is wrong with an engine that is installed but does not work.
    pub diagnose: &'static str,
    /// Arguments that would take the decision about a tool away from the host.
    pub bypasses: &'static [&'static str],
    pub abilities: &'static [Ability],
    /// The arguments that, with a conversation's id after them, resume it in the engine's own CLI.
    pub resume: &'static [&'static str],
    /// Calls no model, and starts no hook or MCP server. An error is a sentence for the user.
    pub account: Enquiry<Account>,
    /// The spawn has the working folder, the fence, and the user's own arguments and variables.
    pub start: fn(Spawn, Launch) -> Driver,
    /// The spawn's working folder is the project.
    pub history: Option<Enquiry<Box<dyn History>>>,
}

pub(crate) type Enquiry<T> = fn(Spawn) -> BoxFuture<'static, Result<T, String>>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Account {
    SignedOut,
    SignedIn(Option<Billing>),
}

impl Kind {
    /// The built-in engines, in the order in which one becomes the default.
    pub fn built_in() -> impl Iterator<Item = Self> {
        [claude::KINDS, codex::KINDS, copilot::KINDS, opencode::KINDS, acp::KINDS]
            .into_iter()
            .flatten()
            .copied()
    }

    /// A built-in engine, or `acp`, which is only ever the base of a profile.
    pub fn from_id(id: &EngineId) -> Option<Self> {
        Self::built_in().chain(acp::BASES.iter().copied()).find(|kind| kind.0.id == id.as_str())
    }

    pub fn id(self) -> EngineId {
        self.0.id.into()
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn abilities(self) -> &'static [Ability] {
        self.0.abilities
    }

    pub fn can(self, ability: Ability) -> bool {
        self.0.abilities.contains(&ability)
    }

    /// Absent if the engine's own CLI cannot be told which conversation to resume.
    pub fn resume_arguments(self, conversation: &str) -> Option<Vec<String>> {
        let arguments = self.0.resume.iter().copied().chain([conversation]);
        (!self.0.resume.is_empty()).then(|| arguments.map(String::from).collect())
    }

    pub(crate) fn facts(self) -> &'static Facts {
        self.0
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

/// The user's own choices for one engine. Has no `Debug`, because the variables may be keys.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// A name or a path, instead of the engine's usual program.
    pub command: Option<String>,
    /// Put before the driver's own.
    pub args: Vec<String>,
    pub environment: Vec<(String, String)>,
}

impl Settings {
    /// The install folders join `PATH` for the engine too: an npm shim looks for its `node` there.
    pub(crate) fn applied_to(&self, environment: &Environment) -> Environment {
        let environment = environment.clone().with_all(self.environment.iter().cloned());
        let folders = environment.home().map(|home| USER_FOLDERS.map(|folder| home.join(folder)));
        environment.with_path_appended(folders.into_iter().flatten().filter(|folder| folder.is_dir()))
    }

    /// The engine as the user configured it, before any argument of ours.
    pub(crate) fn spawn(&self, program: PathBuf, cwd: PathBuf, environment: &Environment) -> Spawn {
        let args = self.args.iter().map(OsString::from).collect();
        Spawn { program, args, cwd, environment: self.applied_to(environment), fence: None }
    }
}
