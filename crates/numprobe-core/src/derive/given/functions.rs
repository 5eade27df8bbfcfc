//! Derivations written as functions: `round(average(4, 7, 9), 2)`, `argmax(Ann: 30 - 4, Bo: 12)`.

use super::binder::Binder;
use super::formula::{self, Formula, MOST_TOKENS, Reading};
use super::{Given, gives, operation};
use crate::calendar::Date;
use crate::data::Answer;
use crate::derive::program::{Guard, Operator, Program, Tree};
use crate::derive::scene::Scene;
use crate::derive::{number_answer, spans};
use crate::number::{MAX_DIGITS, Number};
use crate::perturb::{Operation, Refusal};

const READING: Reading = Reading { percent_as_points: true, brackets_negate: false };

enum Expression {
    Formula(Formula),
    /// A count of days, months or years, and the dates that it comes from.
    Calendar(i64, Vec<Date>),
    Average(Vec<Self>),
    Extreme(End, Vec<Self>),
}

#[derive(Clone, Copy)]
enum End {
    Largest,
    Smallest,
}

/// `None` unless `text` is one call of a known function, with an answer of the sort that it gives.
pub(super) fn bind(
    scene: &mut Scene,
    text: &str,
    answer: &Answer,
) -> Option<Result<Given, Refusal>> {
    let (name, arguments) = call(text)?;
    // This also bounds the depth of the calls.
    if formula::tokens(text, READING).len() > MOST_TOKENS {
        return None;
    }
    let (expression, places) = match (name, &arguments[..]) {
        ("argmax" | "argmin", _) => {
            let end = if name == "argmax" { End::Largest } else { End::Smallest };
            let options = arguments.into_iter().map(labelled).collect::<Option<_>>()?;
            return Some(choice(scene, end, options, answer));
        }
        ("round", [inner, places]) => {
            let places = places.parse().ok().filter(|places| *places as usize <= MAX_DIGITS)?;
            (expression(inner)?, Some(places))
        }
        _ => (function(name, &arguments)?, None),
    };
    Some(value(scene, &expression, places, &number_answer(answer)?))
}

