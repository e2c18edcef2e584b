//! A throw-away machine on which the real engines answer from a scripted model.
//!
//! `tests/README.md` shows how to use it.

mod engine;
mod environment;
mod model;
mod script;
mod stage;

pub use engine::Engine;
pub use environment::{built_program, checkout};
pub use model::{Call, Conversation, Model};
pub use script::{Gate, Playbook, Rule, Step, step};
pub use stage::{Builder, Stage};
