//! Reads the steps of a worked solution: GSM8K's calculator marks, sums done in prose or in LaTeX,
//! and equations in one unknown.

use super::algebra;
use super::formula::{self, Formula, Style};
use super::token::{Literal, Origin, Token, tokens};
use crate::number::Number;
use crate::program::{Operator, Tree};
use crate::text::{Cue, Cues, Stem};

/// How many tokens to each side of an equals sign are read.
const LONGEST_SIDE: usize = 60;

pub(super) struct Step {
    /// For an equation in an unknown, its left side less its right.
    pub(super) formula: Formula,
    /// Its exact value, with the unit that the solution gives it.
    pub(super) result: Literal,
    /// The words of its sentence.
    pub(super) words: Vec<Stem>,
    /// The index of that sentence.
    pub(super) sentence: usize,
}

impl Step {
    pub(super) fn bare(formula: Formula) -> Option<Self> {
        let result = Literal::plain(formula.value()?);
        Some(Self { result, formula, words: Vec::new(), sentence: usize::MAX })
    }

    pub(super) fn is_equation(&self) -> bool {
        self.formula.leaves().any(|literal| literal.origin == Origin::Unknown)
    }
}

pub(super) struct Written {
    /// In order.
    pub(super) steps: Vec<Step>,
    /// Every number that it writes.
    pub(super) numbers: Vec<Number>,
    /// The results of the sums that are false as they are read.
    pub(super) misread: Vec<Number>,
}

pub(super) fn read(solution: &str) -> Written {
    let solution = without_markup(solution);
    let (mut steps, mut numbers, mut misread) = (Vec::<Step>::new(), Vec::new(), Vec::new());
    let unknowns = algebra::unknowns(&solution);
    // While an equation is being rearranged, its lines add nothing.
    let mut solving: Option<Number> = None;
    for (sentence, text) in sentences(&solution).enumerate() {
        let (prose, marks) = without_marks(text);
        let written = tokens(&prose, None);
        let literals: Vec<&Literal> = written.iter().filter_map(literal).collect();
        numbers.extend(literals.iter().map(|literal| literal.value.clone()));
        let found = in_sentence(&prose, marks, &unknowns, &mut misread);
        for (mut formula, value) in found {
            let is_solved =
                steps.iter().any(|step| step.is_equation() && step.result.value == value);
            let is_equation = formula.leaves().any(|literal| literal.origin == Origin::Unknown);
            let is_repeated = steps
                .iter()
                .any(|step| step.result.value == value && same_numbers(&step.formula, &formula));
            if (is_solved && (is_equation || solving.take().is_some()))
                || (is_repeated && is_restated(&steps, &written))
            {
                continue;
            }
            solving = is_equation.then(|| value.clone()).or(solving);
            formula = formula.grafted(&mut |literal| Tree::Leaf(described(literal, &literals)));
            let result = described(&Literal::plain(value), &literals);
            let words = written.iter().filter_map(stem).collect();
            steps.push(Step { formula, result, words, sentence });
        }
    }
    Written { steps, numbers, misread }
}

pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split_inclusive(". "))
}

fn same_numbers(one: &Formula, other: &Formula) -> bool {
    one.leaves().map(|literal| &literal.value).eq(other.leaves().map(|literal| &literal.value))
}

/// Whether a sum that was just done is written once more, rather than done for something else.
fn is_restated(steps: &[Step], written: &[Token]) -> bool {
    let words: Vec<Stem> = written.iter().filter_map(stem).collect();
    steps.last().is_some_and(|last| words.iter().all(|word| last.words.contains(word)))
}

fn literal<'t>(token: &'t Token) -> Option<&'t Literal> {
    if let Token::Number(literal) = token { Some(literal) } else { None }
}

fn stem(token: &Token) -> Option<Stem> {
    let Token::Word(word) = token else { return None };
    let lower = word.to_lowercase();
    (!Cues::of(&lower).has(Cue::Filler)).then(|| Stem::of(&lower))
}

