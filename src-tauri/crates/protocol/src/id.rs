//! Identifiers, each its own type so that one cannot be passed for another.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        wire! {
            $(#[$doc])*
            #[derive(Default, Eq, Hash, PartialOrd, Ord, schemars::JsonSchema)]
            #[schemars(inline)]
            pub struct $name(pub String);
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(&self.0)
            }
        }
    )*};
}

ids! {
    /// A coding CLI, such as `claude` or `codex`.
    EngineId,
    SessionId,
    RequestId,
    /// The hash of an image that `image/put` has stored.
    ImageId,
    RunId,
    /// Unique within one plan: letters, digits, `-` and `_`.
    TaskId,
    /// A full git object name.
    CommitId,
}

impl SessionId {
    pub const PREFIX: &str = "s-";
}

impl RunId {
    pub const PREFIX: &str = "r-";
}

impl CommitId {
    pub fn short(&self) -> &str {
        self.0.get(..7).unwrap_or(&self.0)
    }
}
