//! The paper's rule, wrong answers and all.

use super::*;

fn paper(passage: &str, question: &str, gold: &str, perturbation: &str) -> Variant {
    under(GoldRule::Paper, &item(passage, question, gold), perturbation, 0).unwrap()
}

#[test]
fn a_number_answer_is_perturbed_like_the_text() {
    let variant =
        paper(SIEGE, "How many more infantry than cavalry were there?", "6500", "add:100");
    assert_eq!(spans(&variant.answers), ["6600"]);
    assert_eq!((variant.effect, variant.derivation), (None, None));
}

#[test]
fn an_answer_up_to_nine_stands_in_both_versions() {
    assert_eq!(spans(&paper(SIEGE, "How many years?", "9", "factor:100").answers), ["900", "9"]);
    assert_eq!(spans(&paper(SIEGE, "How many years?", "10", "factor:100").answers), ["1000"]);
    assert_eq!(spans(&paper(SIEGE, "How many years?", "0", "factor:100").answers), ["0"]);
}

#[test]
fn nothing_is_pinned_and_spans_are_edited_as_in_the_passage() {
    let variant =
        paper(GAME, "What was the score, and the longest pass?", "27-0; 40-yard; Lund", "add:10");
    assert!(variant.passage.ends_with("won 37-10."));
    assert_eq!(spans(&variant.answers), ["37-10; 50-yard; Lund"]);
    assert_eq!(
        spans(&paper(SIEGE, "When did it begin?", "in 1704", "add:10").answers),
        ["in 1704"]
    );
}
