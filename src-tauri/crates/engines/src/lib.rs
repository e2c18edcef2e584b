//! Finds and drives the coding CLIs.
//!
//! Each engine is a state machine that turns lines into updates, and commands into lines. One loop, in
//! `driver`, does the I/O for all of them.

mod claude;
mod codex;
mod conversation;
mod diff;
mod driver;
mod failure;
mod inspect;
mod json;
mod kind;
mod machine;
mod start;
#[cfg(test)]
mod tests;

pub use claude::remove_placeholders;
pub use conversation::*;
pub use driver::Driver;
pub use inspect::inspect;
pub use kind::{Kind, Settings};
pub use start::start;
