//! Reaches a data folder's host, starting one if there is none.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::time::{sleep, timeout};
use troupe_protocol::rpc::{SESSION_TOKEN_VARIABLE, URL_VARIABLE};
use troupe_protocol::{Error, ErrorCode, Result};

use crate::{Address, Client, Home};

const PATIENCE: Duration = Duration::from_secs(30);

impl Client {
    /// Absent if no host runs.
    pub async fn find(home: &Home) -> Result<Option<Self>> {
        // An engine has a credential of its own, and must not fall back on the user's.
        if let (Ok(url), Ok(credential)) =
            (std::env::var(URL_VARIABLE), std::env::var(SESSION_TOKEN_VARIABLE))
        {
            return Self::connect(&Address { url, credential }).await.map(Some);
        }

        // A host that holds the folder but does not answer is starting or stopping.
        let started = Instant::now();
        while home.has_host() {
            if let Some(address) = home.last_address()
                && let Ok(Ok(client)) = timeout(Duration::from_secs(5), Self::connect(&address)).await
            {
                return Ok(Some(client));
            }
            if started.elapsed() > PATIENCE {
                return Err(unresponsive(home));
            }
            sleep(Duration::from_millis(10)).await;
        }
        Ok(None)
    }

    pub async fn start_or_connect(home: &Home, troupe_program: &Path) -> Result<Self> {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            if let Some(client) = Self::find(home).await? {
                return Ok(client);
            }
            timeout(PATIENCE, start_host(home, troupe_program)).await.map_err(|_| unresponsive(home))??;
        }
        Err(unresponsive(home))
    }
}

/// Returns once the new host listens, or has found that another was quicker.
async fn start_host(home: &Home, troupe_program: &Path) -> Result<()> {
    let failed = |error: std::io::Error| {
        let program = troupe_program.display();
        ErrorCode::HostUnreachable.because(format!("The host ({program}) could not be started: {error}."))
    };

    home.create()?;
    let mut command = Command::new(troupe_program);
    command.args(["serve", "--on-demand"]).env("TROUPE_HOME", home.path()).current_dir(home.path());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP_WITHOUT_WINDOW: u32 = 0x0800_0200;
        command.creation_flags(NEW_PROCESS_GROUP_WITHOUT_WINDOW);
    }
    let mut child = command.spawn().map_err(failed)?;

    if let Some(stdout) = child.stdout.take()
        && BufReader::new(stdout).lines().next_line().await.map_err(failed)?.is_some()
    {
        return Ok(());
    }
    let output = child.wait_with_output().await.map_err(failed)?;
    if output.status.success() {
        return Ok(());
    }
    let cause = String::from_utf8_lossy(&output.stderr);
    let cause = cause.trim().trim_start_matches("error: ");
    Err(ErrorCode::HostUnreachable.because(format!("The host did not start ({}). {cause}", output.status)))
}

fn unresponsive(home: &Home) -> Error {
    let logs = home.path().join("logs");
    ErrorCode::HostUnreachable.because(format!("The host does not answer. Its log is in {}.", logs.display()))
}
