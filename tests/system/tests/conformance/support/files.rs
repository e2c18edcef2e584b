//! Every byte of a folder, to show that none changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

/// Where the engines keep what the user has chosen, trusted and approved.
const SETTINGS: [&str; 9] = [
    ".claude/settings.json",
    ".codex/config.toml",
    ".codex/rules",
    ".copilot/permissions-config.json",
    ".gemini/policies",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".grok/config.toml",
    ".grok/trusted_folders.toml",
];

pub struct Snapshot {
    root: PathBuf,
    /// A folder has no content.
    entries: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

impl Snapshot {
    pub fn of(root: &Path) -> Self {
        let mut entries = BTreeMap::new();
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                entries.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).ok());
                folders.extend(path.is_dir().then_some(path));
            }
        }
        Self { root: root.to_owned(), entries }
    }

    /// What has been added, changed or removed since, `.git` included.
    pub fn changes(&self) -> BTreeSet<PathBuf> {
        let now = Self::of(&self.root);
        let paths = self.entries.keys().chain(now.entries.keys());
        paths.filter(|path| self.entries.get(*path) != now.entries.get(*path)).cloned().collect()
    }

    /// For a snapshot of the home folder.
    #[track_caller]
    pub fn assert_settings_are_kept(&self) {
        let mut edited = self.changes();
        edited.retain(|path| SETTINGS.iter().any(|setting| path.starts_with(setting)));
        assert_eq!(edited, [].into(), "the user's engine settings and trust lists stay as they are");
    }

    pub fn changes_outside_git(&self) -> BTreeSet<PathBuf> {
        self.changes().into_iter().filter(|path| !path.starts_with(".git")).collect()
    }
}
