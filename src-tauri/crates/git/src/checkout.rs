//! The user's own checkout: where it stands, and the one operation that changes it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::SystemTime;

use git2::{BranchType, Commit, ObjectType, RepositoryState, Tree};
use troupe_protocol::{Base, CommitId, FileStat};

use crate::objects::{EMAIL, NAME, empty_root, find, id_of};
use crate::program::Invocation;
use crate::{GitError, Repository, Result};

#[derive(Debug)]
pub struct MergePreview {
    /// Absent on a detached HEAD.
    pub into: Option<String>,
    pub files: Vec<FileStat>,
}

/// Enough of the checkout's state to tell later which files have changed.
pub struct Fingerprint(BTreeSet<(String, Option<(u64, SystemTime)>)>);

impl Fingerprint {
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let mut paths: Vec<String> =
            self.0.symmetric_difference(&other.0).map(|(path, _)| path.clone()).collect();
        paths.dedup();
        paths
    }
}

struct Uncommitted {
    path: String,
    is_staged: bool,
}

impl Repository {
    pub fn base(&self) -> Result<Base> {
        let objects = self.objects()?;
        let commit = id_of(head(&objects)?.id());
        Ok(Base { commit, branch: branch(&objects)?, dirty: !self.uncommitted()?.is_empty() })
    }

