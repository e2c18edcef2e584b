//! File changes as unified hunks.

use std::path::PathBuf;
use std::time::Duration;

use similar::TextDiff;
use troupe_protocol::{ChangeKind, FileChange};

/// Past this the diff is still right, but no longer the shortest.
const EFFORT: Duration = Duration::from_millis(200);

/// `None` stands for no file.
pub fn change(path: PathBuf, before: Option<&str>, after: Option<&str>) -> FileChange {
    let kind = match (before, after) {
        (None, _) => ChangeKind::Add,
        (_, None) => ChangeKind::Delete,
        _ => ChangeKind::Modify,
    };
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let diff = TextDiff::configure().timeout(EFFORT).diff_lines(before, after).unified_diff().to_string();
    FileChange { path, kind, diff }
}
