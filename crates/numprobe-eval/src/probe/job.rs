//! The requests of a probe. They are made again whenever they are needed, never all held.

use std::collections::HashSet;
use std::ops::Range;

use numprobe_core::answerer::Request;
use numprobe_core::data::Item;
use numprobe_core::form::Form;
use numprobe_core::perturb::{Perturbation, Perturber, Refusal, Variant};
use numprobe_core::{Error, Result};
use rayon::prelude::*;

use crate::prompt::Prompt;
use crate::run::{Key, Settings};

/// Large, since a local model batches by length within a chunk and a server idles at its end.
const CHUNK_REQUESTS: usize = 8192;
const CHUNK_BYTES: usize = 16 << 20;

pub(super) struct Job<'a> {
    pub(super) items: &'a [Item],
    pub(super) forms: &'a [Form],
    /// Each perturbation with each of its seeds.
    pub(super) draws: Vec<(&'a Perturbation, u64)>,
    prompt: &'a Prompt,
    perturber: Perturber<'a>,
}

/// Enough to make a request again.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) item: usize,
    /// An index into the job's draws, or `None` for the original.
    pub(super) draw: Option<u32>,
    pub(super) form: Form,
    prompt_bytes: u32,
}

impl<'a> Job<'a> {
    pub(super) fn new(items: &'a [Item], prompt: &'a Prompt, settings: &'a Settings) -> Self {
        let perturber = Perturber::new(items, settings.gold);
        Self { items, forms: &settings.forms, draws: settings.draws().collect(), prompt, perturber }
    }

    pub(super) fn variant(&self, item: usize, draw: usize) -> Result<Variant, Refusal> {
        let (perturbation, seed) = self.draws[draw];
        self.perturber.variant(item, perturbation, seed)
    }

    /// The request for a variant of an item, or for the original.
    pub(super) fn request(
        &self,
        item: usize,
        variant: Option<&Variant>,
        form: Form,
    ) -> Result<Request> {
        let item = &self.items[item];
        let request = match variant {
            Some(variant) => self.prompt.request(&variant.passage, &variant.question, form),
            None => self.prompt.request(&item.passage, &item.question, form),
        };
        request.map_err(|cause| cause.at(format_args!("item {:?}", item.id)))
    }

    pub(super) fn request_at(&self, slot: Slot) -> Result<Request> {
        let variant = slot.draw.map(|draw| self.variant(slot.item, draw as usize)).transpose();
        self.request(slot.item, variant.map_err(Error::new)?.as_ref(), slot.form)
    }

    /// The original's requests, then those of each variant that is not refused.
    pub(super) fn requests_of(&self, item: usize) -> Result<Vec<(Slot, Request)>> {
        let variants = (0..self.draws.len())
            .filter_map(|draw| Some((Some(draw as u32), Some(self.variant(item, draw).ok()?))));
        let mut requests = Vec::new();
        for (draw, variant) in [(None, None)].into_iter().chain(variants) {
            for &form in self.forms {
                let request = self.request(item, variant.as_ref(), form)?;
                let prompt_bytes = request.prompt.len().try_into().unwrap_or(u32::MAX);
                requests.push((Slot { item, draw, form, prompt_bytes }, request));
            }
        }
        Ok(requests)
    }

    /// Calls `visit` once for each distinct prompt.
    pub(super) fn each_distinct(
        &self,
        mut visit: impl FnMut(Slot, Key, &Request) -> Result<()>,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        for chunk in self.map_items(|item| self.requests_of(item)) {
            for (slot, request) in chunk?.into_iter().flatten() {
                let key = Key::of(&request.id).expect("a request id is hexadecimal");
                if seen.insert(key) {
                    visit(slot, key, &request)?;
                }
            }
        }
        Ok(())
    }

    /// Maps the items' indices in parallel, a chunk at a time.
    pub(super) fn map_items<T: Send>(
        &self,
        map: impl Fn(usize) -> Result<T> + Sync,
    ) -> impl Iterator<Item = Result<Vec<T>>> {
        let versions = (1 + self.draws.len()) * self.forms.len();
        let bytes = move |item: &Item| versions * (item.passage.len() + item.question.len());
        chunks(self.items, CHUNK_REQUESTS.div_ceil(versions), bytes)
            .map(move |chunk| first_error(chunk.into_par_iter().map(&map).collect()))
    }

    pub(super) fn batches(&self, slots: &[Slot]) -> impl Iterator<Item = Result<Vec<Request>>> {
        chunks(slots, CHUNK_REQUESTS, |slot| slot.prompt_bytes as usize)
            .map(|chunk| slots[chunk].par_iter().map(|&slot| self.request_at(slot)).collect())
    }
}

/// Rayon would return whichever error a thread met first.
fn first_error<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    results.into_iter().collect()
}

/// Cuts `all` into runs of at most `most` values, and of little more than [`CHUNK_BYTES`].
fn chunks<T>(
    all: &[T],
    most: usize,
    bytes: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, mut total) = (end, 0);
        while end < all.len() && end - start < most && total < CHUNK_BYTES {
            total += bytes(&all[end]);
            end += 1;
        }
        (start < end).then_some(start..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_bounded_by_count_and_by_size() {
        let cut = |sizes: &[usize]| chunks(sizes, 3, |size| *size).collect::<Vec<_>>();
        assert_eq!(cut(&[1; 7]), [0..3, 3..6, 6..7]);
        assert_eq!(cut(&[1, CHUNK_BYTES, 2 * CHUNK_BYTES, 1]), [0..2, 2..3, 3..4]);
        assert_eq!(cut(&[]), []);
    }
}
