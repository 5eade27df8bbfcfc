//! Writes the new answers, and drops the alternatives that cannot be carried over.

use super::{Case, Effect, Variant, edits};
use crate::data::{Answer, AnswerType, Rounding};
use crate::derive::{self, Computed, Derivation, Target};
use crate::number::{Number, written_places};
use crate::program::{Round, Tree};
use crate::tag::Mention;

/// A rounded answer has this many decimals at least.
const LEAST_PLACES: u32 = 2;

/// The magnitude of each slot, before and after.
type Magnitudes<'a> = (&'a [Number], &'a [Number]);

/// What an item itself says of how its answer is rounded.
#[derive(Clone, Copy)]
struct Precision {
    /// The decimals of its answer, trailing zeros included.
    written: u32,
    is_asked: bool,
}

/// Sets the answers of `variant`. `None` if a span's style cannot hold its new number.
pub(super) fn carry_over(
    case: &Case,
    derivation: &Derivation,
    magnitudes: Magnitudes,
    variant: &mut Variant,
) -> Option<()> {
    let (main, alternatives) = case.item.answers.split_first()?;
    let mut values = Vec::new();
    let mut new_main = main.clone();
    for computed in &derivation.values {
        let precision = Precision {
            written: places_of(main, &computed.target),
            is_asked: derivation.asks_rounding,
        };
        let (value, text) = new_value(computed, precision, magnitudes, variant)?;
        match (&computed.target, text) {
            (Target::Number, Some(text)) => new_main = Answer::Number(text),
            (Target::Label(labels), Some(_)) => {
                new_main = Answer::Spans(vec![labels.get(value.to_i64()? as usize)?.clone()]);
            }
            _ => {}
        }
        values.push(value);
    }
    let is_relabelled = new_main != *main && main.answer_type() != AnswerType::Number;
    if let Answer::Spans(spans) = &mut new_main {
        for (at, span) in spans.iter_mut().enumerate() {
            let within =
                derivation.values.iter().zip(&values).filter_map(|(computed, new)| match &computed
                    .target
                {
                    // A derivation may give the figure without its scale word.
                    Target::Within(own, number) if *own == at => {
                        let scale = if number.value == computed.gold { 0 } else { number.scale };
                        Some((
                            number,
                            new.abs().shifted(scale),
                            new.is_negative() == computed.gold.is_negative(),
                        ))
                    }
                    _ => None,
                });
            let changes: Vec<_> = within.collect();
            // A span's sign is not rewritten.
            changes.iter().all(|(.., keeps_sign)| *keeps_sign).then_some(())?;
            *span = edits::in_span(span, changes.iter().map(|(number, new, _)| (*number, new)))?;
        }
    }
    let carrier = Carrier { case, derivation, magnitudes, values, effect: variant.effect };
    let carried = alternatives.iter().filter_map(|old| {
        let new = if old == main {
            new_main.clone()
        } else {
            carrier.alternative(old).filter(|_| !is_relabelled)?
        };
        Some((old.clone(), new))
    });
    (variant.original_answers, variant.answers) =
        [(main.clone(), new_main.clone())].into_iter().chain(carried).unzip();
    Some(())
}

fn places_of(main: &Answer, target: &Target) -> u32 {
    let spans = main.spans();
    let figure = match target {
        Target::Within(at, number) => &spans[*at][number.span.clone()],
        _ => spans.first().map_or("", String::as_str),
    };
    written_places(figure)
}

