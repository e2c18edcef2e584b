//! What a process and its descendants use, from Linux's `/proc`.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// The proportional set size: private pages, and a fair share of the shared ones.
pub fn memory_mebibytes(root: u32) -> Result<f64> {
    let sizes = tree(root)?.into_iter().map(|id| field(format!("/proc/{id}/smaps_rollup").as_ref(), "Pss:"));
    Ok(sizes.sum::<Result<u64>>()? as f64 / 1024.0)
}

/// How often each thread has gone to sleep, and so how often it was woken.
pub struct Sleeps(HashMap<PathBuf, u64>);

impl Sleeps {
    pub fn count(root: u32) -> Result<Self> {
        let mut counts = HashMap::new();
        for id in tree(root)? {
            for thread in threads(id)? {
                // A thread may end between the listing and the reading.
                if let Ok(count) = field(&thread.join("status"), "voluntary_ctxt_switches:") {
                    counts.insert(thread, count);
                }
            }
        }
        Ok(Self(counts))
    }

    pub fn since(&self, earlier: &Self) -> u64 {
        self.0.iter().map(|(thread, count)| count - earlier.0.get(thread).unwrap_or(&0)).sum()
    }
}

fn tree(root: u32) -> Result<Vec<u32>> {
    let mut parents = Vec::new();
    for folder in fs::read_dir("/proc").context("This row needs Linux's /proc.")? {
        let folder = folder?;
        if let Ok(id) = folder.file_name().to_string_lossy().parse::<u32>()
            && let Ok(parent) = field(&folder.path().join("status"), "PPid:")
        {
            parents.push((id, parent));
        }
    }

    let mut tree = vec![root];
    let mut visited = 0;
    while let Some(&ancestor) = tree.get(visited) {
        tree.extend(parents.iter().filter(|(_, parent)| *parent == u64::from(ancestor)).map(|(id, _)| id));
        visited += 1;
    }
    Ok(tree)
}

fn threads(id: u32) -> Result<Vec<PathBuf>> {
    fs::read_dir(format!("/proc/{id}/task"))?.map(|thread| Ok(thread?.path())).collect()
}

fn field(file: &Path, name: &str) -> Result<u64> {
    let text = fs::read_to_string(file)?;
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    Ok(value.with_context(|| format!("{} has no {name}", file.display()))?.parse()?)
}