/// `literal` with the units that its sentence gives to numbers of its value.
fn described(literal: &Literal, written: &[&Literal]) -> Literal {
    let mut literal = literal.clone();
    if literal.nouns.is_empty() && !literal.is_money {
        for equal in written.iter().filter(|other| other.value == literal.value) {
            literal.nouns.extend(&equal.nouns);
            literal.is_money |= equal.is_money;
            literal.is_percent |= equal.is_percent;
        }
    }
    literal
}

/// LaTeX, Markdown and operators in words, as plain signs.
pub(super) fn without_markup(text: &str) -> String {
    const SIGNS: [(&str, &str); 29] = [
        ("\\times", "*"),
        ("\\cdot", "*"),
        ("\\div", "/"),
        ("\\approx", "="),
        ("≈", "="),
        ("{,}", ","),
        ("\\left", ""),
        ("\\right", ""),
        ("\\(", " "),
        ("\\)", " "),
        ("\\[", " "),
        ("\\]", " "),
        ("\\$", "$"),
        ("\\%", "%"),
        ("\\,", " "),
        ("^\\circ", " "),
        ("^{\\circ}", " "),
        ("°", " "),
        ("**", ""),
        (" plus ", " + "),
        (" minus ", " - "),
        (" multiplied by ", " * "),
        (" divided by ", " / "),
        (" equals ", " = "),
        (", which is ", " = "),
        (" is ", " = "),
        (" percent ", "% "),
        ("&=", "="),
        ("\\\\", "\n"),
    ];
    let text = SIGNS.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    let (mut plain, mut closers) = (String::new(), Vec::new());
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let command = rest.strip_prefix('\\').and_then(|name| name.split_once('{'));
        let command =
            command.filter(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase()));
        rest = command.map_or(&rest[first.len_utf8()..], |(_, rest)| rest);
        let (opener, closer) = match (command, first) {
            (Some((name, _)), _) if name.ends_with("frac") => ("((", ")/"),
            (Some(_), _) => (" ", " "),
            (_, '{') if plain.ends_with(")/") => ("(", "))"),
            (_, '{') => ("(", ")"),
            (_, '}') => {
                plain.push_str(closers.pop().unwrap_or(" "));
                continue;
            }
            _ => {
                plain.push(first);
                continue;
            }
        };
        plain.push_str(opener);
        closers.push(closer);
    }
    plain
}

/// A sentence's prose, and each calculator mark's formula with its offset there.
fn without_marks(sentence: &str) -> (String, Vec<(usize, Formula)>) {
    let mut parts = sentence.split("<<");
    let (mut prose, mut marks) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for part in parts {
        let (mark, rest) = part.split_once(">>").unwrap_or(("", part));
        let formula = mark.split('=').next().and_then(|left| formula::read(left, Style::default()));
        // "15 + 12 = <<27=27>>" marks the result alone.
        marks.extend(
            formula
                .filter(|formula| formula.leaves().count() > 1)
                .map(|formula| (prose.len(), formula)),
        );
        prose.push_str(rest);
    }
    (prose, marks)
}

