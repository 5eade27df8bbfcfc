//! What NAQANet, NumNet and NumNet+ share. Each chooses a type of answer, and then a span, a sign
//! for each number, a count or a tag for each word; each learns from all choices that are right.

mod decode;
mod heads;
mod supervision;
mod text;

use std::collections::HashSet;

use candle_core::{Result, Tensor};
use numprobe_core::answerer::Reply;
use numprobe_core::data::Item;
use numprobe_core::number::Number;
use numprobe_core::perturb::{GoldRule, Perturbation, Perturber};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::heads::Heads;
pub(crate) use self::heads::Logits;
use self::supervision::{Target, targets};
pub(crate) use self::text::{Hints, Side};
use crate::check::require;
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::paper::model::{Model, Prepared, Weighted};
use crate::pretrained::not_finite;
use crate::text::numerals::Numerals;
use crate::text::words::PASSAGE;

/// How a model reads, is taught and answers.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    numerals: Numerals,
    /// Whether movable numbers are hidden from the network.
    pub(crate) blind: bool,
    /// Whether 100 is an operand too.
    pub(crate) constant: bool,
    /// Whether there is a fifth type, for several spans.
    pub(crate) tags: bool,
    terms: usize,
    question_spans: bool,
    word_match: bool,
    taught_sums: bool,
    passage_tokens: usize,
}

/// A config's departures from the rules of a model's paper.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Departures {
    /// The most numbers in a sum that is taught.
    terms: Option<usize>,
    /// Whether a span of the question is taught even where the passage has the answer too.
    question_spans: Option<bool>,
    /// Whether each word is told if it occurs on the other side.
    word_match: Option<bool>,
    /// Whether an answer's signs are chosen together, among sums such as those that are taught.
    taught_sums: Option<bool>,
    /// Where passages are cut in training.
    passage_tokens: Option<usize>,
}

impl Departures {
    pub(crate) fn check(&self) -> numprobe_core::Result<()> {
        require(
            self.terms.is_none_or(|terms| (1..=3).contains(&terms)),
            "terms must be 1, 2 or 3",
        )?;
        require(self.passage_tokens != Some(0), "passage_tokens must be positive")
    }
}

impl Rules {
    pub(crate) const NAQANET: Self = Self {
        numerals: Numerals::Whole,
        blind: false,
        constant: false,
        tags: false,
        terms: 2,
        question_spans: true,
        word_match: false,
        taught_sums: false,
        passage_tokens: 400,
    };
    pub(crate) const NUMNET: Self = Self {
        numerals: Numerals::Decimal,
        constant: true,
        question_spans: false,
        ..Self::NAQANET
    };
    pub(crate) const NUMNET_PLUS: Self = Self {
        numerals: Numerals::Suffixed,
        tags: true,
        terms: 3,
        passage_tokens: 463,
        ..Self::NUMNET
    };

    pub(crate) fn with(self, departures: &Departures) -> Self {
        Self {
            terms: departures.terms.unwrap_or(self.terms),
            question_spans: departures.question_spans.unwrap_or(self.question_spans),
            word_match: departures.word_match.unwrap_or(self.word_match),
            taught_sums: departures.taught_sums.unwrap_or(self.taught_sums),
            passage_tokens: departures.passage_tokens.unwrap_or(self.passage_tokens),
            ..self
        }
    }

    pub(crate) fn hints(&self) -> Hints {
        Hints { matches: self.word_match, order: self.blind }
    }

    pub(crate) fn types(&self) -> usize {
        heads::TAGS + usize::from(self.tags)
    }

    fn read(&self, text: &str) -> Side {
        if self.blind { Side::read_blind(text) } else { Side::read(text, self.numerals) }
    }

    /// What the sign head scores: the constant, if there is one, and the passage's numbers.
    fn operands(&self, passage: &Side) -> Vec<Number> {
        let numbers = passage.numbers.iter().map(|number| number.value.clone());
        self.constant.then(|| 100.into()).into_iter().chain(numbers).collect()
    }

    fn operand_count(&self, case: &Case) -> usize {
        usize::from(self.constant) + case.sides[PASSAGE].numbers.len()
    }
}

/// A question as a network takes it.
pub(crate) struct Case {
    pub(crate) sides: [Side; 2],
    /// For each number, its place in the order of all.
    pub(crate) ranks: [Vec<usize>; 2],
    tokens: usize,
    is_cut: bool,
    /// Empty when answering.
    targets: Vec<Target>,
}

impl Case {
    pub(crate) fn word_counts(cases: &[&Self], side: usize) -> Vec<usize> {
        cases.iter().map(|case| case.sides[side].words.len()).collect()
    }
}

impl Prepared for Case {
    fn tokens(&self) -> usize {
        self.tokens
    }

