//! Starts, fences and ends process trees.

mod environment;
mod fence;
#[cfg(unix)]
mod guardian;
#[cfg(unix)]
mod login_shell;
mod spawn;
mod tail;
#[cfg_attr(unix, path = "tree/unix.rs")]
#[cfg_attr(windows, path = "tree/windows.rs")]
mod tree;

pub use environment::Environment;
pub use fence::Fence;
pub use spawn::{Finished, Spawn, Started};
pub use tail::Tail;
pub use tree::Tree;

/// Call this on the first line of `main`. It returns at once, unless this process was started as a guardian.
///
/// A program that never calls it starts its children unguarded: they end on stop and on drop, but a daemon
/// among them escapes, and so do all of them when the program is killed.
pub fn serve_as_guardian_if_asked() {
    #[cfg(unix)]
    guardian::serve_if_asked();
}
