//! Writes a whole perturbed dataset.

use std::io::{self, Write};

use rayon::iter::Either;
use rayon::prelude::*;
use serde_json::json;

use super::record::{DropFile, Record};
use super::{Perturber, Refusal, Settings};
use crate::data::Item;

/// Items are derived, perturbed and written so many at a time, which bounds the memory.
const CHUNK: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    JsonLines,
    Drop,
}

pub struct Refused<'a> {
    item: &'a Item,
    settings: &'a Settings,
    pub reason: Refusal,
}

impl Refused<'_> {
    pub fn write_line(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { item, settings, reason } = self;
        let line = json!({
            "format": crate::data::RECORD_FORMAT, "id": item.id, "group": item.group,
            "perturbation": settings.perturbation, "reason": reason, "message": reason.to_string(),
            "question": item.question, "answer": item.answers[0].spans(),
        });
        writeln!(out, "{line}")
    }
}

/// Writes the items that are kept, in their order, and returns the others.
pub fn write_dataset<'a>(
    items: &'a [Item],
    settings: &'a Settings,
    layout: Layout,
    out: &mut dyn Write,
) -> io::Result<Vec<Refused<'a>>> {
    let (mut refused, mut drop_file) = (Vec::new(), DropFile::default());
    for items in items.chunks(CHUNK) {
        let perturber = Perturber::new(items, settings.gold);
        let perturb = |(index, item)| {
            let variant = perturber.variant(index, &settings.perturbation, settings.seed)?;
            Ok(match layout {
                Layout::JsonLines => {
                    Either::Left(serde_json::to_vec(&Record::new(item, &variant, settings)))
                }
                Layout::Drop => Either::Right(variant),
            })
        };
        let outcomes: Vec<Result<_, Refusal>> = items.par_iter().enumerate().map(perturb).collect();
        for (item, outcome) in items.iter().zip(outcomes) {
            match outcome {
                Ok(Either::Left(line)) => {
                    out.write_all(&line?)?;
                    out.write_all(b"\n")?;
                }
                Ok(Either::Right(variant)) => drop_file.add(item, variant, settings.form),
                Err(reason) => refused.push(Refused { item, settings, reason }),
            }
        }
    }
    if layout == Layout::Drop {
        serde_json::to_writer(&mut *out, &drop_file)?;
        out.write_all(b"\n")?;
    }
    Ok(refused)
}
