//! The paths that a task may write: files, folders and globs, relative to the project.

use globset::{GlobBuilder, GlobMatcher};

#[derive(Debug, Clone, Default)]
pub struct Scope(Vec<Entry>);

#[derive(Debug, Clone)]
struct Entry {
    /// Empty for the whole project.
    path: String,
    glob: Option<GlobMatcher>,
}

impl Scope {
    pub fn new(entries: &[String]) -> Self {
        let entry = |text: &String| {
            let path = components(text).collect::<Vec<_>>().join("/");
            Entry { glob: glob(&path), path }
        };
        Self(entries.iter().map(entry).collect())
    }

    /// A negation (`!src`) would be taken for a name, so it is refused as well.
    pub fn is_inside_project(entry: &str) -> bool {
        let entry = entry.trim();
        let is_absolute = entry.starts_with(['/', '\\', '~', '!']) || entry.get(1..2) == Some(":");
        !entry.is_empty() && !is_absolute && components(entry).all(|component| component != "..")
    }

    /// A scope with no entries allows every path.
    pub fn allows(&self, path: &str) -> bool {
        self.0.is_empty() || (!path.starts_with("../") && self.0.iter().any(|entry| entry.covers(path)))
    }

    /// Errs towards yes, and ignores letter case as some file systems do. No entries overlap nothing.
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.0.iter().any(|ours| other.0.iter().any(|theirs| ours.may_overlap(theirs)))
    }
}

impl Entry {
    fn covers(&self, path: &str) -> bool {
        // Brackets are common in real names (`[id].tsx`), so an entry is also tried as it stands.
        let mut folders_and_file = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        self.path.is_empty()
            || folders_and_file
                .any(|part| part == self.path || self.glob.as_ref().is_some_and(|glob| glob.is_match(part)))
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.path.to_lowercase(), other.path.to_lowercase());
        for (left, right) in components(&ours).zip(components(&theirs)) {
            if [left, right].iter().any(|part| part.contains("**") || part.contains('{')) {
                return true;
            }
            let may_match = match (glob(left), glob(right)) {
                (Some(pattern), None) => pattern.is_match(right),
                (None, Some(pattern)) => pattern.is_match(left),
                (None, None) => left == right,
                (Some(_), Some(_)) => true,
            };
            if !may_match {
                return false;
            }
        }
        true
    }
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.trim().split(['/', '\\']).filter(|component| !matches!(*component, "" | "."))
}

fn glob(pattern: &str) -> Option<GlobMatcher> {
    if !pattern.contains(['*', '?', '[', '{']) {
        return None;
    }
    Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
}
