//! How GenBERT chooses between pointing at an answer and writing one.

use candle_core::{Result, Tensor};
use numprobe_core::answerer::Reply;

use super::decoder::Search;
use super::network::{COMPUTE, EXTRACT, GENERATE, Network, SpanHeads};
use super::{GenBert, Question, SEPARATOR};
use crate::engine::layers::split_rows;
use crate::engine::likelihood::{Distributions, likeliest};
use crate::engine::pass::Pass;
use crate::pretrained::bert::Tokens;
use crate::pretrained::not_finite;
use crate::text::words::Span;

/// The best answer that is not written in word pieces.
struct Pointed {
    reply: Reply,
    /// Unless the decoder has no say: the encoder's output, and the log-probability from which a
    /// written answer takes the reply's place.
    to_write: Option<(Tensor, f32)>,
}

impl Pointed {
    fn not_finite() -> Self {
        Self { reply: not_finite(), to_write: None }
    }
}

impl GenBert {
    pub(super) fn replies(
        &self,
        network: &Network,
        questions: &[&Question],
        texts: &[[&str; 2]],
    ) -> Result<Vec<Reply>> {
        // On the CPU, not even the rounding of a sum may depend on another question.
        let together = if network.device.is_cpu() { 1 } else { questions.len() };
        let mut pointed = Vec::new();
        for (questions, texts) in questions.chunks(together).zip(texts.chunks(together)) {
            pointed.extend(self.point(network, questions, texts)?);
        }
        let memories: Vec<_> =
            pointed.iter().filter_map(|of| Some(&of.to_write.as_ref()?.0)).collect();
        let search = Search {
            start: self.speller.start,
            end: self.speller.end,
            limit: self.speller.answer_limit(),
            beams: self.settings.beams.map_or(1, |beams| beams.get().into()),
        };
        let pass = &Pass::answering();
        let logits = |x: &Tensor| network.words(x, pass);
        let mut written =
            network.decoder.generate(&network.encoder, &memories, &search, logits)?.into_iter();
        let replies = pointed.into_iter().map(|Pointed { reply, to_write }| {
            match to_write.and_then(|(_, least)| Some((written.next()?, least))) {
                Some((written, _)) if !written.log_probability.is_finite() => not_finite(),
                Some((written, least)) if written.log_probability >= least => {
                    self.reply(&written.tokens[1..])
                }
                _ => reply,
            }
        });
        Ok(replies.collect())
    }

    fn point(
        &self,
        network: &Network,
        questions: &[&Question],
        texts: &[[&str; 2]],
    ) -> Result<Vec<Pointed>> {
        let (mut inputs, mut all, pass) =
            (Tokens::default(), Distributions::default(), Pass::answering());
        questions.iter().for_each(|question| inputs.push(&question.ids, 0));
        let encoded = network.encode(&inputs, questions, &pass)?;
        let heads = network.span_heads(&encoded, questions, &mut all, &pass)?;
        if !all.are_finite() {
            return Ok(questions.iter().map(|_| Pointed::not_finite()).collect());
        }
        let each = split_rows(&encoded, &inputs.lengths)?.into_iter().enumerate();
        each.map(|(at, encoded)| {
            self.choose(network, (&heads, &all, at), (questions[at], texts[at]), encoded)
        })
        .collect()
    }

    /// For question number `at` among those of the `heads`.
    fn choose(
        &self,
        network: &Network,
        (heads, all, at): (&SpanHeads, &Distributions, usize),
        (question, texts): (&Question, [&str; 2]),
        encoded: Tensor,
    ) -> Result<Pointed> {
        let [switch, sides] =
            [heads.switch, heads.side].map(|head| all.log_probabilities(head, at));
        let side = likeliest(sides);
        let ((first, last), span) = heads.spans[side].best(all, at);
        let mut best = (
            switch[EXTRACT] + sides[side] + span,
            Span { side, first, last }.text(&question.words[side], texts),
        );
        let is_greedy = self.settings.beams.is_none();
        if let Some(columns) = &network.columns
            && (!is_greedy || likeliest(switch) == COMPUTE)
        {
            let (text, digits) = columns.write((network, &self.speller), &encoded, question)?;
            if !digits.is_finite() {
                return Ok(Pointed::not_finite());
            }
            if is_greedy || switch[COMPUTE] + digits > best.0 {
                best = (switch[COMPUTE] + digits, text);
            }
        }
        let least = match self.settings.beams {
            Some(_) => best.0 - switch[GENERATE],
            None if likeliest(switch) == GENERATE => f32::NEG_INFINITY,
            None => f32::INFINITY,
        };
        Ok(Pointed {
            reply: Reply::Answer(vec![best.1]),
            to_write: (least < 0.0).then_some((encoded, least)),
        })
    }

    fn reply(&self, ids: &[u32]) -> Reply {
        match ids.strip_suffix(&[self.speller.end]) {
            Some(ids) => {
                let text = self.speller.join(ids);
                Reply::Answer(text.split(SEPARATOR).map(|span| span.trim().to_owned()).collect())
            }
            None => Reply::CutOff(self.speller.join(ids)),
        }
    }
}
