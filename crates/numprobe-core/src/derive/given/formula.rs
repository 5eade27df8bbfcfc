//! Reads arithmetic as datasets and people write it: `($1,250 - 980) / 980`, `3 x [4 + 5]`.

use crate::derive::program::{Operator, Tree};
use crate::number::Number;

/// Longer formulas are refused, which also bounds the depth of their trees.
pub(super) const MOST_TOKENS: usize = 400;

/// A number in a formula.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Literal {
    /// Never negative.
    pub(super) value: Number,
    /// Written with a percent sign.
    pub(super) is_percent: bool,
    /// The dataset marks it as not coming from the text.
    pub(super) is_constant: bool,
}

pub(super) type Formula = Tree<Literal>;

#[derive(Clone, PartialEq)]
pub(super) enum Token {
    Number(Literal),
    Operator(Operator),
    Open,
    Close,
    /// A word or a sign that has no place in a formula.
    Other,
}

/// The ways in which a formula can be meant.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    /// 5% is 5, not 0.05.
    pub(super) percent_as_points: bool,
    /// (13) is −13, as in accounts.
    pub(super) brackets_negate: bool,
}

impl Literal {
    pub(super) fn plain(value: Number) -> Self {
        Self { value, is_percent: false, is_constant: false }
    }
}

impl Formula {
    pub(super) fn value(&self) -> Option<Number> {
        self.evaluate(&|literal| literal.value.clone())
    }
}

pub(super) fn read(text: &str, reading: Reading) -> Option<Formula> {
    parse(&tokens(text, reading), reading)
}

pub(super) fn tokens(text: &str, reading: Reading) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '$' | '€' | '£' | '¥' => {}
            '+' => tokens.push(Token::Operator(Operator::Add)),
            '-' | '−' | '–' => tokens.push(Token::Operator(Operator::Subtract)),
            '*' | '×' => tokens.push(Token::Operator(Operator::Multiply)),
            '/' | '÷' => tokens.push(Token::Operator(Operator::Divide)),
            '(' | '[' => tokens.push(Token::Open),
            ')' | ']' => tokens.push(Token::Close),
            '%' => match tokens.last_mut() {
                Some(Token::Number(literal)) => {
                    literal.is_percent = true;
                    literal.value =
                        literal.value.shifted(if reading.percent_as_points { 0 } else { -2 });
                }
                _ => tokens.push(Token::Other),
            },
            _ if first.is_alphabetic() => {
                length = rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len());
                let scale = ["thousand", "million", "billion"]
                    .iter()
                    .position(|word| *word == &rest[..length]);
                match (tokens.last_mut(), scale, &rest[..length]) {
                    (Some(Token::Number(literal)), Some(at), _) => {
                        literal.value = literal.value.shifted(3 * (at as i32 + 1));
                    }
                    (_, _, "x" | "X") => tokens.push(Token::Operator(Operator::Multiply)),
                    _ => tokens.push(Token::Other),
                }
            }
            _ => {
                let digits = &rest[..numeral_length(rest)];
                length = length.max(digits.len());
                let value = digits.replace(',', "").parse();
                tokens
                    .push(value.map_or(Token::Other, |value| Token::Number(Literal::plain(value))));
            }
        }
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Digits, with each comma and point that a digit follows.
fn numeral_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |at: &usize| {
        let joins = bytes[*at] == b'.' || (bytes[*at] == b',' && *at > 0);
        bytes[*at].is_ascii_digit() || (joins && bytes.get(at + 1).is_some_and(u8::is_ascii_digit))
    };
    (0..bytes.len()).take_while(belongs).count()
}

pub(super) fn parse(tokens: &[Token], reading: Reading) -> Option<Formula> {
    let mut parser = Parser { rest: tokens, reading };
    let formula = (tokens.len() <= MOST_TOKENS).then(|| parser.sum())??;
    parser.rest.is_empty().then_some(formula)
}

struct Parser<'a> {
    rest: &'a [Token],
    reading: Reading,
}

impl Parser<'_> {
    fn sum(&mut self) -> Option<Formula> {
        let mut sum = self.product()?;
        while let [Token::Operator(sign @ (Operator::Add | Operator::Subtract)), rest @ ..] =
            self.rest
        {
            self.rest = rest;
            sum = sum.step(*sign, self.product()?);
        }
        Some(sum)
    }

    fn product(&mut self) -> Option<Formula> {
        let mut product = self.factor()?;
        loop {
            let operator = match self.rest {
                [
                    Token::Operator(operator @ (Operator::Multiply | Operator::Divide)),
                    rest @ ..,
                ] => {
                    self.rest = rest;
                    *operator
                }
                [Token::Open, ..] => Operator::Multiply,
                _ => return Some(product),
            };
            product = product.step(operator, self.factor()?);
        }
    }

    fn factor(&mut self) -> Option<Formula> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        match first {
            Token::Number(literal) => Some(Tree::Leaf(literal.clone())),
            Token::Operator(Operator::Add) => self.factor(),
            Token::Operator(Operator::Subtract) => Some(self.factor()?.negated_if(true)),
            Token::Open => {
                let inner = self.sum()?;
                self.rest = self.rest.strip_prefix(&[Token::Close])?;
                let negates = self.reading.brackets_negate && matches!(inner, Tree::Leaf(_));
                Some(inner.negated_if(negates))
            }
            _ => None,
        }
    }
}
