//! The variables that children start with, and the search for programs in them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Has no `Debug`, because it holds the user's keys.
#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    /// This process's variables, completed from the user's login shell: a program that a dock or a menu
    /// started has seen neither the profile's `PATH` nor its API keys.
    pub async fn of_login_shell() -> Self {
        Self::of_process().completed_by_login_shell().await
    }

    pub fn of_process() -> Self {
        Self::default().with_all(std::env::vars_os())
    }

    /// Adds what the shell named by `SHELL` sets. Existing variables and `PATH` entries come first.
    pub async fn completed_by_login_shell(self) -> Self {
        #[cfg(unix)]
        match crate::login_shell::variables(&self).await {
            Ok(shell) => return self.completed_by(shell),
            Err(error) => tracing::warn!(%error, "the login shell's environment could not be read"),
        }
        self
    }

    #[cfg(unix)]
    fn completed_by(self, other: Self) -> Self {
        let folders: Vec<_> = other.path().collect();
        other.with_all(self.vars()).with_path_appended(folders)
    }

    pub fn with(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(key(name.as_ref()), value.as_ref().to_owned());
        self
    }

    pub fn with_all(self, pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> Self {
        pairs.into_iter().fold(self, |environment, (name, value)| environment.with(name, value))
    }

    pub fn without(mut self, name: impl AsRef<OsStr>) -> Self {
        self.variables.remove(&key(name.as_ref()));
        self
    }

    /// Puts the folders that `PATH` lacks at its end.
    pub fn with_path_appended(self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut path: Vec<_> = self.path().collect();
        for folder in folders {
            // A folder whose name holds the separator cannot be listed.
            if !path.contains(&folder) && std::env::join_paths([&folder]).is_ok() {
                path.push(folder);
            }
        }
        match std::env::join_paths(&path) {
            Ok(joined) if !path.is_empty() => self.with("PATH", joined),
            _ => self,
        }
    }

    pub fn get(&self, name: impl AsRef<OsStr>) -> Option<&OsStr> {
        self.variables.get(&key(name.as_ref())).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub fn home(&self) -> Option<&Path> {
        self.get(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(Path::new)
    }

    /// A bare name is looked up in `PATH`, and a relative path from `cwd`.
    pub fn find(&self, program: &str, cwd: &Path) -> Option<PathBuf> {
        which::which_in(program, self.get("PATH"), cwd).ok()
    }

    pub fn find_all(&self, program: &str, cwd: &Path) -> Vec<PathBuf> {
        which::which_in_all(program, self.get("PATH"), cwd).into_iter().flatten().collect()
    }

    pub fn vars(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    fn path(&self) -> impl Iterator<Item = PathBuf> {
        self.get("PATH").into_iter().flat_map(std::env::split_paths)
    }
}

/// Windows ignores the case of names, and usually writes `Path`.
fn key(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}
