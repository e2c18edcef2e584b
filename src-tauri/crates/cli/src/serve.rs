//! Runs the host in this process.

use std::time::Duration;

use tracing_appender::rolling::{RollingFileAppender, Rotation};
use troupe_client::{Address, Claim, Home};
use troupe_host::Host;
use troupe_protocol::{ErrorCode, Result};
use troupe_server::Server;

use crate::hosting::describe;
use crate::output::{Exit, Output};
use crate::system_error;

const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
const DAYS_OF_LOGS: usize = 7;

pub async fn in_foreground(home: &Home, output: Output) -> Result<Exit> {
    let mut claim = home.claim()?;
    if claim.is_none() {
        // A client that looks for the host holds the lock for an instant.
        tokio::time::sleep(Duration::from_millis(50)).await;
        claim = home.claim()?;
    }
    let folder = home.path().display();
    let taken = || {
        ErrorCode::WrongState.because(format!("A host already serves {folder}. `troupe host stop` ends it."))
    };
    serve(home, claim.ok_or_else(taken)?, output, Duration::MAX).await
}

pub async fn on_demand(home: &Home) -> Result<Exit> {
    // Leaves the starting terminal's session, so that Ctrl-C and hang-up there do not reach it.
    #[cfg(unix)]
    let _ = rustix::process::setsid();

    match home.claim()? {
        Some(claim) => serve(home, claim, Output::Text, IDLE_LIMIT).await,
        None => Ok(Exit::Done),
    }
}

async fn serve(home: &Home, claim: Claim, output: Output, idle_limit: Duration) -> Result<Exit> {
    start_log(home)?;
    let last_port = home.last_address().and_then(|address| address.url.rsplit(':').next()?.parse().ok());
    let server = Server::bind(last_port).await.map_err(system_error)?;
    let host = Host::open(home.path(), server.url()).await?;
    let signalled = termination().map_err(system_error)?;

    claim.announce(&Address { url: server.url(), credential: host.credential().to_owned() })?;
    tracing::info!(version = troupe_protocol::VERSION, url = server.url(), "the host has started");
    output.result(&host.status(), || describe(&host.status()));

    let served = tokio::select! {
        served = server.serve(host.clone()) => served.map_err(system_error),
        () = host.asked_to_stop() => Ok(()),
        () = host.idle_for(idle_limit) => Ok(()),
        () = signalled => Ok(()),
    };
    host.stop().await;
    tracing::info!("the host has stopped");
    // The lock goes with the process, so that "no host" never holds while this one still runs.
    std::mem::forget(claim);
    served.map(|()| Exit::Done)
}

fn start_log(home: &Home) -> Result<()> {
    let folder = home.path().join("logs");
    let unwritable = |error: &dyn std::error::Error| {
        ErrorCode::Storage.because(format!("{} cannot be written: {error}.", folder.display()))
    };
    std::fs::create_dir_all(&folder).map_err(|error| unwritable(&error))?;
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS_OF_LOGS);
    let files = files
        .filename_prefix("host")
        .filename_suffix("log")
        .build(&folder)
        .map_err(|error| unwritable(&error))?;

    let level =
        std::env::var("TROUPE_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
    tracing_subscriber::fmt().with_writer(files).with_ansi(false).with_max_level(level).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "the host met an error of its own")));
    Ok(())
}

#[cfg(unix)]
fn termination() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn termination() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
