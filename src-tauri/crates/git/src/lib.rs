//! Worktrees, snapshots, diffs and merges. Every call blocks.
//!
//! git2 handles objects. The user's own `git` handles whatever touches a working tree or an index, because
//! libgit2 ignores hooks, LFS and sparse checkouts.

mod checkout;
mod objects;
mod program;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use troupe_protocol::{Error, ErrorCode};

pub use checkout::{Fingerprint, MergePreview};
pub use program::Git;
pub use worktree::Worktree;

pub type Result<T> = std::result::Result<T, GitError>;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("{} is not in a git repository, and a team run needs one. Run `git init` there, and commit your files.", .0.display())]
    NotARepository(PathBuf),
    #[error("These files were changed on both sides: {}.", .0.join(", "))]
    Conflict(Vec<String>),
    #[error("Uncommitted changes are in the way: {}. Commit or stash them, and merge again.", .0.join(", "))]
    Uncommitted(Vec<String>),
    #[error("{0}")]
    Refused(String),
    #[error("`git {command}` failed: {output}")]
    Command { command: String, output: String },
    #[error("git: {}", .0.message())]
    Library(#[from] git2::Error),
    #[error("git could not do its work: {0}")]
    Io(#[from] std::io::Error),
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        let code = match error {
            GitError::NotARepository(_) => ErrorCode::NotARepository,
            GitError::Conflict(_) => ErrorCode::MergeConflict,
            GitError::Uncommitted(_) => ErrorCode::UncommittedChanges,
            _ => ErrorCode::Git,
        };
        code.because(error.to_string())
    }
}

/// The repository that a project is in. Paths that it reports are relative to the project.
#[derive(Clone)]
pub struct Repository {
    git: Git,
    root: PathBuf,
    common_dir: PathBuf,
    /// From the root to the project.
    prefix: PathBuf,
    writing: Arc<Mutex<()>>,
}

impl Repository {
    pub fn open(git: &Git, project: &Path) -> Result<Self> {
        if !project.is_dir() {
            return Err(GitError::Refused(format!(
                "The project's folder {} is gone. Put it back to go on.",
                project.display()
            )));
        }
        let missing = || GitError::NotARepository(project.to_owned());
        let objects = git2::Repository::discover(project).map_err(|error| {
            if error.code() == git2::ErrorCode::NotFound { missing() } else { error.into() }
        })?;
        let root = dunce::canonicalize(objects.workdir().ok_or_else(missing)?)?;
        let common_dir = dunce::canonicalize(objects.commondir())?;
        let prefix = project.strip_prefix(&root).map_err(|_| missing())?.to_owned();
        Ok(Self { writing: git.lock_of(&common_dir), git: git.clone(), root, common_dir, prefix })
    }

    /// The git folder and every checkout of the repository, linked worktrees included.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        let main = git2::Repository::open(&self.common_dir)?;
        let mut folders = vec![self.root.clone(), self.common_dir.clone()];
        folders.extend(main.workdir().map(Path::to_owned));
        for name in main.worktrees()?.iter_bytes() {
            let worktree = main.find_worktree(&String::from_utf8_lossy(name));
            folders.extend(worktree.map(|worktree| worktree.path().to_owned()));
        }

        let mut folders: Vec<PathBuf> =
            folders.iter().filter_map(|path| dunce::canonicalize(path).ok()).collect();
        folders.sort();
        folders.dedup();
        Ok(folders)
    }

    fn objects(&self) -> Result<git2::Repository> {
        let objects = git2::Repository::open(&self.root)?;
        // Diffs would read the user's index for attributes, and libgit2 cannot read a sparse one.
        objects.set_index(&mut git2::Index::new()?)?;
        Ok(objects)
    }

    fn lock(&self) -> MutexGuard<'_, ()> {
        self.writing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The reverse of [`Self::relative`].
    fn in_repository(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.prefix.clone(), |folder, part| match part {
            ".." => folder.parent().map(Path::to_owned).unwrap_or_default(),
            "" | "." => folder,
            part => folder.join(part),
        })
    }

    /// A path from the root, as one from the project: with `/`, and with `../` if it lies outside.
    fn relative(&self, path: &Path) -> String {
        let shared = self.prefix.iter().zip(path).take_while(|(ours, theirs)| ours == theirs).count();
        let upwards = self.prefix.iter().skip(shared).map(|_| "..".into());
        upwards
            .chain(path.iter().skip(shared).map(|part| part.to_string_lossy()))
            .collect::<Vec<_>>()
            .join("/")
    }
}
