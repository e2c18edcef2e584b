//! Engines that speak the Agent Client Protocol.
//!
//! One state machine speaks the protocol in the types of the `agent-client-protocol` crate. What an agent
//! adds to it, or means differently, is in its [`dialect::Dialect`].

mod asks;
mod calls;
mod dialect;
mod enquiry;
mod errors;
mod gemini;
mod grok;
mod machine;
mod offers;
mod past;
mod plain;
mod rpc;
mod session;
mod setup;
#[cfg(test)]
mod tests;
mod transcript;

use crate::Kind;

pub const KINDS: &[Kind] = &[gemini::KIND, grok::KIND, plain::ANTIGRAVITY];
/// Those that only a profile can name.
pub const BASES: &[Kind] = &[plain::ANY];
