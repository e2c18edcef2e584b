//! The files that users write: `config.toml` and roles. They are read at each use, so an edit needs no restart.

mod config;
mod profiles;
mod roles;

use std::path::Path;

use troupe_protocol::{Error, ErrorCode};

pub use config::{Config, set};
pub use profiles::{Configured, ensure_variable_name, looks_secret};

fn unreadable(file: &Path, cause: impl ToString) -> Error {
    let cause = troupe_workflow::document::with_suggestion(cause.to_string().trim().to_owned());
    ErrorCode::InvalidConfig.because(format!("{} cannot be used: {cause}", file.display()))
}
