//! Plays one step in any wire format.

use std::{
    io,
    sync::Arc,
    time::{Duration, SystemTime},
};

use async_stream::stream;
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, StreamExt, stream};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{
    Conversation, Shared,
    conversation::PREPARATION,
    wire::{self, Beat, Block, Header, Voice},
};
use crate::{Engine, Step, engine::ToolCall, script::Fault};

pub(super) struct Reply {
    engine: Engine,
    header: Header,
    step: Step,
    tool: Option<ToolCall>,
}

impl Reply {
    pub fn new(step: Step, conversation: &Conversation, model: String) -> Self {
        let engine = conversation.engine;
        let mut step = engine.cast().adapt(step, conversation);
        let mut calls =
            step.tool.take().map(|tool| engine.cast().calls(&tool, conversation)).unwrap_or_default();
        let mut id = uuid::Uuid::new_v4().simple().to_string();

        // A step that needs preparing takes several calls. Its words go with the first.
        let prepared = conversation.preparations();
        if prepared > 0 {
            step = Step::default();
        }
        if prepared + 1 < calls.len() {
            calls.truncate(prepared + 1);
            id.push_str(PREPARATION);
        }
        let tool = calls.pop();
        if tool.is_none() {
            step.say.get_or_insert_with(|| "Done.".to_owned());
        }

        let header = Header { id, model, calls_tool: tool.is_some() };
        Self { engine, header, step, tool }
    }

    /// The step's words alone, for a request that wants no stream.
    pub fn whole(self) -> Value {
        wire::of(self.engine).whole(&self.header, self.step.say.as_deref().unwrap_or_default())
    }

    pub fn stream(self, shared: Arc<Shared>) -> Sse<impl Stream<Item = io::Result<Event>>> {
        let Self { engine, header, step, tool } = self;
        let cut = stream::iter((step.fault == Some(Fault::Cut)).then_some(())).then(|()| async {
            // The server sends what it has buffered only when the stream has nothing ready.
            tokio::task::yield_now().await;
            Err(io::Error::other("The script cuts the stream here."))
        });
        let events = beats(step, tool, shared)
            .flat_map(move |beat| stream::iter(wire::of(engine).events(&header, beat)));
        Sse::new(events.map(|event| Ok(sendable(&event))).chain(cut))
    }
}

fn sendable(event: &Value) -> Event {
    let named = event["type"].as_str().map_or_else(Event::default, |name| Event::default().event(name));
    named.data(event.as_str().map_or_else(|| event.to_string(), str::to_owned))
}

fn beats(step: Step, tool: Option<ToolCall>, shared: Arc<Shared>) -> impl Stream<Item = Beat> {
    let voices = [(Voice::Thinking, step.think), (Voice::Text, step.say)];
    let speeches: Vec<_> = voices.into_iter().filter_map(|(voice, text)| Some((voice, text?))).collect();
    let tool_index = speeches.len();

    stream! {
        yield Beat::Start;
        // Deadlines, so that the time spent sending does not slow the pace.
        let mut due = Instant::now();

        for (index, (voice, text)) in speeches.into_iter().enumerate() {
            let block = Block { index, voice };
            let mut sent = String::new();
            yield Beat::Open(block);

            for word in text.split_inclusive([' ', '\n']) {
                if step.pace_ms > 0 {
                    due += Duration::from_millis(step.pace_ms);
                    sleep_until(due).await;
                }
                let word = stamped(word);
                sent.push_str(&word);
                yield Beat::Word(block, word);
            }

            if index + 1 == tool_index {
                shared.gates.pass(step.gate_after.as_ref()).await;
                match step.fault {
                    Some(Fault::Stall) => std::future::pending().await,
                    Some(_) => return,
                    None => {}
                }
            }
            yield Beat::Close(block, sent);
        }

        if let Some(call) = tool {
            yield Beat::Tool { index: tool_index, call };
        }
        yield Beat::End;
    }
}

fn stamped(word: &str) -> String {
    word.replace("{now}", &SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().to_string())
}
