//! The files that users write: `config.toml` and roles. They are read at each use, so an edit needs no restart.

mod config;
mod profiles;
mod roles;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use troupe_protocol::{Error, ErrorCode, Result};

use crate::{Host, locked};

pub use config::{Config, set};
pub use profiles::{Configured, ensure_variable_name, looks_secret};

/// The settings as they were when they could last be read.
#[derive(Default)]
pub struct LastGood {
    config: Mutex<Option<Config>>,
    roles: Mutex<HashMap<Option<PathBuf>, roles::Roles>>,
}

/// For work that is under way, which must not fail because a file is in the middle of an edit.
impl Host {
    pub(crate) fn config_in_force(&self) -> Result<Config> {
        self.config().or_else(|error| locked(&self.last_good.config).clone().ok_or(error))
    }

    pub(crate) fn roles_in_force(&self, config: &Config, project: &Path) -> Result<roles::Roles> {
        let last_good =
            |error| locked(&self.last_good.roles).get(&Some(project.to_owned())).cloned().ok_or(error);
        self.roles(config, Some(project)).or_else(last_good)
    }
}

fn unreadable(file: &Path, cause: impl ToString) -> Error {
    let cause = troupe_workflow::document::with_suggestion(cause.to_string().trim().to_owned());
    ErrorCode::InvalidConfig.because(format!("{} cannot be used: {cause}", file.display()))
}
