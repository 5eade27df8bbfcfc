//! Tables with one row on each line: tells each number what its row and column hold.

use std::ops::Range;

use super::token::{Token, Tokens};
use super::traits::*;

struct Cell {
    row: usize,
    column: usize,
    tokens: Range<usize>,
    /// The index of its number, if it has no words.
    number: Option<usize>,
}

/// What a row or column holds.
#[derive(Clone, Copy, Default)]
struct Line {
    /// The `AMONG_` traits that its heading or the signs in its cells point to.
    traits: Traits,
    years: usize,
    amounts: usize,
}

pub(super) fn mark(tokens: &mut Tokens) {
    let mut at = 0;
    while let Some(offset) = tokens.list.iter().skip(at).position(|token| token.is(IN_ROW)) {
        let cells = cells(tokens, at + offset);
        at = cells.last().map_or(at + offset, |cell| cell.tokens.end) + 1;
        mark_table(tokens, &cells);
    }
}

/// The cells of the table that opens at `start`.
fn cells(tokens: &Tokens, mut start: usize) -> Vec<Cell> {
    let (mut cells, mut row, mut column) = (Vec::new(), 0, 0);
    for end in start.. {
        let token = tokens.at(end);
        if token.mark == '|' || token.is(BREAK) {
            cells.push(Cell {
                row,
                column,
                tokens: start..end,
                number: lone_number(tokens, start..end),
            });
            (row, column) = if token.is(BREAK) { (row + 1, 0) } else { (row, column + 1) };
            start = end + 1;
        }
        if token.is(BREAK) && !tokens.at(end + 1).is(IN_ROW) {
            break;
        }
    }
    cells
}

fn lone_number(tokens: &Tokens, cell: Range<usize>) -> Option<usize> {
    let is_text = |token: &Token| token.is(WORD) && !token.is(CURRENCY | PERCENT_SIGN);
    let number = cell.clone().find(|&at| tokens.at(at).is(NUMBER))?;
    // A note in brackets may follow.
    let end = (number..cell.end).find(|&at| tokens.at(at).mark == '(').unwrap_or(cell.end);
    (cell.start..end)
        .all(|at| at == number || !is_text(tokens.at(at)) && !tokens.at(at).is(NUMBER))
        .then_some(number)
}

fn mark_table(tokens: &mut Tokens, cells: &[Cell]) {
    let is_data = |cell: &&Cell| {
        cell.number.is_some_and(|at| {
            if cell.column == 0 { cell.row > 0 } else { !tokens.at(at).is(RECENT) }
        })
    };
    let heading_rows = cells.iter().find(is_data).map_or(1, |cell| cell.row);
    let mut rows = vec![Line::default(); cells.last().map_or(0, |cell| cell.row + 1)];
    let mut columns =
        vec![Line::default(); cells.iter().map(|cell| cell.column + 1).max().unwrap_or(0)];
    let mut has_commas = false;
    for cell in cells {
        let (row, column) = (&mut rows[cell.row], &mut columns[cell.column]);
        match cell.number {
            Some(at) if cell.row >= heading_rows && cell.column > 0 => {
                has_commas |= tokens.at(at).is(GROUPED);
                row.count(tokens, cell, at);
                column.count(tokens, cell, at);
            }
            _ if cell.row < heading_rows => column.traits |= heading(tokens, cell),
            _ if cell.column == 0 => row.traits |= heading(tokens, cell),
            _ => {}
        }
    }
    for cell in cells {
        let Some(at) = cell.number else { continue };
        let (row, column) = (rows[cell.row], columns[cell.column]);
        let is_heading = cell.row < heading_rows || cell.column == 0;
        let is_year = is_heading || has_commas || row.holds_years(2) || column.holds_years(1);
        tokens.list[at].traits |= ALONE | if is_year { AMONG_YEARS } else { 0 };
        if !is_heading {
            tokens.list[at].traits |= among(row, column, columns[0]);
        }
    }
}

/// The heading over the labels speaks for all columns that say nothing else.
fn among(row: Line, column: Line, corner: Line) -> Traits {
    let has_sums = column.traits & AMONG_MONEY != 0;
    let of_column = if has_sums { AMONG_MONEY } else { column.traits };
    let of_corner = if corner.traits & AMONG_MONEY != 0 { AMONG_MONEY } else { corner.traits };
    let of_row = if row.traits & AMONG_MONEY != 0 && column.traits != 0 { 0 } else { row.traits };
    [of_row, of_column, of_corner].into_iter().find(|&traits| traits != 0).unwrap_or(0)
}

impl Line {
    fn count(&mut self, tokens: &Tokens, cell: &Cell, number: usize) {
        let has = |traits| cell.tokens.clone().any(|at| tokens.at(at).is(traits));
        if has(CURRENCY) {
            self.traits |= AMONG_MONEY;
        }
        if tokens.at(number).is(RECENT) && !has(CURRENCY) {
            self.years += 1;
        } else {
            self.amounts += 1;
        }
    }

    fn holds_years(self, at_least: usize) -> bool {
        self.years >= at_least && self.amounts == 0
    }
}

/// What the words of a heading say of the numbers under or beside it.
fn heading(tokens: &Tokens, cell: &Cell) -> Traits {
    let says = |at: usize| {
        let token = tokens.at(at);
        let is_period = tokens.says(at, &["years", "months", "weeks", "days"]);
        let ends_heading = at + 1 == cell.tokens.end || tokens.at(at + 1).mark == ')';
        match () {
            // *5% notes* and *less than 3 years* name the row or column, not its unit.
            _ if tokens.before(at, 1).is(NUMBER) || tokens.before(at, 1).mark == '-' => 0,
            _ if token.is(PERCENT_SIGN) || tokens.says(at, &["percentages"]) => AMONG_PERCENTS,
            _ if token.is(CURRENCY) => AMONG_MONEY,
            _ if is_period
                && ends_heading
                && (at == cell.tokens.start
                    || tokens.before(at, 1).mark == '('
                    || tokens.says(at - 1, &["in"])) =>
            {
                AMONG_DURATIONS
            }
            _ => 0,
        }
    };
    cell.tokens.clone().fold(0, |traits, at| traits | says(at))
}
