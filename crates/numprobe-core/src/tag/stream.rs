//! Tags any amount of text in bounded memory.

use std::io::Read;

use super::{Mention, mentions};
use crate::{Error, Result};

/// Bytes read for each piece.
const PIECE: usize = 512 << 10;
/// Bytes on each side of a piece that are tagged with it, so that its edges are read in context.
const MARGIN: usize = 16 << 10;

/// A stretch of the text. No mention lies across two of them.
pub struct Piece<'a> {
    pub text: &'a str,
    /// With spans into `text`.
    pub mentions: Vec<Mention>,
}

/// Reads UTF-8 text piece by piece.
pub struct Pieces<R> {
    input: R,
    /// The end of what was handed out, and all that has been read since.
    buffer: Vec<u8>,
    /// Where in `buffer` the next piece starts.
    start: usize,
    /// How many bytes were dropped from the front of `buffer`.
    dropped: usize,
}

impl<R: Read> Pieces<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), start: 0, dropped: 0 }
    }

    /// `None` at the end of the text.
    pub fn read(&mut self) -> Result<Option<Piece<'_>>> {
        self.drop_old_text();
        let read = (&mut self.input)
            .take(PIECE as u64)
            .read_to_end(&mut self.buffer)
            .map_err(Error::new)?;
        let is_last = read < PIECE;
        let text = match str::from_utf8(&self.buffer) {
            Err(cut) if cut.error_len().is_none() && !is_last => {
                str::from_utf8(&self.buffer[..cut.valid_up_to()])
            }
            text => text,
        };
        let text = text.map_err(|error| {
            Error::new(format_args!(
                "byte {}: the text is not UTF-8",
                self.dropped + error.valid_up_to()
            ))
        })?;
        let start = self.start;
        let mut end =
            if is_last { text.len() } else { text.floor_char_boundary(text.len() - MARGIN) };
        let mut mentions = mentions(text);
        mentions.retain(|mention| (start..end).contains(&mention.span.start));
        end = end.max(mentions.last().map_or(0, |last| last.span.end));
        for mention in &mut mentions {
            for span in
                [Some(&mut mention.span), mention.figure_span.as_mut()].into_iter().flatten()
            {
                *span = span.start - start..span.end - start;
            }
        }
        self.start = end;
        Ok((start < end).then(|| Piece { text: &text[start..end], mentions }))
    }

    fn drop_old_text(&mut self) {
        let is_char_start = |&at: &usize| self.buffer[at] & 0xc0 != 0x80;
        let old = (self.start.saturating_sub(MARGIN)..self.start).find(is_char_start).unwrap_or(0);
        self.buffer.drain(..old);
        self.start -= old;
        self.dropped += old;
    }
}
