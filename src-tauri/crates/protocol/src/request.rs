//! Requests: whatever waits for a person.

use std::path::PathBuf;

use crate::{EngineId, RequestId, RunId, SessionId, Timestamp, Tool};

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
        #[serde(flatten)]
        pub ask: Ask,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Ask {
        /// The tool carries the exact command or diff.
        Permission { tool: Tool, reason: Option<String> },
        Question { questions: Vec<Question> },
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
        /// The engine is told the note.
        Deny { note: Option<String> },
        /// For each question in order, the chosen labels or free text.
        Reply { answers: Vec<Vec<String>> },
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Resolution {
        Answered { answer: Answer },
        /// The turn ended, or the engine took it back.
        Withdrawn,
    }
}
