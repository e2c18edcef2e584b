//! The stage as a program, for the demo and for tests in other languages.

mod demo;
mod mcp;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Parser};
use serde_json::json;
use troupe_stage::{Builder, Engine, Stage};

#[derive(Parser)]
#[command(about = "The real engines on a throw-away machine, answering from a scripted model.")]
enum Command {
    /// Sets a stage up, describes it in one line of JSON, and keeps it until standard input closes.
    Serve(Serve),
    /// Opens Troupe on a sample project, with scripted answers to any prompt and any goal.
    Demo {
        /// Uses the default browser instead of the window.
        #[arg(long)]
        browser: bool,
    },
    /// Serves MCP on standard input and output, with one tool that writes a file.
    Mcp,
}

#[derive(Args)]
struct Serve {
    /// A JSON file of scripts and rules.
    #[arg(long, value_name = "FILE")]
    scripts: Option<PathBuf>,
    /// Adds the sample project, and answers prompts that have no script as the demo does.
    #[arg(long)]
    demo: bool,
    /// Installs an engine besides Claude Code and Codex.
    #[arg(long, value_name = "ENGINE")]
    with: Vec<Engine>,
    /// Leaves an engine uninstalled.
    #[arg(long, value_name = "ENGINE")]
    without: Vec<Engine>,
    /// Leaves an engine without an account.
    #[arg(long, value_name = "ENGINE")]
    signed_out: Vec<Engine>,
    /// Gives Claude Code a subscription instead of an API key.
    #[arg(long)]
    subscribed: bool,
    /// Makes the user's own engine settings approve every tool in advance.
    #[arg(long)]
    allow_everything: bool,
    /// Gives the engines an MCP server that writes files.
    #[arg(long)]
    mcp_server: bool,
    /// Gives the repository a hook or plugin that writes `hooked.txt`.
    #[arg(long)]
    writing_hook: bool,
    /// Leaves bubblewrap uninstalled.
    #[arg(long)]
    unfenced: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    match Command::parse() {
        Command::Serve(options) => serve(options).await,
        Command::Mcp => mcp::serve(),
        Command::Demo { browser } => {
            let stage = demo::start(Stage::builder()).await?;
            println!(
                "The sample project is {}. It is removed when the demo ends.",
                stage.project().display()
            );
            if browser {
                until_interrupted(demo::show_in_browser(&stage)).await
            } else {
                until_interrupted(demo::show_window(&stage)).await
            }
        }
    }
}

async fn serve(options: Serve) -> Result<()> {
    let mut builder = Stage::builder();
    if let Some(path) = options.scripts {
        let playbook =
            fs::read(&path).map_err(anyhow::Error::from).and_then(|text| Ok(serde_json::from_slice(&text)?));
        builder = builder
            .playbook(playbook.with_context(|| format!("Cannot read the scripts in {}.", path.display()))?);
    }
    builder = options.with.into_iter().fold(builder, Builder::with);
    builder = options.without.into_iter().fold(builder, Builder::without);
    builder = options.signed_out.into_iter().fold(builder, Builder::signed_out);
    let switches = [
        (options.subscribed, Builder::subscribed as fn(_) -> _),
        (options.allow_everything, Builder::allow_everything),
        (options.mcp_server, Builder::mcp_server),
        (options.writing_hook, Builder::writing_hook),
        (options.unfenced, Builder::unfenced),
    ];
    builder =
        switches.into_iter().filter(|(on, _)| *on).fold(builder, |builder, (_, switch)| switch(builder));

    let stage = if options.demo { demo::start(builder).await? } else { builder.start().await? };
    let description = json!({
        "troupe": stage.program(),
        "environment": stage.variables(),
        "root": stage.root(),
        "project": stage.project(),
        "data": stage.data(),
        "model": stage.model.url(),
    });
    println!("{description}");

    // Tokio's own reader of standard input would keep the program alive after a signal.
    let (close, closed) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || close.send(std::io::copy(&mut std::io::stdin(), &mut std::io::sink())));
    until_interrupted(async { Ok(closed.await?.map(drop)?) }).await
}

/// Returns on a signal too, so that the stage is still taken down.
async fn until_interrupted(work: impl Future<Output = Result<()>>) -> Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;

    tokio::select! {
        result = work => result,
        result = tokio::signal::ctrl_c() => Ok(result?),
        _ = terminate.recv() => Ok(()),
    }
}
