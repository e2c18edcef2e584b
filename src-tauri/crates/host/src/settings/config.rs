//! `config.toml`. Edits keep the user's comments and layout.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use similar::{ChangeTag, TextDiff};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};
use troupe_protocol::{EngineId, Result};
use troupe_workflow::plan::role_name;

use super::profiles::{Configured, EngineTable};
use super::unreadable;
use crate::{Host, locked};

/// Troupe's settings.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// For sessions and roles that name no engine. Without it, the first engine that is ready.
    pub default_engine: Option<EngineId>,
    /// For each turn and each check of a run, unless the task sets its own. The default is 3600.
    timeout_seconds: Option<NonZeroU32>,
    /// How long an engine may make no progress, outside a tool or a request. The default is 600.
    stall_seconds: Option<NonZeroU32>,
    /// How many tasks of one run work at once. The default is 4.
    parallelism: Option<NonZeroUsize>,
    /// Shown across the top of the window.
    pub banner: Option<String>,
    pub(super) engines: BTreeMap<String, EngineTable>,
    roles: BTreeMap<String, Binding>,
}

/// Overrides a role's file.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Binding {
    pub engine: Option<EngineId>,
    pub model: Option<String>,
    pub effort: Option<String>,
}

impl Config {
    pub(crate) fn timeout_seconds(&self) -> u32 {
        self.timeout_seconds.map_or(3600, NonZeroU32::get)
    }

    /// The default is twice what the engines themselves wait for a silent stream before they retry.
    pub(crate) fn stall_limit(&self) -> Duration {
        Duration::from_secs(self.stall_seconds.map_or(600, NonZeroU32::get).into())
    }

    pub(crate) fn parallelism(&self) -> usize {
        self.parallelism.map_or(4, NonZeroUsize::get)
    }

    pub(crate) fn binding(&self, role: &str) -> Option<&Binding> {
        self.roles.iter().find(|(name, _)| role_name(name) == role).map(|(_, binding)| binding)
    }
}

impl Host {
    pub(crate) fn config(&self) -> Result<Config> {
        let file = self.config_file();
        let config: Config =
            toml_edit::de::from_str(&read(&file)?).map_err(|error| unreadable(&file, error))?;

        for profile in config.profiles() {
            Configured::new(profile).map_err(|error| unreadable(&file, error))?;
        }
        if let Some(id) = &config.default_engine {
            config.engine(id).map_err(|error| unreadable(&file, error))?;
        }
        *locked(&self.last_good.config) = Some(config.clone());
        Ok(config)
    }

    /// Changes the table at `path`, which is made if need be.
    pub(crate) fn edit_config(&self, path: &[&str], edit: impl FnOnce(&mut dyn TableLike)) -> Result<()> {
        static EDITING: Mutex<()> = Mutex::new(());
        let _editing = locked(&EDITING);

        // The file may be a link into the user's dotfiles, which must stay a link.
        let file = dunce::canonicalize(self.config_file()).unwrap_or_else(|_| self.config_file());
        let before = read(&file)?.replace("\r\n", "\n");
        let mut document: DocumentMut = before.parse().map_err(|error| unreadable(&file, error))?;
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for name in path {
            let spelled = table
                .iter()
                .map(|(key, _)| key)
                .find(|key| key.eq_ignore_ascii_case(name))
                .unwrap_or(name)
                .to_owned();
            let mut unwritten = Table::new();
            unwritten.set_implicit(true);
            let inner = table.entry(&spelled).or_insert(Item::Table(unwritten)).as_table_like_mut();
            table = inner.ok_or_else(|| unreadable(&file, format!("`{name}` is not a table.")))?;
        }
        edit(table);

        let write = || {
            let mut copy = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&self.folder))?;
            copy.write_all(with_comments_of(&before, &document.to_string()).as_bytes())?;
            copy.as_file().sync_all()?;
            copy.persist(&file).map(drop).map_err(std::io::Error::from)
        };
        write().map_err(|error| unreadable(&file, error))
    }

    fn config_file(&self) -> PathBuf {
        self.folder.join("config.toml")
    }
}

/// An absent value removes its key.
pub fn set(table: &mut dyn TableLike, key: &str, value: Option<impl Into<Value>>) {
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(new)) => {
            let comments = old.decor().clone();
            *old = new.into();
            *old.decor_mut() = comments;
        }
        (None, Some(new)) => drop(table.insert(key, toml_edit::value(new))),
        (_, None) => drop(table.remove(key)),
    }
}

/// The comment above a key is removed with the key, though it may well be about the whole file.
fn with_comments_of(before: &str, after: &str) -> String {
    let difference = TextDiff::from_lines(before, after);
    let lines = difference.iter_all_changes();
    let kept =
        lines.filter(|line| line.tag() != ChangeTag::Delete || line.value().trim_start().starts_with('#'));
    kept.map(|line| line.to_string()).collect()
}

fn read(file: &Path) -> Result<String> {
    match std::fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        text => text.map_err(|error| unreadable(file, error)),
    }
}
