//! Finds how an item's answer follows from its numbers. This runs once for each item; `perturb`
//! then evaluates the result for every perturbation and draw.
//!
//! The sources in `propose` offer programs that give the gold, and `judge` weighs them.

mod agreement;
mod choice;
mod comparison;
pub mod fit;
mod in_span;
mod inferred;
mod judge;
mod propose;
mod reach;
mod roles;
mod solved;
mod spans;
#[cfg(test)]
mod tests;
mod text_answer;
mod told;
mod weights;
mod working;

pub(crate) use judge::{CONFIDENCE, Ruling};
pub(crate) use reach::of_text as unsupported;
pub use solved::{accept, needs_solution};
pub(crate) use spans::{numbers_in, repeated};
pub(crate) use working::{Figure, Notation, Solution, Working};

use std::cell::OnceCell;

use self::propose::search::{self, Fit};
use self::propose::story::{self, Effort};
use self::propose::{Proposal, given};
use self::roles::Roles;
use self::weights::Weights;
use crate::data::{Answer, Item};
use crate::number::Number;
use crate::program::{Condition, Operation, Slot};
use crate::refusal::Refusal;
use crate::tag::{Kind, Mention};
use crate::text::{Cue, Genre, Pin, Problem, Question, Reason, Word};

/// The search tries every pair, so this bounds its steps.
const MOST_MENTIONS: usize = 1000;

/// What is added to the doubt of a search through several steps. The fit learns it from solutions,
/// which do not show where a story's unspoken conditions break, and so makes it too small.
const MARGIN: f64 = 0.8;

/// How an item's main answer follows from its mentions.
pub(crate) struct Derivation {
    /// Why no perturbation that moves a number keeps the item. The rest is then for `audit` alone.
    pub(crate) refusal: Option<Refusal>,
    /// What the answer holds that is computed.
    pub(crate) values: Vec<Computed>,
    pub(crate) conditions: Vec<Condition>,
    /// The mentions that decide the answer by being compared, not computed with.
    pub(crate) compared: Vec<Slot>,
    pub(crate) operation: Operation,
    pub(crate) pins: Vec<Pin>,
    /// Operands that stay as long as another can move, the safest to move first.
    pub(crate) reserves: Vec<Slot>,
    pub(crate) solution: Solution,
    /// Whether the question says to round.
    pub(crate) asks_rounding: bool,
}

pub(crate) struct Computed {
    pub(crate) target: Target,
    pub(crate) gold: Number,
    pub(crate) ruling: Ruling,
}

/// Where in the answer a computed value goes.
pub(crate) enum Target {
    Number,
    /// In the span of this index.
    Within(usize, Mention),
    /// The answer is the label at its position.
    Label(Vec<String>),
}

impl Derivation {
    /// The slots that decide the answer.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Slot> {
        self.values.iter().flat_map(|value| &value.ruling.operands).chain(&self.compared).copied()
    }
}

/// `in_passage` is what [`unsupported`] says of the passage, which its questions share.
pub(crate) fn derive(item: &Item, problem: &Problem, in_passage: Option<Refusal>) -> Derivation {
    let mut derivation = Derivation {
        refusal: None,
        values: Vec::new(),
        conditions: Vec::new(),
        compared: Vec::new(),
        operation: Operation::Independent,
        pins: Vec::new(),
        reserves: Vec::new(),
        solution: Solution::Absent,
        asks_rounding: problem.question.words.iter().any(|word| word.is(Cue::Rounded)),
    };
    derivation.refusal = beyond_reach(item, problem, in_passage)
        .or_else(|| Inquiry::new(problem, Weights::built_in()).fill(item, &mut derivation).err());
    derivation.solution = Solution::of(item, problem, &mut derivation);
    derivation
}