    pub fn fingerprint(&self) -> Result<Fingerprint> {
        let stamp = |Uncommitted { path, .. }| {
            let metadata = self.root.join(&self.prefix).join(&path).symlink_metadata().ok();
            (path, metadata.and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?))))
        };
        Ok(Fingerprint(self.uncommitted()?.into_iter().map(stamp).collect()))
    }

    /// What merging the commits from `base` to `tip` would change, or why it cannot be done.
    pub fn preview_merge(&self, base: &CommitId, tip: &CommitId) -> Result<MergePreview> {
        let objects = self.objects()?;
        if objects.state() != RepositoryState::Clean {
            let message =
                "A merge, a rebase or the like is under way in the checkout. Finish or abort it first.";
            return Err(GitError::Refused(message.to_owned()));
        }
        let (head, base_commit) = (head(&objects)?, find(&objects, base)?);
        let started_empty = base_commit.parent_count() == 0 && base_commit.tree()?.is_empty();
        if !started_empty && !contains(&objects, &head, &base_commit)? {
            let (base, tip) = (base.short(), tip.short());
            return Err(GitError::Refused(format!(
                "The checked-out branch does not contain {base}, where the run started, so a merge would bring \
                 in other commits too. Check out a branch that does, or run `git cherry-pick {base}..{tip}`."
            )));
        }

        let merged =
            self.merged_tree(&objects, objects.merge_commits(&head, &find(&objects, tip)?, None)?)?;
        let files = self.tree_stats(&objects, &head.tree()?, &merged)?;
        let in_the_way = self.in_the_way(&id_of(head.id()), &files)?;
        if !files.is_empty() && !in_the_way.is_empty() {
            return Err(GitError::Uncommitted(in_the_way));
        }
        Ok(MergePreview { into: branch(&objects)?, files })
    }

    /// Merges with the user's hooks and signing, after keeping HEAD at `backup`. A failure changes nothing.
    pub fn merge(&self, tip: &CommitId, message: &str, backup: &str) -> Result<CommitId> {
        let _writing = self.lock();
        let objects = self.objects()?;
        self.set_ref(backup, &id_of(head(&objects)?.id()))?;

        let mut git = self.in_checkout();
        if self.in_checkout().run(&["var", "GIT_COMMITTER_IDENT"]).is_err() {
            git = git.config(&format!("user.name={NAME}")).config(&format!("user.email={EMAIL}"));
        }
        // A fast-forward makes no commit, and so would pass by the hooks and the signature.
        let mode = if objects.head().is_ok() { "--no-ff" } else { "--ff" };
        let merged = git.run_to_the_end(&[
            "merge",
            mode,
            "--commit",
            "--no-squash",
            "--no-edit",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--allow-unrelated-histories",
            "--message",
            message,
            tip.as_str(),
        ]);
        if merged.is_err() && objects.state() == RepositoryState::Merge {
            self.in_checkout().run(&["merge", "--abort"])?;
        }
        merged?;
        Ok(id_of(head(&objects)?.id()))
    }

    /// Makes or fast-forwards a branch, unless that would drop somebody's commits or change their HEAD.
    pub fn advance_branch(&self, name: &str, tip: &CommitId) -> Result<()> {
        if self.has_commits_beyond(name, tip)? {
            return Ok(());
        }
        // Unlike a plain change of the ref, this is refused for a branch that any worktree has checked out.
        self.in_checkout()
            .without_hooks()
            .run(&["branch", "--force", "--no-track", name, tip.as_str()])
            .map(drop)
    }

    pub fn has_commits_beyond(&self, branch: &str, tip: &CommitId) -> Result<bool> {
        let objects = self.objects()?;
        let Ok(branch) = objects.find_branch(branch, BranchType::Local) else { return Ok(false) };
        Ok(!contains(&objects, &find(&objects, tip)?, &branch.get().peel_to_commit()?)?)
    }

    /// Whether the branch is there, is not checked out, and has no commit that HEAD lacks.
    pub fn is_branch_spent(&self, name: &str) -> Result<bool> {
        let objects = self.objects()?;
        let Ok(branch) = objects.find_branch(name, BranchType::Local) else { return Ok(false) };
        Ok(!branch.is_head() && contains(&objects, &head(&objects)?, &branch.get().peel_to_commit()?)?)
    }

    pub fn delete_branch(&self, name: &str) -> Result<()> {
        Ok(self.objects()?.find_branch(name, BranchType::Local)?.delete()?)
    }

    /// A merge commit would take in whatever is staged, and git would overwrite an ignored file unasked.
    fn in_the_way(&self, head: &CommitId, incoming: &[FileStat]) -> Result<Vec<String>> {
        let changed: HashSet<&str> = incoming.iter().map(|file| file.path.as_str()).collect();
        let uncommitted = self.uncommitted()?.into_iter();
        let mut paths: Vec<String> = uncommitted
            .filter(|entry| entry.is_staged || changed.contains(&*entry.path))
            .map(|entry| entry.path)
            .collect();

        let objects = self.objects()?;
        let tracked = find(&objects, head)?.tree()?;
        for (change, path) in incoming.iter().map(|file| (file, self.in_repository(&file.path))) {
            let is_untracked_obstacle = |part: &&Path| {
                let is_there = self
                    .root
                    .join(part)
                    .symlink_metadata()
                    .is_ok_and(|found| *part == path || !found.is_dir());
                is_there && tracked.get_path(part).is_err()
            };
            if let Some(part) = path.ancestors().find(is_untracked_obstacle) {
                paths.push(self.relative(part));
            } else if self.replaces_a_folder_with_ignored_files(&path, &tracked)? {
                paths.push(change.path.clone());
            }
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn replaces_a_folder_with_ignored_files(&self, path: &Path, tracked: &Tree) -> Result<bool> {
        if !tracked.get_path(path).is_ok_and(|entry| entry.kind() == Some(ObjectType::Tree)) {
            return Ok(false);
        }
        let listing =
            ["--literal-pathspecs", "ls-files", "--others", "--directory", "--", &path.to_string_lossy()];
        Ok(!self.in_checkout().run(&listing)?.is_empty())
    }

    fn uncommitted(&self) -> Result<Vec<Uncommitted>> {
        let status = self.in_checkout().run(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
        ])?;
        let entries = status.split('\0').filter_map(|entry| entry.split_at_checked(3));
        let uncommitted = |(state, path): (&str, &str)| Uncommitted {
            path: self.relative(Path::new(path)),
            is_staged: !state.starts_with([' ', '?']),
        };
        Ok(entries.map(uncommitted).collect())
    }

    fn in_checkout(&self) -> Invocation {
        self.git.in_folder(&self.root)
    }
}

fn head(objects: &git2::Repository) -> Result<Commit<'_>> {
    match objects.head() {
        Err(error) if error.code() == git2::ErrorCode::UnbornBranch => empty_root(objects),
        head => Ok(head?.peel_to_commit()?),
    }
}

fn branch(objects: &git2::Repository) -> Result<Option<String>> {
    let head = objects.find_reference("HEAD")?;
    let name = head.symbolic_target_bytes().map(String::from_utf8_lossy);
    Ok(name.map(|name| name.trim_start_matches("refs/heads/").to_owned()))
}

fn contains(objects: &git2::Repository, history: &Commit, commit: &Commit) -> Result<bool> {
    Ok(history.id() == commit.id() || objects.graph_descendant_of(history.id(), commit.id())?)
}