    fn is_cut(&self) -> bool {
        self.is_cut
    }
}

/// What is a model's own.
pub(crate) trait Architecture: Send + Sync + 'static {
    type Network: Send + Sync;

    fn rules(&self) -> &Rules;

    /// The most tokens of a passage and of a question when answering.
    fn limits(&self) -> [usize; 2];

    /// How many tokens a word is.
    fn tokens(&self, side: &Side, word: usize) -> usize;

    fn network(&self, weights: &Weights) -> Result<Self::Network>;

    fn is_frozen(&self, name: &str) -> bool;

    fn logits(&self, network: &Self::Network, cases: &[&Case], pass: &Pass) -> Result<Logits>;
}

pub(crate) struct Discrete<A>(pub(crate) A);

impl<A: Architecture> Discrete<A> {
    fn case(&self, texts: [&str; 2], limits: [usize; 2]) -> Case {
        let mut sides = texts.map(|text| self.0.rules().read(text));
        let (mut tokens, mut is_cut) = (0, false);
        for (side, limit) in sides.iter_mut().zip(limits) {
            let mut total = 0;
            let totals = (0..side.words.len()).map_while(|word| {
                total += self.0.tokens(side, word);
                (total <= limit || word == 0).then_some(total)
            });
            let totals: Vec<_> = totals.collect();
            tokens += totals[totals.len() - 1];
            is_cut |= side.cut(totals.len());
        }
        Case { ranks: text::ranks(&sides), sides, tokens, is_cut, targets: Vec::new() }
    }

    fn taught(&self, texts: [&str; 2], answer: &numprobe_core::data::Answer) -> Case {
        const QUESTION_TOKENS: usize = 50;
        let (rules, [passage, question]) = (self.0.rules(), self.0.limits());
        let case =
            self.case(texts, [passage.min(rules.passage_tokens), question.min(QUESTION_TOKENS)]);
        Case { targets: targets(&case.sides, answer, rules), ..case }
    }

    /// Drops the targets that are right by chance: those that fail once the numbers are moved.
    fn keep_lasting_targets(&self, case: &mut Case, perturber: &Perturber, item: usize) {
        let perturbation: Perturbation = "digits:+2".parse().expect("a valid perturbation");
        let Ok(variant) = perturber.variant(item, &perturbation, 0) else { return };
        let moved = self.taught([&variant.passage, &variant.question], &variant.answers[0]);
        let shape =
            |case: &Case| case.sides.each_ref().map(|side| (side.words.len(), side.numbers.len()));
        let lasting: HashSet<_> = moved.targets.iter().collect();
        if shape(&moved) == shape(case) {
            case.targets.retain(|target| lasting.contains(target));
        }
    }
}

impl<A: Architecture> Model for Discrete<A> {
    type Example = Case;
    type Network = A::Network;

    fn network(&self, weights: &Weights) -> Result<A::Network> {
        self.0.network(weights)
    }

    fn is_frozen(&self, name: &str) -> bool {
        self.0.is_frozen(name)
    }

    fn examples(&self, items: &[Item]) -> Vec<Case> {
        let perturber = self.0.rules().blind.then(|| Perturber::new(items, GoldRule::Derived));
        let cases = items.par_iter().enumerate().map(|(at, item)| {
            let mut case = self.taught([&item.passage, &item.question], &item.answers[0]);
            if let Some(perturber) = &perturber {
                self.keep_lasting_targets(&mut case, perturber, at);
            }
            case
        });
        cases.filter(|case| !case.targets.is_empty()).collect()
    }

    fn loss(&self, network: &A::Network, cases: &[Weighted<Case>], pass: &Pass) -> Result<Tensor> {
        let (cases, weights): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
        let heads = Heads::new(&self.0.logits(network, &cases, pass)?, &cases)?;
        let candidates = heads.outlooks(&cases, self.0.rules()).into_iter().map(|outlook| {
            outlook.case.targets.iter().map(|target| outlook.candidate(target)).collect()
        });
        heads.all.loss(candidates.zip(weights))
    }

    fn question(&self, texts: [&str; 2]) -> Case {
        self.case(texts, self.0.limits())
    }

    fn answer(
        &self,
        network: &A::Network,
        cases: &[&Case],
        texts: &[[&str; 2]],
    ) -> Result<Vec<Reply>> {
        let heads = Heads::new(&self.0.logits(network, cases, &Pass::answering())?, cases)?;
        if !heads.all.are_finite() {
            return Ok(vec![not_finite(); cases.len()]);
        }
        let outlooks = heads.outlooks(cases, self.0.rules()).into_iter().zip(texts);
        let answers =
            outlooks.map(|(outlook, texts)| decode::answer(&outlook, *texts, self.0.rules()));
        Ok(answers.map(Reply::Answer).collect())
    }
}
