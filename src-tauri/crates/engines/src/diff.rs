//! File changes as unified hunks.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;
use troupe_protocol::{ChangeKind, FileChange};

/// Past this the diff is still right, but no longer the shortest.
const EFFORT: Duration = Duration::from_millis(200);
const LARGEST_COMPARED_FILE: u64 = 32 << 20;

/// Gives `None` where there is no file. Passed in, so that the state machine does no I/O of its own.
pub type ReadFile = fn(&Path) -> Option<String>;

pub fn read_from_disk(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    // Reading a pipe or a device might never end.
    let comparable = metadata.is_file() && metadata.len() <= LARGEST_COMPARED_FILE;
    Some(comparable.then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default())
}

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
