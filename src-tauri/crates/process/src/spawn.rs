//! Starts one program as the root of a tree that can be ended whole.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::{Environment, Fence, Tail, Tree};

/// How long to wait for a pipe's end once the tree is gone. Something outside the tree may hold it open.
const DRAIN_LIMIT: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Spawn {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    /// The child's whole environment.
    pub environment: Environment,
    pub fence: Option<Fence>,
}

pub struct Started {
    pub tree: Tree,
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finished {
    /// Absent after a timeout. As in a shell, a signal gives 128 plus its number.
    pub exit_code: Option<i32>,
    /// The last 8 KiB of stdout and stderr.
    pub output: String,
    pub timed_out: bool,
}

impl Spawn {
    /// Fails if a fence is asked for and cannot be had. Call it from a runtime's own thread and not from
    /// `spawn_blocking`: without a guardian, a fenced tree ends with the thread that started it.
    pub fn start(mut self) -> io::Result<Started> {
        // A guardian or a fence would report these two only as an exit code.
        if !self.cwd.is_dir() {
            return Err(io::Error::other(format!("the folder {} does not exist", self.cwd.display())));
        }
        self.program =
            which::which_in(&self.program, self.environment.get("PATH"), &self.cwd).map_err(|_| {
                let message = format!("{} was not found or is not executable", self.program.display());
                io::Error::new(io::ErrorKind::NotFound, message)
            })?;

        match self.fence.take() {
            Some(fence) => Tree::start(fence.around(self)?),
            None => Tree::start(self),
        }
    }

    /// Runs it with no input. The tree ends when the program does, at `limit`, or when this is dropped.
    pub async fn run(self, limit: Duration) -> io::Result<Finished> {
        let Started { mut tree, stdin, stdout, stderr } = self.start()?;
        drop(stdin);

        let tail = Tail::default();
        let mut ending = pin!(async {
            let exit_code = timeout(limit, tree.wait()).await.ok().transpose();
            tree.stop().await?;
            exit_code
        });
        let mut reading = pin!(async { tokio::try_join!(tail.fill(stdout), tail.fill(stderr)) });

        let exit_code = tokio::select! {
            read = &mut reading => read.and(ending.await)?,
            exit_code = &mut ending => {
                timeout(DRAIN_LIMIT, reading).await.ok().transpose()?;
                exit_code?
            }
        };
        Ok(Finished { exit_code, output: tail.text(), timed_out: exit_code.is_none() })
    }

    /// The same, started by `program`, which takes the command to run after `args`.
    pub(crate) fn wrapped_in(self, program: PathBuf, mut args: Vec<OsString>) -> Self {
        args.push(self.program.into());
        args.extend(self.args);
        Self { program, args, ..self }
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).current_dir(&self.cwd).env_clear().envs(self.environment.vars());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

pub(crate) fn piped<Pipe>(pipe: &mut Option<Pipe>) -> io::Result<Pipe> {
    pipe.take().ok_or_else(|| io::Error::other("the child was started without a pipe"))
}
