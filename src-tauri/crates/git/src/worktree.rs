//! The worktrees that the host makes. Each has a detached HEAD, which a snapshot does not move.

use std::fs;
use std::path::{Path, PathBuf};

use troupe_protocol::CommitId;

use crate::objects::{commit, find};
use crate::program::Invocation;
use crate::{GitError, Repository, Result};

#[derive(Clone)]
pub struct Worktree {
    repository: Repository,
    path: PathBuf,
    /// Named outright, since the `.git` file that points here is within a worker's reach.
    git_dir: PathBuf,
}

impl Repository {
    /// The folder's name must be unique among the repository's worktrees.
    pub fn worktree(&self, path: PathBuf) -> Worktree {
        let git_dir = self.common_dir.join("worktrees").join(path.file_name().unwrap_or_default());
        Worktree { repository: self.clone(), path, git_dir }
    }
}

impl Worktree {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The project's place in it.
    pub fn project(&self) -> PathBuf {
        self.path.join(&self.repository.prefix).components().collect()
    }

    /// It is on disk, and its first checkout has ended.
    pub fn exists(&self) -> bool {
        self.path.is_dir() && self.git_dir.join("index").is_file()
    }

    /// Creates it or resets it, so that it holds `commit` and otherwise only ignored files.
    pub fn check_out(&self, commit: &CommitId) -> Result<()> {
        if self.path.is_dir() && self.git_dir.is_dir() {
            // Only the host writes here, so a lock can only be left over from a crash.
            let _ = fs::remove_file(self.git_dir.join("index.lock"));
            self.git().run(&["clean", "-ffdq"])?;
        } else {
            let _writing = self.repository.lock();
            let (git, path) =
                (self.repository.git.in_folder(&self.repository.root), self.path.to_string_lossy());
            git.without_hooks().run(&[
                "worktree",
                "add",
                "-ff",
                "--detach",
                "--no-checkout",
                &path,
                commit.as_str(),
            ])?;
        }
        self.git().run(&["reset", "--hard", "--quiet", "--no-recurse-submodules", commit.as_str()])?;
        Ok(fs::create_dir_all(self.project())?)
    }

    /// Commits every file that is not ignored, on top of `parent`.
    pub fn snapshot(&self, parent: &CommitId, message: &str) -> Result<CommitId> {
        self.ensure_submodules_are_empty()?;
        let tree = self.with_all_staged(|git| git.run(&["write-tree"]))?;
        let objects = self.repository.objects()?;
        commit(
            &objects,
            &objects.revparse_single(tree.trim())?.peel_to_tree()?,
            &find(&objects, parent)?,
            message,
        )
    }

    /// Makes its files those of `commit`, and leaves HEAD and ignored files alone.
    pub fn restore(&self, commit: &CommitId) -> Result<()> {
        self.with_all_staged(|git| git.run(&["read-tree", "--reset", "-u", commit.as_str()]))?;
        Ok(fs::create_dir_all(self.project())?)
    }

    /// Keeps at `reference` whatever differs from `known`, and says whether anything did.
    pub fn save_changes(&self, known: &CommitId, reference: &str) -> Result<bool> {
        let snapshot = self.snapshot(known, "Save uncommitted work of a worktree")?;
        let differs = !self.repository.stats(known, &snapshot)?.is_empty();
        if differs {
            self.repository.set_ref(reference, &snapshot)?;
        }
        Ok(differs)
    }

    pub fn head(&self) -> Result<CommitId> {
        Ok(CommitId(self.git().run(&["rev-parse", "HEAD"])?.trim().to_owned()))
    }

    /// Links are removed, never followed.
    pub fn remove(&self) -> Result<()> {
        if self.path.exists() && !self.git_dir.exists() {
            let path = self.path.display();
            return Err(GitError::Refused(format!(
                "git no longer knows {path}. Look through it and remove it by hand."
            )));
        }
        let _writing = self.repository.lock();
        for folder in [&self.path, &self.git_dir].into_iter().filter(|folder| folder.exists()) {
            fs::remove_dir_all(folder)?;
        }
        Ok(())
    }

    fn with_all_staged<T>(&self, then: impl FnOnce(Invocation) -> Result<T>) -> Result<T> {
        let scratch = tempfile::tempdir_in(&self.git_dir)?;
        let (index, copy) = (self.git_dir.join("index"), scratch.path().join("index"));
        fs::copy(&index, &copy)?;
        // git trusts an entry that is older than its index, so a newer copy would hide a quick edit.
        fs::File::options().write(true).open(&copy)?.set_modified(index.metadata()?.modified()?)?;

        let git = || self.git().config("core.safecrlf=false").env("GIT_INDEX_FILE", &copy);
        // git would store a repository that a worker made inside as a link to nowhere, without its files.
        // It does walk into a folder that has an entry, and `add` then drops the made-up entry.
        let empty = self.repository.objects()?.blob(&[])?;
        loop {
            let untracked = git().run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            let nested: Vec<&str> = untracked.split('\0').filter(|path| path.ends_with('/')).collect();
            if nested.is_empty() {
                break;
            }
            for folder in nested {
                git().run(&[
                    "update-index",
                    "--add",
                    "--cacheinfo",
                    &format!("100644,{empty},{folder}.troupe-entry"),
                ])?;
            }
        }
        git().run(&["add", "--all", "--sparse"])?;
        then(git())
    }

    /// A submodule's folder starts empty, and no commit of this repository can hold what is put there.
    fn ensure_submodules_are_empty(&self) -> Result<()> {
        if !self.path.join(".gitmodules").exists() {
            return Ok(());
        }
        let entries = self.git().run(&["ls-files", "-z", "--stage"])?;
        let submodules = entries.split('\0').filter(|entry| entry.starts_with("160000 "));
        let mut folders = submodules.filter_map(|entry| Some(self.path.join(entry.split_once('\t')?.1)));
        match folders.find(|folder| folder.read_dir().is_ok_and(|mut files| files.next().is_some())) {
            None => Ok(()),
            Some(folder) => Err(GitError::Refused(format!(
                "{} is a submodule, so the files in it cannot be committed. Move them out, or delete them.",
                folder.display()
            ))),
        }
    }

    fn git(&self) -> Invocation {
        let git = self.repository.git.in_folder(&self.path).without_hooks();
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.path)
    }
}
