//! Greedy decoding. A finished row leaves the batch at once, and a waiting prompt takes its place.

use std::collections::VecDeque;

use numprobe_core::answerer::{Reply, Request};
use numprobe_core::{Error, Result};
use rayon::prelude::*;
use tokenizers::Tokenizer;

use crate::chat::ChatTemplate;
use crate::decoder::{Decoder, Sequence};
use crate::{Deliver, Options, overflow};

/// Beyond this many rows a step is bound by arithmetic, not by reading the weights.
const MAX_ROWS: usize = 64;
/// For the caches of all rows. A single prompt may take more.
const MAX_CACHE_BYTES: usize = 1 << 30;
const TOKENIZED_AT_ONCE: usize = 256;

/// How a prompt becomes the text that is tokenized.
pub(crate) enum Framing {
    Plain,
    /// SentencePiece drops the spaces at the ends, but not every `tokenizer.json` made from it does.
    Trimmed,
    Chat(Box<ChatTemplate>),
}

pub(crate) struct Generator {
    pub(crate) decoder: Box<dyn Decoder>,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) framing: Framing,
    pub(crate) end_tokens: Vec<u32>,
    pub(crate) options: Options,
}

struct Prompt {
    request: usize,
    tokens: Vec<u32>,
}

/// The rows being answered, and for each its sequence.
#[derive(Default)]
struct Batch {
    rows: Vec<Row>,
    sequences: Vec<Sequence>,
}

struct Row {
    request: usize,
    prompt_length: usize,
    reply: Vec<u32>,
}

impl Generator {
    /// `observe` is told the length of each prompt that fits.
    pub(crate) fn answer(
        &self,
        requests: &[Request],
        observe: &mut dyn FnMut(usize),
        deliver: Deliver,
    ) -> Result<()> {
        // Prompts that begin alike become neighbours, so that they can share their caches.
        let mut order: Vec<_> = (0..requests.len()).collect();
        order.sort_by_key(|&request| &requests[request].prompt);
        let mut untokenized = order.chunks(TOKENIZED_AT_ONCE);
        let (mut waiting, mut batch) = (VecDeque::new(), Batch::default());
        loop {
            while waiting.len() < MAX_ROWS
                && let Some(chunk) = untokenized.next()
            {
                let prompts =
                    chunk.par_iter().map(|&request| self.tokenize(request, &requests[request]));
                for prompt in prompts.collect::<Result<Vec<_>>>()? {
                    match self.refusal(prompt.tokens.len()) {
                        Some(reply) => deliver(prompt.request, reply)?,
                        None => {
                            observe(prompt.tokens.len());
                            waiting.push_back(prompt);
                        }
                    }
                }
            }
            self.admit(&mut waiting, &mut batch)?;
            if batch.rows.is_empty() {
                return Ok(());
            }
            self.step(&mut batch, deliver)?;
        }
    }

    fn tokenize(&self, index: usize, request: &Request) -> Result<Prompt> {
        let encoding = match &self.framing {
            Framing::Plain => self.tokenizer.encode_fast(request.prompt.as_str(), true),
            Framing::Trimmed => self.tokenizer.encode_fast(request.prompt.trim(), true),
            Framing::Chat(chat) => self.tokenizer.encode_fast(chat.render(&request.prompt)?, false),
        };
        Ok(Prompt { request: index, tokens: encoding.map_err(Error::new)?.get_ids().to_vec() })
    }

    fn refusal(&self, length: usize) -> Option<Reply> {
        let empty = || (length == 0).then(|| Reply::Failed("the prompt has no tokens".to_owned()));
        overflow(length, self.decoder.prompt_limit()).or_else(empty)
    }

    fn admit(&self, waiting: &mut VecDeque<Prompt>, batch: &mut Batch) -> Result<()> {
        let held: usize = batch.rows.iter().map(|row| row.prompt_length).sum();
        let free = (MAX_CACHE_BYTES / self.decoder.bytes_per_token()).saturating_sub(held);
        let (mut prompts, mut admitted) = (Vec::new(), 0);
        while batch.rows.len() < MAX_ROWS
            && admitted < self.options.batch_tokens.get()
            && let Some(Prompt { request, tokens }) = waiting
                .pop_front_if(|next| batch.rows.is_empty() || admitted + next.tokens.len() <= free)
        {
            admitted += tokens.len();
            batch.rows.push(Row { request, prompt_length: tokens.len(), reply: Vec::new() });
            prompts.push(tokens);
        }
        self.decoder.admit(prompts, &mut batch.sequences).map_err(Error::new)
    }

    fn step(&self, batch: &mut Batch, deliver: Deliver) -> Result<()> {
        let logits = self.decoder.step(&mut batch.sequences).and_then(|logits| logits.to_vec2());
        let tokens: Vec<_> =
            logits.map_err(Error::new)?.par_iter().map(|row| likeliest(row)).collect();
        let Batch { rows, sequences } = std::mem::take(batch);
        for ((mut row, mut sequence), token) in rows.into_iter().zip(sequences).zip(tokens) {
            match self.advance(&mut row.reply, &mut sequence, token)? {
                Some(reply) => deliver(row.request, reply)?,
                None => {
                    batch.rows.push(row);
                    batch.sequences.push(sequence);
                }
            }
        }
        Ok(())
    }

    /// Returns the reply if `token` ends it.
    fn advance(
        &self,
        reply: &mut Vec<u32>,
        sequence: &mut Sequence,
        token: Option<u32>,
    ) -> Result<Option<Reply>> {
        let Some(token) = token else { return Ok(Some(crate::not_finite())) };
        if self.end_tokens.contains(&token) {
            return Ok(Some(Reply::Answer(vec![self.text(reply)?])));
        }
        reply.push(token);
        sequence.push(token);
        let full = reply.len() >= self.options.max_new_tokens.get()
            || sequence.tokens.len() > self.decoder.sequence_limit();
        full.then(|| self.text(reply).map(Reply::CutOff)).transpose()
    }

    fn text(&self, tokens: &[u32]) -> Result<String> {
        Ok(self.tokenizer.decode(tokens, true).map_err(Error::new)?.trim().to_owned())
    }
}

/// The first of the highest logits, unless some are not finite.
fn likeliest(logits: &[f32]) -> Option<u32> {
    let (mut best, mut highest) = (0, f32::MIN);
    for (token, &logit) in logits.iter().enumerate() {
        if !logit.is_finite() {
            return None;
        }
        if logit > highest {
            (best, highest) = (token, logit);
        }
    }
    Some(best as u32)
}
