//! Drives the real window, or Chromium, on a stage by WebDriver.

mod screen;

use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use fantoccini::{Client, ClientBuilder, Locator, elements::Element};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::{
    net::TcpStream,
    process::{Child, Command},
};
use troupe_stage::{Stage, built_program};

pub use screen::Screen;

const PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it ends the driver and the program that it drives.
pub struct Driver {
    pub page: Client,
    /// The driver's own address, for commands outside the standard.
    pub url: String,
    _process: Group,
}

impl Driver {
    pub async fn window(stage: &Stage, screen: &Screen) -> Result<Self> {
        let mut driver = screen.command(stage, installed("WebKitWebDriver")?);
        driver.env("TAURI_WEBVIEW_AUTOMATION", "true");
        Self::start(driver, "webkitgtk:browserOptions", json!({"binary": built_program("troupe-desktop")?}))
            .await
    }

    /// Headless, with a new profile.
    pub async fn chromium(stage: &Stage) -> Result<Self> {
        // It loads nothing but the stage's own pages, and its sandbox may not start inside `./dev isolated`.
        let arguments =
            ["--headless", "--no-sandbox", "--window-size=1440,900", "--disable-component-update"];
        let options = json!({"binary": installed("chromium")?, "args": arguments});
        let mut driver = stage.command(installed("chromedriver")?);
        // Distributions start Chromium from a script, which needs more tools than the stage has.
        driver.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        Self::start(driver, "goog:chromeOptions", options).await
    }

    async fn start(mut driver: Command, vendor: &str, options: Value) -> Result<Self> {
        let port = free_port()?;
        let process = Group::spawn(driver.arg(format!("--port={port}")).stdout(Stdio::null()))?;
        eventually("the driver to listen", async || {
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok()
        })
        .await?;

        let url = format!("http://127.0.0.1:{port}");
        let page = ClientBuilder::new(HttpConnector::new())
            .capabilities([(vendor.to_owned(), options)].into_iter().collect())
            .connect(&url)
            .await?;
        Ok(Self { page, url, _process: process })
    }

    /// Waits for an element that fits the CSS selector and contains the text.
    pub async fn find(&self, selector: &str, text: &str) -> Result<Element> {
        let wanted = format!("`{selector}` with \"{text}\"");
        let found = eventually(&wanted, async || {
            for element in self.page.find_all(Locator::Css(selector)).await.ok()? {
                if element.text().await.is_ok_and(|shown| shown.contains(text)) {
                    return Some(element);
                }
            }
            None
        });
        match found.await {
            Ok(element) => Ok(element),
            Err(error) => {
                bail!("{error} The page says:\n{}", self.page.find(Locator::Css("body")).await?.text().await?)
            }
        }
    }

    pub async fn quit(self) -> Result<()> {
        Ok(self.page.close().await?)
    }
}

/// Asks until there is an answer. WebDriver has no events to wait for.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> Result<T> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(answer) = ask().await {
            return Ok(answer);
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    bail!("Waited {PATIENCE:?} for {what}.")
}

/// For programs that cannot pick a port and say which.
pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

fn installed(program: &str) -> Result<PathBuf> {
    which::which(program)
        .with_context(|| format!("{program} is missing. `./dev test` or `./dev bench` installs it."))
}

/// A process and all that it starts. A window left by a failed test would start its host again for ever.
pub struct Group {
    pub leader: Child,
}

impl Group {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        #[cfg(unix)]
        command.process_group(0);
        Ok(Self { leader: command.spawn()? })
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};

        if let Some(group) = self.leader.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // It fails only if all of them have ended already.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
