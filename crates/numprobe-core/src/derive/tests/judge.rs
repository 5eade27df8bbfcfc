//! What the judge accepts, refuses and pins, whatever the source.

use super::*;
use crate::derive::{accept, needs_solution};
use crate::perturb::Explanation;

fn explained(item: &Item) -> Explanation {
    Perturber::new(std::slice::from_ref(item), GoldRule::Derived).explain(0)
}

#[test]
fn one_word_makes_no_genre() {
    let bank = format!("{SIEGE} TD Bank now owns the site.");
    for (passage, genre) in [
        (bank.as_str(), "prose"),
        (GAME, "game"),
        ("Uma has 3 figs.", "story"),
        ("Year | Figs\nLast | 30", "table"),
    ] {
        assert_eq!(explained(&item(passage, "Who?", "Uma")).genre, genre, "{passage}");
    }
}

#[test]
fn what_is_beyond_reach_is_refused_by_name() {
    for (question, gold, refusal) in [
        (
            "Anna hat 14 Äpfel und kauft noch 9 dazu. Wie viele hat sie jetzt?",
            "23",
            Refusal::UnsupportedLanguage,
        ),
        ("If $2x + 6 = 14$, what is $x$?", "4", Refusal::UnsupportedNotation),
        ("What is 12 + 30? (A) 40 (B) 42", "B", Refusal::UnsupportedNotation),
    ] {
        assert_eq!(answer(&item("", question, gold), "add:100"), Err(refusal), "{question}");
    }
}

#[test]
fn a_derivation_that_cannot_be_read_is_not_replaced_by_a_guess() {
    for derivation in ["lcm(14, 42) - 14", Item::DISPUTED] {
        let item = worked(
            "Bo has 42 nails and 14 screws.",
            "How many more nails has he?",
            "28",
            derivation,
        );
        assert_eq!(answer(&item, "add:100"), Err(Refusal::BadDerivation), "{derivation}");
    }
}

#[test]
fn a_derivation_and_a_far_likelier_program_must_agree() {
    let passage = "Bo has 31 green hats, 9 grey hats and 44 forks.";
    let lucky =
        worked(passage, "How many more green hats than grey hats has he?", "22", "44 - 31 + 9");
    assert_eq!(answer(&lucky, "digits:+2"), Err(Refusal::Ambiguous));
    assert_eq!(answer(&lucky, "factor:10").unwrap(), "220");
    let eggs = worked("Tom has 48 eggs and packs 31.", "How many are left?", "17", "mod(48, 31)");
    check_all(&eggs, |n, answer| answer == n[0] % n[1]);
    let sources: Vec<_> = explained(&lucky).candidates.iter().map(|one| one.source).collect();
    assert!(sources.contains(&"search") && sources.contains(&"derivation"), "{sources:?}");
}

#[test]
fn an_answer_with_a_unit_keeps_its_derivation() {
    let pens = worked("Bo has 14 pens and loses 7.", "How many are left?", "7 pens", "14 - 7");
    assert_eq!(answer(&pens, "factor:10").unwrap(), "70 pens");
    check_all(&pens, |n, answer| answer == n[0] - n[1]);
    let cost = worked(
        "A dam cost $7.5 million and a road $1.2 million.",
        "What did both cost?",
        "$8.7 million",
        "7.5 + 1.2",
    );
    assert_eq!(answer(&cost, "add:100").unwrap(), "$208.7 million");
}

#[test]
fn a_count_under_a_threshold_is_computed_at_the_tables_scale() {
    let table = "Takings (in thousands):\n | 2016 | 2015 | 2014\nFerry tickets | 5,210 | 4,830 | 3,970\nKiosk | 640 | 580 | 510";
    let count = item(table, "How many years did ferry tickets exceed $4.5 million?", "2");
    assert_eq!(answer(&count, "add:100").unwrap(), "0");
    check_all(&count, |n, answer| {
        n[3..6].iter().filter(|cell| **cell * 1e3 > n[9]).count() as f64 == answer
    });
    let year = item(table, "In which year were ferry tickets less than $4.5 million?", "2014");
    for variant in variants(&year) {
        let n = sizes(&variant);
        assert!(n[5] * 1e3 < n[9] && n[9] <= n[3].min(n[4]) * 1e3, "{variant:?}");
    }
}

#[test]
fn a_story_of_several_steps_is_found() {
    let question = "Kim buys 3 books for $14 each and 7 pens for $2 each. She pays with $100. How much change does she get?";
    check_all(&item("", question, "44"), |n, answer| answer == n[4] - n[0] * n[1] - n[2] * n[3]);
}

#[test]
fn each_pin_has_a_reason() {
    let question =
        "A van carries 16 crates of 25 jars along a road of 70 miles. How many jars does it carry?";
    let pins = explained(&worked(
        "",
        question,
        "400",
        "It carries 16*25=<<16*25=400>>400 jars.\n#### 400",
    ))
    .pins;
    assert!(matches!(&pins[..], [pin] if pin.number == "70" && pin.reason.contains("never names")));
}

#[test]
fn solutions_that_disagree_on_other_numbers_refuse_the_item() {
    let bare = item(
        "",
        "A club has 18 cups, 6 plates and 24 forks in 3 chests. What does the steward count?",
        "12",
    );
    assert!(needs_solution(&bare));
    let (cups, forks) = (
        "It is 18 cups - 6 plates = 12.",
        "It is 24 forks - 18 cups = 6 more, and 6 more + 6 plates = 12.",
    );
    assert_eq!(accept(&bare, &["No idea.", cups, cups]).as_deref(), Ok(cups));
    assert_eq!(accept(&bare, &[cups, forks]), Err(Refusal::Ambiguous));
    assert_eq!(accept(&bare, &["It is 12."]), Err(Refusal::BadDerivation));
    assert!(!needs_solution(&Item { derivation: Some("18 - 6".to_owned()), ..bare }));
}
