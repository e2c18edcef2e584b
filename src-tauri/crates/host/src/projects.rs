//! The list of projects, and the folders that one is picked from.

use std::path::{Path, PathBuf};

use troupe_protocol::method::Folders;
use troupe_protocol::{ErrorCode, Event, Folder, Project, Result};
use troupe_store::Change;

use crate::{Host, now};

impl Host {
    pub(crate) async fn projects(&self) -> Result<Vec<Project>> {
        Ok(self.store.projects().await?.into_iter().map(project).collect())
    }

    /// Lists the folder as a project, first among them.
    pub(crate) async fn use_project(&self, path: &Path) -> Result<Project> {
        let path = canonical_folder(path)?;
        if path.starts_with(&self.folder) {
            return Err(ErrorCode::InvalidInput.because("Troupe's own data folder cannot be a project."));
        }
        self.change_projects(Change::UseProject(path.clone(), now())).await?;
        Ok(project(path))
    }

    pub(crate) async fn change_projects(&self, change: Change) -> Result<()> {
        self.store.commit(vec![change]).await?;
        self.overview.announce(None, &Event::Projects { projects: self.projects().await? });
        Ok(())
    }
}

pub fn canonical_folder(path: &Path) -> Result<PathBuf> {
    let refuse = |cause: &str| ErrorCode::InvalidInput.because(format!("{} {cause}.", path.display()));
    let expanded = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ if path.is_absolute() => path.to_owned(),
        _ => return Err(refuse("is not a full path")),
    };
    match dunce::canonicalize(expanded) {
        Ok(folder) if folder.is_dir() && folder.to_str().is_some() => Ok(folder),
        Ok(folder) if folder.is_dir() => Err(refuse("has a name that is not valid Unicode")),
        Ok(_) => Err(refuse("is a file, not a folder")),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(refuse("does not exist")),
        Err(error) => Err(refuse(&format!("cannot be opened: {error}"))),
    }
}

pub fn list_folders(path: &Path) -> Result<Folders> {
    let path = canonical_folder(path)?;
    let unreadable =
        |error| ErrorCode::InvalidInput.because(format!("{} cannot be read: {error}.", path.display()));
    let entries = std::fs::read_dir(&path).map_err(unreadable)?.flatten().map(|entry| entry.path());

    let mut children: Vec<Folder> =
        entries.filter(|path| path.is_dir() && path.to_str().is_some()).map(folder).collect();
    children.retain(|child| !child.name.starts_with('.'));
    children.sort_by_cached_key(|child| child.name.to_lowercase());
    Ok(Folders { parent: path.parent().map(Path::to_owned), folder: folder(path), children })
}

fn project(path: PathBuf) -> Project {
    Project { name: name(&path), path }
}

fn folder(path: PathBuf) -> Folder {
    Folder { name: name(&path), is_repository: path.join(".git").exists(), path }
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
