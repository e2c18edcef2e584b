//! A page in a new Chromium, with `probes.js` in it from its first moment.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use troupe_stage::Stage;
use troupe_window::Driver;

/// Chromium goes on starting for a while after it answers, and would compete with the page.
const SETTLE: Duration = Duration::from_secs(3);

pub struct Browser {
    driver: Driver,
    /// The milliseconds from navigation until the awaited element was painted.
    pub shown_after: f64,
}

impl Browser {
    /// Returns once an element that fits the CSS selector and contains the text is on the screen.
    pub async fn open(stage: &Stage, url: &str, selector: &str, text: &str) -> Result<Self> {
        let driver = Driver::chromium(stage).await?;
        let source = format!(
            "{{ {}\nwindow.probes.shown = shown(...{}); }}",
            include_str!("probes.js"),
            json!([selector, text])
        );
        let session = driver.page.session_id().await?.context("Chromium has no session.")?;
        let install = json!({"cmd": "Page.addScriptToEvaluateOnNewDocument", "params": {"source": source}});
        let http = reqwest::Client::builder().no_proxy().build()?;
        let request = http.post(format!("{}/session/{session}/goog/cdp/execute", driver.url));
        request.json(&install).send().await?.error_for_status()?;
        tokio::time::sleep(SETTLE).await;

        driver.page.goto(url).await?;
        let shown_after = serde_json::from_value(driver.page.execute("return probes.shown", vec![]).await?)?;
        Ok(Self { driver, shown_after })
    }

    /// Calls a function of `probes.js`, and returns what it resolves to.
    pub async fn probe<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        let script = format!("return probes.{name}(...arguments[0])");
        Ok(serde_json::from_value(self.driver.page.execute(&script, vec![arguments]).await?)?)
    }
}
