//! What the back end costs before it has any work.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::sleep;

use crate::{
    Options,
    report::{Report, milliseconds_since},
    subject::Subject,
    usage::{Sleeps, memory_mebibytes},
};

/// Long enough for what starting left behind, such as spare threads, to be gone.
const SETTLE: Duration = Duration::from_secs(15);
const WATCH: Duration = Duration::from_secs(10);

pub async fn start<S: Subject>(options: &Options, report: &mut Report) -> Result<()> {
    let stage = options.stage().start().await?;
    // The first start makes the database, and reads the program from the disk.
    S::start(&stage).await?.stop().await?;

    for _ in 0..options.scaled(15) {
        let started = Instant::now();
        let subject = S::start(&stage).await?;
        report.add("Start to first answer (ms)", S::NAME, milliseconds_since(started));
        subject.stop().await?;
    }
    Ok(())
}

pub async fn idle<S: Subject>(options: &Options, report: &mut Report) -> Result<()> {
    for _ in 0..options.scaled(3) {
        let stage = options.stage().start().await?;
        let mut subject = S::start(&stage).await?;
        subject.create_session().await?;
        let id = subject.process_id()?;
        sleep(SETTLE).await;

        let before = Sleeps::count(id)?;
        sleep(WATCH).await;
        let wake_ups = Sleeps::count(id)?.since(&before) as f64;
        report.add("Idle memory, PSS (MiB)", S::NAME, memory_mebibytes(id)?);
        report.add("Idle wake-ups (a second)", S::NAME, wake_ups / WATCH.as_secs_f64());
    }
    Ok(())
}
