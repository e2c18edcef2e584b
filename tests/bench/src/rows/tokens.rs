//! How long a token takes from the model to a client, and to the screen.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use troupe_stage::{Engine, Stage};

use crate::{
    Options,
    answer::{self, Arrivals},
    browser::Browser,
    report::{Report, percentile},
    subject::Subject,
};

const ANSWERS: usize = 5;
const PROMPT: &str = "PLAY:answer";
const TO_SOCKET: &str = "Token to socket";

pub async fn to_socket<S: Subject>(options: &Options, report: &mut Report) -> Result<()> {
    let stage = stage(options).await?;
    let mut subject = S::start(&stage).await?;
    for _ in 0..options.scaled(ANSWERS) {
        let session = subject.create_session().await?;
        add(report, TO_SOCKET, S::NAME, &subject.ask(&session, PROMPT).await?.delays())?;
    }
    Ok(())
}

/// The floor: the engine's own output, read from a pipe.
pub async fn from_bare_engine(options: &Options, report: &mut Report) -> Result<()> {
    let stage = stage(options).await?;
    for _ in 0..options.scaled(ANSWERS) {
        let mut engine = stage.command(Engine::Claude.id());
        engine.args([
            "--print",
            "--output-format=stream-json",
            "--verbose",
            "--include-partial-messages",
            PROMPT,
        ]);
        let mut engine = engine.stdout(Stdio::piped()).spawn()?;

        let mut arrivals = Arrivals::default();
        let mut lines = BufReader::new(engine.stdout.take().context("The engine has no output.")?).lines();
        while let Some(line) = lines.next_line().await? {
            arrivals.note(&line);
        }
        add(report, TO_SOCKET, "Bare Claude Code", &arrivals.delays())?;
    }
    Ok(())
}

pub async fn to_screen<S: Subject>(options: &Options, report: &mut Report) -> Result<()> {
    let stage = stage(options).await?;
    let mut subject = S::start(&stage).await?;
    for _ in 0..options.scaled(ANSWERS) {
        let session = subject.create_session().await?;
        let browser = Browser::open(&stage, &subject.page(&session).await?, S::COMPOSER, "").await?;

        browser.probe::<()>("watchMarkers", json!([answer::MARKER, answer::END])).await?;
        subject.ask(&session, PROMPT).await?;
        let delays: Vec<f64> = browser.probe("markerDelays", json!([])).await?;
        add(report, "Token to screen", S::NAME, &delays)?;
    }
    Ok(())
}

async fn stage(options: &Options) -> Result<Stage> {
    options.stage().script("answer", [answer::paced(options.scaled(1000))]).start().await
}

fn add(report: &mut Report, row: &str, subject: &'static str, delays: &[f64]) -> Result<()> {
    ensure!(!delays.is_empty(), "No marker word arrived from {subject}.");
    report.add(&format!("{row}, p50 (ms)"), subject, percentile(delays, 0.5));
    report.add(&format!("{row}, p99 (ms)"), subject, percentile(delays, 0.99));
    Ok(())
}
