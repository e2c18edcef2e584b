//! The state machines against recordings of the real engines, and against what those could not be made to say.
//!
//! A recording holds the engine's lines, less the noise. `{"host": …}` marks what the host did between them,
//! and `replyTo` stands for the id of the request with that method.

mod claude;
mod codex;
mod copilot;
mod recordings;

use std::path::Path;

use serde_json::Value;
use troupe_process::Fence;
use troupe_protocol::{Access, Approval, Ask, Cause, Tool};

use crate::claude::CLAUDE;
use crate::claude::machine::Claude;
use crate::copilot::COPILOT;
use crate::copilot::machine::Copilot;
use crate::json::Lenient;
use crate::machine::{Machine, Outbox, Prepared};
use crate::start::OwnSandbox;
use crate::{Kind, Launch, Settings, TurnEnd, Update};

struct Bench {
    machine: Box<dyn Machine>,
    out: Outbox,
    last_ask: String,
}

fn launch(access: Access, approval: Approval, fence: Option<Fence>) -> Launch {
    Launch { access, approval, fence, ..Launch::reading("/repo".into()) }
}

fn prepare(kind: Kind, launch: Launch, own_sandbox: OwnSandbox) -> Prepared {
    let spawn = Settings::default().spawn("engine".into(), "/repo".into(), &Default::default());
    let prepare = if kind == CLAUDE { crate::claude::prepare } else { crate::codex::prepare };
    prepare(spawn, launch, own_sandbox)
}

fn recording(kind: Kind, name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("recordings/{}/{name}.jsonl", kind.id()));
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Bench {
    fn new(kind: Kind, launch: Launch) -> Self {
        let machine: Box<dyn Machine> = match kind == CLAUDE {
            true => {
                Box::new(Claude::new(launch, |path| path.ends_with("a.txt").then(|| "one\ntwo\n".into())))
            }
            false if kind == COPILOT => Box::new(Copilot::new(launch, Default::default())),
            false => prepare(kind, launch, OwnSandbox::Available).1,
        };
        let mut bench = Self { machine, out: Outbox::default(), last_ask: String::new() };
        bench.machine.greet(&mut bench.out);
        bench
    }

    fn asking(kind: Kind) -> Self {
        Self::new(kind, launch(Access::Write, Approval::Ask, None))
    }

    /// Plays a recorded handshake, and the prompt after it.
    fn prompted(mut self, kind: Kind) -> Self {
        for line in recording(kind, "command") {
            let is_prompt = line["host"] == "prompt";
            self.feed(line);
            if is_prompt {
                break;
            }
        }
        self
    }

    fn feed(&mut self, mut line: Value) -> Vec<Update> {
        if let Some(method) = line["replyTo"].filled() {
            line["id"] = self.request(method)["id"].clone();
        }
        match line["host"].text() {
            "prompt" => self.machine.prompt("Go.".into(), &mut self.out),
            "steer" => self.machine.steer("Turn.".into(), &mut self.out),
            "interrupt" => self.machine.interrupt(&mut self.out),
            "answer" => {
                let answer = serde_json::from_value(line["answer"].take()).unwrap();
                self.machine.answer(&self.last_ask, answer, &mut self.out);
            }
            _ => self.machine.receive(&line, &mut self.out),
        }

        let updates: Vec<_> = self.out.updates.drain(..).collect();
        if let Some(Update::Ask { ask, .. }) = updates.last() {
            self.last_ask = ask.clone();
        }
        updates
    }

    fn request(&self, method: &str) -> &Value {
        self.out.messages.iter().rfind(|message| message["method"] == method).expect(method)
    }

    fn last_sent(&self) -> &Value {
        self.out.messages.last().unwrap()
    }
}

fn permission(updates: &[Update]) -> (&Tool, Option<&str>) {
    match updates.last() {
        Some(Update::Ask { content: Ask::Permission { tool, reason }, .. }) => (tool, reason.as_deref()),
        _ => panic!("no permission was asked for: {updates:?}"),
    }
}

fn cause(updates: &[Update]) -> Cause {
    match updates.last() {
        Some(Update::TurnEnded { end: TurnEnd::Failed(failure), .. } | Update::Exited(failure)) => {
            failure.cause
        }
        _ => panic!("nothing failed: {updates:?}"),
    }
}
