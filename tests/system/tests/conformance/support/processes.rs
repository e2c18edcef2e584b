//! The processes that a test's own host has started.

use std::{fs, path::PathBuf, process::Command, time::Duration};

use tokio::time::{Instant, sleep};
use troupe_stage::Stage;

use super::PATIENCE;

#[derive(Debug, Clone)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    pub command: String,
}

impl Process {
    /// Without those that have ended and only wait to be reaped.
    pub fn all() -> Vec<Self> {
        let listing = Command::new("ps").args(["-Aww", "-o", "pid=,ppid=,stat=,args="]).output().unwrap();
        let parse = |line: &str| {
            let mut words = line.split_whitespace();
            let (id, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            let is_alive = !words.next()?.starts_with('Z');
            is_alive.then(|| Self { id, parent, command: words.collect::<Vec<_>>().join(" ") })
        };
        String::from_utf8_lossy(&listing.stdout).lines().filter_map(parse).collect()
    }

    /// Parents before their children.
    pub fn below(ancestor: u32) -> Vec<Self> {
        let all = Self::all();
        let mut found: Vec<Self> = Vec::new();
        let mut parents = vec![ancestor];
        while let Some(parent) = parents.pop() {
            for child in all.iter().filter(|process| process.parent == parent) {
                parents.push(child.id);
                found.push(child.clone());
            }
        }
        found
    }

    pub fn kill(id: u32) {
        assert!(Command::new("sh").args(["-c", &format!("kill -9 {id}")]).status().unwrap().success());
    }
}

/// A command that prints `tick` until it is released, and then exits with 3.
pub struct Lingering {
    pub command: String,
    release: PathBuf,
}

impl Lingering {
    pub fn new(stage: &Stage) -> Self {
        // It also ends with the stage, so that a failed test leaves nothing running.
        let script = "while [ -e linger.sh ] && [ ! -e released ]; do echo tick; sleep 0.2; done\nexit 3\n";
        fs::write(stage.project().join("linger.sh"), script).unwrap();
        let command = format!("sh linger.sh {}", stage.root().file_name().unwrap().display());
        Self { command, release: stage.project().join("released") }
    }

    pub fn runs(&self) -> bool {
        Process::all().iter().any(|process| process.command == self.command)
    }

    pub async fn started(&self) {
        eventually("an allowed command starts", || self.runs()).await;
    }

    pub fn release(&self) {
        fs::write(&self.release, "").unwrap();
    }
}

/// For what sends no event, such as the end of a process that is not our child.
pub async fn eventually(promise: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "Not kept in {PATIENCE:?}: {promise}");
        sleep(Duration::from_millis(100)).await;
    }
}
