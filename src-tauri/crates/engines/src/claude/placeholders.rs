//! The empty files that Claude Code's sandbox mounts over, such as `.bashrc` and `.claude/settings.json`.
//!
//! Claude makes them in the workdir for each command and removes them after it, unless it is killed first.

use std::fs;
use std::io;
use std::path::Path;

/// Removes what a killed engine's sandbox left in a worktree. A driver does this when it starts and when it
/// ends; call it before committing a worktree whose driver was dropped or whose host was killed.
pub fn remove_placeholders(worktree: &Path) -> io::Result<()> {
    remove_from(worktree, ".")?;

    let settings = worktree.join(".claude");
    match settings.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => remove_from(&settings, ""),
        _ => Ok(()),
    }
}

/// A placeholder is empty and read-only, which no file that git checks out is.
fn remove_from(folder: &Path, prefix: &str) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            let metadata = entry.metadata()?;
            if metadata.is_file() && metadata.len() == 0 && metadata.permissions().readonly() {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(())
}
