//! Derives one number within an answer's words: an amount with its unit, or a quotation of the text.

use super::propose::{Candidate, Proposal, Source};
use super::{Derivation, Inquiry, Target, spans};
use crate::number::Number;
use crate::program::{Operation, Operator, Program, Slot, Tree};
use crate::refusal::Refusal;
use crate::tag::{Kind, Mention, Period};
use crate::text::{Asked, Genre, LISTABLE, Problem, Reason, Stem};

impl Inquiry<'_> {
    /// One number of span `at`: a quotation of the text, or an amount that is asked for.
    pub(super) fn explain_within(
        &self,
        (spans, at): (&[String], usize),
        number: Mention,
        is_date: bool,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        let (problem, question, span) = (self.problem, &self.question, &spans[at]);
        let texts =
            [problem.passage, problem.question].map(|text| (text.source, &text.mentions[..]));
        let sources = spans::repeated(texts, span, &number);
        let is_computed = sources.is_empty() && !spans::stands_in(problem.passage.source, span);
        let is_result = is_computed && may_follow_amounts(&number);
        // What answers "when" is a date, though the tagger took it for a count.
        let is_no_date = matches!(number.kind, Kind::Money | Kind::Quantity)
            || (is_computed && number.kind.is_movable());
        let is_date = is_date
            || (question.asked == Asked::Time && problem.genre != Genre::Story && !is_no_date);
        let is_unwritable = number.figure_span.is_none() && !is_computed;
        let is_told = sources.iter().any(|slot| problem.may_be_told(*slot));
        if (is_date && !is_result) || is_unwritable || is_told {
            derivation.pins.extend(Reason::InAnswer.pins(sources));
            return Ok(());
        }
        let is_story = problem.genre == Genre::Story;
        let asks_much = question.words.iter().any(|word| word.is_one_of(&["much", "many"]));
        // "80 grams" does not quote "80 nests".
        let is_lookalike = sources.iter().all(|slot| has_other_unit(problem, *slot, &number));
        let asks_amount = asks_much
            || question.picks_by_size()
            || is_computed
            || is_story
            || (is_lookalike && !sources.is_empty());
        let may_move = number.kind.is_movable() || is_story || is_result;
        if spans.len() == 1 && is_amount(span, &number) && asks_amount && may_move {
            return self.explain_amount(span, number, derivation);
        }
        if sources.is_empty() {
            return if is_computed && may_move { Err(Refusal::NoDerivation) } else { Ok(()) };
        }
        let is_excerpt =
            !is_amount(span, &number) && spans::stands_in(problem.passage.source, span);
        if spans.len() == 1 && may_move && !is_excerpt && !self.is_asked_about(&sources) {
            return Err(Refusal::NoDerivation);
        }
        self.quote(at, number, sources, derivation)
    }

    /// Searches for an answer that is just a number with its unit.
    fn explain_amount(
        &self,
        span: &str,
        number: Mention,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        self.explain(Target::Within(0, number.clone()), number.value.clone(), None, derivation)?;
        // Only DROP has bare numbers as spans, and picks them from the text.
        let is_picked = matches!(derivation.operation, Operation::Copy | Operation::Independent);
        let is_bare = span.parse::<Number>().is_ok();
        let program = derivation.values[0].ruling.program();
        match (is_picked || !is_bare) && may_give_unit(self.problem, program, &number) {
            true => Ok(()),
            false => Err(Refusal::NoDerivation),
        }
    }

    /// Whether the question's words fit any of these mentions nearly as well as they fit another.
    /// If not, the answer is worked out, and equals them by chance.
    fn is_asked_about(&self, slots: &[Slot]) -> bool {
        const LEAST_SHARE: f64 = 0.05;
        let chances = &self.fit().whole.chances;
        let best = self.problem.passage_slots().map(|slot| chances[slot]).fold(0.0, f64::max);
        // The fit favours a table's cells over the sentences beside it.
        let is_in_telling_sentence = |slot: Slot| {
            let is_said = |stem: Stem| self.problem.around(slot).any(|word| word.stem == stem);
            self.problem.genre == Genre::Table
                && self.problem.place(slot).cell.is_none()
                && self.question.whole.words.iter().filter(|(stem, _)| is_said(*stem)).count() > 1
        };
        let fits =
            |slot: &Slot| chances[*slot] >= LEAST_SHARE * best || is_in_telling_sentence(*slot);
        self.problem.genre == Genre::Game || slots.iter().any(fits)
    }

    /// Has a number of span `at` follow the likeliest of the mentions that it may repeat.
    fn quote(
        &self,
        at: usize,
        number: Mention,
        sources: Vec<Slot>,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        let (problem, gold) = (self.problem, number.value.clone());
        let quotation = |slot: Slot| {
            let mention = problem.mention(slot);
            let shift = if problem.magnitudes[slot] == gold.abs() {
                0
            } else {
                number.scale - mention.scale
            };
            let mut score = self.weights.score();
            score.total = self.fit().whole.by_words[slot];
            Candidate::new(
                Program::operand(slot, shift).negated_if(gold.is_negative()),
                Source::Quotation,
                score,
            )
        };
        let proposal = Proposal {
            candidates: sources.into_iter().map(quotation).collect(),
            doubt: self.weights.never(),
        };
        self.judge(Target::Within(at, number), gold, proposal, derivation)
            .ok_or(Refusal::NoDerivation)
    }
}

/// Whether a program's value can be in the unit of `answer`. Hours divided by hours weigh nothing.
fn may_give_unit(problem: &Problem, program: &Program, answer: &Mention) -> bool {
    match (program, &program.slots().collect::<Vec<_>>()[..]) {
        (Tree::Step(Operator::Divide, ..), [one, other]) if program.leaves().count() == 2 => {
            let cells = problem.place(*one).cell.zip(problem.place(*other).cell);
            !(answer.kind == Kind::Quantity && cells.is_some_and(|(a, b)| a.column == b.column))
        }
        (_, slots) => {
            program.scales() || !slots.iter().any(|slot| has_other_unit(problem, *slot, answer))
        }
    }
}

/// Whether a mention is plainly no term of `answer`: locks add up to no feet, and prices to no days.
fn has_other_unit(problem: &Problem, slot: Slot, answer: &Mention) -> bool {
    let kind = problem.mention(slot).kind;
    let counts_things =
        kind == Kind::Cardinal && problem.genre == Genre::Prose && !problem.nouns(slot).is_empty();
    match answer.kind {
        Kind::Quantity => counts_things || kind == Kind::Money,
        _ => answer.period.is_some() && matches!(kind, Kind::Money | Kind::Quantity),
    }
}

/// Whether a number of a kind that stays in a text may yet be worked out from ones that move.
fn may_follow_amounts(number: &Mention) -> bool {
    match number.kind {
        Kind::Percent | Kind::Time => true,
        Kind::Date => number.period == Some(Period::Duration),
        Kind::Ordinal => number.value > LISTABLE.into(),
        _ => false,
    }
}

/// Whether a span is just a number, perhaps with its unit: "$5", "45-yard", "8 red apples".
fn is_amount(span: &str, number: &Mention) -> bool {
    let (before, after) = (&span[..number.span.start], &span[number.span.end..]);
    number.figure_span.is_some()
        && !before.contains(char::is_alphanumeric)
        && !after.contains(char::is_numeric)
        && after.split_whitespace().count() <= 2
}
