//! What the host found on this machine.

use std::path::PathBuf;

use crate::{EngineId, Failure};

wire! {
    pub struct Doctor {
        pub engines: Vec<Engine>,
        pub git: Prerequisite,
        /// The operating system's confinement for read-only roles and for everything in a run.
        pub fence: Prerequisite,
    }

    pub struct Engine {
        pub id: EngineId,
        /// As its makers write it: "Claude Code".
        pub name: String,
        pub status: EngineStatus,
        pub version: Option<String>,
        pub path: Option<PathBuf>,
        /// Why it is not ready.
        pub problem: Option<String>,
        /// The shell command that installs it, updates it or signs it in.
        pub remedy: Option<String>,
        /// Present only when a probe was asked for.
        pub probe: Option<Probe>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum EngineStatus {
        Ready,
        Missing,
        TooOld,
        SignedOut,
        Disabled,
        /// It is installed, but does not start or answer.
        Broken,
    }

    /// The result of one small read-only call to the engine's model.
    pub struct Probe {
        pub duration_ms: u64,
        pub failure: Option<Failure>,
    }

    pub struct Prerequisite {
        pub available: bool,
        /// Its name and version, or why it is not available and what to do.
        pub detail: String,
    }
}
