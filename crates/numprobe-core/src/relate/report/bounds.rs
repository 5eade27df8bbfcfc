//! The orders that a report states or implies among numbers that it does not compute.

use rustc_hash::FxHashSet;

use super::Sort;
use super::commentary::Commentary;
use super::grid::{Grid, Line, MOST_LINES, abreast};
use crate::program::{Condition, Program, Slot};
use crate::relate::{Pace, Relation};
use crate::text::Cue;

pub(super) fn conditions(
    grid: &Grid,
    commentary: &Commentary,
    sorts: &[Option<Sort>],
    found: &[Relation],
) -> Vec<Condition> {
    let problem = grid.problem;
    let mut pairs = directions(commentary);
    pairs.extend(ranges(commentary));
    pairs.extend(rankings(grid, found));
    pairs.extend(narrowings(grid));
    pairs.retain(|(a, b)| sorts[*a] == sorts[*b] && problem.sizes[*a] != problem.sizes[*b]);
    pairs.sort_unstable();
    pairs.dedup();
    let order = |(a, b): (Slot, Slot)| {
        Condition::Order([a, b].map(|slot| Program::operand(slot, 0)).into())
    };
    let shares = found.iter().filter_map(|relation| match relation {
        Relation::Tracks { slot, pace: Pace::InProportion(_), .. } if sorts[*slot].is_none() => {
            Some(*slot)
        }
        Relation::Follows { slot, program, .. } if is_share(program) => Some(*slot),
        _ => None,
    });
    let within_all =
        |slot: Slot| Condition::AtMost(Program::operand(slot, 0), Program::constant(100));
    let shares = shares.filter(|slot| problem.sizes[*slot] < 100.0).map(within_all);
    pairs.into_iter().map(order).chain(shares).collect()
}

/// A change names its old amount twice.
fn is_share(program: &Program) -> bool {
    matches!(program, Program::Percent(_)) && program.slots().count() == 2
}

/// What is said to have risen or fallen still does.
fn directions(commentary: &Commentary) -> Vec<(Slot, Slot)> {
    let (grid, mut pairs) = (commentary.grid, Vec::new());
    for sentence in &commentary.sentences {
        if !sentence.words.iter().any(|word| word.is(Cue::Direction)) {
            continue;
        }
        for row in sentence.rows.iter().chain(&sentence.subject) {
            pairs.extend(commentary.compared_in(sentence, grid.rows.get(row)));
            pairs.extend(commentary.compared_in(sentence, grid.percents.get(row)));
        }
    }
    pairs
}

/// The ends of a range, and what lies between them.
fn ranges(commentary: &Commentary) -> Vec<(Slot, Slot)> {
    let (problem, mut pairs) = (commentary.grid.problem, Vec::new());
    for sentence in &commentary.sentences {
        let words = sentence.words.iter().skip_while(|word| !word.is(Cue::Range));
        let mut slots: Vec<Slot> =
            words.filter_map(|word| word.mention).filter(|slot| problem.is_free(*slot)).collect();
        slots.sort_by_key(|slot| &problem.magnitudes[*slot]);
        pairs.extend(slots.windows(2).map(|two| (two[0], two[1])));
    }
    pairs
}

/// Lines of which one passes the other throughout, and no sum says why: sales and earnings, a high
/// and a low, an amount and its "of which".
fn rankings(grid: &Grid, found: &[Relation]) -> Vec<(Slot, Slot)> {
    const NEAR: usize = 3;
    let (problem, mut pairs) = (grid.problem, Vec::new());
    let sums =
        found.iter().filter(|relation| matches!(relation, Relation::Sum(_))).map(Relation::slots);
    let is_down = |slots: &Vec<Slot>| {
        problem.place(slots[0]).cell.map(|cell| cell.column)
            == problem.place(slots[1]).cell.map(|cell| cell.column)
    };
    let summed: FxHashSet<Slot> = sums.filter(is_down).flatten().collect();
    let is_ranked = |both: &[(Slot, Slot)]| {
        let is_above = |(a, b): &(Slot, Slot)| problem.sizes[*a] > problem.sizes[*b];
        !both.is_empty() && (both.iter().all(is_above) || !both.iter().any(is_above))
    };
    let rows: Vec<&Line> = grid.rows.values().collect();
    for (at, row) in rows.iter().enumerate() {
        for earlier in (at.saturating_sub(NEAR)..at).chain((at > NEAR).then_some(0)) {
            let mut both = abreast(rows[earlier], row);
            // A change is of no size in particular.
            both.retain(|(a, _)| !problem.place(*a).headings.has(Cue::Direction));
            let Some((upper, lower)) = both.first().copied() else { continue };
            let is_above = problem.sizes[upper] > problem.sizes[lower];
            let is_meant =
                (is_above && grid.says(upper, Cue::TopLine) && grid.says(lower, Cue::Profit))
                    || (is_above && at == earlier + 1 && grid.says(lower, Cue::Including))
                    || (grid.says(upper, Cue::Range) && grid.says(lower, Cue::Range));
            if is_meant && is_ranked(&both) && !(summed.contains(&upper) && summed.contains(&lower))
            {
                pairs.extend(both);
            }
        }
    }
    let columns: Vec<&Line> = grid.columns.values().collect();
    for both in columns.windows(2).map(|two| abreast(two[0], two[1])) {
        let is_end = |slot: Slot| problem.place(slot).headings.has(Cue::Range);
        if both.iter().all(|(a, b)| is_end(*a) && is_end(*b)) && is_ranked(&both) {
            pairs.extend(both);
        }
    }
    pairs
}

/// Columns of which one adds a word to the other's heading, and is smaller throughout: *Flights* and
/// *Delayed flights*.
fn narrowings(grid: &Grid) -> Vec<(Slot, Slot)> {
    let problem = grid.problem;
    let is_part = |(whole, part): &(Slot, Slot)| {
        let [wide, narrow] = [whole, part].map(|slot| &problem.place(*slot).nearby);
        wide.len() < narrow.len()
            && wide.iter().all(|word| narrow.contains(word))
            && problem.sizes[*part] <= problem.sizes[*whole]
    };
    let columns = || grid.columns.values().take(MOST_LINES);
    let pairs = columns().flat_map(|whole| columns().map(move |part| abreast(whole, part)));
    pairs.filter(|both| both.iter().all(is_part)).flatten().collect()
}
