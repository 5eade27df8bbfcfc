use std::ops::RangeInclusive;

use numprobe_core::hash::seeded_rng;
use rand::Rng;
use rayon::prelude::*;

use super::*;

fn interval_of(groups: &[&[f64]]) -> [f64; 2] {
    let mut changes = Changes::default();
    for (group, items) in groups.iter().enumerate() {
        items.iter().for_each(|&change| changes.add(group, Share::of(change)));
    }
    changes.finish().1.unwrap()
}

#[test]
fn student_matches_the_tables() {
    for (freedom, expected) in [(3.0, 3.182), (5.0, 2.571), (10.0, 2.228), (100.0, 1.984)] {
        assert!((student(freedom) - expected).abs() < 0.005, "{freedom}");
    }
}

#[test]
fn no_change_on_a_few_items_is_no_certainty() {
    // With no discordant pair, Tango's interval has a closed form.
    let [low, high] = interval_of(&[&[0.0][..]; 10]);
    assert!((high - Z * Z / (10.0 + Z * Z)).abs() < 1e-9 && (low + high).abs() < 1e-9);
    let [low, high] = interval_of(&[&[-1.0][..]; 10]);
    assert!(low == -1.0 && high > -0.5);
    assert_eq!(interval_of(&[&[-1.0; 50]]), [-1.0, 1.0]);
}

#[test]
fn copies_of_a_question_on_its_passage_do_not_narrow_the_interval() {
    let width = |copies: usize| {
        let groups: Vec<_> =
            (0..60).map(|group| vec![-f64::from(group % 3 == 0); copies]).collect();
        let [low, high] = interval_of(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
        high - low
    };
    assert!((0.95..1.1).contains(&(width(20) / width(1))));
}

/// A population in which each item is lost, gained or unchanged with known chances.
#[derive(Debug)]
struct World {
    groups: usize,
    sizes: RangeInclusive<usize>,
    loss: f64,
    gain: f64,
    /// Between two items of a group.
    correlation: f64,
    repeats: usize,
}

impl World {
    /// Fills groups as Pólya's urn does: an item either repeats an earlier one, or is new.
    fn sample(&self, rng: &mut impl Rng, as_if_independent: bool) -> Changes {
        let (mut changes, mut count) = (Changes::default(), 0);
        for group in 0..self.groups {
            let mut drawn = Vec::<f64>::new();
            for _ in 0..rng.random_range(self.sizes.clone()) {
                let mut draw = || {
                    let place =
                        rng.random::<f64>() * (drawn.len() as f64 + 1.0 / self.correlation - 1.0);
                    let change = drawn.get(place as usize).copied().unwrap_or_else(|| {
                        let chance = rng.random::<f64>();
                        f64::from(chance > 1.0 - self.gain) - f64::from(chance < self.loss)
                    });
                    drawn.push(change);
                    change
                };
                let change = (0..self.repeats).map(|_| draw()).sum::<f64>() / self.repeats as f64;
                count += 1;
                changes.add(if as_if_independent { count } else { group }, Share::of(change));
            }
        }
        changes
    }

    /// The share of samples, in percent, whose interval holds the true change.
    fn coverage(&self, as_if_independent: bool) -> f64 {
        const SAMPLES: u64 = 2000;
        let covers = |&seed: &u64| {
            let changes = self.sample(&mut seeded_rng(seed, &["coverage"]), as_if_independent);
            let [low, high] = changes.finish().1.unwrap();
            (low..=high).contains(&(self.gain - self.loss))
        };
        let coverage = (0..SAMPLES).into_par_iter().filter(covers).count() as f64 * 100.0;
        println!("{:5.1}  {self:?}", coverage / SAMPLES as f64);
        coverage / SAMPLES as f64
    }
}

const USUAL: World =
    World { groups: 60, sizes: 1..=20, loss: 0.3, gain: 0.1, correlation: 0.3, repeats: 1 };

#[test]
fn coverage_is_93_to_97_percent() {
    let worlds = [
        USUAL,
        World { correlation: 0.05, ..USUAL },
        World { correlation: 0.6, ..USUAL },
        World { loss: 0.1, ..USUAL },
        World { groups: 20, repeats: 3, ..USUAL },
        World { groups: 100, sizes: 1..=1, ..USUAL },
        World { groups: 10, ..USUAL },
        World { groups: 12, sizes: 1..=60, correlation: 0.1, ..USUAL },
        World { loss: 0.04, gain: 0.01, correlation: 0.1, ..USUAL },
        World { loss: 0.95, gain: 0.0, correlation: 0.1, ..USUAL },
    ];
    let coverages = worlds.map(|world| world.coverage(false));
    assert!(coverages.iter().all(|coverage| (93.0..=97.0).contains(coverage)), "{coverages:?}");
}

#[test]
fn coverage_errs_on_the_safe_side_when_hardly_an_item_changes() {
    let worlds = [
        World { groups: 6, loss: 0.04, gain: 0.01, ..USUAL },
        World { groups: 6, loss: 0.95, gain: 0.0, ..USUAL },
        World { groups: 10, loss: 0.1, correlation: 0.6, ..USUAL },
        World { groups: 15, sizes: 1..=1, loss: 0.02, gain: 0.0, ..USUAL },
    ];
    let coverages = worlds.map(|world| world.coverage(false));
    assert!(coverages.iter().all(|&coverage| coverage >= 93.0), "{coverages:?}");
}

#[test]
fn coverage_would_fail_if_groups_were_ignored() {
    assert!(World { groups: 30, ..USUAL }.coverage(true) < 80.0);
}
