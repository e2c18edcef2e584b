//! Real repositories and the real git. Each test is named for the data that it protects.
#![cfg(test)]

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use troupe_git::{Git, GitError, Repository, Worktree};
use troupe_protocol::CommitId;

struct Fixture {
    folder: tempfile::TempDir,
    checkout: PathBuf,
}

impl Fixture {
    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let checkout = dunce::canonicalize(folder.path()).unwrap().join("我的 project");
        fs::create_dir(&checkout).unwrap();
        let fixture = Self { folder, checkout };
        fixture.git(&["init", "--initial-branch=trunk"]);
        fixture
    }

    fn new() -> Self {
        let fixture = Self::empty();
        fixture.write(".gitignore", "*.log\n");
        fixture.write("other.txt", "other\n");
        fixture.commit("a.txt", "one\n");
        fixture
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&self.checkout);
        let output = git
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.checkout.join(path).parent().unwrap()).unwrap();
        fs::write(self.checkout.join(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.checkout.join(path)).unwrap()
    }

    fn commit(&self, path: &str, text: &str) {
        self.write(path, text);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", path]);
    }

    /// With no identity configured.
    fn repository_at(&self, project: &str) -> Repository {
        let path = std::env::var_os("PATH").unwrap();
        let git = Git::new("git".into(), [(OsStr::new("PATH"), path.as_os_str())].into_iter());
        Repository::open(&git, &self.checkout.join(project)).unwrap()
    }

    fn repository(&self) -> Repository {
        self.repository_at("")
    }

    fn worktree(&self, name: &str) -> (Worktree, CommitId) {
        let (worktree, base) = (
            self.repository().worktree(self.folder.path().join(name)),
            self.repository().base().unwrap().commit,
        );
        worktree.check_out(&base).unwrap();
        (worktree, base)
    }

    /// The base, and a commit on it that writes one file.
    fn work(&self, name: &str, path: &str, text: &str) -> (CommitId, CommitId) {
        let (worktree, base) = self.worktree(name);
        fs::write(worktree.path().join(path), text).unwrap();
        (base.clone(), worktree.snapshot(&base, "Work").unwrap())
    }

    fn merge(&self, (base, tip): &(CommitId, CommitId)) -> Result<CommitId, GitError> {
        self.repository().preview_merge(base, tip)?;
        self.repository().merge(tip, "Merge", "refs/troupe/test/before-merge")
    }
}

#[test]
fn a_snapshot_holds_an_edit_of_the_same_size_made_right_after_the_checkout() {
    let fixture = Fixture::new();
    let (base, work) = fixture.work("w", "a.txt", "two\n");
    assert_eq!(fixture.repository().changes(&base, &work).unwrap()[0].diff, "@@ -1 +1 @@\n-one\n+two\n");
    assert_eq!((fixture.read("a.txt").as_str(), fixture.git(&["status", "--short"]).as_str()), ("one\n", ""));
}

#[test]
fn a_snapshot_does_not_follow_a_worktrees_own_pointer_to_another_repository() {
    let (fixture, other) = (Fixture::new(), Fixture::new());
    let (worktree, base) = fixture.worktree("w");
    fs::write(worktree.path().join(".git"), format!("gitdir: {}", other.checkout.join(".git").display()))
        .unwrap();
    fs::write(worktree.path().join("new.txt"), "new").unwrap();
    assert!(fixture.repository().has_file(&worktree.snapshot(&base, "Work").unwrap(), "./new.txt").unwrap());
}

#[test]
fn restoring_removes_what_a_check_left_and_keeps_ignored_files() {
    let fixture = Fixture::new();
    let (worktree, base) = fixture.worktree("w");
    let file = |name| worktree.path().join(name);
    fs::write(file("new.txt"), "work").unwrap();
    let work = worktree.snapshot(&base, "Work").unwrap();
    for left in ["new.txt", "coverage.txt", "cache.log"] {
        fs::write(file(left), "left over").unwrap();
    }

    worktree.restore(&work).unwrap();
    assert_eq!(fs::read_to_string(file("new.txt")).unwrap(), "work");
    assert_eq!((file("coverage.txt").exists(), file("cache.log").exists()), (false, true));
}

#[test]
fn parallel_work_combines_and_a_conflict_names_its_file() {
    let fixture = Fixture::new();
    let [(_, one), (_, other), (_, rival)] = [("w1", "a.txt"), ("w2", "b.txt"), ("w3", "a.txt")]
        .map(|(name, path)| fixture.work(name, path, name));
    let both = fixture.repository().combine(&other, &one).unwrap();
    assert_eq!(fixture.git(&["show", &format!("{both}:a.txt"), &format!("{both}:b.txt")]), "w1w2");
    assert!(
        matches!(fixture.repository().combine(&rival, &both), Err(GitError::Conflict(files)) if files == ["a.txt"])
    );
}

