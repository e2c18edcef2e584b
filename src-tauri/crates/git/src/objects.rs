//! Commits, refs, diffs and merges that never touch a working tree.

use std::path::Path;

use git2::{Commit, Delta, Index, Oid, Patch, Signature, Time, Tree};
use troupe_protocol::{ChangeKind, CommitId, FileChange, FileStat};

use crate::{GitError, Repository, Result};

/// Who commits where the user has set no identity.
pub(crate) const NAME: &str = "Troupe";
pub(crate) const EMAIL: &str = "troupe@localhost";

impl Repository {
    pub fn set_ref(&self, name: &str, commit: &CommitId) -> Result<()> {
        let objects = self.objects()?;
        objects.reference(name, find(&objects, commit)?.id(), true, "troupe")?;
        Ok(())
    }

    pub fn has_file(&self, commit: &CommitId, path: &str) -> Result<bool> {
        let objects = self.objects()?;
        Ok(find(&objects, commit)?.tree()?.get_path(&self.in_repository(path)).is_ok())
    }

    pub fn stats(&self, from: &CommitId, to: &CommitId) -> Result<Vec<FileStat>> {
        let objects = self.objects()?;
        self.tree_stats(&objects, &find(&objects, from)?.tree()?, &find(&objects, to)?.tree()?)
    }

    pub fn changes(&self, from: &CommitId, to: &CommitId) -> Result<Vec<FileChange>> {
        let objects = self.objects()?;
        let (from, to) = (find(&objects, from)?.tree()?, find(&objects, to)?.tree()?);
        self.each_file(&objects, &from, &to, |path, status, patch| {
            let text = patch.map(|mut patch| patch.to_buf()).transpose()?;
            let text = String::from_utf8_lossy(text.as_deref().unwrap_or_default());
            let kind = match status {
                Delta::Added => ChangeKind::Add,
                Delta::Deleted => ChangeKind::Delete,
                _ => ChangeKind::Modify,
            };
            let diff = text.find("\n@@").map_or("", |header_end| &text[header_end + 1..]).to_owned();
            Ok(FileChange { path: path.into(), kind, diff })
        })
    }

    /// Makes one commit on top of `onto` that has the changes which `work` made to its parent.
    pub fn combine(&self, work: &CommitId, onto: &CommitId) -> Result<CommitId> {
        let objects = self.objects()?;
        let (work, onto) = (find(&objects, work)?, find(&objects, onto)?);
        if work.parent_id(0)? == onto.id() {
            return Ok(id_of(work.id()));
        }
        let tree = self.merged_tree(&objects, objects.cherrypick_commit(&work, &onto, 0, None)?)?;
        commit(&objects, &tree, &onto, &String::from_utf8_lossy(work.message_bytes()))
    }

    pub(crate) fn merged_tree<'a>(
        &self,
        objects: &'a git2::Repository,
        mut merged: Index,
    ) -> Result<Tree<'a>> {
        if merged.has_conflicts() {
            let sides = merged
                .conflicts()?
                .flatten()
                .filter_map(|sides| sides.our.or(sides.their).or(sides.ancestor));
            let paths = sides.map(|entry| self.relative(Path::new(&*String::from_utf8_lossy(&entry.path))));
            return Err(GitError::Conflict(paths.collect()));
        }
        Ok(objects.find_tree(merged.write_tree_to(objects)?)?)
    }

    pub(crate) fn tree_stats(
        &self,
        objects: &git2::Repository,
        from: &Tree,
        to: &Tree,
    ) -> Result<Vec<FileStat>> {
        self.each_file(objects, from, to, |path, _, patch| {
            let (_, added, removed) = patch.map(|patch| patch.line_stats()).transpose()?.unwrap_or_default();
            Ok(FileStat { path, added: added as u32, removed: removed as u32 })
        })
    }

    /// A rename counts as a deletion and an addition, so that a scope is held to both paths.
    fn each_file<T>(
        &self,
        objects: &git2::Repository,
        from: &Tree,
        to: &Tree,
        describe: impl Fn(String, Delta, Option<Patch>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let diff = objects.diff_tree_to_tree(Some(from), Some(to), None)?;
        let file = |(index, delta): (usize, git2::DiffDelta)| {
            let path = self.relative(delta.new_file().path().unwrap_or(Path::new("")));
            describe(path, delta.status(), Patch::from_diff(&diff, index)?)
        };
        diff.deltas().enumerate().map(file).collect()
    }
}

pub(crate) fn find<'a>(objects: &'a git2::Repository, id: &CommitId) -> Result<Commit<'a>> {
    Ok(objects.revparse_single(id.as_str())?.peel_to_commit()?)
}

pub(crate) fn id_of(oid: Oid) -> CommitId {
    CommitId(oid.to_string())
}

pub(crate) fn commit(
    objects: &git2::Repository,
    tree: &Tree,
    parent: &Commit,
    message: &str,
) -> Result<CommitId> {
    let author = objects.signature().or_else(|_| Signature::now(NAME, EMAIL))?;
    Ok(id_of(objects.commit(None, &author, &author, message, tree, &[parent])?))
}

/// Stands for HEAD in a repository that has no commit yet. It has the same id every time.
pub(crate) fn empty_root(objects: &git2::Repository) -> Result<Commit<'_>> {
    let author = Signature::new(NAME, EMAIL, &Time::new(0, 0))?;
    let tree = objects.find_tree(objects.treebuilder(None)?.write()?)?;
    Ok(objects.find_commit(objects.commit(None, &author, &author, "Start the repository", &tree, &[])?)?)
}
