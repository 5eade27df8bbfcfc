//! GenBERT (Geva et al. 2020, arXiv:2004.04487): one BERT as both encoder and decoder, which either
//! writes its answer or points at it.

mod answer;
mod columns;
mod decoder;
mod figures;
mod loss;
mod masked;
mod matches;
mod network;
mod pointer;
mod question;
mod signs;
mod spans;
mod text;

use std::num::{NonZeroU8, NonZeroUsize};

use candle_core::{Result, Tensor};
use numprobe_core::answerer::Reply;
use numprobe_core::data::Item;
use numprobe_core::form::Form;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::loss::Lesson;
use self::network::Network;
use self::question::Question;
use self::signs::Signs;
use self::text::Speller;
use crate::check::require;
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::paper::model::{Model, Prepared, Weighted};
use crate::pretrained::bert;
use crate::text::pieces::Pieces;

const SEPARATOR: &str = ";";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GenBertSettings {
    /// A BERT: a name on the hub, or a folder.
    pub(crate) encoder: String,
    #[serde(default)]
    pub(crate) form: Form,
    /// If there are any, the training questions take these in turn, in place of the `form`.
    #[serde(default)]
    taught_forms: Vec<Form>,
    /// Whether each example's positions begin at random, so that short ones teach them all.
    #[serde(default)]
    shift: bool,
    #[serde(default)]
    freeze_words: bool,
    /// Where inputs are cut in training, before a form's markers double it.
    tokens: Option<usize>,
    /// Whether each word is told if it occurs on the other side.
    #[serde(default)]
    word_match: bool,
    /// In words. With it, a span's start and end are chosen together.
    longest_span: Option<NonZeroUsize>,
    /// With it, the answer is the likelier of the best span and the best that so many beams write.
    beams: Option<NonZeroU8>,
    /// Whether a number is one token, and a numeric answer is written in columns.
    #[serde(default)]
    places: bool,
    /// Whether the encoder is also taught which numbers an answer adds and takes away.
    #[serde(default)]
    taught_signs: bool,
}

impl GenBertSettings {
    pub(crate) fn check(&self) -> numprobe_core::Result<()> {
        let is_original =
            self.taught_forms.iter().chain([&self.form]).all(|form| *form == Form::Original);
        require(is_original || !self.places, "places needs the form original")
    }
}

pub(crate) struct GenBert {
    settings: GenBertSettings,
    encoder: bert::Config,
    speller: Speller,
    /// At least one.
    teachers: Vec<Speller>,
}

pub(crate) enum Example {
    Asked(Box<Question>),
    /// It is read again in each step that takes it, as a million `Question`s would fill gigabytes.
    Taught {
        item: Box<Item>,
        /// Which of the teachers spells it.
        teacher: usize,
        tokens: usize,
        is_cut: bool,
    },
    Text(Vec<u32>),
}

impl Prepared for Example {
    fn tokens(&self) -> usize {
        match self {
            Self::Asked(question) => question.ids.len(),
            Self::Taught { tokens, .. } => *tokens,
            Self::Text(ids) => ids.len(),
        }
    }

    fn is_cut(&self) -> bool {
        match self {
            Self::Asked(question) => question.is_cut,
            Self::Taught { is_cut, .. } => *is_cut,
            Self::Text(_) => false,
        }
    }
}

impl GenBert {
    pub(crate) fn new(
        settings: &GenBertSettings,
        encoder: bert::Config,
        pieces: Pieces,
    ) -> numprobe_core::Result<Self> {
        let tokens = settings.tokens.unwrap_or(encoder.token_limit());
        require(
            (32..=encoder.token_limit()).contains(&tokens),
            "tokens must be from 32 to the encoder's positions",
        )?;
        let speller = Speller::new(pieces, settings.form, settings.places)?;
        let taught = match &settings.taught_forms[..] {
            [] => &[settings.form],
            forms => forms,
        };
        let teachers = taught.iter().map(|&form| speller.in_form(form)).collect();
        Ok(Self { settings: settings.clone(), encoder, speller, teachers })
    }

    fn taught_tokens(&self) -> usize {
        self.settings.tokens.unwrap_or(self.encoder.token_limit())
    }

    fn teach(&self, item: &Item, teacher: usize) -> Question {
        Question::with_answer(item, &self.teachers[teacher], self.taught_tokens())
    }
}

impl Model for GenBert {
    type Example = Example;
    type Network = Network;

    const ANSWERED_AT_ONCE: usize = 16;

    fn network(&self, weights: &Weights) -> Result<Network> {
        Network::load(weights, &self.encoder, &self.settings)
    }

    fn is_frozen(&self, name: &str) -> bool {
        self.settings.freeze_words && name.ends_with(bert::WORDS)
    }

    fn examples(&self, items: &[Item]) -> Vec<Example> {
        let example = |(at, item): (usize, &Item)| {
            let teacher = at % self.teachers.len();
            let Question { ids, answer, is_cut, .. } = self.teach(item, teacher);
            Example::Taught {
                item: Box::new(item.clone()),
                teacher,
                tokens: ids.len() + answer.len(),
                is_cut,
            }
        };
        items.par_iter().enumerate().map(example).collect()
    }

    fn text_examples(&self, text: &str) -> Option<Vec<Example>> {
        let ids: Vec<_> = text
            .par_lines()
            .flat_map_iter(|line| self.speller.text(&self.settings.form.encode(line)))
            .collect();
        let Pieces { opening, closing, .. } = *self.speller.pieces;
        let inner = ids.chunks(self.taught_tokens() - 2);
        Some(inner.map(|inner| Example::Text([&[opening], inner, &[closing]].concat())).collect())
    }

    fn loss(
        &self,
        network: &Network,
        examples: &[Weighted<Example>],
        pass: &Pass,
    ) -> Result<Tensor> {
        let (mut lessons, mut texts) = (Vec::new(), Vec::new());
        for &(example, weight) in examples {
            match example {
                Example::Taught { item, teacher, .. } => {
                    let (question, form) =
                        (self.teach(item, *teacher), self.teachers[*teacher].form);
                    let signs =
                        self.settings.taught_signs.then(|| Signs::find(item, &question, form));
                    lessons.push(Lesson { question, signs: signs.unwrap_or_default(), weight });
                }
                Example::Text(ids) => texts.push((&ids[..], weight)),
                Example::Asked(_) => unreachable!("only examples with answers are trained on"),
            }
        }
        let of_questions = || self.question_loss(network, &lessons, pass);
        let of_texts =
            || masked::loss(network, &texts, (self.speller.mask, self.encoder.vocabulary()), pass);
        match (lessons.is_empty(), texts.is_empty()) {
            (_, true) => of_questions(),
            (true, false) => of_texts(),
            (false, false) => of_questions()? + of_texts()?,
        }
    }

    fn question(&self, texts: [&str; 2]) -> Example {
        Example::Asked(Box::new(Question::read(texts, &self.speller, self.encoder.token_limit())))
    }

    fn answer(
        &self,
        network: &Network,
        examples: &[&Example],
        texts: &[[&str; 2]],
    ) -> Result<Vec<Reply>> {
        let questions = examples.iter().filter_map(|example| match example {
            Example::Asked(question) => Some(&**question),
            _ => None,
        });
        self.replies(network, &questions.collect::<Vec<_>>(), texts)
    }
}