#[test]
fn a_merge_keeps_new_commits_and_unrelated_uncommitted_work() {
    let fixture = Fixture::new();
    let work = fixture.work("w", "a.txt", "two\n");
    fixture.commit("later.txt", "later\n");
    let before = fixture.git(&["rev-parse", "HEAD"]);
    fixture.write("other.txt", "mine\n");

    fixture.merge(&work).unwrap();
    assert_eq!(
        ["a.txt", "later.txt", "other.txt"].map(|path| fixture.read(path)),
        ["two\n", "later\n", "mine\n"]
    );
    assert_eq!(fixture.git(&["rev-parse", "refs/troupe/test/before-merge"]), before);
}

#[test]
fn a_merge_overwrites_no_uncommitted_untracked_or_ignored_file() {
    for path in ["a.txt", "new.txt", "private.txt"] {
        let fixture = Fixture::new();
        let work = fixture.work("w", path, "theirs\n");
        fixture.write(".git/info/exclude", "private.txt\n");
        fixture.write(path, "mine\n");
        assert!(
            matches!(fixture.merge(&work), Err(GitError::Uncommitted(files)) if files == [path]),
            "{path}"
        );
        assert_eq!(fixture.read(path), "mine\n");
    }
}

#[test]
fn a_conflicting_merge_leaves_the_checkout_as_it_was() {
    let fixture = Fixture::new();
    let work = fixture.work("w", "a.txt", "theirs\n");
    fixture.commit("a.txt", "mine\n");
    assert!(matches!(fixture.merge(&work), Err(GitError::Conflict(files)) if files == ["a.txt"]));
    assert_eq!(fixture.git(&["status", "--short"]), "");
}

#[test]
fn a_merge_brings_no_foreign_commits_into_another_branch() {
    let fixture = Fixture::new();
    fixture.commit("feature.txt", "unfinished\n");
    let work = fixture.work("w", "a.txt", "two\n");
    fixture.git(&["switch", "--create", "release", "HEAD~1"]);
    assert!(fixture.merge(&work).unwrap_err().to_string().contains("git cherry-pick"));
}

