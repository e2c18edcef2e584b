//! Failures in words that name the cause and the remedy.

use std::io;

use troupe_protocol::{Cause, Failure};

use crate::Kind;

const SHOWN_LINES: usize = 8;

/// `detail` is what the engine or the system said.
pub fn failure(kind: Kind, cause: Cause, detail: &str) -> Failure {
    let facts = kind.facts();
    let step = |command: &str, otherwise: &str| {
        if command.is_empty() { otherwise.to_owned() } else { format!("Run `{command}`.") }
    };
    let sign_in = step(facts.sign_in, "Sign in with its own CLI.") + " If it uses an API key, check that.";
    let install = step(facts.install, "Install it, or correct its command in the settings.");

    let (what, remedy) = match cause {
        Cause::Missing => ("is not installed", install.as_str()),
        Cause::Unusable => ("could not start", "Run `troupe doctor`, and check the engine's settings."),
        Cause::SignedOut => ("is not signed in", sign_in.as_str()),
        Cause::Auth => ("had its credential refused", sign_in.as_str()),
        Cause::RateLimit => ("is being rate limited", "Wait a moment, then send the prompt again."),
        Cause::UsageLimit => ("has reached its usage limit", "Wait for it to reset, or use another engine."),
        Cause::Network => {
            ("could not reach its provider", "Check the connection, then send the prompt again.")
        }
        Cause::Provider => ("could not finish the turn", "Send the prompt again, or choose another model."),
        Cause::Crashed => ("ended unexpectedly", "Send the prompt again to continue."),
        Cause::Resume => ("could not resume this conversation", "Continue in a new session."),
        Cause::Stalled => ("stopped answering", "Send the prompt again."),
    };
    let message = match detail.trim().trim_end_matches('.') {
        "" => format!("{} {what}. {remedy}", facts.name),
        detail => format!("{} {what}: {detail}. {remedy}", facts.name),
    };
    Failure::new(cause, message)
}

pub fn failure_to_start(kind: Kind, error: &io::Error) -> Failure {
    let cause = if error.kind() == io::ErrorKind::NotFound { Cause::Missing } else { Cause::Unusable };
    failure(kind, cause, &error.to_string())
}

pub fn cause_of_status(status: u64) -> Cause {
    match status {
        401 | 403 => Cause::Auth,
        402 => Cause::UsageLimit,
        429 => Cause::RateLimit,
        _ => Cause::Provider,
    }
}

/// The exit status and the last lines that the process printed.
pub fn describe_exit(exit_code: i32, printed: &str) -> String {
    let printed = anstream::adapter::strip_str(printed).to_string();
    let lines: Vec<_> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
    let status = match exit_code {
        129..=159 => format!("exit status {exit_code} (signal {})", exit_code - 128),
        _ => format!("exit status {exit_code}"),
    };
    match &lines[lines.len().saturating_sub(SHOWN_LINES)..] {
        [] => status,
        last => format!("{status}, after printing \"{}\"", last.join("\n")),
    }
}
