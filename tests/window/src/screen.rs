//! An X server without a monitor.

use std::{ffi::OsStr, process::Stdio};

use anyhow::{Context, Result};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use troupe_stage::Stage;

pub struct Screen {
    display: String,
    _server: Child,
}

impl Screen {
    pub async fn start() -> Result<Self> {
        let mut server = Command::new(crate::installed("Xvfb")?);
        // Only the abstract socket: it belongs to the network namespace, while a file under /tmp would take
        // the place of the user's own display of that number.
        server.args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "unix", "-noreset"]);
        // It complains of every display number that it finds taken.
        let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;

        let stdout = server.stdout.take().context("Xvfb has no output.")?;
        let number = BufReader::new(stdout).lines().next_line().await?.context("Xvfb did not start.")?;
        Ok(Self { display: format!(":{number}"), _server: server })
    }

    /// A program on the stage that shows its windows here.
    pub fn command(&self, stage: &Stage, program: impl AsRef<OsStr>) -> Command {
        let mut command = stage.command(program);
        command.env("DISPLAY", &self.display).env("NO_AT_BRIDGE", "1");
        command
    }
}
