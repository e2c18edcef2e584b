//! The one I/O loop: it joins a process, an engine's state machine and the host.

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::codec::FramedRead;
use troupe_process::{Spawn, Started, Tail, Tree};
use troupe_protocol::{Cause, Failure};

use crate::failure::{describe_exit, failure, failure_to_start};
use crate::framing::Frames;
use crate::machine::{Machine, Outbox, Prepared};
use crate::{Command, Kind, Prompt, TurnEnd, Update};

const QUEUED_UPDATES: usize = 256;
/// How long an engine has to store its conversation and exit by itself.
const EXIT_LIMIT: Duration = Duration::from_millis(1500);

/// One conversation in one process. Dropping it kills the process and all that it started.
pub struct Driver {
    /// Unbounded so that sending never waits. There is a command only for each prompt, ask and stop.
    commands: mpsc::UnboundedSender<Command>,
    updates: mpsc::Receiver<Update>,
    task: JoinHandle<()>,
}

impl Driver {
    /// Runs a conversation that does its own I/O. When the host closes the updates' channel, it must end its
    /// process and return `None`; otherwise it returns why it ended.
    pub(crate) fn spawn<Conversing: Future<Output = Option<Failure>> + Send + 'static>(
        converse: impl FnOnce(mpsc::UnboundedReceiver<Command>, mpsc::Sender<Update>) -> Conversing,
    ) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outlet, updates) = mpsc::channel(QUEUED_UPDATES);
        let conversing = converse(inbox, outlet.clone());
        let task = tokio::spawn(async move {
            if let Some(failure) = conversing.await {
                // It fails only if the host has stopped listening.
                outlet.send(Update::Exited(failure)).await.ok();
            }
        });
        Self { commands, updates, task }
    }

    /// Runs a state machine on its process's standard input and output.
    pub(crate) fn new(
        kind: Kind,
        preparing: impl Future<Output = Result<Prepared, Failure>> + Send + 'static,
    ) -> Self {
        Self::spawn(|inbox, outlet| async move {
            let prepared = tokio::select! {
                prepared = preparing => prepared,
                () = outlet.closed() => return None,
            };
            match prepared {
                Ok((spawn, machine)) => Link::new(kind, machine, inbox, outlet).run(spawn).await,
                Err(failure) => Some(failure),
            }
        })
    }

    /// Never waits. After the process's end it does nothing, and [`Update::Exited`] says why.
    pub fn send(&self, command: Command) {
        self.commands.send(command).ok();
    }

    /// Cancel-safe. Gives `None` after [`Update::Exited`].
    pub async fn next(&mut self) -> Option<Update> {
        self.updates.recv().await
    }

    /// Lets the engine store the conversation, and returns when none of its processes is left.
    pub async fn stop(mut self) {
        self.updates.close();
        if let Err(error) = (&mut self.task).await {
            tracing::error!(%error, "an engine's driver failed");
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Link {
    kind: Kind,
    machine: Box<dyn Machine>,
    commands: mpsc::UnboundedReceiver<Command>,
    updates: mpsc::Sender<Update>,
    out: Outbox,
    /// A prompt that came before the handshake's end.
    held: Option<Prompt>,
    unwritten: Vec<u8>,
}

enum Ending {
    Stopped,
    GaveUp(Failure),
    Gone,
}

impl Link {
    fn new(
        kind: Kind,
        machine: Box<dyn Machine>,
        commands: mpsc::UnboundedReceiver<Command>,
        updates: mpsc::Sender<Update>,
    ) -> Self {
        Self { kind, machine, commands, updates, out: Outbox::default(), held: None, unwritten: Vec::new() }
    }

    /// Gives the reason for the end, unless the host asked for it.
    async fn run(mut self, spawn: Spawn) -> Option<Failure> {
        let kind = self.kind;
        self.machine.tidy();
        let Started { mut tree, mut stdin, stdout, stderr } = match spawn.start() {
            Ok(started) => started,
            Err(error) => return Some(failure_to_start(kind, &error)),
        };
        let mut stdout = FramedRead::new(stdout, Frames::new(self.machine.framing()));
        let complaints = Tail::default();

        let mut conversation = pin!(async {
            let ending = self.converse(&mut tree, &mut stdin, &mut stdout).await;
            let exit_code = timeout(EXIT_LIMIT, self.take_leave(&mut tree, stdin, stdout.into_inner())).await;
            if let Err(error) = tree.stop().await {
                tracing::error!(%error, "{} could not be stopped", kind.name());
            }
            (ending, exit_code.ok().and_then(Result::ok), self)
        });
        let mut listening = pin!(complaints.fill(stderr));
        let (ending, exit_code, link) = tokio::select! {
            _ = &mut listening => conversation.await,
            ended = &mut conversation => {
                timeout(EXIT_LIMIT / 10, listening).await.ok();
                ended
            }
        };

        link.machine.tidy();

        let stderr = complaints.text();
        match ending {
            Ending::Stopped => None,
            Ending::GaveUp(failure) => Some(failure),
            Ending::Gone => link.machine.explain_exit(&stderr).or_else(|| {
                let cause = if link.machine.is_ready() { Cause::Crashed } else { Cause::Unusable };
                let detail =
                    exit_code.map_or("it closed its output".into(), |code| describe_exit(code, &stderr));
                Some(failure(kind, cause, &detail))
            }),
        }
    }

    async fn converse(
        &mut self,
        tree: &mut Tree,
        stdin: &mut ChildStdin,
        stdout: &mut FramedRead<ChildStdout, Frames>,
    ) -> Ending {
        self.machine.greet(&mut self.out);
        let (updates, mut last_words_until) = (self.updates.clone(), None);

        loop {
            if let Some(Update::Exited(failure)) = self.out.updates.front() {
                return Ending::GaveUp(failure.clone());
            }
            if let Some(prompt) = self.held.take_if(|_| self.machine.is_ready()) {
                self.machine.prompt(prompt, &mut self.out);
            }
            self.encode_messages();

            // A slow host pauses the reading, but never the commands.
            let caught_up = self.out.updates.is_empty();
            tokio::select! {
                biased;
                () = updates.closed() => return Ending::Stopped,
                Some(command) = self.commands.recv() => self.obey(command),
                written = stdin.write(&self.unwritten), if !self.unwritten.is_empty() => {
                    // A broken pipe means that the engine is ending, which its output is about to show.
                    self.unwritten.drain(..written.unwrap_or(self.unwritten.len()));
                }
                Ok(permit) = updates.reserve(), if !caught_up => {
                    if let Some(update) = self.out.updates.pop_front() {
                        permit.send(update);
                    }
                }
                read = stdout.next(), if caught_up => match read {
                    Some(Ok(frame)) => self.decode(&frame),
                    _ => return Ending::Gone,
                },
                // This ends what the engine left behind, which might keep its output open.
                _ = tree.wait(), if last_words_until.is_none() => last_words_until = Some(Instant::now() + EXIT_LIMIT),
                // A program that has escaped, as behind a launcher, ends only when its input closes.
                () = sleep_until(last_words_until.unwrap_or_else(Instant::now)),
                    if caught_up && last_words_until.is_some() => return Ending::Gone,
            }
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Prompt(prompt) if self.machine.is_ready() => self.machine.prompt(prompt, &mut self.out),
            Command::Prompt(prompt) => self.held = Some(prompt),
            Command::Steer(prompt) if self.held.is_none() => self.machine.steer(prompt, &mut self.out),
            Command::Steer(_) => {}
            Command::Answer { ask, answer } => self.machine.answer(&ask, answer, &mut self.out),
            Command::Interrupt => match self.held.take() {
                Some(_) => self.out.update(Update::TurnEnded { end: TurnEnd::Interrupted, usage: None }),
                None => self.machine.interrupt(&mut self.out),
            },
        }
    }

    fn decode(&mut self, frame: &[u8]) {
        match serde_json::from_slice(frame) {
            Ok(message) => self.machine.receive(&message, &mut self.out),
            Err(error) => tracing::debug!(%error, "{} printed something that is not JSON", self.kind.name()),
        }
    }

    fn encode_messages(&mut self) {
        for message in self.out.messages.drain(..) {
            self.unwritten.extend(self.machine.framing().encode(message).into_bytes());
        }
    }

    /// Claude goes on with its turn when its input closes, so the turn is interrupted first.
    async fn take_leave(
        &mut self,
        tree: &mut Tree,
        mut stdin: ChildStdin,
        mut stdout: ChildStdout,
    ) -> io::Result<i32> {
        self.machine.interrupt(&mut self.out);
        self.encode_messages();

        let farewell = async move { stdin.write_all(&self.unwritten).await };
        let mut sink = tokio::io::sink();
        let (_, _, exit_code) = tokio::join!(farewell, tokio::io::copy(&mut stdout, &mut sink), tree.wait());
        exit_code
    }
}
