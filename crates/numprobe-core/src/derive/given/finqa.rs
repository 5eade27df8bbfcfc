//! Reads FinQA's programs: `subtract(153.7, 139.9), divide(#0, 139.9)`.

use super::formula::{self, Formula, Literal, MOST_TOKENS, Reading};
use crate::derive::program::{Operator, Tree};
use crate::derive::text::Text;
use crate::number::Number;

/// What a program's last step yields.
pub(super) enum Outcome {
    Value(Formula),
    /// Whether the first is greater than the second.
    Greater(Formula, Formula),
    /// The largest or smallest of a row, and the whole row.
    Extreme(Formula, Vec<Formula>),
}

pub(super) fn read(program: &str, passage: &Text) -> Option<Outcome> {
    let mut results: Vec<Formula> = Vec::new();
    let mut steps = program.trim().strip_suffix(')')?.split("), ").peekable();
    // A row's label may hold "), " itself.
    let mut whole_step = String::new();
    while let Some(part) = steps.next() {
        whole_step.push_str(part);
        if whole_step.starts_with("table_") && !whole_step.ends_with("none") {
            whole_step.push_str("), ");
            continue;
        }
        let outcome = step(&std::mem::take(&mut whole_step), &results, passage)?;
        match outcome {
            _ if steps.peek().is_none() => return Some(outcome),
            Outcome::Value(value) if value.parts().len() <= MOST_TOKENS => results.push(value),
            _ => return None,
        }
    }
    None
}

fn step(text: &str, results: &[Formula], passage: &Text) -> Option<Outcome> {
    let (name, arguments) = text.split_once('(')?;
    let (first, second) = arguments.rsplit_once(", ").or_else(|| arguments.rsplit_once(','))?;
    if let Some(aggregate) = name.strip_prefix("table_") {
        return over_row(aggregate, row(passage, first)?);
    }
    let (first, second) = (argument(first, results)?, argument(second, results)?);
    let operator = match name {
        "add" => Operator::Add,
        "subtract" => Operator::Subtract,
        "multiply" => Operator::Multiply,
        "divide" => Operator::Divide,
        "greater" => return Some(Outcome::Greater(first, second)),
        _ => return None,
    };
    Some(Outcome::Value(first.step(operator, second)))
}

fn argument(text: &str, results: &[Formula]) -> Option<Formula> {
    if let Some(step) = text.trim().strip_prefix('#') {
        return results.get(step.parse::<usize>().ok()?).cloned();
    }
    match text.trim().strip_prefix("const_") {
        Some(name) => Some(
            constant(name.trim_start_matches('m').parse().ok()?).negated_if(name.starts_with('m')),
        ),
        None => formula::read(text, Reading::default()),
    }
}

fn constant(value: Number) -> Formula {
    Tree::Leaf(Literal { is_constant: true, ..Literal::plain(value) })
}

fn over_row(aggregate: &str, row: Vec<Formula>) -> Option<Outcome> {
    let sum = || Tree::sum(row.iter().cloned());
    let extreme = match aggregate {
        "sum" => return sum().map(Outcome::Value),
        "average" => {
            let count = constant(Number::from(row.len() as i64));
            return Some(Outcome::Value(sum()?.step(Operator::Divide, count)));
        }
        "max" => row.iter().max_by_key(|cell| cell.value()),
        "min" => row.iter().min_by_key(|cell| cell.value()),
        _ => None,
    };
    Some(Outcome::Extreme(extreme?.clone(), row))
}

/// The cells of the last row with this label, each without what it adds in brackets.
fn row(passage: &Text, label: &str) -> Option<Vec<Formula>> {
    let mut rows = passage.source.lines().rev().map(|line| line.split(['|', '\t']).map(str::trim));
    let cells = rows.find_map(|mut cells| (cells.next()? == label.trim()).then_some(cells))?;
    let read = |cell: &str| formula::read(cell.split('(').next()?, Reading::default());
    cells.take(MOST_TOKENS).map(read).collect()
}
