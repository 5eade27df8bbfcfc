//! The questions that a world allows.

use super::QuestionKind;
use super::world::{Holder, Sort, Thing, Total, World};
use crate::number::Number;
use crate::synth::chance::{Rng, pick};
use crate::synth::draft::{Draft, End, joined, listed};

const ENDINGS: [&str; 3] = ["in the end", "at the end", "after all this"];

pub(super) fn ask(kind: QuestionKind, world: &World, rng: &mut Rng) -> Vec<Draft> {
    match kind {
        QuestionKind::Select => holdings(world).iter().map(|one| select(one, rng)).collect(),
        QuestionKind::Difference => {
            let mut holdings = holdings(world);
            holdings.retain(|holding| holding.thing.attribute.is_some());
            pairs(&holdings).filter_map(|pair| difference(pair, rng)).collect()
        }
        QuestionKind::Subset => {
            holdings(world).iter().flat_map(|one| subsets(world, one, rng)).collect()
        }
        QuestionKind::Comparison => {
            let groups = rivals(world);
            let all = groups.iter().flat_map(|group| pairs(group));
            all.filter_map(|pair| comparison(pair, rng)).collect()
        }
        QuestionKind::Superlative => {
            rivals(world).iter().filter_map(|group| superlative(world, group, rng)).collect()
        }
        QuestionKind::Extreme => {
            holdings(world).iter().filter_map(|one| extreme(one, rng)).collect()
        }
        QuestionKind::Sum => rivals(world).iter().map(|group| sum(group, rng)).collect(),
    }
}

struct Holding {
    holder: Holder,
    thing: Thing,
    total: Total,
}

impl Holding {
    fn new(world: &World, holder: Holder, thing: Thing) -> Option<Self> {
        Some(Self { holder, thing, total: world.total(holder, thing)? })
    }
}

fn holdings(world: &World) -> Vec<Holding> {
    let of = |holder| {
        let topics = world.topics(|other| other == holder).into_iter();
        topics.filter_map(move |thing| Holding::new(world, holder, thing))
    };
    world.holders().into_iter().flat_map(of).collect()
}

/// For each thing, the two or more holders of one sort that have it. Those share nothing, as a
/// person and a side do.
fn rivals(world: &World) -> Vec<Vec<Holding>> {
    let (holders, mut groups) = (world.holders(), Vec::new());
    for sort in [Sort::Person, Sort::Side, Sort::City] {
        for thing in world.topics(|holder| holder.sort == sort) {
            let alike = holders.iter().filter(|holder| holder.sort == sort);
            let group: Vec<_> = alike.filter_map(|one| Holding::new(world, *one, thing)).collect();
            groups.extend((group.len() > 1).then_some(group));
        }
    }
    groups
}

fn pairs<T>(all: &[T]) -> impl Iterator<Item = [&T; 2]> {
    all.iter().enumerate().flat_map(|(at, one)| all[at + 1..].iter().map(move |other| [one, other]))
}

fn select(Holding { holder, thing, total }: &Holding, rng: &mut Rng) -> Draft {
    let text = format!("How many {thing} did {holder} have {}?", pick(rng, &ENDINGS));
    Draft::number(text, &total.value, total.formula())
}

fn difference(mut pair: [&Holding; 2], rng: &mut Rng) -> Option<Draft> {
    pair.sort_by_key(|holding| &holding.total.value);
    let [less, more] = pair;
    if less.holder != more.holder || less.total.value == more.total.value {
        return None;
    }
    let gap = match pick(rng, &End::BOTH) {
        End::Max => format!("more {} than {}", more.thing, less.thing),
        End::Min => format!("fewer {} than {}", less.thing, more.thing),
    };
    let text = format!("How many {gap} did {} have {}?", more.holder, pick(rng, &ENDINGS));
    let derivation = format!("{} - {}", more.total.term(), less.total.term());
    Some(Draft::number(text, &(&more.total.value - &less.total.value), derivation))
}

