//! Roles, and the two settings that limit what an engine may do.

use crate::EngineId;

wire! {
    pub struct Role {
        pub name: String,
        pub description: String,
        pub access: Access,
        /// The binding. Without one the role uses the default engine.
        pub engine: Option<EngineId>,
        pub model: Option<String>,
        pub effort: Option<String>,
        pub prompt: String,
        pub source: RoleSource,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum RoleSource {
        BuiltIn,
        User,
        Project,
    }

    #[derive(Copy, Eq, schemars::JsonSchema)]
    #[serde(rename_all = "kebab-case")]
    pub enum Access {
        ReadOnly,
        Write,
    }

    /// What happens without a person's answer.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Approval {
        /// Only reading.
        Ask,
        /// Also edits inside the scope, the plan's commands, and what the engine's sandbox confines.
        Edits,
        /// Everything.
        All,
    }
}
