//! Finds how an item's answer follows from its numbers. This runs once for each item; `perturb`
//! then evaluates the result for every perturbation and draw.

mod comparison;
mod given;
mod program;
mod question;
mod scene;
mod search;
mod spans;
mod text;
mod twins;

pub(crate) use program::{Guard, Program, Slot, Tree};
pub(crate) use scene::magnitudes;
pub(crate) use spans::repeated;
pub(crate) use text::Text;

use self::question::{Asked, Pick, Question};
use self::scene::{Genre, Scene};
use self::search::Fit;
use self::text::Cue;
use crate::data::{Answer, Item};
use crate::number::Number;
use crate::perturb::{Operation, Refusal};
use crate::tag::{self, Mention};

/// How an item's main answer follows from its mentions.
pub(crate) struct Derivation {
    /// The numbers in the answer.
    pub(crate) blanks: Vec<Blank>,
    pub(crate) guards: Vec<Guard>,
    /// The mentions that decide the answer by being compared, not computed with.
    pub(crate) compared: Vec<Slot>,
    pub(crate) operation: Operation,
    /// The most that the answer can sensibly be: 24 for the hours of a day.
    pub(crate) ceiling: Option<Number>,
    /// Whether each slot moves.
    pub(crate) moves: Vec<bool>,
}

/// One number in an answer.
pub(crate) struct Blank {
    /// The span that holds it and its place there, or `None` for a number answer.
    pub(crate) within: Option<(usize, Mention)>,
    pub(crate) gold: Number,
    /// Each gives the gold and fits the question. The likeliest is first, and there is one at least.
    pub(crate) programs: Vec<Program>,
}

impl Derivation {
    /// The slots that decide the answer.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Slot> {
        let computed = self.blanks.iter().flat_map(|blank| blank.programs[0].slots());
        computed.chain(self.compared.iter().copied())
    }
}

pub(crate) fn derive(item: &Item, passage: &Text, question: &Text) -> Result<Derivation, Refusal> {
    let mut scene = Scene::new(passage, question);
    if scene.moves.len() > search::MOST_MENTIONS {
        return Err(Refusal::SearchLimit);
    }
    let gold = number_answer(&item.answers[0]);
    let asking = Question::new(question, scene.genre == Genre::Game);
    let ceiling = asking.ceiling().filter(|most| {
        gold.as_ref().is_some_and(|gold| gold <= most) && scene.genre == Genre::Story
    });
    let thresholds = twins::settle(&mut scene);
    let given =
        item.derivation.as_ref().and_then(|text| given::bind(&mut scene, text, gold.as_ref()));
    let mut derivation = match given {
        Some(given) => from_given(&scene, given?, gold),
        None => from_search(&mut scene, asking, &item.answers[0], gold, &thresholds)?,
    };
    derivation.ceiling = ceiling;
    derivation.moves = scene.moves;
    Ok(derivation)
}

/// The value of an answer of DROP's type *number*.
pub(crate) fn number_answer(answer: &Answer) -> Option<Number> {
    let Answer::Number(text) = answer else { return None };
    text.trim().replace(',', "").parse().ok()
}

fn from_given(scene: &Scene, given: given::Given, gold: Option<Number>) -> Derivation {
    let blank = given.program.zip(gold).map(|(program, gold)| {
        let stated = search::stated_result(scene, &program, &gold);
        Blank { within: None, gold, programs: [program].into_iter().chain(stated).collect() }
    });
    let compared = match (&given.guards[..], given.operation) {
        ([Guard::Order(programs)], Operation::Comparison | Operation::Extreme) => {
            programs.iter().flat_map(Program::slots).collect()
        }
        _ => Vec::new(),
    };
    Derivation {
        blanks: blank.into_iter().collect(),
        guards: given.guards,
        compared,
        operation: given.operation,
        ceiling: None,
        moves: Vec::new(),
    }
}

