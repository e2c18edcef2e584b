//! Opening the UI in a browser that has never seen it.

use anyhow::Result;
use serde_json::json;

use crate::{
    Options, answer,
    browser::Browser,
    report::Report,
    subject::{Subject, Troupe},
};

const LOADS: usize = 5;

pub async fn load<S: Subject>(options: &Options, report: &mut Report) -> Result<()> {
    let stage = options.stage().start().await?;
    let mut subject = S::start(&stage).await?;
    let session = subject.create_session().await?;

    for _ in 0..options.scaled(LOADS) {
        let browser = Browser::open(&stage, &subject.page(&session).await?, S::COMPOSER, "").await?;
        let bytes: f64 = browser.probe("scriptBytes", json!([browser.shown_after])).await?;
        report.add("Page to usable (ms)", S::NAME, browser.shown_after);
        report.add("JavaScript before first use, gzip (kB)", S::NAME, bytes / 1000.0);
    }
    Ok(())
}

pub async fn long_session(options: &Options, report: &mut Report) -> Result<()> {
    let stage = options.stage().script("answer", [answer::markdown(150)]).start().await?;
    let turns = options.scaled(1000);
    let mut troupe = Troupe::start(&stage).await?;
    let session = troupe.create_session().await?;
    for _ in 0..turns {
        troupe.ask(&session, "PLAY:answer").await?;
    }

    for _ in 0..options.scaled(LOADS) {
        troupe.stop().await?;
        troupe = Troupe::start(&stage).await?;
        let browser =
            Browser::open(&stage, &troupe.page(&session).await?, "[data-item=text]", answer::END).await?;
        report.add(
            &format!("Open a session of {} messages (ms)", 2 * turns),
            Troupe::NAME,
            browser.shown_after,
        );
    }
    Ok(())
}
