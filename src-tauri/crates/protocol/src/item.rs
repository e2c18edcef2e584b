//! Items: the entries of a transcript. One opens, receives deltas to its `text`, and closes.

use std::path::PathBuf;

use crate::{ImageId, Request, Resolution, Timestamp};

wire! {
    pub struct Item {
        /// Rises within a session. A dropped item leaves a gap.
        pub position: u32,
        pub turn: u32,
        /// The position of the `agent` tool that this item belongs to.
        pub parent: Option<u32>,
        pub started_at: Timestamp,
        /// Absent while the item is open.
        pub ended_at: Option<Timestamp>,
        /// The prompt, the answer, the reasoning, a tool's output or a notice's words.
        pub text: String,
        /// The size of a tool's whole output when `text` is only its start; `item/text` has the rest.
        pub full_bytes: Option<u64>,
        /// Those that were sent with a prompt.
        pub images: Vec<ImageId>,
        #[serde(flatten)]
        pub body: ItemBody,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum ItemBody {
        User,
        Text,
        Reasoning,
        Tool { tool: Tool },
        /// The engine's own todo list, whole.
        Plan { steps: Vec<Step> },
        /// Open while it waits.
        Request { request: Box<Request>, resolution: Option<Resolution> },
        Notice { notice: Notice },
    }

    pub struct Tool {
        pub kind: ToolKind,
        /// The engine's own name for it.
        pub name: String,
        /// What it acts on: the exact command, the path, the pattern or the address.
        pub subject: String,
        /// The engine's arguments. Null where `subject` and `changes` already say it all.
        pub input: serde_json::Value,
        pub changes: Vec<FileChange>,
        pub status: ToolStatus,
        pub exit_code: Option<i32>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ToolKind {
        Read,
        Edit,
        Command,
        Search,
        Fetch,
        Agent,
        Other,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ToolStatus {
        Running,
        Done,
        Failed,
        Denied,
        /// The turn ended first.
        Stopped,
    }

    pub struct FileChange {
        /// Absolute in a transcript, relative to the repository in a run's diff.
        pub path: PathBuf,
        pub kind: ChangeKind,
        /// Unified hunks, from the first `@@` line on. Empty for a binary file.
        pub diff: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ChangeKind {
        Add,
        Modify,
        Delete,
    }

    pub struct Step {
        pub text: String,
        pub status: StepStatus,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum StepStatus {
        Pending,
        Active,
        Done,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Notice {
        /// The engine is trying the provider again.
        Retrying,
        /// The engine shortened its context.
        Compacted,
        /// The brief that a handed-off session was given.
        Brief,
        /// The host refused a tool by a rule, without asking.
        Refused,
        /// Anything else that the engine warns of.
        Warning,
    }
}
