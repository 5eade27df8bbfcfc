//! A line of `outcomes.jsonl.gz`: one item, and how the model fared on each version of it.

use numprobe_core::data::AnswerType;
use numprobe_core::form::Form;
use numprobe_core::number::Number;
use numprobe_core::perturb::{Edit, Effect, Operation, Perturbation, Refusal};
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) format: u32,
    pub(crate) id: String,
    pub(crate) group: String,
    pub(crate) passage: String,
    pub(crate) question: String,
    /// The accepted answers, the main one first, each as its spans.
    pub(crate) answers: Vec<Vec<String>>,
    #[serde(rename = "type")]
    pub(crate) answer_type: AnswerType,
    /// The original against all its answers, for each of the run's forms in order.
    pub(crate) original: Vec<Attempt>,
    /// For each of the run's perturbations in order, and each of its seeds.
    pub(crate) draws: Vec<Draw>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draw {
    pub(crate) perturbation: Perturbation,
    pub(crate) seed: u64,
    pub(crate) outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Refused(Refusal),
    Kept(Kept),
}

/// A perturbed item. Its text is the record's with the edits applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    #[serde(serialize_with = "as_rows")]
    pub(crate) edits: Vec<Edit>,
    pub(crate) answers: Vec<Vec<String>>,
    /// The original's answers, less the alternatives that could not be carried over.
    pub(crate) original_answers: Vec<Vec<String>>,
    /// The original's main answer is no longer right.
    pub(crate) gold_changed: bool,
    pub(crate) effect: Option<Effect>,
    pub(crate) derivation: Option<String>,
    pub(crate) operation: Option<Operation>,
    /// The digits before the point in the longest operand, before and after.
    pub(crate) operand_digits: Option<(u32, u32)>,
    /// For each of the run's forms in order.
    pub(crate) pairs: Vec<Pair>,
}

/// The model on an original and on its variant, in one form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pair {
    pub(crate) form: Form,
    pub(crate) before: Attempt,
    pub(crate) after: Attempt,
    /// The gold changed, and the reply to the variant is the old one.
    pub(crate) stale: bool,
}

/// One request. Its reply is in `replies.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub(crate) request: String,
    pub(crate) result: Graded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Graded {
    Scored(Marks),
    Overflow,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks {
    /// From 0 to 1, like `f1`.
    pub(crate) em: f64,
    pub(crate) f1: f64,
    pub(crate) exact: bool,
    /// The number that the reply gives, where the gold is a number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Number>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) cut_off: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unreadable: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) plain_digits: bool,
}

impl Record {
    pub(crate) fn draws_of(&self, perturbation: &Perturbation) -> impl Iterator<Item = &Draw> {
        self.draws.iter().filter(move |draw| draw.perturbation == *perturbation)
    }
}

impl Attempt {
    /// `None` where no reply came, which is not a wrong answer.
    pub(crate) fn marks(&self) -> Option<&Marks> {
        match &self.result {
            Graded::Scored(marks) => Some(marks),
            Graded::Overflow | Graded::Failed => None,
        }
    }
}

impl Draw {
    pub(crate) fn kept(&self) -> Option<&Kept> {
        match &self.outcome {
            Outcome::Kept(kept) => Some(kept),
            Outcome::Refused(_) => None,
        }
    }
}

/// Edits are most of the file, so they go without their keys. Serde reads a struct from either.
fn as_rows<S: Serializer>(edits: &[Edit], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(edits.iter().map(|e| (e.field, e.start, e.end, &e.old, &e.new, e.kind)))
}
