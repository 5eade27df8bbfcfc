//! Generated items as JSON Lines.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use crate::data::Item;

/// So many indices are generated at a time, which bounds the memory.
const CHUNK: u64 = 256;

#[derive(Serialize)]
struct Record<'a> {
    id: &'a str,
    passage: &'a str,
    question: &'a str,
    answer: String,
    derivation: Option<&'a str>,
}

/// Writes the first `count` of the items that `generate` gives for the indices from 0 up.
/// It must give one at least for each.
pub fn write_items(
    count: u64,
    generate: impl Fn(u64) -> Vec<Item> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut next, mut left) = (0, count);
    while left > 0 {
        let end = next + CHUNK.min(left);
        let chunk: Vec<Vec<Item>> = (next..end).into_par_iter().map(&generate).collect();
        let mut line = Vec::new();
        for item in chunk.iter().flatten().take(usize::try_from(left).unwrap_or(usize::MAX)) {
            let record = Record {
                id: &item.id,
                passage: &item.passage,
                question: &item.question,
                answer: item.answers[0].spans().concat(),
                derivation: item.derivation.as_deref(),
            };
            line.clear();
            serde_json::to_writer(&mut line, &record)?;
            line.push(b'\n');
            out.write_all(&line)?;
            left -= 1;
        }
        next = end;
    }
    Ok(())
}
