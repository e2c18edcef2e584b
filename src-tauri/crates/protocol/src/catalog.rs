//! What an engine offers to choose from in one project.

/// The mode in which an engine proposes before it acts. It has this id on every engine.
pub const PLAN_MODE: &str = "plan";

wire! {
    #[derive(Default)]
    pub struct Catalog {
        pub models: Vec<Model>,
        /// Besides the ordinary one, which has no id. None of them lets a tool run unasked.
        pub modes: Vec<Choice>,
        /// Slash commands and skills, by their names without the slash.
        pub commands: Vec<Choice>,
    }

    pub struct Model {
        pub id: String,
        pub name: String,
        pub description: String,
        /// From the least to the most.
        pub efforts: Vec<String>,
        pub is_default: bool,
    }

    pub struct Choice {
        pub id: String,
        pub description: String,
    }

    /// How a session's engine is set. What is absent is the engine's own default.
    #[derive(Default)]
    #[serde(default)]
    pub struct Tuning {
        pub model: Option<String>,
        pub effort: Option<String>,
        pub mode: Option<String>,
    }
}
