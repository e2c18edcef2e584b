//! Prints a turn as it happens.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::IsTerminal;

use troupe_protocol::{Event, Item, ItemBody, Notice, Request, SessionStatus, ToolStatus};

use crate::output::{Output, progress, stream, word};

pub struct Live {
    /// A pipe gets only the final answer, since text that was streamed may be taken back.
    is_streaming: bool,
    /// How much of each open message is on the screen.
    streamed: HashMap<u32, usize>,
    closed: HashSet<u32>,
    requests: BTreeMap<u32, Request>,
    has_ended: bool,
}

impl Live {
    pub fn new(output: Output) -> Self {
        let is_streaming = output == Output::Text && std::io::stdout().is_terminal();
        Self {
            is_streaming,
            streamed: HashMap::new(),
            closed: HashSet::new(),
            requests: BTreeMap::new(),
            has_ended: false,
        }
    }

    pub fn is_streaming(&self) -> bool {
        self.is_streaming
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.values().cloned().collect()
    }

    pub fn take(&mut self, event: Event) {
        match event {
            Event::Page { page } => {
                self.requests.clear();
                let last_turn = page.turns.last().map(|turn| turn.number);
                page.items
                    .into_iter()
                    .filter(|item| Some(item.turn) == last_turn)
                    .for_each(|item| self.item(item));
                self.has_ended = page.session.status == SessionStatus::Idle;
            }
            Event::Item { item, .. } => self.item(item),
            Event::Delta { position, text, .. } => {
                if let Some(length) = self.streamed.get_mut(&position) {
                    *length += text.len();
                    stream(&text);
                }
            }
            Event::Dropped { position, .. } if self.streamed.remove(&position).is_some() => {
                stream(" [cut off]\n")
            }
            Event::Session { session } => self.has_ended = session.status == SessionStatus::Idle,
            _ => {}
        }
    }

    fn item(&mut self, item: Item) {
        let is_open = item.ended_at.is_none();
        if self.closed.contains(&item.position) {
            return;
        }
        match &item.body {
            ItemBody::Request { request, .. } if is_open => {
                drop(self.requests.insert(item.position, *request.clone()))
            }
            ItemBody::Request { .. } => drop(self.requests.remove(&item.position)),
            ItemBody::Text if self.is_streaming && item.parent.is_none() => {
                let shown = self.streamed.insert(item.position, item.text.len()).unwrap_or_default();
                stream(item.text.get(shown..).unwrap_or_default());
                if !is_open {
                    stream("\n");
                }
            }
            _ if !is_open => activity(&item).iter().for_each(|line| progress(line)),
            _ => {}
        }
        if !is_open {
            self.closed.insert(item.position);
        }
    }
}

/// One line for what an engine did on the way to its answer.
pub fn activity(item: &Item) -> Option<String> {
    let first_line = |text: &str| text.trim().lines().next().unwrap_or_default().to_owned();
    let line = match &item.body {
        ItemBody::Reasoning if !item.text.trim().is_empty() => {
            format!("thinking: {}", first_line(&item.text))
        }
        ItemBody::Tool { tool } => {
            let ending = match (tool.status, tool.exit_code) {
                (ToolStatus::Done, None | Some(0)) => String::new(),
                (ToolStatus::Done | ToolStatus::Failed, Some(code)) => format!(" (exit {code})"),
                (status, _) => format!(" ({})", word(status)),
            };
            format!("{}: {}{ending}", word(tool.kind), first_line(&tool.subject))
        }
        ItemBody::Notice { notice: Notice::Brief } => "given a brief of the conversation so far".to_owned(),
        ItemBody::Notice { notice } => format!("{}: {}", word(notice), first_line(&item.text)),
        _ => return None,
    };
    Some(format!("· {line}"))
}
