//! The end of a stream, in bounded memory.

use std::collections::VecDeque;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncRead, AsyncReadExt};

const KEPT_BYTES: usize = 8 * 1024;

/// The last 8 KiB of one or more streams, in the order of arrival.
#[derive(Default)]
pub struct Tail(Mutex<VecDeque<u8>>);

impl Tail {
    /// Reads to the stream's end. What was read stays if this is cancelled.
    pub async fn fill(&self, mut stream: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut chunk = Vec::with_capacity(KEPT_BYTES);
        while stream.read_buf(&mut chunk).await? > 0 {
            let mut bytes = self.bytes();
            bytes.extend(chunk.drain(..));
            let excess = bytes.len().saturating_sub(KEPT_BYTES);
            bytes.drain(..excess);
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(self.bytes().make_contiguous()).into_owned();
        // The cut may have gone through a character.
        text.trim_start_matches(char::REPLACEMENT_CHARACTER).to_owned()
    }

    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