fn beyond_reach(item: &Item, problem: &Problem, in_passage: Option<Refusal>) -> Option<Refusal> {
    let answer = || item.answers[0].spans().join(" ");
    let is_noisy = problem.magnitudes.iter().any(Number::is_float_noise);
    in_passage
        .or(is_noisy.then_some(Refusal::UnsupportedNotation))
        .or_else(|| reach::of_text(&item.question))
        .or_else(|| reach::of_answer(&item.passage, &item.question, &answer()))
        .or((problem.slots().len() > MOST_MENTIONS).then_some(Refusal::SearchLimit))
}

/// The value of an answer of DROP's type *number*.
pub(crate) fn number_answer(answer: &Answer) -> Option<Number> {
    let Answer::Number(text) = answer else { return None };
    text.trim().replace(',', "").parse().ok()
}

/// What is known of one item before any program is proposed.
struct Inquiry<'a> {
    problem: &'a Problem<'a>,
    question: Question<'a>,
    roles: Roles,
    weights: &'a Weights,
    fit: OnceCell<Fit<'a>>,
}

impl<'a> Inquiry<'a> {
    fn new(problem: &'a Problem<'a>, weights: &'a Weights) -> Self {
        let question = Question::new(problem.question, problem.genre == Genre::Game);
        Self { problem, question, roles: Roles::of(problem), weights, fit: OnceCell::new() }
    }

