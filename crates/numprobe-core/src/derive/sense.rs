//! What a word problem needs to stay sensible.

use super::Blank;
use super::program::{Guard, Program, Slot};
use super::question::Question;
use super::scene::Scene;
use super::text::Gap;
use crate::tag::Kind;

/// Things of one sort keep their order, so that no one eats more apples than there are, and the
/// answer stays within what its unit allows.
pub(super) fn guards(scene: &Scene, question: &Question, answer: Option<&Blank>) -> Vec<Guard> {
    const MOST_COMPARED: usize = 30;
    let amounts = scene
        .slots()
        .filter(|slot| scene.mention(*slot).kind == Kind::Cardinal && scene.place(*slot).is_free);
    let amounts: Vec<Slot> = amounts.take(MOST_COMPARED).collect();
    let pairs =
        amounts.iter().flat_map(|a| amounts.iter().filter(move |b| a < *b).map(move |b| [*a, *b]));
    let differ = |[a, b]: &[Slot; 2]| scene.mention(*a).value != scene.mention(*b).value;
    // "12 rackets, 3 of them broken".
    let is_part = |[whole, part]: &[Slot; 2]| {
        let (text, index) = scene.locate(*part);
        *part == whole + 1
            && text.after(index, Gap::Comma).next().is_some_and(|word| word.text == "of")
    };
    let alike =
        pairs.filter(|pair| differ(pair) && (scene.share_unit(pair[0], pair[1]) || is_part(pair)));
    let ceiling = answer.zip(question.ceiling()).filter(|(blank, most)| blank.gold < *most);
    let ceiling = ceiling.map(|(blank, most)| {
        Guard::Order(vec![blank.programs[0].clone(), Program::constant(most)])
    });
    alike.map(|pair| scene.order(&pair)).chain(ceiling).collect()
}
