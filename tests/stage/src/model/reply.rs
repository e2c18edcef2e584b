//! Plays one step as a stream of server-sent events, in any wire format.

use std::{
    convert::Infallible,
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
use crate::{Engine, Step, engine::ToolCall};

pub(super) struct Reply {
    engine: Engine,
    header: Header,
    step: Step,
    tool: Option<ToolCall>,
}

impl Reply {
    pub fn new(mut step: Step, conversation: &Conversation, request: &Value) -> Self {
        let Conversation { engine, workdir, .. } = conversation;
        let mut id = uuid::Uuid::new_v4().simple().to_string();
        let mut tool = step.tool.take();

        // A step that needs preparing takes two calls: its words go with the first, its tool with the second.
        if conversation.is_prepared() {
            step = Step::default();
        } else if let Some(first) = tool.as_ref().and_then(|tool| engine.cast().preparation(tool, workdir)) {
            tool = Some(first);
            id.push_str(PREPARATION);
        }
        if tool.is_none() {
            step.say.get_or_insert_with(|| "Done.".to_owned());
        }

        let tool = tool.map(|tool| engine.cast().call(&tool, workdir));
        let header = Header { id, model: request["model"].clone(), calls_tool: tool.is_some() };
        Self { engine: *engine, header, step, tool }
    }

    pub fn stream(self, shared: Arc<Shared>) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
        let Self { engine, header, step, tool } = self;
        let events = beats(step, tool, shared)
            .flat_map(move |beat| stream::iter(wire::of(engine).events(&header, beat)));
        Sse::new(events.map(|event| {
            let named =
                event["type"].as_str().map_or_else(Event::default, |name| Event::default().event(name));
            Ok(named.data(event.to_string()))
        }))
    }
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
