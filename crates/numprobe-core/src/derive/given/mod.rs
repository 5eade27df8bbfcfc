//! A dataset's own derivation, bound to the mentions and checked against the gold answer.

mod binder;
mod finqa;
mod formula;
mod functions;
mod solution;

use self::binder::{Binder, Solution};
use self::finqa::Outcome;
use self::formula::{Formula, Reading};
use super::number_answer;
use super::program::{Guard, Operator, Program, Slot, Term, Tree};
use super::scene::{Genre, Scene};
use super::text::Cue;
use crate::data::Answer;
use crate::number::Number;
use crate::perturb::{Operation, Refusal};

/// What a derivation says of the answer.
pub(super) struct Given {
    /// `None` where the answer is a word that a comparison decides.
    pub(super) program: Option<Program>,
    /// The places to which it says that the answer is rounded.
    pub(super) places: Option<u32>,
    /// Lists of values, the order within each of which decides the answer.
    pub(super) compared: Vec<Vec<Program>>,
    pub(super) sense: Vec<Guard>,
    pub(super) operation: Operation,
}

impl Given {
    fn new(program: Option<Program>, operation: Operation) -> Self {
        Self { program, places: None, compared: Vec::new(), sense: Vec::new(), operation }
    }

    fn computed_by(program: Program) -> Self {
        let operation = operation(&program);
        Self::new(Some(program), operation)
    }
}

/// `None` for a derivation that is no arithmetic, such as a list of names: the search takes over.
pub(super) fn bind(
    scene: &mut Scene,
    text: &str,
    answer: &Answer,
) -> Option<Result<Given, Refusal>> {
    if let Some(given) = functions::bind(scene, text, answer) {
        return Some(given);
    }
    let gold = number_answer(answer);
    let has_steps = text.contains("<<") || text.matches('=').count() > 1;
    if has_steps || (text.contains("####") && text.contains('\n')) {
        return Some(solution(scene, text, &gold?));
    }
    let (formula, rivals) = match finqa::read(text, scene.passage) {
        Some(Outcome::Greater(left, right)) => return Some(comparison(scene, &[left, right])),
        Some(Outcome::Extreme(formula, row)) => (vec![formula], row),
        Some(Outcome::Value(formula)) => (vec![formula], Vec::new()),
        None => (readings(text), Vec::new()),
    };
    let gold = gold.filter(|_| !formula.is_empty())?;
    Some(value(scene, &formula, &rivals, &gold))
}

fn readings(text: &str) -> Vec<Formula> {
    let text = text.split('=').next().unwrap_or(text);
    let ways = [(true, false), (false, false), (true, true), (false, true)];
    let ways = ways
        .map(|(percent_as_points, brackets_negate)| Reading { percent_as_points, brackets_negate });
    ways.into_iter().filter_map(|reading| formula::read(text, reading)).collect()
}

fn gives(scene: &Scene, value: &Number, gold: &Number) -> bool {
    let places = gold.decimals().unwrap_or(0);
    // In a story, 110 people on buses of 40 need 3 buses by rounding up, not to the nearest.
    let may_round = places > 0
        || scene.genre != Genre::Story
        || [Cue::Rounded, Cue::Percent, Cue::Average].into_iter().any(|cue| scene.says(cue));
    value == gold || (may_round && !gold.is_zero() && value.rounded(places) == *gold)
}

fn value(
    scene: &mut Scene,
    readings: &[Formula],
    rivals: &[Formula],
    gold: &Number,
) -> Result<Given, Refusal> {
    // The answer may be in percent, or in thousands where the formula has scale words.
    let ways = [0, 2, -3, -6, -9]
        .into_iter()
        .flat_map(|shift| readings.iter().map(move |formula| (formula, shift)));
    let mut right = ways.filter(|(formula, shift)| {
        formula.value().is_some_and(|value| gives(scene, &value.shifted(*shift), gold))
    });
    let (formula, shift) = right.next().ok_or(Refusal::BadDerivation)?;
    let program = match (Binder::new(scene).bind(formula)?, shift) {
        (Tree::Step(Operator::Multiply, ratio, hundred), 0)
            if *hundred == Program::constant(100) =>
        {
            ratio.percent()
        }
        (program, 0) => program,
        (program, 2) => program.percent(),
        (program, _) => {
            program.step(Operator::Divide, Program::constant(Number::power_of_ten(-shift)))
        }
    };
    Ok(match rivals {
        [] => Given::computed_by(program),
        _ => Given {
            operation: Operation::Extreme,
            program: Some(program),
            ..comparison(scene, rivals)?
        },
    })
}

fn comparison(scene: &mut Scene, compared: &[Formula]) -> Result<Given, Refusal> {
    let mut binder = Binder::new(scene);
    let programs = compared.iter().map(|formula| binder.bind(formula)).collect::<Result<_, _>>()?;
    Ok(Given { compared: vec![programs], ..Given::new(None, Operation::Comparison) })
}

fn solution(scene: &mut Scene, text: &str, gold: &Number) -> Result<Given, Refusal> {
    let steps = solution::steps(text).ok_or(Refusal::BadDerivation)?;
    let last = steps.iter().rposition(|step| step.value().as_ref() == Some(gold));
    let last = last.ok_or(Refusal::BadDerivation)?;
    let Solution { steps, unused } = Binder::new(scene).bind_solution(&steps, last)?;
    let program = steps[last].program.clone();
    // A number that is never used may be a limit or a total: "orders over $50 ship free".
    let is_limit =
        |slot: &Slot| scene.mention(*slot).kind.is_movable() && !scene.is_small_count(*slot);
    let against = |slot| {
        steps
            .iter()
            .map(move |step| Guard::Order(vec![Program::operand(slot, 0), step.program.clone()]))
    };
    let sense = unused.into_iter().filter(is_limit).flat_map(against).collect();
    Ok(Given { sense, ..Given::computed_by(program) })
}

fn operation(program: &Program) -> Operation {
    let is_number = |tree: &Program| tree.leaves().count() == 1;
    match program {
        Tree::Leaf(_) => Operation::Copy,
        Tree::Negated(inner) | Tree::Percent(inner) => operation(inner),
        Tree::Step(Operator::Add, ..) if program.terms() == program.leaves().count() => {
            Operation::Sum
        }
        Tree::Step(operator, left, right) if is_number(left) && is_number(right) => {
            match operator {
                Operator::Add => Operation::Sum,
                Operator::Subtract => Operation::Difference,
                Operator::Multiply => Operation::Product,
                Operator::Divide => Operation::Ratio,
            }
        }
        Tree::Step(Operator::Divide, left, right) => match (&**left, &**right) {
            (sum, Tree::Leaf(Term::Constant(count)))
                if count.to_i64() == Some(sum.terms() as i64) =>
            {
                Operation::Average
            }
            (Tree::Step(Operator::Subtract, new, old), base)
                if is_number(new) && **old == *base =>
            {
                Operation::PercentChange
            }
            _ => Operation::SeveralSteps,
        },
        Tree::Step(..) => Operation::SeveralSteps,
    }
}
