//! Finds and drives the coding CLIs.
//!
//! Each engine is a state machine that turns lines into updates, and commands into lines. One loop, in
//! `driver`, does the I/O for all of them.

mod acp;
mod claude;
mod codex;
mod conversation;
mod copilot;
mod diff;
mod driver;
mod failure;
mod framing;
mod history;
mod inspect;
mod json;
mod kind;
mod machine;
mod opencode;
mod replay;
mod rpc;
mod start;
#[cfg(test)]
mod tests;

pub use claude::remove_placeholders;
pub use conversation::*;
pub use driver::Driver;
pub use failure::cause_of_status;
pub use history::{History, PastSession, PastTurn};
pub use inspect::inspect;
pub use kind::{Kind, Settings};
pub use start::{history, start};