/// A function's name and its arguments, which a comma and a space divide: *1,250* is one.
fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    let (name, inside) = text.trim().strip_suffix(')')?.split_once('(')?;
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let (mut arguments, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0_usize, false);
    for (at, c) in inside.char_indices() {
        match c {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 && inside[at..].starts_with(", ") => {
                arguments.push(inside[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    arguments.push(inside[start..].trim());
    Some((name, arguments))
}

fn labelled(argument: &str) -> Option<(&str, Expression)> {
    let (label, value) = argument.rsplit_once(':')?;
    Some((label.trim().trim_matches('"'), expression(value)?))
}

fn expression(text: &str) -> Option<Expression> {
    match call(text) {
        Some((name, arguments)) => function(name, &arguments),
        None => formula::read(text, READING).map(Expression::Formula),
    }
}

fn function(name: &str, arguments: &[&str]) -> Option<Expression> {
    // "max(3,400)" may have been meant as two numbers.
    let several = || {
        let all = arguments.iter().map(|argument| expression(argument));
        all.collect::<Option<Vec<_>>>().filter(|all| all.len() > 1)
    };
    let between = |count: fn(Date) -> i64| {
        let [from, to] = arguments else { return None };
        let (from, to) = (date(from)?, date(to)?);
        Some(Expression::Calendar(count(to) - count(from), vec![from, to]))
    };
    match name {
        "average" => several().map(Expression::Average),
        "max" => Some(Expression::Extreme(End::Largest, several()?)),
        "min" => Some(Expression::Extreme(End::Smallest, several()?)),
        "date" => {
            date_of(arguments).map(|date| Expression::Calendar(date.day_number(), vec![date]))
        }
        "days" => between(Date::day_number),
        "months" => between(Date::month_number),
        "years" => between(|date| date.year),
        _ => None,
    }
}

fn date(text: &str) -> Option<Date> {
    call(text).filter(|(name, _)| *name == "date").and_then(|(_, parts)| date_of(&parts))
}

fn date_of(parts: &[&str]) -> Option<Date> {
    let [year, month, day] = parts else { return None };
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
}

fn value(
    scene: &mut Scene,
    expression: &Expression,
    places: Option<u32>,
    gold: &Number,
) -> Result<Given, Refusal> {
    let mut conditions = Conditions::default();
    let (program, value) = conditions.bind(scene, expression)?;
    if !places.map_or_else(|| gives(scene, &value, gold), |places| value.rounded(places) == *gold) {
        return Err(Refusal::BadDerivation);
    }
    let operation = match expression {
        Expression::Calendar(..) => Operation::Independent,
        Expression::Extreme(..) => Operation::Extreme,
        Expression::Formula(_) | Expression::Average(_) => operation(&program),
    };
    Ok(Given { program: Some(program), places, ..conditions.into_given(operation) })
}

fn choice(
    scene: &mut Scene,
    end: End,
    options: Vec<(&str, Expression)>,
    answer: &Answer,
) -> Result<Given, Refusal> {
    let (labels, expressions): (Vec<_>, Vec<_>) = options.into_iter().unzip();
    let mut conditions = Conditions::default();
    let bound = conditions.bind_all(scene, &expressions)?;
    let winner = conditions.pick(end, &bound)?;
    let is_tied = bound.iter().filter(|(_, value)| *value == bound[winner].1).count() > 1;
    if is_tied || labels[winner].to_lowercase() != answer.spans().join("; ").trim().to_lowercase() {
        return Err(Refusal::BadDerivation);
    }
    // The answer is not rewritten, so the text must go on saying "the 40-yard pass".
    pin_values(scene, spans::numbers_in(labels[winner]).iter().map(|number| number.value.abs()));
    Ok(conditions.into_given(Operation::Comparison))
}

fn pin_values(scene: &mut Scene, values: impl Iterator<Item = Number>) {
    let values: Vec<Number> = values.collect();
    scene.pin_where(|scene, slot| values.contains(&scene.mention(slot).value.abs()));
}

/// A program with its value on the original numbers.
type Bound = (Program, Number);

/// What must hold for each pick among several values to stand.
#[derive(Default)]
struct Conditions {
    compared: Vec<Vec<Program>>,
    sense: Vec<Guard>,
}

impl Conditions {
    fn bind(&mut self, scene: &mut Scene, expression: &Expression) -> Result<Bound, Refusal> {
        let program = match expression {
            Expression::Formula(formula) => Binder::new(scene).bind(formula)?,
            Expression::Calendar(count, dates) => {
                // Whatever the tagger took them for, the parts of a date stay.
                let parts = dates.iter().flat_map(|date| [date.year, date.month, date.day]);
                pin_values(scene, parts.map(Number::from));
                Program::constant(*count)
            }
            Expression::Average(terms) => {
                let programs = self.bind_all(scene, terms)?.into_iter().map(|(term, _)| term);
                let sum = Tree::sum(programs).ok_or(Refusal::BadDerivation)?;
                sum.step(Operator::Divide, Program::constant(terms.len() as i64))
            }
            Expression::Extreme(end, candidates) => {
                let mut bound = self.bind_all(scene, candidates)?;
                return Ok(bound.swap_remove(self.pick(*end, &bound)?));
            }
        };
        let value = scene.run(&program).ok_or(Refusal::BadDerivation)?;
        Ok((program, value))
    }

    fn bind_all(&mut self, scene: &mut Scene, all: &[Expression]) -> Result<Vec<Bound>, Refusal> {
        all.iter().map(|expression| self.bind(scene, expression)).collect()
    }

    /// The index of the winner. It must stay ahead of each other one; those may change places.
    fn pick(&mut self, end: End, candidates: &[Bound]) -> Result<usize, Refusal> {
        let value = |at: &usize| &candidates[*at].1;
        let winner = match end {
            End::Largest => (0..candidates.len()).max_by_key(value),
            End::Smallest => (0..candidates.len()).min_by_key(value),
        };
        let winner = winner.ok_or(Refusal::BadDerivation)?;
        for (at, (program, value)) in candidates.iter().enumerate() {
            if at != winner {
                self.compared.push(vec![candidates[winner].0.clone(), program.clone()]);
            }
            if *value > Number::ZERO {
                self.sense.push(Guard::Order(vec![Program::constant(0), program.clone()]));
            }
        }
        Ok(winner)
    }

    fn into_given(self, operation: Operation) -> Given {
        Given { compared: self.compared, sense: self.sense, ..Given::new(None, operation) }
    }
}
