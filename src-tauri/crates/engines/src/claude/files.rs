//! Where Claude Code keeps its sessions, plans and todos.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;
use troupe_process::Environment;
use troupe_protocol::Step;

use crate::json::Lenient;
use crate::machine::step;

/// Claude cuts a project folder's name here, and adds a hash.
const LONGEST_NAME: usize = 200;

pub struct Home(PathBuf);

impl Home {
    pub fn of(environment: &Environment) -> Option<Self> {
        let moved =
            environment.get("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        moved.or_else(|| Some(environment.home()?.join(".claude"))).map(Self)
    }

    pub fn plans(&self) -> PathBuf {
        self.0.join("plans")
    }

    /// Claude tells only the changes to its todo list, so a resumed conversation needs what it already has.
    pub fn todos(&self, session: &str) -> BTreeMap<u64, Step> {
        let files = entries(&self.0.join("tasks").join(session)).unwrap_or_default();
        let todos =
            files.iter().filter_map(|file| serde_json::from_slice::<Value>(&fs::read(file).ok()?).ok());
        todos
            .filter_map(|todo| {
                Some((todo["id"].text().parse().ok()?, step(&todo["subject"], &todo["status"])))
            })
            .collect()
    }

    /// Projects whose paths differ only in punctuation share a folder, so some may be another project's.
    pub fn sessions(&self, project: &Path) -> io::Result<Vec<PathBuf>> {
        let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
        let name: String = project.to_string_lossy().encode_utf16().map(letter).collect();

        let projects = self.0.join("projects");
        let mut folders = vec![projects.join(&name)];
        if name.len() > LONGEST_NAME {
            folders = entries(&projects)?;
            folders.retain(|folder| {
                folder.file_name().is_some_and(|own| own.to_string_lossy().starts_with(&name[..LONGEST_NAME]))
            });
        }

        let mut files =
            folders.iter().map(|folder| entries(folder)).collect::<io::Result<Vec<_>>>()?.concat();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        Ok(files)
    }
}

/// A folder that does not exist is empty.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed?.map(|entry| Ok(entry?.path())).collect(),
    }
}
