//! Errors: a code for programs and a message for people.

pub type Result<T> = std::result::Result<T, Error>;

wire! {
    #[derive(thiserror::Error)]
    #[error("{message}")]
    #[ts(rename = "ApiError")]
    pub struct Error {
        pub code: ErrorCode,
        /// Names the cause and the remedy, in English.
        pub message: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ErrorCode {
        /// The call came without a valid credential.
        Unauthorized,
        /// The caller lacks the method's right.
        Forbidden,
        UnknownMethod,
        InvalidInput,
        InvalidPlan,
        /// `config.toml` or a role file cannot be read.
        InvalidConfig,
        NotFound,
        NotARepository,
        EngineMissing,
        EngineSignedOut,
        /// The engine is there, but too old, turned off or broken.
        EngineUnusable,
        /// The session or run is not in a state that allows the call.
        WrongState,
        MergeConflict,
        /// Uncommitted work in the checkout is in the way.
        UncommittedChanges,
        Git,
        Storage,
        /// The system keyring is not there, or refused.
        Keyring,
        HostUnreachable,
        Internal,
    }
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error::new(self, message)
    }
}
