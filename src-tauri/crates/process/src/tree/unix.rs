//! A process and its descendants on Linux and macOS.

use std::io::{self, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, setsid};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::process::Child;

use crate::spawn::piped;
use crate::{Spawn, Started, guardian};

/// Dropping it ends every process in it.
pub struct Tree {
    root: Child,
    /// Taken when the tree is ended.
    hold: Option<Hold>,
}

enum Hold {
    /// The root is a guardian, which ends the tree when this pipe closes.
    Lifeline(PipeWriter),
    /// The root is the program itself, and leads this process group.
    Group(Pid),
}

impl Tree {
    pub(crate) fn start(mut spawn: Spawn) -> io::Result<Started> {
        let (watched, lifeline) = guardian::is_available().then(io::pipe).transpose()?.unzip();
        if let Some(watched) = &watched {
            spawn = guardian::around(spawn, watched.as_raw_fd())?;
        }

        let mut command = spawn.command();
        // SAFETY: both calls are async-signal-safe, and neither allocates.
        unsafe {
            command.pre_exec(move || {
                // Without a terminal, nothing in the tree can prompt on ours or be hit by its Ctrl-C.
                setsid()?;
                if let Some(watched) = &watched {
                    fcntl(watched, FcntlArg::F_SETFD(FdFlag::empty()))?;
                }
                Ok(())
            });
        }

        let mut root = command.spawn()?;
        let (stdin, stdout, stderr) =
            (piped(&mut root.stdin)?, piped(&mut root.stdout)?, piped(&mut root.stderr)?);
        let hold = lifeline.map(Hold::Lifeline).or(root.id().map(|id| Hold::Group(pid(id))));
        Ok(Started { tree: Self { root, hold }, stdin, stdout, stderr })
    }

    /// Waits for the program's exit code, and ends what it left behind. Cancel-safe.
    pub async fn wait(&mut self) -> io::Result<i32> {
        let status = self.root.wait().await?;
        self.end();
        Ok(exit_code(status))
    }

    /// Kills every process in the tree, and waits for that.
    pub async fn stop(&mut self) -> io::Result<()> {
        self.end();
        self.root.wait().await.map(drop)
    }

    fn end(&mut self) {
        match self.hold.take() {
            Some(Hold::Lifeline(pipe)) => drop(pipe),
            Some(Hold::Group(leader)) => {
                // A reaped root has no descendants to find, and its id may be another's by now.
                if self.root.id().is_some() {
                    kill_descendants(leader);
                }
                kill_group(leader);
            }
            None => {}
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.end();
    }
}

/// Follows parents rather than groups, because engines give each command a session of its own.
pub(crate) fn kill_descendants(ancestor: Pid) {
    let mut system = match System::new() {
        Ok(system) => system,
        Err(error) => return tracing::error!(%error, "the processes could not be listed"),
    };
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let mut others: Vec<_> = (system.processes().values())
        .filter_map(|process| Some((pid(process.pid().as_u32()), pid(process.parent()?.as_u32()))))
        .collect();

    let mut parents = vec![ancestor];
    while let Some(current) = parents.pop() {
        for (child, _) in others.extract_if(.., |(_, parent)| *parent == current) {
            // It fails only for a process that is gone already, or that became another user's.
            kill(child, Signal::SIGKILL).ok();
            parents.push(child);
        }
    }
}

pub(crate) fn kill_group(leader: Pid) {
    // It fails when the group is empty, which is the usual case.
    killpg(leader, Signal::SIGKILL).ok();
}

pub(crate) fn pid(id: u32) -> Pid {
    Pid::from_raw(id.cast_signed())
}

pub(crate) fn exit_code_of_signal(signal: i32) -> i32 {
    128 + signal
}

fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| exit_code_of_signal(status.signal().unwrap_or_default()))
}
