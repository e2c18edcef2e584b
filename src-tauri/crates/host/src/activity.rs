//! Counts the reasons for a host to stay: clients, turns and runs.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

#[derive(Default)]
pub struct Activity(watch::Sender<usize>);

/// One reason, until it is dropped.
pub struct Busy(watch::Sender<usize>);

impl Activity {
    pub fn begin(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.0.clone())
    }

    pub async fn none_for(&self, duration: Duration) {
        let mut count = self.0.subscribe();
        while count.wait_for(|count| *count == 0).await.is_ok() {
            if timeout(duration, count.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
