//! The manual's table of abilities is the drivers' own. `UPDATE=1` rewrites it.
#![cfg(test)]

use troupe_engines::Kind;
use troupe_protocol::Ability::{self, *};

const ROWS: [(Ability, &str); 22] = [
    (Thinking, "Thinking"),
    (Diffs, "Diffs"),
    (LiveOutput, "Live command output"),
    (ExitCodes, "Exit codes"),
    (SubAgents, "Nested sub-agents"),
    (Todos, "Todo list"),
    (PlanMode, "Plan mode"),
    (Questions, "Questions"),
    (Models, "Model picker"),
    (Effort, "Effort picker"),
    (Commands, "Commands and skills"),
    (Images, "Images"),
    (Steering, "Steering"),
    (Compaction, "`/compact`"),
    (Resume, "Resume"),
    (Fork, "Its own fork"),
    (Tokens, "Tokens"),
    (Cost, "Cost"),
    (Context, "Context use"),
    (Limits, "Subscription limits"),
    (Import, "Import"),
    (ReadOnlyUnfenced, "Read-only without the fence"),
];

#[test]
fn the_table_of_abilities_is_what_the_drivers_declare() {
    let row = |label: &str, cell: &dyn Fn(Kind) -> String| {
        format!("| {label} | {} |\n", Kind::built_in().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut table = row("Ability", &|kind| format!("`{}`", kind.id())) + &row("---", &|_| ":-:".into());
    for (ability, label) in ROWS {
        table += &row(label, &|kind| if kind.can(ability) { "✓" } else { "–" }.into());
    }
    for ability in Kind::built_in().flat_map(Kind::abilities) {
        assert!(ROWS.iter().any(|(listed, _)| listed == ability), "{ability:?} has no row");
    }

    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/engines.md");
    let page = std::fs::read_to_string(file).unwrap();
    let written = &page[page.find("| Ability |").unwrap()..];
    let written = &written[..=written.find("\n\n").unwrap()];
    match std::env::var_os("UPDATE") {
        Some(_) => std::fs::write(file, page.replace(written, &table)).unwrap(),
        None => assert_eq!(written, table, "run `UPDATE=1 ./dev test rust abilities`"),
    }
}
