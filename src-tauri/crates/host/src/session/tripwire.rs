//! Reports what changed in the user's checkout during a read-only turn that no fence held. It only reports,
//! because the change may be the user's own.

use troupe_git::Fingerprint;
use troupe_protocol::{Access, ItemBody, Notice};

use super::actor::Actor;

impl Actor {
    /// Absent where there is nothing to watch for, and in a folder that is no repository.
    pub async fn set_tripwire(&mut self) -> Option<Fingerprint> {
        let session = &self.transcript.session;
        let reads_the_checkout = session.access == Access::ReadOnly && session.workdir == session.project;
        if !reads_the_checkout || self.host.fence_status().await.available {
            return None;
        }
        self.fingerprint().await
    }

    pub async fn check_tripwire(&mut self, before: &Fingerprint) {
        let changed = self.fingerprint().await.map(|after| before.differences(&after)).unwrap_or_default();
        if !changed.is_empty() {
            let files = troupe_workflow::prompt::shortened(&changed.join(", "), 2000);
            let warning =
                format!("The project changed during this read-only turn, by you or by the engine: {files}.");
            self.transcript.add(ItemBody::Notice { notice: Notice::Warning }, &warning);
        }
    }

    async fn fingerprint(&mut self) -> Option<Fingerprint> {
        self.host.in_repository(&self.transcript.session.project, |git| git.fingerprint()).await.ok()
    }
}