/// With the holding's attribute and without it, if its holder has the noun with another too.
fn subsets(world: &World, holding: &Holding, rng: &mut Rng) -> Vec<Draft> {
    let Holding { holder, thing, total } = holding;
    let others = world.total_where(|change| {
        change.holder == *holder && change.thing.noun == thing.noun && change.thing != *thing
    });
    let (Some(attribute), Some(others)) = (thing.attribute, others) else { return Vec::new() };
    let ask = |(not, total): (&str, &Total)| {
        let (noun, ending) = (thing.noun, pick(rng, &ENDINGS));
        let text =
            format!("How many of the {noun} that {holder} had {ending} were {not}{attribute}?");
        Draft::number(text, &total.value, total.formula())
    };
    [("", total), ("not ", &others)].map(ask).into()
}

fn comparison([one, other]: [&Holding; 2], rng: &mut Rng) -> Option<Draft> {
    let (end, pair) = (pick(rng, &End::BOTH), pick(rng, &[[one, other], [other, one]]));
    let who = if one.holder.sort == Sort::Person { "Who" } else { "Which" };
    let (more, thing, ending) = (end.either("more", "fewer"), one.thing, pick(rng, &ENDINGS));
    let [first, second] = pair.map(|holding| holding.holder);
    choice(format!("{who} had {more} {thing} {ending}, {first} or {second}?"), end, &pair)
}

fn superlative(world: &World, group: &[Holding], rng: &mut Rng) -> Option<Draft> {
    let Holding { holder, thing, .. } = group.first()?;
    let sort = match holder.sort {
        Sort::Person => world.theme.people_noun,
        Sort::Side => world.theme.sides_noun,
        Sort::City => "cities",
    };
    let end = pick(rng, &End::BOTH);
    let (most, ending) = (end.either("most", "fewest"), pick(rng, &ENDINGS));
    let text = format!("Of the {sort} with {thing}, which had the {most} {ending}?");
    choice(text, end, &group.iter().collect::<Vec<_>>())
}

fn choice(text: String, end: End, options: &[&Holding]) -> Option<Draft> {
    let name = |option: &Holding| option.holder.name.trim_start_matches("the ");
    let totals: Vec<&Number> = options.iter().map(|option| &option.total.value).collect();
    let labelled = options.iter().map(|one| format!("{}: {}", name(one), one.total.formula()));
    let derivation = format!("arg{}({})", end.name(), joined(labelled, ", "));
    Some(Draft::span(text, name(options[end.sole_position(&totals)?]), derivation))
}

fn extreme(Holding { holder, thing, total }: &Holding, rng: &mut Rng) -> Option<Draft> {
    // The text gives no number for a side itself.
    if total.amounts.len() < 2 || holder.sort == Sort::Side {
        return None;
    }
    let amounts: Vec<Number> = total.amounts.iter().map(Number::abs).collect();
    let end = pick(rng, &End::BOTH);
    let size = pick(rng, &end.either(["largest", "highest"], ["smallest", "lowest"]));
    let text = format!("What is the {size} single number of {thing} mentioned for {holder}?");
    let derivation = format!("{}({})", end.name(), joined(&amounts, ", "));
    Some(Draft::number(text, end.of(&amounts)?, derivation))
}

fn sum(group: &[Holding], rng: &mut Rng) -> Draft {
    let holders = listed(&group.iter().map(|holding| holding.holder).collect::<Vec<_>>());
    let (thing, together) = (group[0].thing, pick(rng, &["together", "in total", "combined"]));
    let text = format!("How many {thing} did {holders} have {together} {}?", pick(rng, &ENDINGS));
    let value = group.iter().fold(Number::ZERO, |sum, holding| &sum + &holding.total.value);
    Draft::number(text, &value, joined(group.iter().map(|holding| holding.total.term()), " + "))
}
