//! What the host tells a client that watches a topic.
//!
//! A topic's first event is a snapshot. A client that falls behind is sent a new snapshot, which
//! replaces whatever it holds for that topic.

use std::path::PathBuf;

use crate::{EngineLimits, Item, Page, Project, Request, Run, RunHeadline, RunId, Session, SessionId, Turn};

wire! {
    #[derive(Eq, Hash)]
    #[serde(tag = "topic", rename_all = "snake_case")]
    pub enum Topic {
        /// All projects and requests, and one project's sessions and runs.
        Overview { project: Option<PathBuf> },
        Session { session: SessionId },
        Run { run: RunId },
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Event {
        /// The snapshot of the overview topic.
        Overview { overview: Overview },
        Projects { projects: Vec<Project> },
        /// Every pending request.
        Inbox { requests: Vec<Request> },
        /// Every engine that has reported any.
        Limits { limits: Vec<EngineLimits> },
        RunHeadline { run: RunHeadline },
        /// On the session's topic and, unless a run drives the session, on the overview.
        Session { session: Session },

        /// The snapshot of a session's topic: its last page.
        Page { page: Page },
        /// A new item, or the new state of one.
        Item { session: SessionId, item: Item },
        /// Text to append to an open item.
        Delta { session: SessionId, position: u32, text: String },
        /// The engine took an item back, as it does before it retries a cut stream.
        Dropped { session: SessionId, position: u32 },
        Turn { session: SessionId, turn: Turn },

        /// The only event of a run's topic: the run, whole.
        Run { run: Box<Run> },
    }

    pub struct Overview {
        /// The project that `sessions` and `runs` belong to.
        pub project: Option<PathBuf>,
        /// Last used first.
        pub projects: Vec<Project>,
        /// The first page of `session/list`.
        pub sessions: Vec<Session>,
        pub has_older_sessions: bool,
        /// Newest first.
        pub runs: Vec<RunHeadline>,
        pub requests: Vec<Request>,
        pub limits: Vec<EngineLimits>,
        /// The `banner` of `config.toml`, to be shown across the top of the window.
        pub banner: Option<String>,
    }
}
