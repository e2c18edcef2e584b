//! One `opencode serve` process on loopback, and the calls to it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use eventsource_stream::Eventsource;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, future};
use reqwest::{Method, RequestBuilder, Response, Url};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdin;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use troupe_process::{Spawn, Started, Tail, Tree};
use troupe_protocol::{Cause, Failure};
use uuid::Uuid;

use super::KIND;
use super::errors::explanation;
use crate::failure::{describe_exit, failure, failure_to_start};

pub const PASSWORD: &str = "OPENCODE_SERVER_PASSWORD";
const USER: &str = "opencode";
const ANNOUNCEMENT: &str = "opencode server listening on http://127.0.0.1:";
/// How long a process that has stopped answering has to give its exit status.
const EXIT_LIMIT: Duration = Duration::from_secs(1);

/// Dropping it kills the process and all that it started.
pub struct Server {
    pub api: Api,
    /// The lines of its standard output, on which plugins print too.
    pub output: BoxStream<'static, String>,
    input: ChildStdin,
    tree: Tree,
    complaints: Arc<Tail>,
    listening: AbortOnDropHandle<io::Result<()>>,
}

#[derive(Clone)]
pub struct Api {
    client: reqwest::Client,
    port: u16,
    password: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CallError {
    /// The server answered with an error.
    Refused(String),
    Unreachable(String),
}

impl Server {
    pub fn start(mut spawn: Spawn) -> Result<Self, Failure> {
        // Without kept connections, none can be closed by the server just as it is used again.
        let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build();
        let client = client.map_err(|error| failure(KIND, Cause::Unusable, &error.to_string()))?;
        let password = Uuid::new_v4().simple().to_string();

        // OpenCode binds a free port itself and then names it, so nothing can take the port in between.
        spawn.args.extend(["serve", "--hostname=127.0.0.1", "--port=0"].map(Into::into));
        spawn.environment =
            spawn.environment.with(PASSWORD, &password).with("OPENCODE_SERVER_USERNAME", USER);
        let Started { tree, stdin, stdout, stderr } =
            spawn.start().map_err(|error| failure_to_start(KIND, &error))?;

        let output = stream::unfold(BufReader::new(stdout).split(b'\n'), async |mut lines| {
            let line = lines.next_segment().await.ok()??;
            Some((String::from_utf8_lossy(&line).into_owned(), lines))
        });
        let complaints = Arc::new(Tail::default());
        let tail = Arc::clone(&complaints);
        let listening = AbortOnDropHandle::new(tokio::spawn(async move { tail.fill(stderr).await }));
        let api = Api { client, port: 0, password };
        Ok(Self { api, output: output.fuse().boxed(), input: stdin, tree, complaints, listening })
    }

    /// Waits until it takes calls.
    pub async fn ready(&mut self) -> Result<(), Failure> {
        while let Some(line) = self.output.next().await {
            if let Some(port) = line.split_once(ANNOUNCEMENT).and_then(|(_, port)| port.trim().parse().ok()) {
                self.api.port = port;
                return Ok(());
            }
        }
        Err(self.lost(Cause::Unusable).await)
    }

    pub async fn tell_guard(&mut self, message: &Value) -> io::Result<()> {
        self.input.write_all(format!("{message}\n").as_bytes()).await
    }

    /// Says why it no longer answers.
    pub async fn lost(&mut self, cause: Cause) -> Failure {
        let Ok(Ok(exit_code)) = timeout(EXIT_LIMIT, self.tree.wait()).await else {
            return failure(KIND, cause, "its server closed the connection");
        };
        timeout(EXIT_LIMIT / 4, &mut self.listening).await.ok();
        failure(KIND, cause, &describe_exit(exit_code, &self.complaints.text()))
    }

    pub async fn stop(&mut self) {
        if let Err(error) = self.tree.stop().await {
            tracing::error!(%error, "OpenCode could not be stopped");
        }
    }
}

impl Api {
    pub async fn get(&self, path: &[&str]) -> Result<Value, CallError> {
        self.search(path, &[]).await
    }

    pub async fn search(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Value, CallError> {
        Ok(send(self.request(Method::GET, path).query(query)).await?.json().await?)
    }

    pub async fn call(
        &self,
        method: Method,
        path: &[impl AsRef<str>],
        body: &Value,
    ) -> Result<Value, CallError> {
        Ok(send(self.request(method, path).json(body)).await?.json().await?)
    }

    /// Every event from now on. It ends with the connection.
    pub async fn events(&self) -> Result<BoxStream<'static, Value>, CallError> {
        let events = send(self.request(Method::GET, &["event"])).await?.bytes_stream().eventsource();
        let events = events.take_while(|event| future::ready(event.is_ok()));
        Ok(events.filter_map(async |event| serde_json::from_str(&event.ok()?.data).ok()).boxed())
    }

    /// A call that names no folder is about the server's working folder.
    fn request(&self, method: Method, path: &[impl AsRef<str>]) -> RequestBuilder {
        let mut address =
            Url::parse(&format!("http://127.0.0.1:{}", self.port)).expect("any port makes an address");
        if let Ok(mut segments) = address.path_segments_mut() {
            segments.extend(path);
        }
        self.client.request(method, address).basic_auth(USER, Some(&self.password))
    }
}

async fn send(request: RequestBuilder) -> Result<Response, CallError> {
    let response = request.send().await?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let error = response.json().await.unwrap_or_default();
    Err(CallError::Refused(explanation(&error).unwrap_or_else(|| format!("its server answered {status}"))))
}

impl From<reqwest::Error> for CallError {
    fn from(error: reqwest::Error) -> Self {
        let is_junk = error.is_decode();
        let detail = error.without_url().to_string();
        if is_junk { Self::Refused(detail) } else { Self::Unreachable(detail) }
    }
}

impl CallError {
    pub fn into_failure(self, cause: Cause) -> Failure {
        match self {
            Self::Refused(detail) => failure(KIND, cause, &detail),
            Self::Unreachable(detail) => failure(KIND, Cause::Crashed, &detail),
        }
    }
}
