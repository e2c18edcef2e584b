use std::fs;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use troupe_process::{Environment, Fence, Spawn};

use crate::support::{environment, shell};

trials![
    the_deepest_path_decides,
    a_link_does_not_lead_around_the_fence,
    the_mounts_cannot_be_undone_from_inside,
    a_sandbox_starts_inside_the_fence,
    without_bubblewrap_nothing_fenced_starts,
];

/// A project that holds the data folder, which holds two worktrees.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for file in ["source", "key", "data/store", "data/own/.git", "data/sibling/work"] {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "before").unwrap();
        }
        Self(folder)
    }

    fn spawn(&self, script: &str) -> Spawn {
        let root = self.0.path();
        let fence = Fence {
            read_only: vec![root.join("data/own/.git"), root.into(), root.join("absent")],
            hidden: vec![root.join("data"), root.join("key")],
            writable: vec![root.join("data/own")],
        };
        Spawn { fence: Some(fence), ..shell(script, root) }
    }

    async fn allows(&self, script: &str) -> bool {
        self.spawn(script).run(Duration::from_secs(60)).await.unwrap().exit_code == Some(0)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }
}

async fn the_deepest_path_decides() {
    let project = Project::new();
    assert!(project.allows("cat source data/own/.git && printf after > data/own/work").await);
    assert_eq!(project.read("data/own/work"), "after");

    let writes = ["echo > source", "touch new", "touch data/new", "echo > data/own/.git", "rm data/own/.git"];
    for script in writes.into_iter().chain(["cat data/store", "ls data/sibling", "grep before key"]) {
        assert!(!project.allows(script).await, "{script}");
    }
}

async fn a_link_does_not_lead_around_the_fence() {
    let project = Project::new();
    assert!(project.allows("ln -s ../../source data/own/link").await);
    assert!(!project.allows("echo > data/own/link").await);
    assert!(!project.allows("ln source data/own/hard").await);
    assert_eq!(project.read("source"), "before");
}

async fn the_mounts_cannot_be_undone_from_inside() {
    let project = Project::new();
    for attempt in ["umount -l $ROOT", "mount -o remount,rw,bind $ROOT", "unshare -rm umount -l $ROOT"] {
        assert!(
            !project.allows(&format!("ROOT=$PWD; cd /; {attempt} || echo > $ROOT/source")).await,
            "{attempt}"
        );
    }
    assert_eq!(project.read("source"), "before");
}

async fn a_sandbox_starts_inside_the_fence() {
    assert!(Fence::probe(&environment()).await.unwrap().starts_with("bubblewrap 0."));
    assert!(Fence::nests(&environment()).await);
}

async fn without_bubblewrap_nothing_fenced_starts() {
    let project = Project::new();
    let bare = Environment::default().with("PATH", project.0.path());
    assert!(Fence::probe(&bare).await.unwrap_err().contains("Install the package"));

    let spawn =
        Spawn { program: Path::new("/bin/sh").into(), environment: bare, ..project.spawn("echo > source") };
    assert!(spawn.start().is_err());
}
