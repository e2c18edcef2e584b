//! Results that belong to one method.

use std::path::PathBuf;

use crate::{EngineId, FileChange, FileStat, Folder, Request, Role, Run, Session};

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
