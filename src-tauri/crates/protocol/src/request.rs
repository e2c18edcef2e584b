//! Requests: whatever waits for a person.

use std::path::PathBuf;

use crate::{Argv, EngineId, RequestId, RunId, SessionId, Timestamp, Tool};

wire! {
    pub struct Request {
        pub id: RequestId,
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub run: Option<RunId>,
        pub engine: Option<EngineId>,
        /// Of the session or the run that waits.
        pub title: String,
        pub created_at: Timestamp,
        /// What the answer `always` would allow from then on. Absent where that answer is not offered.
        pub always: Option<Rule>,
        #[serde(flatten)]
        pub ask: Ask,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Ask {
        /// The tool carries the exact command or diff.
        Permission { tool: Tool, reason: Option<String> },
        Question { questions: Vec<Question> },
        /// In plan mode: the engine's plan, as Markdown. Allowing it leaves the mode and starts the work.
        Proposal { text: String },
        /// A run's plan waits to be confirmed.
        Plan,
    }

    /// Free text is always accepted beside the options.
    pub struct Question {
        pub text: String,
        pub options: Vec<QuestionOption>,
        pub multiple: bool,
    }

    pub struct QuestionOption {
        pub label: String,
        pub description: String,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Answer {
        Allow,
        /// Allows it, and has the host remember the request's rule.
        Always { reach: Reach },
        /// The engine is told the note.
        Deny { note: Option<String> },
        /// For each question in order, the chosen labels or free text.
        Reply { answers: Vec<Vec<String>> },
    }

    /// Something that a person has allowed for good.
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Rule {
        /// Exactly these commands, alone or joined with others that are allowed.
        Commands { commands: Vec<Argv> },
        /// Edits inside the working folder, but not to the settings of git or an engine.
        Edits,
        /// A tool that is neither a command nor an edit, with any input.
        Tool { name: String },
        /// Starting this engine for a task or a read-only role on a machine that has no fence.
        Unguarded { engine: EngineId },
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Reach {
        Session,
        /// Only for a request that has a run.
        Run,
        Project,
    }

    pub struct KeptRule {
        pub id: u64,
        pub rule: Rule,
        pub reach: Reach,
        /// The session's id, the run's id or the project's path.
        pub owner: String,
        pub created_at: Timestamp,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Resolution {
        Answered { answer: Answer },
        /// The turn ended, or the engine took it back.
        Withdrawn,
    }
}
