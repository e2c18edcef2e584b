//! Lets a live decoder read an engine's history, by keeping only what its updates come to.

use std::collections::HashMap;

use troupe_protocol::{ItemBody, ToolStatus};

use crate::Update;

/// The items in the order in which they opened. Sub-agents' items are left out, and a tool that never ended
/// counts as stopped.
pub fn closed_items(updates: impl IntoIterator<Item = Update>) -> Vec<(ItemBody, String)> {
    let (mut items, mut places) = (Vec::<Option<(ItemBody, String)>>::new(), HashMap::<_, usize>::new());
    for update in updates {
        match update {
            Update::Open { item, parent: None, body } => match places.get(&item) {
                Some(&place) => items[place] = items[place].take().map(|(_, text)| (body, text)),
                None => {
                    places.insert(item, items.len());
                    items.push(Some((body, String::new())));
                }
            },
            Update::Delta { item, text } => {
                if let Some((_, streamed)) = places.get(&item).and_then(|&place| items[place].as_mut()) {
                    streamed.push_str(&text);
                }
            }
            Update::Close { item, body, text } => {
                if let Some(place) = places.remove(&item) {
                    items[place] =
                        items[place].take().map(|old| (body.unwrap_or(old.0), text.unwrap_or(old.1)));
                }
            }
            Update::Drop { item } => {
                if let Some(place) = places.remove(&item) {
                    items[place] = None;
                }
            }
            _ => {}
        }
    }

    for (body, _) in items.iter_mut().flatten() {
        if let ItemBody::Tool { tool } = body
            && tool.status == ToolStatus::Running
        {
            tool.status = ToolStatus::Stopped;
        }
    }
    items.into_iter().flatten().collect()
}
