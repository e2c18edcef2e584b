//! Plain calls to a Codex that opens no thread, and so starts no hook or MCP server.

use std::io;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use troupe_process::{Spawn, Started, Tail, Tree};
use troupe_protocol::{Cause, Failure};

use super::CODEX;
use super::account::obstacle;
use super::launch::serving;
use super::rpc::{INITIALIZE, greeting, initialized};
use crate::failure::{describe_exit, failure};
use crate::machine::Outbox;
use crate::rpc::{Incoming, Rpc};

/// Codex indexes all its sessions before it answers for the first time.
const REPLY_LIMIT: Duration = Duration::from_secs(90);
const EXIT_LIMIT: Duration = Duration::from_secs(2);

/// Dropping it ends the process.
pub struct Client {
    tree: Tree,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    /// Ends with the process.
    complaints: Option<JoinHandle<String>>,
    rpc: Rpc,
    out: Outbox,
}

impl Client {
    pub async fn open(mut spawn: Spawn) -> Result<Self, Failure> {
        // Loading plugins would begin with a download.
        spawn.args.extend(["-c", "features.plugins=false"].map(Into::into));
        let Started { tree, stdin, stdout, stderr } =
            serving(spawn).start().map_err(|error| unusable(&error.to_string()))?;

        let (stdout, complaints) = (BufReader::new(stdout), Some(tokio::spawn(last_words(stderr))));
        let mut client =
            Self { tree, stdin, stdout, complaints, rpc: Rpc::default(), out: Outbox::default() };
        client.call(INITIALIZE, greeting()).await?.map_err(|why| unusable(&why))?;
        client.out.send(initialized());
        Ok(client)
    }

    /// The inner error is Codex's refusal of this one call.
    pub async fn call(
        &mut self,
        method: &'static str,
        params: Value,
    ) -> Result<Result<Value, String>, Failure> {
        let id = self.rpc.call(method, params, &mut self.out);
        let silence = || unusable(&format!("it gave no answer in {} seconds", REPLY_LIMIT.as_secs()));
        timeout(REPLY_LIMIT, self.reply_to(id)).await.map_err(|_| silence())?
    }

    /// Lets Codex finish what it writes to its own folder.
    pub async fn close(self) {
        let Self { mut tree, stdin, .. } = self;
        drop(stdin);
        timeout(EXIT_LIMIT, tree.wait()).await.ok();
    }

    async fn reply_to(&mut self, awaited: u64) -> Result<Result<Value, String>, Failure> {
        while let Ok(line) = self.exchange().await {
            let message = serde_json::from_slice(&line).unwrap_or_default();
            let Some(incoming) = self.rpc.classify(&message) else { continue };
            if let Some(failure) = obstacle(&incoming) {
                return Err(failure);
            }
            if let Incoming::Reply { id, result, .. } = incoming
                && id == awaited
            {
                return Ok(result.cloned().map_err(String::from));
            }
        }

        let exit_code = self.tree.wait().await.map_err(|error| unusable(&error.to_string()))?;
        let printed = match self.complaints.take() {
            Some(complaints) => complaints.await.unwrap_or_default(),
            None => String::new(),
        };
        Err(unusable(&describe_exit(exit_code, &printed)))
    }

    /// Writes what waits, and reads one line.
    async fn exchange(&mut self) -> io::Result<Vec<u8>> {
        for message in std::mem::take(&mut self.out.messages) {
            self.stdin.write_all(format!("{message}\n").as_bytes()).await?;
        }
        let mut line = Vec::new();
        match self.stdout.read_until(b'\n', &mut line).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }
}

async fn last_words(stderr: ChildStderr) -> String {
    let tail = Tail::default();
    // What was read before an error is still worth showing.
    tail.fill(stderr).await.ok();
    tail.text()
}

fn unusable(detail: &str) -> Failure {
    failure(CODEX, Cause::Unusable, detail)
}
