//! How messages are marked off from each other on an engine's standard input and output.

use std::io;

use serde_json::Value;
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::Decoder;

use crate::json::with;

/// A longer line is read in pieces, each of which is passed over as junk.
const LONGEST_MESSAGE: usize = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Framing {
    Lines,
    /// JSON-RPC 2.0 behind `Content-Length` headers, as a language server speaks it.
    Headers,
}

impl Framing {
    pub fn encode(self, message: Value) -> String {
        match self {
            Self::Lines => format!("{message}\n"),
            Self::Headers => {
                let body = with(message, "jsonrpc", "2.0").to_string();
                format!("Content-Length: {}\r\n\r\n{body}", body.len())
            }
        }
    }
}

/// Never fails: lines that are no header are skipped, so junk costs no message.
pub struct Frames {
    framing: Framing,
    /// How much of the buffer is known to hold no line break.
    searched: usize,
    next: Next,
}

#[derive(Clone, Copy)]
enum Next {
    Line,
    EndOfHeaders(usize),
    Body(usize),
}

impl Frames {
    pub fn new(framing: Framing) -> Self {
        Self { framing, searched: 0, next: Next::Line }
    }

    fn line(&mut self, buffer: &mut BytesMut) -> Option<Bytes> {
        let line_break = buffer[self.searched..].iter().position(|byte| *byte == b'\n');
        let end = line_break.map(|offset| self.searched + offset + 1);
        let end = end.or((buffer.len() >= LONGEST_MESSAGE).then_some(buffer.len()));
        self.searched = if end.is_some() { 0 } else { buffer.len() };
        Some(buffer.split_to(end?).freeze())
    }

    fn body(&mut self, buffer: &mut BytesMut) -> Option<Bytes> {
        loop {
            if let Next::Body(length) = self.next {
                let body = (buffer.len() >= length).then(|| buffer.split_to(length))?;
                self.next = Next::Line;
                return Some(body.freeze());
            }
            let line = self.line(buffer)?;
            self.next = match (announced_length(&line), self.next) {
                (Some(length), _) => Next::EndOfHeaders(length),
                (None, Next::EndOfHeaders(length)) if line.trim_ascii().is_empty() => Next::Body(length),
                (None, next) => next,
            };
        }
    }
}

impl Decoder for Frames {
    type Item = Bytes;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Bytes>> {
        Ok(match self.framing {
            Framing::Lines => self.line(buffer),
            Framing::Headers => self.body(buffer),
        })
    }

    /// The last line needs no line break.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Bytes>> {
        Ok(self.decode(buffer)?.or_else(|| {
            self.searched = 0;
            (!buffer.is_empty()).then(|| buffer.split().freeze())
        }))
    }
}

/// Junk that did not end its line may stand before the header.
fn announced_length(line: &[u8]) -> Option<usize> {
    let line = String::from_utf8_lossy(line);
    let (_, length) = line.rsplit_once("Content-Length:")?;
    length.trim().parse().ok().filter(|length| *length <= LONGEST_MESSAGE)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn frames(framing: Framing, stream: &str, piece: usize) -> Vec<Bytes> {
        let (mut decoder, mut buffer, mut frames) = (Frames::new(framing), BytesMut::new(), Vec::new());
        for piece in stream.as_bytes().chunks(piece) {
            buffer.extend_from_slice(piece);
            frames.extend(std::iter::from_fn(|| decoder.decode(&mut buffer).unwrap()));
        }
        frames.extend(std::iter::from_fn(|| decoder.decode_eof(&mut buffer).unwrap()));
        frames
    }

    #[test]
    fn messages_survive_junk_and_any_splitting() {
        let message = Framing::Headers.encode(json!({ "text": "é\nContent-Length: 3" }));
        let (_, body) = message.split_once("\r\n\r\n").unwrap();
        let stream = format!(
            "junk\n\n{message}no line break{message}Content-Length: 99999999999\r\n\r\n\
             Content-Length: 2\r\nContent-Type: json\r\n\r\n[]"
        );
        for piece in 1..=stream.len() {
            assert_eq!(frames(Framing::Headers, &stream, piece), [body, body, "[]"]);
        }
    }

    #[test]
    fn the_last_line_needs_no_line_break() {
        for piece in 1..8 {
            assert_eq!(frames(Framing::Lines, "1\n\n22\n3", piece), ["1\n", "\n", "22\n", "3"]);
        }
    }
}
