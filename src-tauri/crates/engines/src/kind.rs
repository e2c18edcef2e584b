//! The engines that can be driven, and what is known of each without starting it.

use std::ffi::OsString;
use std::path::PathBuf;

use semver::Version;
use troupe_process::{Environment, Spawn};
use troupe_protocol::EngineId;

use crate::{claude, codex};

/// Where installers put programs, from the home folder.
const USER_FOLDERS: [&str; 10] = [
    ".local/bin",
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Claude,
    Codex,
}

pub(crate) struct Facts {
    /// Also the name of its program.
    pub id: &'static str,
    pub name: &'static str,
    pub oldest: Version,
    pub install: &'static str,
    pub update: &'static str,
    pub sign_in: &'static str,
    /// Shows what is wrong with an engine that is installed but does not work.
    pub diagnose: &'static str,
    /// Arguments that would take the decision about a tool away from the host.
    pub bypasses: &'static [&'static str],
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn from_id(id: &EngineId) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.facts().id == id.as_str())
    }

    pub fn id(self) -> EngineId {
        self.facts().id.into()
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub(crate) fn facts(self) -> &'static Facts {
        match self {
            Self::Claude => &claude::FACTS,
            Self::Codex => &codex::FACTS,
        }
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
