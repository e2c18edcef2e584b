//! A throw-away machine on which the real engines answer from a scripted model.
//!
//! `tests/README.md` shows how to use it.

mod builder;
mod engine;
mod environment;
mod model;
mod script;
mod stage;

pub use builder::Builder;
pub use engine::Engine;
pub use environment::{built_program, checkout};
pub use model::{Call, Conversation, INPUT_TOKENS, Model, OUTPUT_TOKENS};
pub use script::{Gate, Playbook, Rule, Step, step};
pub use stage::Stage;
