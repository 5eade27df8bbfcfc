//! A small transformer that learns `a + b` and `a - b` from scratch, with ordinary positions or
//! with those of Cho et al. 2024 (arXiv:2405.20671), which couple the digits of one decimal place.

mod line;
mod network;

use candle_core::{Result, Tensor};
use numprobe_core::answerer::Reply;
use numprobe_core::data::Item;
use numprobe_core::form::Form;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::line::{Alphabet, END, Line};
use self::network::Network;
use crate::check::{require, require_shape};
use crate::engine::likelihood::{Distributions, likeliest};
use crate::engine::ops::ranges;
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::paper::model::{Model, Prepared, Weighted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArithmeticSettings {
    pub(crate) form: Form,
    width: usize,
    layers: usize,
    heads: usize,
    #[serde(default)]
    positions: Positions,
    /// Whether the answer comes lowest digit first.
    #[serde(default)]
    reversed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Positions {
    /// A token's place in the line.
    #[default]
    Learned,
    /// A digit's decimal place, plus an offset that is random in training.
    Coupled,
    /// Only differences of decimal place, and none beyond one.
    Relative,
}

impl Positions {
    /// How many ids there are, or for relative ones the most places.
    fn count(self) -> usize {
        match self {
            Self::Learned => 256,
            Self::Coupled => 32,
            Self::Relative => 256,
        }
    }
}

impl ArithmeticSettings {
    pub(crate) fn check(&self) -> numprobe_core::Result<()> {
        require_shape(self.width, self.heads, self.layers)?;
        let is_spaced =
            matches!(self.form, Form::Digit | Form::TenBased | Form::TenEBased | Form::EDigit);
        require(is_spaced, "form must be digit, 10-based, 10e-based or e-digit")?;
        require(!self.reversed || self.form == Form::Digit, "only the form digit can be reversed")?;
        require(
            self.reversed || self.positions == Positions::Learned,
            "these positions need reversed = true",
        )
    }
}

pub(crate) struct Arithmetic {
    settings: ArithmeticSettings,
    alphabet: Alphabet,
}

impl Prepared for Line {
    fn tokens(&self) -> usize {
        self.ids.len()
    }

    fn is_cut(&self) -> bool {
        false
    }
}

impl Arithmetic {
    pub(crate) fn new(settings: &ArithmeticSettings) -> Self {
        Self { settings: settings.clone(), alphabet: Alphabet::new(settings.form) }
    }

    /// The most tokens of an answer with its end, unless the sum is too long for the positions.
    fn room(&self, line: &Line) -> Option<usize> {
        let positions = self.settings.positions;
        let (room, needed) = match positions {
            Positions::Learned => (line.asked + 3, 2 * line.asked + 3),
            _ => (line.longest_operand() + 2, line.longest_operand() + 4),
        };
        (needed <= positions.count()).then_some(room)
    }

    fn teach(&self, item: &Item) -> Option<Line> {
        let form = self.settings.form;
        let mut line = self.question([&form.encode(&item.passage), &form.encode(&item.question)]);
        let mut answer = self.alphabet.read(&form.encode(&item.answers[0].spans().concat()));
        let is_digits = answer.iter().all(|&id| id < 10);
        if self.settings.reversed {
            answer.reverse();
        }
        // Whether a zero is a leading one depends on all higher places, which these do not see.
        if self.settings.positions == Positions::Relative {
            answer.resize(answer.len().max(line.longest_operand() + 1), 0);
        }
        let fits = answer.len() < self.room(&line)? && (is_digits || !self.settings.reversed);
        line.ids.extend(answer.into_iter().chain([END]));
        (fits && Alphabet::knows(&line.ids)).then_some(line)
    }

    fn reply(&self, line: &Line) -> Reply {
        if self.room(line).is_none() {
            return Reply::Overflow("the sum is too long for the model's positions".to_owned());
        }
        let mut answer = line.ids[line.asked..].to_vec();
        let has_ended = answer.pop_if(|id| *id == END).is_some();
        if self.settings.positions == Positions::Relative {
            answer.truncate(answer.iter().rposition(|&id| id != 0).unwrap_or(0) + 1);
        }
        if self.settings.reversed {
            answer.reverse();
        }
        let text = self.alphabet.write(&answer);
        if has_ended { Reply::Answer(vec![text]) } else { Reply::CutOff(text) }
    }
}

impl Model for Arithmetic {
    type Example = Line;
    type Network = Network;

    const ANSWERED_AT_ONCE: usize = 16;

    fn network(&self, weights: &Weights) -> Result<Network> {
        Network::load(weights, &self.settings, self.alphabet.len())
    }

    fn is_frozen(&self, _: &str) -> bool {
        false
    }

    fn examples(&self, items: &[Item]) -> Vec<Line> {
        items.par_iter().filter_map(|item| self.teach(item)).collect()
    }

    fn loss(&self, network: &Network, lines: &[Weighted<Line>], pass: &Pass) -> Result<Tensor> {
        let read = lines
            .iter()
            .map(|(line, _)| Line { ids: line.ids[..line.ids.len() - 1].to_vec(), ..**line });
        let read: Vec<_> = read.collect();
        let lengths: Vec<_> = read.iter().map(|line| line.ids.len()).collect();
        let chosen =
            ranges(&lengths).zip(lines).flat_map(|(rows, (line, _))| rows.skip(line.asked - 1));
        let chosen: Vec<_> = chosen.map(|row| row as u32).collect();
        let mut all = Distributions::default();
        let head =
            all.add_rows(&network.logits(&read.iter().collect::<Vec<_>>(), &chosen, pass)?)?;
        let answers = lines.iter().flat_map(|&(line, weight)| {
            line.ids[line.asked..].iter().map(move |&id| (id as usize, weight))
        });
        all.loss(
            answers
                .enumerate()
                .map(|(at, (id, weight))| (vec![vec![all.choice(head, at, id)]], weight)),
        )
    }

    fn question(&self, texts: [&str; 2]) -> Line {
        Line::new(self.alphabet.read(&texts.join(" ")))
    }

    fn answer(
        &self,
        network: &Network,
        questions: &[&Line],
        _: &[[&str; 2]],
    ) -> Result<Vec<Reply>> {
        let mut lines: Vec<Line> = questions.iter().copied().cloned().collect();
        loop {
            let goes_on = |line: &&mut Line| {
                line.ids.last() != Some(&END)
                    && self.room(line).is_some_and(|room| line.ids.len() < line.asked + room)
            };
            let running: Vec<_> = lines.iter_mut().filter(goes_on).collect();
            if running.is_empty() {
                return Ok(lines.iter().map(|line| self.reply(line)).collect());
            }
            let (read, lengths): (Vec<&Line>, Vec<_>) =
                running.iter().map(|line| (&**line, line.ids.len())).unzip();
            let last: Vec<_> = ranges(&lengths).map(|rows| rows.end as u32 - 1).collect();
            let logits = network.logits(&read, &last, &Pass::answering())?.to_vec2()?;
            running
                .into_iter()
                .zip(logits)
                .for_each(|(line, logits)| line.ids.push(likeliest(&logits) as u32));
        }
    }
}
