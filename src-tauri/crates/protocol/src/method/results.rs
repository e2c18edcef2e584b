//! Results that belong to one method.

use std::path::PathBuf;

use crate::{
    Argv, EngineId, FileChange, FileStat, Folder, KeptRule, NativeSession, Profile, Request, Role, Run,
    Session,
};

wire! {
    pub struct HostStatus {
        pub pid: u32,
        pub url: String,
        pub version: String,
    }

    pub struct Credential {
        pub credential: String,
    }

    pub struct Link {
        /// The host's address with `#link=CODE`.
        pub url: String,
    }

    pub struct Folders {
        pub folder: Folder,
        pub parent: Option<PathBuf>,
        /// By name, without hidden ones.
        pub children: Vec<Folder>,
    }

    pub struct Roles {
        pub roles: Vec<Role>,
        /// The `default_engine` of `config.toml`.
        pub preferred_engine: Option<EngineId>,
        /// What a role without a binding uses: the preferred engine, or the first that is ready.
        pub default_engine: EngineId,
    }

    pub struct Profiles {
        pub profiles: Vec<Profile>,
    }

    pub struct NativeSessions {
        pub sessions: Vec<NativeSession>,
        /// Why a history could not be read.
        pub problems: Vec<String>,
    }

    pub struct Imported {
        pub sessions: Vec<Session>,
        /// Why a history or a session could not be read.
        pub problems: Vec<String>,
    }

    pub struct NativeCommand {
        pub folder: PathBuf,
        pub command: Argv,
        /// The same for a shell, with the change of folder and the profile's variables, but no secret.
        pub line: String,
    }

    pub struct Image {
        pub media_type: String,
        /// Base64.
        pub data: String,
    }

    pub struct Rules {
        pub rules: Vec<KeptRule>,
    }

    pub struct Sessions {
        pub sessions: Vec<Session>,
        pub has_older: bool,
    }

    pub struct Requests {
        pub requests: Vec<Request>,
    }

    pub struct Changes {
        pub changes: Vec<FileChange>,
    }

    pub struct Merged {
        #[serde(flatten)]
        pub run: Run,
        /// The checked-out branch, absent on a detached HEAD.
        pub into: Option<String>,
        /// What the merge changes in the checkout.
        pub files: Vec<FileStat>,
    }

    pub struct Cleaned {
        pub worktrees: Vec<PathBuf>,
        /// Git refs that now hold work that was uncommitted.
        pub saved: Vec<String>,
        /// The run's branch stays until it is merged.
        pub branch_removed: bool,
    }
}