    fn fit(&self) -> &Fit<'a> {
        self.fit.get_or_init(|| Fit::new(self.problem, &self.question, self.weights))
    }

    fn fill(&self, item: &Item, derivation: &mut Derivation) -> Result<(), Refusal> {
        let (passage, question, answer) =
            (self.problem.passage, self.problem.question, &item.answers[0]);
        let written = item
            .derivation
            .as_deref()
            .or(passage.formula.as_deref())
            .or(question.formula.as_deref());
        derivation.pins.clone_from(&self.roles.pins);
        let is_given = match number_answer(answer) {
            Some(gold) => {
                self.explain(Target::Number, gold, written, derivation).map(|()| written.is_some())
            }
            None => self.explain_text(answer, written, derivation),
        }?;
        let is_idle = |slot: &Slot| {
            derivation.operands().all(|used| self.problem.class[used] != self.problem.class[*slot])
        };
        let unexplained: Vec<Slot> =
            self.roles.unexplained.iter().copied().filter(is_idle).collect();
        if !is_given && !unexplained.is_empty() {
            return Err(Refusal::NoDerivation);
        }
        let has_step = |value: &Computed| value.ruling.operands.len() > 1;
        let is_computed =
            is_given || number_answer(answer).is_some() || derivation.values.iter().any(has_step);
        self.add_comparisons(is_computed, is_given, derivation);
        if !is_given {
            self.guard_choice(answer, derivation);
            if self.may_be_inferred(answer, derivation) {
                return Err(Refusal::NoDerivation);
            }
        }
        // "Two studies" may go on to tell both, so such a count moves only where the answer needs it.
        let needed: Vec<Slot> = derivation
            .operands()
            .chain(derivation.conditions.iter().flat_map(Condition::slots))
            .map(|slot| self.problem.class[slot])
            .collect();
        let told = self.problem.slots().filter(|slot| {
            self.problem.may_be_told(*slot) && !needed.contains(&self.problem.class[*slot])
        });
        derivation.pins.extend(Reason::Listed.pins(told));
        Ok(())
    }

    /// Adds one number of the answer, from the item's `written` derivation or else by search.
    fn explain(
        &self,
        target: Target,
        gold: Number,
        written: Option<&str>,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        let (proposal, refusal) = match written {
            Some(text) => (self.given(text, &gold)?, Refusal::BadDerivation),
            None => (self.search(&gold, Effort::Full)?, Refusal::NoDerivation),
        };
        self.judge(target, gold.clone(), proposal, derivation).ok_or(refusal)?;
        self.hold_small_numbers(written, derivation);
        if written.is_none() {
            self.pin_tallies(&gold, derivation);
        }
        Ok(())
    }

    /// `None` unless the judge accepts the proposal.
    fn judge(
        &self,
        target: Target,
        gold: Number,
        proposal: Proposal,
        derivation: &mut Derivation,
    ) -> Option<()> {
        let mut ruling = Ruling::new(self.problem, proposal, &derivation.pins);
        let is_accepted = ruling.is_accepted();
        if is_accepted {
            derivation.operation = Operation::of(ruling.program());
            derivation.pins.append(&mut ruling.pins);
            derivation.conditions.append(&mut ruling.conditions);
        }
        derivation.values.push(Computed { target, gold, ruling });
        is_accepted.then_some(())
    }

    fn given(&self, text: &str, gold: &Number) -> Result<Proposal<'a>, Refusal> {
        let problem = self.problem;
        let mut proposal = given::propose(problem, &self.question, text, gold, self.weights)?;
        let is_expression = problem.passage.is_expression || problem.question.is_expression;
        if let Some(search) =
            (!is_expression).then(|| self.search(gold, Effort::Glance).ok()).flatten()
        {
            judge::challenge(problem, &mut proposal, search, self.weights);
        }
        Ok(proposal)
    }

    /// The numbers of a word problem, unless its question only looks one up or counts them.
    fn story_numbers(&self) -> Option<Vec<Slot>> {
        let picks = self.question.picks_by_size() && !self.problem.says(Cue::Rate);
        let counts = self.roles.thresholds.iter().any(|threshold| threshold.is_bound);
        story::numbers(self.problem).filter(|_| !picks && !counts)
    }

    /// Whether the question names something that the search has no program for.
    fn is_beyond_search(&self) -> bool {
        let words = &self.problem.question.words;
        let is_phrase = |pair: &[Word]| {
            matches!(
                [&*pair[0].text, &*pair[1].text],
                ["nearest", "to"]
                    | ["farthest" | "furthest", "from"]
                    | ["next", "number" | "term"]
                    | ["comes" | "is", "next"]
            )
        };
        self.question.has(Cue::DigitCount)
            || (self.problem.genre == Genre::Story
                && (words.iter().any(|word| word.is(Cue::Unsupported))
                    || words.windows(2).any(is_phrase)))
    }

    fn search(&self, gold: &Number, effort: Effort) -> Result<Proposal<'a>, Refusal> {
        let (problem, question) = (self.problem, &self.question);
        if self.is_beyond_search() {
            return Err(Refusal::NoDerivation);
        }
        let in_passage = || {
            search::propose(
                problem,
                question,
                (self.fit(), &self.roles.thresholds),
                gold,
                self.weights,
            )
            .map(|found| found.proposal)
        };
        let Some(slots) = self.story_numbers() else { return in_passage() };
        let mut proposal =
            story::propose(problem, question, (&slots, effort), gold, self.weights).proposal;
        proposal.doubt.total += if story::is_plain(problem, &slots) { 0.0 } else { MARGIN };
        // Word problems seldom just look a number up or average a list, and short passages often do.
        let best =
            proposal.candidates.iter().max_by(|a, b| a.score.total.total_cmp(&b.score.total));
        let computes =
            question.asks_difference() || question.cues.has_any(&[Cue::Total, Cue::Remainder]);
        let looks_up = best.is_some_and(|best| best.program.leaves().count() == 1) && !computes;
        let is_simple = story::is_plain(problem, &slots) && !problem.says(Cue::Rate);
        if is_simple && (looks_up || question.has(Cue::Average)) {
            in_passage()
        } else {
            Ok(proposal)
        }
    }

    /// An answer that may be a count of things told one by one may also take in "two more" on the
    /// way. Such small numbers stay, so that it holds either way.
    fn pin_tallies(&self, gold: &Number, derivation: &mut Derivation) {
        let problem = self.problem;
        let is_tally = derivation.operation == Operation::Independent
            && search::may_be_tally(&self.question, gold);
        let may_add = |slot: &Slot| {
            let mention = problem.mention(*slot);
            is_tally
                && problem.genre != Genre::Table
                && mention.kind == Kind::Cardinal
                && (problem.is_small_count(*slot) || mention.value <= *gold)
        };
        derivation.pins.extend(Reason::Listed.pins(problem.passage_slots().filter(may_add)));
    }
}