/// A new value as it is written, and its text unless the old one still serves. Notes any
/// rounding on `variant`.
fn new_value(
    computed: &Computed,
    precision: Precision,
    (old, new): Magnitudes,
    variant: &mut Variant,
) -> Option<(Number, Option<String>)> {
    let program = computed.ruling.program();
    let (before, after) = (program.run(old)?, program.run(new)?);
    let is_moved = program.slots().any(|slot| old[slot] != new[slot]);
    if !is_moved || (after == before && before == computed.gold) {
        return Some((computed.gold.clone(), None));
    }
    // A rounding counts the places of the figure as it is written: one in *2.5 million*.
    let (to_figure, to_value) = match &computed.target {
        Target::Within(_, number) if number.value == computed.gold => (-number.scale, 0),
        Target::Within(_, number) => (0, number.scale),
        _ => (0, 0),
    };
    let rounding = |decimals, unrounded: Option<Number>| {
        Some(Rounding { decimals, unrounded: unrounded.map(|value| value.shifted(to_value)) })
    };
    if let Tree::Round(Round::Nearest(decimals), inner) = program {
        let decimals = decimals.saturating_add_signed(-to_figure);
        variant.original_rounding = rounding(decimals, inner.run(old));
        variant.rounding = rounding(decimals, inner.run(new));
        return Some((after.clone(), Some(after.to_string())));
    }
    let [gold, old_figure, figure] =
        [&computed.gold, &before, &after].map(|n| n.shifted(to_figure));
    let is_exact = old_figure == gold;
    // Programs write 11.0 for 11, so its zero counts only where the item is rounded to it.
    let zeros_count =
        (precision.is_asked || !is_exact) && old_figure.rounded(precision.written) == gold;
    let gold_places = gold.decimals()?.max(if zeros_count { precision.written } else { 0 });
    if let Some(places) = figure.decimals().filter(|_| is_exact) {
        // A price of 1.1875 is exact, yet people give it as 1.19.
        let decimals = gold_places.max(if precision.is_asked { 0 } else { LEAST_PLACES });
        let may_round = (precision.is_asked || program.scales())
            && places > decimals
            && !figure.rounded(decimals).is_zero();
        variant.rounding = rounding(decimals, Some(after.clone())).filter(|_| may_round);
        return Some((after.clone(), Some(after.to_string())));
    }
    let decimals =
        variant.original_rounding.as_ref().map_or(gold_places, |rounding| rounding.decimals);
    // A small value gets the places that it takes not to vanish.
    let shows = |places: &u32| figure.is_zero() || !figure.rounded(*places).is_zero();
    let places = (gold_places.max(LEAST_PLACES)..).find(shows)?;
    variant.original_rounding = rounding(decimals, Some(before));
    variant.rounding = rounding(decimals, Some(after));
    Some((figure.rounded(places).shifted(-to_figure), Some(figure.to_places(places))))
}

struct Carrier<'a> {
    case: &'a Case<'a>,
    derivation: &'a Derivation,
    magnitudes: Magnitudes<'a>,
    /// The new value of each computed number.
    values: Vec<Number>,
    effect: Option<Effect>,
}

impl Carrier<'_> {
    fn alternative(&self, answer: &Answer) -> Option<Answer> {
        match answer {
            Answer::Number(_) => {
                let old = derive::number_answer(answer)?;
                let new =
                    self.as_in_main(&old).or_else(|| self.is_untouched(&old).then_some(&old))?;
                Some(if *new == old { answer.clone() } else { Answer::Number(new.to_string()) })
            }
            Answer::Spans(spans) => {
                spans.iter().map(|span| self.span(span)).collect::<Option<_>>().map(Answer::Spans)
            }
            Answer::Date { .. } => Some(answer.clone()),
        }
    }

    fn as_in_main(&self, old: &Number) -> Option<&Number> {
        let mut values = self.derivation.values.iter().zip(&self.values);
        values
            .find(|(computed, _)| {
                computed.gold == *old && !matches!(computed.target, Target::Label(_))
            })
            .map(|(_, new)| new)
    }

    /// Another reading of the question stands if no operand moved, and it repeats none that did.
    fn is_untouched(&self, value: &Number) -> bool {
        let (old, new) = self.magnitudes;
        let repeats_moved = (0..old.len())
            .any(|slot| old[slot] != new[slot] && self.case.mention(slot).figure() == *value);
        self.effect != Some(Effect::Operands) && !repeats_moved
    }

    fn span(&self, span: &str) -> Option<String> {
        let numbers = derive::numbers_in(span);
        let magnitudes: Vec<Number> =
            numbers.iter().map(|number| self.in_span(span, number)).collect::<Option<_>>()?;
        edits::in_span(span, numbers.iter().zip(&magnitudes))
    }

    fn in_span(&self, span: &str, number: &Mention) -> Option<Number> {
        if let Some(new) = self.as_in_main(&number.value) {
            return Some(new.abs());
        }
        let (old, new) = self.magnitudes;
        let sources = derive::repeated(self.case.texts(), span, number);
        let stays = match &sources[..] {
            [] => !number.kind.is_movable() || self.is_untouched(&number.value),
            _ => sources.iter().all(|slot| old[*slot] == new[*slot]),
        };
        stays.then(|| number.value.abs())
    }
}
