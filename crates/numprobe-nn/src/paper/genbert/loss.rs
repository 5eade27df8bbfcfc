//! The likelihood of a right answer, in any of the ways that GenBERT can give it.

use candle_core::{Result, Tensor};

use super::GenBert;
use super::columns::Step;
use super::network::{COMPUTE, EXTRACT, GENERATE, Network};
use super::question::Question;
use super::signs::{self, Signs};
use crate::engine::likelihood::{Candidate, Distributions};
use crate::engine::ops::{ranges, rows};
use crate::engine::pass::Pass;
use crate::pretrained::bert::Tokens;
use crate::text::words::Span;

/// A question with all that it teaches.
pub(super) struct Lesson {
    pub(super) question: Question,
    /// Empty without `taught_signs`.
    pub(super) signs: Signs,
    pub(super) weight: f32,
}

/// The encoder's output for a batch of questions.
struct Encoded<'a> {
    questions: &'a [&'a Question],
    lengths: &'a [usize],
    states: &'a Tensor,
}

impl GenBert {
    pub(super) fn question_loss(
        &self,
        network: &Network,
        lessons: &[Lesson],
        pass: &Pass,
    ) -> Result<Tensor> {
        let questions = &Vec::from_iter(lessons.iter().map(|lesson| &lesson.question));
        let (mut inputs, mut all) = (Tokens::default(), Distributions::default());
        for question in questions {
            let room = self.encoder.token_limit().saturating_sub(question.ids.len());
            inputs.push(&question.ids, if self.settings.shift { pass.below(room + 1) } else { 0 });
        }
        let states = &network.encode(&inputs, questions, pass)?;
        let heads = network.span_heads(states, questions, &mut all, pass)?;
        let encoded = Encoded { questions, lengths: &inputs.lengths, states };
        let mut written = written(network, &encoded, &mut all, pass)?.into_iter();
        let mut computed = self.computed(network, &encoded, &mut all, pass)?.into_iter();
        let candidates = questions.iter().enumerate().map(|(at, question)| {
            let way = |way: usize| all.choice(heads.switch, at, way);
            let extracted = question.spans.iter().filter_map(|&Span { side, first, last }| {
                let mut choices = heads.spans[side].choices(&all, at, (first, last))?;
                choices.extend([way(EXTRACT), all.choice(heads.side, at, side)]);
                Some(choices)
            });
            let decoded = match question.computed {
                Some(_) => computed.next().map(|digits| [digits, vec![way(COMPUTE)]].concat()),
                None => written.next().map(|words| [words, vec![way(GENERATE)]].concat()),
            };
            extracted.chain(decoded).collect()
        });
        let weights = lessons.iter().map(|lesson| lesson.weight);
        let mut candidates: Vec<_> = candidates.zip(weights.clone()).collect();
        if let Some(head) = &network.signs {
            let signs = Vec::from_iter(lessons.iter().map(|lesson| &lesson.signs));
            let right = signs::candidates(head, &signs, (states, &inputs.lengths), &mut all, pass)?;
            candidates
                .extend(right.into_iter().zip(weights).filter(|(right, _)| !right.is_empty()));
        }
        all.loss(candidates)
    }

    /// The digits of each answer that is taught in columns.
    fn computed(
        &self,
        network: &Network,
        encoded: &Encoded,
        all: &mut Distributions,
        pass: &Pass,
    ) -> Result<Vec<Candidate>> {
        let (mut steps, mut digits, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for (question, rows) in encoded.questions.iter().zip(ranges(encoded.lengths)) {
            let Some(answer) = &question.computed else { continue };
            let columns = question.figures.columns();
            for place in columns.clone() {
                let below = (place > *columns.start()).then(|| answer.digit(place - 1));
                steps.push(Step { question, top: rows.start as u32, place, below });
                digits.push(answer.digit(place));
            }
            counts.push(columns.count());
        }
        let Some(columns) = network.columns.as_ref().filter(|_| !steps.is_empty()) else {
            return Ok(Vec::new());
        };
        let head = all.add_rows(&columns.logits(
            (network, &self.speller),
            encoded.states,
            &steps,
            pass,
        )?)?;
        let choice = |step: usize| all.choice(head, step, digits[step].into());
        Ok(ranges(&counts).map(|steps| steps.map(choice).collect()).collect())
    }
}

/// The word pieces of each other answer.
fn written(
    network: &Network,
    encoded: &Encoded,
    all: &mut Distributions,
    pass: &Pass,
) -> Result<Vec<Candidate>> {
    let (mut answers, mut wanted) = (Tokens::default(), Vec::new());
    let (mut seen, mut counts) = (Vec::new(), Vec::new());
    for (question, rows) in encoded.questions.iter().zip(ranges(encoded.lengths)) {
        if question.computed.is_none() {
            answers.push(&question.answer[..question.answer.len() - 1], 0);
            wanted.extend_from_slice(&question.answer[1..]);
            counts.push(rows.len());
            seen.extend(rows.map(|row| row as u32));
        }
    }
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let memory = (&rows(encoded.states, &seen)?, &counts[..]);
    let decoded = network.decoder.forward(&network.encoder, &answers, memory, pass)?;
    let right = all.add_with_right(&network.words(&decoded, pass)?, &wanted, &pass.tape)?;
    Ok(ranges(&answers.lengths).map(|rows| right[rows].to_vec()).collect())
}
