//! The guardian: a second copy of this program that stands between the host and one child.
//!
//! It holds the reading end of a pipe that nobody writes to. When the host closes the other end, or dies, the
//! guardian kills all its descendants. On Linux it adopts orphans, so a daemon stays among them. A host with
//! no children has no guardians, and a guardian sleeps until a signal or the pipe wakes it.

use std::ffi::OsString;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::Signal;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::signal::unix::{SignalKind, signal};

use crate::Spawn;
use crate::tree::{exit_code_of_signal, kill_descendants, kill_group, pid};

/// Followed by the pipe's descriptor, the program and its arguments.
const FLAG: &str = "--guard-process-tree";
const COULD_NOT_START: i32 = 126;
/// A process that is stuck in the kernel, or that became another user's, cannot be killed.
const KILL_LIMIT: Duration = Duration::from_secs(2);

static AVAILABLE: AtomicBool = AtomicBool::new(false);

pub fn is_available() -> bool {
    AVAILABLE.load(Ordering::Relaxed)
}

pub fn around(spawn: Spawn, lifeline: RawFd) -> io::Result<Spawn> {
    // The link still works after an update has replaced the file.
    let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    Ok(spawn.wrapped_in(program, vec![FLAG.into(), lifeline.to_string().into()]))
}

pub fn serve_if_asked() {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_none_or(|first| first != FLAG) {
        return AVAILABLE.store(true, Ordering::Relaxed);
    }

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let exit_code = runtime.and_then(|runtime| runtime.block_on(guard(args))).unwrap_or_else(|error| {
        eprintln!("The program could not be started: {error}");
        COULD_NOT_START
    });
    std::process::exit(exit_code);
}

async fn guard(mut args: impl Iterator<Item = OsString>) -> io::Result<i32> {
    let descriptor = args.next().and_then(|number| number.to_str()?.parse::<RawFd>().ok());
    let (Some(descriptor @ 0..), Some(program)) = (descriptor, args.next()) else {
        return Err(io::Error::other(format!("{FLAG} is for the host's own use")));
    };
    // SAFETY: the host left this descriptor open for the guardian, and nothing else here uses it.
    let lifeline = unsafe { OwnedFd::from_raw_fd(descriptor) };
    fcntl(&lifeline, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
    let mut lifeline = Receiver::from_owned_fd(lifeline)?;
    let (mut exits, mut terminate) = (signal(SignalKind::child())?, signal(SignalKind::terminate())?);

    let mut command = Command::new(program);
    // In a group of its own, so that a script's `kill 0` spares the guardian.
    command.args(args).process_group(0);
    #[cfg(target_os = "linux")]
    {
        use nix::sys::prctl;

        prctl::set_name(c"troupe-guardian")?;
        prctl::set_child_subreaper(true)?;
        // Should the guardian itself be killed, this makes an engine end its own commands.
        // SAFETY: the call is async-signal-safe, and does not allocate.
        unsafe { command.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGTERM)?)) };
    }
    let mut children = Children { root: pid(command.spawn()?.id()), exit_code: None };

    while children.exit_code.is_none() {
        tokio::select! {
            _ = exits.recv() => children.reap(),
            _ = lifeline.read_u8() => break,
            _ = terminate.recv() => break,
        };
    }

    // More than one round, because a process may fork between the listing and the signal.
    let began = Instant::now();
    while children.reap() == Remaining::Some && began.elapsed() < KILL_LIMIT {
        kill_descendants(Pid::this());
        tokio::time::timeout(KILL_LIMIT / 20, exits.recv()).await.ok();
    }
    // Where orphans are not adopted, their group is all that still ties them to the tree.
    kill_group(children.root);
    Ok(children.exit_code.unwrap_or(exit_code_of_signal(Signal::SIGKILL as i32)))
}

struct Children {
    root: Pid,
    exit_code: Option<i32>,
}

#[derive(PartialEq)]
enum Remaining {
    Some,
    None,
}

impl Children {
    fn reap(&mut self) -> Remaining {
        loop {
            match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
                Ok(WaitStatus::Exited(child, code)) if child == self.root => self.exit_code = Some(code),
                Ok(WaitStatus::Signaled(child, signal, _)) if child == self.root => {
                    self.exit_code = Some(exit_code_of_signal(signal as i32));
                }
                Ok(WaitStatus::StillAlive) => return Remaining::Some,
                Ok(_) => {}
                Err(_) => return Remaining::None,
            }
        }
    }
}
