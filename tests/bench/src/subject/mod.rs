//! The programs that are measured on the same work.

mod opencode;
mod troupe;

use anyhow::Result;
use troupe_stage::Stage;

pub use opencode::OpenCode;
pub use troupe::Troupe;

use crate::answer::Arrivals;

/// A back end with a web UI. Dropping it ends it.
pub trait Subject: Sized {
    const NAME: &str;
    /// The CSS selector of its prompt box, which makes a page usable.
    const COMPOSER: &str;

    /// Returns with its first answer to a call.
    async fn start(stage: &Stage) -> Result<Self>;

    async fn stop(self) -> Result<()>;

    fn process_id(&self) -> Result<u32>;

    /// Makes a session in the sample project, and returns its id.
    async fn create_session(&mut self) -> Result<String>;

    /// An address at which a new browser sees the session.
    async fn page(&mut self, session: &str) -> Result<String>;

    /// Sends the prompt, and follows the answer on the UI's own transport until the turn ends.
    async fn ask(&mut self, session: &str, prompt: &str) -> Result<Arrivals>;
}
