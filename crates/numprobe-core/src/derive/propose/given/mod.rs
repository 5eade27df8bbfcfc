//! Proposes the programs that an item's own derivation, or a model's solution, may stand for.

mod algebra;
mod binder;
mod equations;
mod finqa;
mod formula;
mod gaps;
mod placing;
mod readings;
mod solution;
mod token;
mod unwritten;

pub(in crate::derive) use self::placing::{BoundStep, place};

use self::formula::{Formula, MOST_TOKENS, Style};
use self::readings::Reader;
use self::solution::{Step, Written};
use self::token::Literal;
use super::{Candidate, Proposal};
use crate::derive::weights::{Weights, count_name, softmax};
use crate::number::Number;
use crate::program::{Aggregate, Operator, Program, Slot, Tree};
use crate::refusal::Refusal;
use crate::tag::Kind;
use crate::text::{Cue, Cues, Genre, Problem, Question};

const MOST_STEPS: usize = 60;

/// For a derivation that gives the number `gold`.
pub(in crate::derive) fn propose<'w>(
    problem: &Problem,
    question: &Question,
    text: &str,
    gold: &Number,
    weights: &'w Weights,
) -> Result<Proposal<'w>, Refusal> {
    let formulas = formulas(problem, text);
    if formulas.is_empty() {
        return worked(problem, question, text, gold, weights);
    }
    // The answer may be in percent, or in thousands where the formula has scale words.
    let ways = [0, 2, -3, -6, -9]
        .into_iter()
        .flat_map(|shift| formulas.iter().map(move |one| (one, shift)));
    let mut right = ways.filter(|(formula, shift)| {
        // A formula that says how it rounds is not rounded again.
        let is_exact = matches!(formula, Tree::Round(..));
        formula.value().is_some_and(|value| {
            if is_exact { value == *gold } else { gives(problem, &value.shifted(*shift), gold) }
        })
    });
    let (formula, shift) = right.next().ok_or(Refusal::BadDerivation)?;
    let mut proposal = bound(problem, formula.clone(), weights)?;
    for candidate in &mut proposal.candidates {
        candidate.program = candidate.program.clone().shifted(shift);
    }
    Ok(proposal)
}

/// For a derivation that chooses one of some labels: the programs for its position, and the labels.
pub(in crate::derive) fn propose_choice<'w>(
    problem: &Problem,
    text: &str,
    weights: &'w Weights,
) -> Option<Result<(Proposal<'w>, Vec<String>), Refusal>> {
    let greater = || {
        let formula = finqa::read(text, problem.passage)
            .filter(|formula| matches!(formula, Tree::Over(Aggregate::WhichLargest, _)));
        Some((formula?, finqa::VERDICTS.map(str::to_owned).to_vec()))
    };
    let (formula, labels) = formula::choice(text).or_else(greater)?;
    Some(bound(problem, formula, weights).map(|proposal| (proposal, labels)))
}

/// Whether a derivation is arithmetic, rather than a note in words.
pub(in crate::derive) fn is_arithmetic(problem: &Problem, text: &str) -> bool {
    formulas(problem, text).iter().any(|formula| formula.leaves().count() > 1)
        || !solution::read(text).steps.is_empty()
}

/// Whether a derivation is one formula, rather than a worked solution.
pub(in crate::derive) fn is_formula(problem: &Problem, text: &str) -> bool {
    !formulas(problem, text).is_empty()
}

/// The ways to read a derivation as one formula.
fn formulas(problem: &Problem, text: &str) -> Vec<Formula> {
    if let Some(program) = finqa::read(text, problem.passage) {
        return vec![program];
    }
    let is_result = |result: &str| {
        !result.contains(['=', '\n', '<', ';']) && result.split_whitespace().count() <= 2
    };
    let left =
        text.split_once('=').filter(|(_, result)| is_result(result)).map_or(text, |(left, _)| left);
    let styles = [(true, false), (false, false), (true, true), (false, true)];
    let styles = styles
        .map(|(percent_as_points, brackets_negate)| Style { percent_as_points, brackets_negate });
    styles.into_iter().filter_map(|style| formula::read(left, style)).collect()
}

fn gives(problem: &Problem, value: &Number, gold: &Number) -> bool {
    let places = gold.decimals().unwrap_or(0);
    // In a story, 110 people on buses of 40 need 3 buses by rounding up, not to the nearest.
    let may_round = places > 0
        || problem.genre != Genre::Story
        || [Cue::Rounded, Cue::Percent, Cue::Average].into_iter().any(|cue| problem.says(cue));
    value == gold || (may_round && !gold.is_zero() && value.rounded(places) == *gold)
}

fn bound<'w>(
    problem: &Problem,
    formula: Formula,
    weights: &'w Weights,
) -> Result<Proposal<'w>, Refusal> {
    let step = Step::bare(formula).ok_or(Refusal::BadDerivation)?;
    let (candidates, _) = normalised(
        binder::bind(&Reader { problem, model: "formula", weights }, &[step], false),
        weights,
    );
    // A formula names every number that it uses, so one of its readings is what its author meant.
    Ok(Proposal { candidates, doubt: weights.never() })
}