fn from_search(
    scene: &mut Scene,
    question: Question,
    answer: &Answer,
    gold: Option<Number>,
    thresholds: &[twins::Threshold],
) -> Result<Derivation, Refusal> {
    let fit = Fit::new(scene, &question);
    let has_threshold = !thresholds.is_empty();
    let (blanks, mut operation) = match gold {
        Some(gold) => {
            let (programs, operation) =
                search::explain(scene, &question, &fit, &gold, has_threshold)?;
            (vec![Blank { within: None, gold, programs }], operation)
        }
        None => text_blanks(scene, &question, &fit, answer)?,
    };
    let mut guards: Vec<Guard> =
        thresholds.iter().map(|threshold| threshold.guard(scene)).collect();
    let operands: Vec<Slot> = blanks.iter().flat_map(|blank| blank.programs[0].slots()).collect();
    let moving: Vec<Slot> = operands.into_iter().filter(|slot| scene.moves[*slot]).collect();
    let is_number = matches!(answer, Answer::Number(_));
    let by_size =
        |side: &question::Side| matches!(side.pick, Some(Pick::Largest(_) | Pick::Smallest(_)));
    let mut compared = Vec::new();
    if !moving.is_empty() && question.sides.iter().any(by_size) {
        guards.push(comparison::order(scene, &comparison::peers(scene, &moving)));
        operation = if operation == Operation::Copy { Operation::Extreme } else { operation };
    } else if moving.is_empty()
        && thresholds.iter().any(|threshold| scene.moves[threshold.slot] && threshold.is_bound)
    {
        compared = thresholds.iter().flat_map(|threshold| threshold.compared.clone()).collect();
        operation = if is_number { Operation::Count } else { Operation::Comparison };
    } else if !is_number && question.compares() {
        compared = choose(scene, &question, &fit, &mut guards);
        operation = if compared.is_empty() { operation } else { Operation::Comparison };
    }
    Ok(Derivation { blanks, guards, compared, operation, ceiling: None, moves: Vec::new() })
}

/// Guards a choice among mentions, and returns them.
fn choose(scene: &mut Scene, question: &Question, fit: &Fit, guards: &mut Vec<Guard>) -> Vec<Slot> {
    let mut candidates = comparison::candidates(scene, question, fit);
    if scene.genre != Genre::Story && scene.genre != Genre::Table {
        // "Two ships" may be set against ships that are named one by one.
        let small: Vec<Slot> = candidates
            .iter()
            .copied()
            .filter(|slot| scene.is_small_count(*slot) && scene.is_in_words(*slot))
            .collect();
        scene.pin(small);
    }
    candidates.retain(|slot| scene.mention(*slot).kind != tag::Kind::Ordinal);
    guards.push(comparison::order(scene, &candidates));
    if comparison::compares_results(scene, question) {
        guards.push(Guard::Proportions(candidates.clone()));
    }
    candidates
}

/// The numbers inside a text or date answer.
fn text_blanks(
    scene: &mut Scene,
    question: &Question,
    fit: &Fit,
    answer: &Answer,
) -> Result<(Vec<Blank>, Operation), Refusal> {
    let (mut blanks, mut operation) = (Vec::new(), Operation::Independent);
    if question.has(Cue::DigitCount) {
        return Err(Refusal::NoDerivation);
    }
    let texts = answer.spans();
    for (at, span) in texts.iter().enumerate() {
        let numbers = tag::mentions(span);
        let is_amount = texts.len() == 1
            && numbers.len() == 1
            && span.split_whitespace().count() <= 3
            && numbers[0].span.start <= 1
            && numbers[0].kind.is_movable()
            && !question.nouns.is_empty();
        for number in numbers {
            let mut programs = spans::copies(scene, fit, span, &number);
            if matches!(answer, Answer::Date { .. })
                || (question.asked == Asked::Time && scene.genre != Genre::Story)
                || number.figure_span.is_none()
            {
                // What answers "when" is a date, whatever the tagger took it for.
                scene.pin(programs.iter().flat_map(Program::slots));
                continue;
            }
            operation = Operation::Copy;
            if is_amount
                || (programs.is_empty()
                    && number.kind.is_movable()
                    && !scene.passage.source.contains(span.as_str()))
            {
                (programs, operation) =
                    search::explain(scene, question, fit, &number.value, false)?;
            }
            if !programs.is_empty() {
                blanks.push(Blank {
                    gold: number.value.clone(),
                    within: Some((at, number)),
                    programs,
                });
            }
        }
    }
    Ok((blanks, operation))
}
