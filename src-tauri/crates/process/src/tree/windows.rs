//! A process and its descendants on Windows: a job object, which the system ends when its handle closes.

use std::io;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};

use crate::spawn::piped;
use crate::{Spawn, Started};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Dropping it ends every process in it.
pub struct Tree {
    job: Box<dyn ChildWrapper>,
}

impl Tree {
    pub(crate) fn start(spawn: Spawn) -> io::Result<Started> {
        let flags = CreationFlags(CREATE_NO_WINDOW);

        let mut job =
            CommandWrap::from(spawn.command()).wrap(flags).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let (stdin, stdout, stderr) = (piped(job.stdin())?, piped(job.stdout())?, piped(job.stderr())?);
        Ok(Started { tree: Self { job }, stdin, stdout, stderr })
    }

    /// Waits for the program's exit code, and ends what it left behind. Cancel-safe.
    pub async fn wait(&mut self) -> io::Result<i32> {
        // The job's own `wait` would also wait for background children.
        let status = self.job.inner_mut().wait().await?;
        self.job.start_kill()?;
        Ok(status.code().unwrap_or(1))
    }

    /// Kills every process in the tree, and waits for that.
    pub async fn stop(&mut self) -> io::Result<()> {
        self.job.start_kill()?;
        self.job.inner_mut().wait().await.map(drop)
    }
}