fn worked<'w>(
    problem: &Problem,
    question: &Question,
    text: &str,
    gold: &Number,
    weights: &'w Weights,
) -> Result<Proposal<'w>, Refusal> {
    let Written { mut steps, numbers: mut written, misread } = solution::read(text);
    let literals: usize = steps.iter().map(|step| step.formula.leaves().count()).sum();
    if steps.len() > MOST_STEPS || literals > MOST_TOKENS {
        return Err(Refusal::SearchLimit);
    }
    if steps.is_empty() {
        return Err(Refusal::BadDerivation);
    }
    let mut doubt = weights.score();
    doubt.mark(&["checked", "doubt"]);
    doubt.add(&["checked", "numbers"], (literals as f64 / 6.0).ln());
    doubt.mark_if(steps.iter().any(Step::is_equation), &["checked", "algebra"]);
    // A number that no step holds was worked out unseen.
    written.sort_unstable();
    written.dedup();
    written.retain(|value| {
        let holds = |step: &Step| {
            step.result.value == *value
                || step.formula.leaves().any(|literal| literal.value == *value)
        };
        !steps.iter().any(holds) && !problem.magnitudes.contains(value)
    });
    doubt.mark(&["checked", "numbers in no step", count_name(written.len(), 3)]);
    let words: Cues = text.split(|c: char| !c.is_alphabetic()).map(Cues::of).collect();
    let compares = words.has(Cue::Choosing)
        || question.picks_by_size()
        || text.contains(" > ")
        || text.contains(" < ");
    doubt.mark_if(compares, &["checked", "compares"]);
    doubt.mark_if(words.has(Cue::Rounded), &["checked", "rounds"]);

    steps.iter_mut().for_each(|step| step.formula = with_shares(problem, &step.formula));
    let is_result = steps.iter().any(|step| step.result.value == *gold);
    // The last step was not done in the head, so any that is made up for it would fit by chance.
    if !is_result && misread.contains(gold) {
        return Err(Refusal::BadDerivation);
    }
    doubt.mark_if(!is_result, &["checked", "no step gives the answer"]);
    steps.extend(Step::bare(Tree::Leaf(Literal::plain(gold.clone()))));
    let mut candidates =
        binder::bind(&Reader { problem, model: "solution", weights }, &steps, compares);
    candidates.retain(|(candidate, _)| {
        let reaches = |value: Number| gives(problem, &value, gold);
        candidate.program.leaves().count() > 1
            && problem.run(&candidate.program).is_some_and(reaches)
    });
    let (candidates, oddities) = normalised(candidates, weights);
    if gaps::hides_steps(&oddities) {
        return Err(Refusal::BadDerivation);
    }
    oddities.into_iter().for_each(|oddity| doubt.mark(&["checked", oddity]));
    Ok(Proposal { candidates, doubt })
}

/// The readings with scores whose odds add up to 1, and what is unusual in the likeliest.
fn normalised<'w>(
    mut readings: Vec<(Candidate<'w>, Vec<&'static str>)>,
    weights: &'w Weights,
) -> (Vec<Candidate<'w>>, Vec<&'static str>) {
    readings.sort_by(|a, b| b.0.score.total.total_cmp(&a.0.score.total));
    let chances = softmax(readings.iter().map(|(candidate, _)| candidate.score.total));
    let mut oddities = readings.first().map(|(_, oddities)| oddities.clone()).unwrap_or_default();
    oddities.sort_unstable();
    oddities.dedup();
    let candidates = readings.into_iter().zip(chances).map(|((mut candidate, _), chance)| {
        candidate.reading = Some(std::mem::replace(&mut candidate.score, weights.score()));
        if let Tree::Step(Operator::Multiply, ratio, hundred) = &candidate.program
            && **hundred == Program::constant(100)
        {
            candidate.program = (**ratio).clone().percent();
        }
        candidate.score.total = chance.max(f64::MIN_POSITIVE).ln();
        candidate
    });
    (candidates.collect(), oddities)
}

/// Makes one number of "3/4" or "15/100" in a formula, where the story has that share.
fn with_shares(problem: &Problem, formula: &Formula) -> Formula {
    let Tree::Step(operator, left, right) = formula else { return formula.clone() };
    let share = |above: &Literal, below: &Literal| {
        let value = match operator {
            Operator::Divide => above.value.checked_div(&below.value)?,
            Operator::Multiply if below.value == Number::power_of_ten(-2) => {
                above.value.shifted(-2)
            }
            _ => return None,
        };
        let is_stated = |slot: Slot| match problem.mention(slot) {
            mention if mention.kind == Kind::Percent => {
                mention.value == above.value && value.shifted(2) == above.value
            }
            mention => {
                mention.figure_span.is_none()
                    && !value.is_whole()
                    && mention.value == value
                    && above.value <= 9.into()
            }
        };
        problem.slots().any(is_stated).then(|| Tree::Leaf(Literal::plain(value)))
    };
    let joined = match (&**left, &**right) {
        (Tree::Leaf(above), Tree::Leaf(below)) => share(above, below),
        (Tree::Step(Operator::Multiply, factor, last), Tree::Leaf(below)) => match &**last {
            Tree::Leaf(above) => share(above, below)
                .map(|share| with_shares(problem, factor).step(Operator::Multiply, share)),
            _ => None,
        },
        _ => None,
    };
    joined
        .unwrap_or_else(|| with_shares(problem, left).step(*operator, with_shares(problem, right)))
}
