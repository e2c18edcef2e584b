//! Every decision about plans, runs and approvals, as pure functions: no clock, no disk, no tasks.

pub mod approval;
pub mod document;
pub mod plan;
pub mod prompt;
pub mod run;
mod scope;

pub use scope::Scope;

/// A command as a person would type it.
pub fn command_line(command: &[String]) -> String {
    shell_words::join(command)
}
