//! OpenCode web, which is its own engine. It calls the scripted model in the format that Claude Code does.

use std::process::Stdio;

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::{Client, Response};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use troupe_stage::{Stage, checkout};
use troupe_window::{Group, free_port};

use super::Subject;
use crate::answer::Arrivals;

pub struct OpenCode {
    http: Client,
    url: String,
    project: String,
    server: Group,
}

impl OpenCode {
    async fn get(&self, path: &str) -> Result<Response> {
        Ok(self.http.get(format!("{}{path}", self.url)).send().await?.error_for_status()?)
    }

    async fn post(&self, path: &str, body: Value) -> Result<Response> {
        let request = self.http.post(format!("{}{path}", self.url)).query(&[("directory", &self.project)]);
        Ok(request.json(&body).send().await?.error_for_status()?)
    }
}

impl Subject for OpenCode {
    const NAME: &str = "OpenCode web";
    const COMPOSER: &str = "[contenteditable=true]";

    async fn start(stage: &Stage) -> Result<Self> {
        let config = json!({"model": "stage/scripted", "enabled_providers": ["stage"], "provider": {"stage": {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": format!("{}/claude/v1", stage.model.url()), "apiKey": "scripted"},
            "models": {"scripted": {"tool_call": true, "limit": {"context": 1_000_000, "output": 32_000}}},
        }}});
        let port = free_port()?.to_string();

        let mut command = stage.command(checkout().join("tests/bench/peers/node_modules/.bin/opencode"));
        command
            .args(["web", "--hostname", "127.0.0.1", "--port", &port])
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
        command.envs(
            ["OPENCODE_PURE", "OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_AUTOUPDATE"]
                .map(|name| (name, "1")),
        );
        let mut server =
            Group::spawn(&mut command).context("OpenCode is missing. `./dev bench` installs it.")?;

        // It listens before it prints its address, but never answers a request that comes that early.
        let stderr = server.leader.stderr.as_mut().context("OpenCode has no output.")?;
        let mut lines = BufReader::new(stderr).lines();
        while !lines.next_line().await?.context("OpenCode did not start.")?.contains(&port) {}

        let (url, project) = (format!("http://127.0.0.1:{port}"), stage.project().display().to_string());
        let subject = Self { http: Client::builder().no_proxy().build()?, url, project, server };
        subject.get("/global/health").await?;
        Ok(subject)
    }

    async fn stop(mut self) -> Result<()> {
        Ok(self.server.leader.kill().await?)
    }

    fn process_id(&self) -> Result<u32> {
        self.server.leader.id().context("OpenCode has ended.")
    }

    async fn create_session(&mut self) -> Result<String> {
        // Without a title it would ask the model for one, and play the script twice.
        let session: Value = self.post("/session", json!({"title": "Benchmark"})).await?.json().await?;
        Ok(session["id"].as_str().context("OpenCode's session has no id.")?.to_owned())
    }

    async fn page(&mut self, session: &str) -> Result<String> {
        Ok(format!("{}/{}/session/{session}", self.url, BASE64_URL_SAFE_NO_PAD.encode(&self.project)))
    }

    async fn ask(&mut self, session: &str, prompt: &str) -> Result<Arrivals> {
        let mut events = self.get("/global/event").await?;
        self.post(
            &format!("/session/{session}/prompt_async"),
            json!({"parts": [{"type": "text", "text": prompt}]}),
        )
        .await?;

        let mut arrivals = Arrivals::default();
        loop {
            let chunk = events.chunk().await?.context("OpenCode closed its event stream.")?;
            let text = String::from_utf8_lossy(&chunk);
            arrivals.note(&text);
            if text.contains("\"session.idle\"") {
                return Ok(arrivals);
            }
        }
    }
}
