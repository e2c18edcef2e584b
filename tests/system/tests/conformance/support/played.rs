//! What one turn has shown.

use troupe_protocol::{
    Item, ItemBody, Notice, Outcome, Request, Resolution, Tool, ToolKind, ToolStatus, Turn,
};

/// One turn, as far as it has come.
pub struct Played {
    pub turn: Option<Turn>,
    pub items: Vec<Item>,
}

impl Played {
    pub fn outcome(&self) -> Option<Outcome> {
        self.turn.as_ref()?.outcome
    }

    #[track_caller]
    pub fn ended_as(self, outcome: Outcome) -> Self {
        assert_eq!(self.outcome(), Some(outcome), "the turn's outcome");
        let runs = |(tool, _): (&Tool, _)| tool.status == ToolStatus::Running;
        let is_settled = self.items.iter().all(|item| item.ended_at.is_some()) && !self.tools().any(runs);
        assert!(is_settled, "an ended turn leaves nothing open");
        self
    }

    /// All text of this kind, without that of sub-agents.
    pub fn text(&self, body: &ItemBody) -> String {
        let own = self.items.iter().filter(|item| item.body == *body && item.parent.is_none());
        own.map(|item| item.text.trim()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn answer(&self) -> String {
        self.text(&ItemBody::Text)
    }

    pub fn has_notice(&self, notice: Notice) -> bool {
        self.items.iter().any(|item| item.body == ItemBody::Notice { notice })
    }

    pub fn tools(&self) -> impl DoubleEndedIterator<Item = (&Tool, &Item)> {
        self.items.iter().filter_map(|item| match &item.body {
            ItemBody::Tool { tool } => Some((tool, item)),
            _ => None,
        })
    }

    /// The last of its kind.
    #[track_caller]
    pub fn tool(&self, kind: ToolKind) -> (&Tool, &Item) {
        let Some(found) = self.tools().rfind(|(tool, _)| tool.kind == kind) else {
            panic!("The turn shows no tool of the kind {kind:?}.")
        };
        found
    }

    pub fn requests(&self) -> impl Iterator<Item = (&Request, Option<&Resolution>)> {
        self.items.iter().filter_map(|item| match &item.body {
            ItemBody::Request { request, resolution } => Some((&**request, resolution.as_ref())),
            _ => None,
        })
    }

    pub fn pending(&self) -> Option<&Request> {
        self.requests().find(|(_, resolution)| resolution.is_none()).map(|(request, _)| request)
    }
}
