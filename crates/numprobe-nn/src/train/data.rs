//! A run's data: the sets to train on, and the passages that are set aside.

use std::collections::{BTreeSet, HashSet};

use numprobe_core::data::Item;
use numprobe_core::hash::short_id;
use numprobe_core::{Error, Result};

use super::{Config, Sources};

pub(super) struct Data {
    /// One for each `[[data]]`.
    pub(super) sets: Vec<Vec<Item>>,
    pub(super) held_out: Vec<Item>,
}

impl Data {
    pub(super) fn read(config: &Config, sources: &dyn Sources) -> Result<Self> {
        let sets = config.data.iter().map(|data| sources.data(&data.source));
        let mut sets = sets.collect::<Result<Vec<_>>>()?;
        let held_out = set_aside(&mut sets[0], config.training.held_out);
        Ok(Self { held_out: held_out.map_err(|cause| cause.at(&config.data[0].source))?, sets })
    }

    pub(super) fn hash(&self) -> String {
        let of_item = |item: &Item| {
            let answer = item.answers[0].spans();
            let texts = [&*item.passage, &item.question]
                .into_iter()
                .chain(answer.iter().map(String::as_str));
            short_id(&texts.collect::<Vec<_>>())
        };
        short_id(&[&self
            .sets
            .iter()
            .flatten()
            .chain(&self.held_out)
            .map(of_item)
            .collect::<String>()])
    }
}

/// Takes out whole groups, chosen by a hash, so that every model and seed is scored on the same.
fn set_aside(items: &mut Vec<Item>, count: usize) -> Result<Vec<Item>> {
    let groups: HashSet<_> = items.iter().map(|item| item.group.clone()).collect();
    if count >= groups.len() {
        return Err(Error::new(format!(
            "it has {} passages, so held_out = {count} leaves none to train on",
            groups.len()
        )));
    }
    let shuffled: BTreeSet<_> =
        groups.into_iter().map(|group| (short_id(&[&group]), group)).collect();
    let chosen: HashSet<_> = shuffled.into_iter().take(count).map(|(_, group)| group).collect();
    Ok(items.extract_if(.., |item| chosen.contains(&item.group)).collect())
}