#[cfg(unix)]
#[test]
fn hooks_do_not_run_for_worktrees_but_can_refuse_a_merge() {
    let fixture = Fixture::new();
    for hook in [".git/hooks/post-checkout", ".git/hooks/pre-merge-commit"] {
        fixture.write(hook, "#!/bin/sh\necho The hook says no; exit 1\n");
        fs::set_permissions(fixture.checkout.join(hook), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    let work = fixture.work("w", "a.txt", "two\n");
    fixture.write("other.txt", "mine\n");

    assert!(fixture.merge(&work).unwrap_err().to_string().contains("The hook says no"));
    assert_eq!(
        (fixture.read("a.txt").as_str(), fixture.git(&["status", "--short"]).as_str()),
        ("one\n", " M other.txt")
    );
}

#[test]
fn a_repository_without_a_commit_takes_work_and_a_merge() {
    let fixture = Fixture::empty();
    assert_eq!(fixture.repository().base().unwrap().branch.as_deref(), Some("trunk"));
    fixture.merge(&fixture.work("w", "first.txt", "first\n")).unwrap();
    assert_eq!(
        (fixture.read("first.txt").as_str(), fixture.git(&["status", "--short"]).as_str()),
        ("first\n", "")
    );
}

#[test]
fn paths_are_relative_to_a_project_that_is_a_subfolder() {
    let fixture = Fixture::new();
    fixture.commit("app/web/page.txt", "page\n");
    let (worktree, base) = fixture.worktree("w");
    for path in ["a.txt", "app/web/page.txt"] {
        fs::write(worktree.path().join(path), "changed\n").unwrap();
    }
    let stats =
        fixture.repository_at("app/web").stats(&base, &worktree.snapshot(&base, "Work").unwrap()).unwrap();
    assert_eq!(stats.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["../../a.txt", "page.txt"]);
}

#[cfg(unix)]
#[test]
fn removing_a_worktree_follows_no_link_and_its_uncommitted_work_can_be_saved_first() {
    let fixture = Fixture::new();
    let (worktree, base) = fixture.worktree("w");
    assert!(!worktree.save_changes(&base, "refs/troupe/test/saved").unwrap());
    std::os::unix::fs::symlink(&fixture.checkout, worktree.path().join("link")).unwrap();
    fs::write(worktree.path().join("draft.txt"), "draft").unwrap();

    assert!(worktree.save_changes(&base, "refs/troupe/test/saved").unwrap());
    worktree.remove().unwrap();
    assert_eq!(
        (fixture.read("a.txt").as_str(), fixture.git(&["show", "refs/troupe/test/saved:draft.txt"]).as_str()),
        ("one\n", "draft")
    );
    assert_eq!(fixture.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_worktree_that_was_deleted_by_hand_is_made_again() {
    let fixture = Fixture::new();
    let (worktree, base) = fixture.worktree("w");
    fs::remove_dir_all(worktree.path()).unwrap();
    assert!(!worktree.exists());
    worktree.check_out(&base).unwrap();
    assert_eq!(worktree.head().unwrap(), base);
}

#[test]
fn a_repository_that_a_worker_made_is_committed_with_its_files() {
    let fixture = Fixture::new();
    let (worktree, base) = fixture.worktree("w");
    for folder in ["app", "app/inner"].map(|name| worktree.path().join(name)) {
        fixture.git(&["init", folder.to_str().unwrap()]);
        fs::write(folder.join("main.js"), "work").unwrap();
    }
    let work = worktree.snapshot(&base, "Work").unwrap();
    assert_eq!(
        fixture.git(&["diff", "--name-only", base.as_str(), work.as_str()]),
        "app/inner/main.js\napp/main.js"
    );
}

#[test]
fn files_in_a_submodules_folder_are_never_passed_over() {
    let fixture = Fixture::new();
    fixture.commit(".gitmodules", "");
    let link = format!("160000,{},vendor", fixture.git(&["rev-parse", "HEAD"]));
    fixture.git(&["update-index", "--add", "--cacheinfo", &link]);
    fixture.git(&["commit", "--message", "Add a submodule"]);
    let (worktree, base) = fixture.worktree("w");
    assert!(!worktree.save_changes(&base, "refs/troupe/test/saved").unwrap());

    fs::write(worktree.path().join("vendor/new.txt"), "work").unwrap();
    assert!(worktree.snapshot(&base, "Work").unwrap_err().to_string().contains("is a submodule"));
}

#[test]
fn a_merge_destroys_no_ignored_file_where_a_folder_comes_or_goes() {
    for (ignored, incoming, obstacle) in
        [("notes.log", "notes.log/new", "notes.log"), ("docs/mine.log", "docs", "docs")]
    {
        let fixture = Fixture::new();
        fixture.commit("docs/page.txt", "page\n");
        let (worktree, base) = fixture.worktree("w");
        fs::remove_dir_all(worktree.path().join("docs")).unwrap();
        fs::write(worktree.path().join(".gitignore"), "").unwrap();
        fs::create_dir_all(worktree.path().join(incoming).parent().unwrap()).unwrap();
        fs::write(worktree.path().join(incoming), "theirs").unwrap();
        fixture.write(ignored, "mine");

        let merged = fixture.merge(&(base.clone(), worktree.snapshot(&base, "Work").unwrap()));
        assert!(matches!(&merged, Err(GitError::Uncommitted(files)) if files == &[obstacle]), "{merged:?}");
    }
}

#[test]
fn work_is_taken_whole_under_a_sparse_index_and_strict_line_endings() {
    let fixture = Fixture::new();
    fixture.commit("seen/a.txt", "a\n");
    fixture.commit("unseen/b.txt", "b\n");
    fixture.git(&["sparse-checkout", "set", "--sparse-index", "seen"]);
    fixture.git(&["config", "core.autocrlf", "true"]);
    fixture.git(&["config", "core.safecrlf", "true"]);
    let (worktree, base) = fixture.worktree("w");
    fs::create_dir(worktree.path().join("new")).unwrap();
    fs::write(worktree.path().join("new/c.txt"), "c\n").unwrap();

    let stats = fixture.repository().stats(&base, &worktree.snapshot(&base, "Work").unwrap()).unwrap();
    assert_eq!(stats.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["new/c.txt"]);
}

#[test]
fn a_branch_is_moved_neither_over_somebodys_commits_nor_under_their_feet() {
    let fixture = Fixture::new();
    let (base, work) = fixture.work("w", "b.txt", "b\n");
    fixture.repository().advance_branch("run", &base).unwrap();
    fixture.git(&["switch", "run"]);
    assert!(fixture.repository().advance_branch("run", &work).is_err());

    fixture.commit("fix.txt", "mine\n");
    fixture.git(&["switch", "trunk"]);
    fixture.repository().advance_branch("run", &work).unwrap();
    assert_eq!(fixture.git(&["show", "run:fix.txt"]), "mine");
    assert!(fixture.repository().has_commits_beyond("run", &work).unwrap());
}
