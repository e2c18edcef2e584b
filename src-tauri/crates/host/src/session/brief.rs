//! Retells a conversation to an engine that has no memory of it, from the stored transcript alone.

use troupe_protocol::{Item, ItemBody, Notice, Result, Session, ToolKind, ToolStatus};
use troupe_workflow::prompt::shortened;

use crate::Host;

/// About 12,000 tokens.
const BUDGET: usize = 48_000;
const PAGES_READ: usize = 20;

/// Absent if there is nothing to tell: the session has no parent, and its engine has never answered.
pub async fn of(host: &Host, session: &Session) -> Result<Option<String>> {
    let mut items = history(host, session.clone()).await?;
    let current_turn = items.last().map(|item| item.turn);
    items.retain(|item| Some(item.turn) != current_turn);
    let mut place = "It was held in this folder.";
    if items.iter().all(|item| matches!(item.body, ItemBody::User | ItemBody::Notice { .. })) {
        let Some(parent) = &session.parent else { return Ok(None) };
        let (parent, _) = host.store.session(parent).await?;
        if parent.workdir != session.workdir {
            place =
                "It was held in a worktree, whose changes are not in your folder unless they were merged.";
        }
        items = history(host, parent).await?;
    }
    Ok(compose(&items, place))
}

async fn history(host: &Host, session: Session) -> Result<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    for _ in 0..PAGES_READ {
        let page = host.store.page(session.clone(), items.first().map(|item| item.position)).await?;
        items.splice(..0, page.items);
        if !page.has_older {
            break;
        }
    }
    Ok(items)
}

/// The user's own words are kept first, then answers, then tool calls; within each, the newest.
fn compose(items: &[Item], place: &str) -> Option<String> {
    let mut entries: Vec<(u32, u8, String)> = items
        .iter()
        .rev()
        .filter_map(|item| entry(item).map(|(rank, text)| (item.position, rank, text)))
        .collect();
    entries.sort_by_key(|(_, rank, _)| *rank);

    let (total, mut room) = (entries.len(), BUDGET);
    entries.retain(|(_, _, text)| room.checked_sub(text.len()).inspect(|left| room = *left).is_some());
    entries.sort_by_key(|(position, _, _)| *position);

    let mut brief = format!("# The conversation so far\n\nYou are taking over this conversation. {place}");
    if entries.len() < total {
        brief += &format!(" {} of its entries are left out.", total - entries.len());
    }
    (!entries.is_empty()).then(|| entries.iter().fold(brief, |brief, (_, _, text)| brief + "\n\n" + text))
}

fn entry(item: &Item) -> Option<(u8, String)> {
    match &item.body {
        _ if item.parent.is_some() => None,
        ItemBody::User => Some((0, format!("**User:** {}", shortened(&item.text, BUDGET / 2)))),
        ItemBody::Text => Some((1, format!("**Assistant:** {}", shortened(&item.text, BUDGET / 4)))),
        ItemBody::Notice { notice: Notice::Brief } => Some((1, shortened(&item.text, BUDGET / 2))),
        ItemBody::Tool { tool } => {
            let ending = match (tool.status, tool.exit_code) {
                (_, Some(code)) => format!("exit code {code}"),
                (ToolStatus::Done, _) => "done".to_owned(),
                (ToolStatus::Denied, _) => "denied".to_owned(),
                _ => "did not succeed".to_owned(),
            };
            let output =
                if tool.kind == ToolKind::Command { shortened(item.text.trim(), 600) } else { String::new() };
            let text = format!("**{:?}** ({ending}): {}\n{output}", tool.kind, shortened(&tool.subject, 600));
            Some((2, text.trim_end().to_owned()))
        }
        _ => None,
    }
}
