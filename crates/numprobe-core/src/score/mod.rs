//! Scores replies: DROP's official metric, and exact values.

use crate::data::{Answer, Rounding};
use crate::form::Form;
use crate::number::Number;

/// How a model's reply fares under both metrics.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// The official EM of the answer taken out of the reply, 0 or 1.
    pub em: f64,
    /// Its official F1, from 0 to 1.
    pub f1: f64,
    pub exact: bool,
    /// No answer could be taken out of the reply.
    pub unreadable: bool,
    /// The number that the reply gives, where the gold is a number.
    pub value: Option<Number>,
    /// The reply wrote its number in plain digits, not in the form that the model was shown.
    pub plain_digits: bool,
}

/// Decodes `reply` (one text, or a list of spans) from `form` and scores it against `answers`.
pub fn judge(
    _reply: &[String],
    _form: Form,
    _answers: &[Answer],
    _rounding: Option<&Rounding>,
) -> Judgement {
    todo!()
}