/// The marks, and the true equations that no mark repeats, each with its value.
fn in_sentence(
    prose: &str,
    marks: Vec<(usize, Formula)>,
    unknowns: &[String],
    misread: &mut Vec<Number>,
) -> Vec<(Formula, Number)> {
    let valued = |(at, formula): (usize, Formula)| Some((at, formula.value()?, formula));
    let mut marks: Vec<_> = marks.into_iter().filter_map(valued).collect();
    let (mut found, mut at) = (Vec::<(usize, Number, Formula)>::new(), 0);
    let sides: Vec<&str> = prose.split('=').collect();
    let mut chained: Option<Number> = None;
    for pair in sides.windows(2) {
        at += pair[0].len() + 1;
        let [left, right] = [pair[0], pair[1]].map(|side| signs(tokens(side, None)));
        let step = true_equation(&left, &right).or_else(|| {
            let sides = |letter| [pair[0], pair[1]].map(|side| signs(tokens(side, Some(letter))));
            unknowns.iter().find_map(|letter| algebra::equation(&sides(letter)))
        });
        if step.is_none() && endings(&left).any(|sum| sum.leaves().count() > 1) {
            misread.extend(beginnings(&right).find_map(|result| result.value()));
        }
        // In "4 * 6 + 1 = 24 + 1 = 25" the first form says the most.
        let continues = step.as_ref().map(|(_, value)| value) == chained.as_ref();
        chained = step.as_ref().map(|(_, value)| value.clone());
        let Some((formula, value)) = step.filter(|_| !continues) else { continue };
        if let Some(mark) =
            marks.iter().position(|(offset, marked, _)| *marked == value && *offset >= at)
        {
            marks.remove(mark);
        }
        found.push((at, value, formula));
    }
    found.extend(marks);
    found.sort_by_key(|(at, ..)| *at);
    found.into_iter().map(|(_, value, formula)| (formula, value)).collect()
}

/// The tokens that may belong to a formula, without units: "$5/week * 3 weeks" is 5 * 3.
pub(super) fn signs(all: Vec<Token>) -> Vec<Token> {
    let mut kept: Vec<Token> = Vec::new();
    for (at, token) in all.iter().enumerate() {
        let (before, next) = (&all[..at], all.get(at + 1));
        let is_word = |token: Option<&Token>| matches!(token, Some(Token::Word(_)));
        let is_share = || match before {
            [.., Token::Number(share)] if share.is_percent || share.value < Number::ONE => true,
            _ => matches!(before, [.., Token::Operator(Operator::Divide), Token::Number(_)]),
        };
        let opens_number = matches!(next, Some(Token::Number(_) | Token::Open));
        match token {
            Token::Word(word)
                if opens_number && (*word == "times" || (*word == "of" && is_share())) =>
            {
                kept.push(Token::Operator(Operator::Multiply));
            }
            Token::Word(_) => {}
            Token::Operator(Operator::Divide) if is_word(next) => {}
            Token::Operator(Operator::Subtract) if is_word(next) && is_word(before.last()) => {}
            // A remark in brackets leaves nothing between them.
            Token::Close if kept.last() == Some(&Token::Open) => drop(kept.pop()),
            Token::Close if matches!(next, Some(Token::Number(_))) => {
                kept.extend([Token::Close, Token::Operator(Operator::Multiply)])
            }
            _ => kept.push(token.clone()),
        }
    }
    kept
}

/// The formulas that end a side, and those that begin one, the longest first.
pub(super) fn endings(side: &[Token]) -> impl Iterator<Item = Formula> {
    let starts = side.len().saturating_sub(LONGEST_SIDE)..side.len();
    starts.filter_map(|start| formula::parse(&side[start..], Style::default()))
}

pub(super) fn beginnings(side: &[Token]) -> impl Iterator<Item = Formula> {
    let ends = (1..=side.len().min(LONGEST_SIDE)).rev();
    ends.filter_map(|end| formula::parse(&side[..end], Style::default()))
}

fn true_equation(left: &[Token], right: &[Token]) -> Option<(Formula, Number)> {
    let results: Vec<Number> =
        beginnings(right).filter_map(|result| result.value()).take(3).collect();
    let is_result = |value: &Number| {
        let is_rounded = |result: &Number| {
            result.decimals().is_some_and(|places| places > 0 && value.rounded(places) == *result)
        };
        results
            .iter()
            .any(|result| value == result || value.shifted(-2) == *result || is_rounded(result))
    };
    let mut steps = endings(left).filter(|step| step.leaves().count() > 1);
    steps.find_map(|step| step.value().filter(is_result).map(|value| (step, value)))
}
