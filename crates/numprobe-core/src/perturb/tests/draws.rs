//! `resample` and `digits:+K`.

use rand::Rng;

use super::*;
use crate::hash::seeded_rng;

#[test]
fn a_draw_keeps_order_equality_length_and_roundness() {
    for seed in 0..200 {
        let rng = &mut seeded_rng(seed, &["values"]);
        let mut weight = || Number::from(rng.random_range(1..400)).shifted(rng.random_range(-3..3));
        let passage: String = (0..12).map(|_| format!("Ann moved {} kg. ", weight())).collect();
        for (perturbation, more) in [("resample", 0), ("digits:+2", 2), ("digits:+30", 30)] {
            let variant =
                under(GoldRule::Derived, &item(&passage, "Who?", "Ann"), perturbation, seed)
                    .unwrap();
            let changes = changes(&variant);
            assert!(changes.len() >= if more == 0 { 8 } else { 12 }, "{}", variant.passage);
            for (old, new) in &changes {
                assert_eq!(new.last_place(), old.last_place());
                assert_eq!(new.shifted(3).whole_digits(), old.shifted(3).whole_digits() + more);
                assert!(changes.iter().all(|other| old.cmp(&other.0) == new.cmp(&other.1)));
            }
        }
    }
}

#[test]
fn the_questions_of_a_passage_share_its_draw() {
    let questions =
        [("Who led the infantry?", "The duke"), ("How many militia held the town?", "4200")];
    let passages = |seed| {
        questions.map(|(question, gold)| {
            under(GoldRule::Derived, &item(SIEGE, question, gold), "digits:+2", seed)
                .unwrap()
                .passage
        })
    };
    assert_eq!(passages(1)[0], passages(1)[1]);
    assert_ne!(passages(1)[0], passages(2)[0]);
}

#[test]
fn a_threshold_is_drawn_between_its_neighbours() {
    let counted = item(GAME, "How many field goals were longer than 22 yards?", "1");
    for seed in 0..50 {
        let variant = under(GoldRule::Derived, &counted, "digits:+1", seed).unwrap();
        let new = |old: i64| {
            changes(&variant).into_iter().find(|change| change.0 == old.into()).unwrap().1
        };
        assert!(new(21) < new(22) && new(22) < new(23), "{variant:?}");
    }
}

#[test]
fn questions_that_differ_in_a_number_draw_different_digits() {
    let drawn = |weight: &str| {
        let question = format!("A sack weighs {weight} kg. How many kg does it weigh?");
        answer(&item("Answer briefly.", &question, weight), "digits:+2").unwrap()
    };
    assert_ne!(drawn("20.5"), drawn("21.5"));
}

#[test]
fn an_item_is_drawn_alike_alone_and_among_others() {
    for passage in ["", "Answer from these 15 facts."] {
        let sum =
            |had: u32| item(passage, &format!("What is {had} + 13?"), &(had + 13).to_string());
        let items: Vec<Item> = (20..30).map(sum).collect();
        let perturber = Perturber::new(&items, GoldRule::Derived);
        for (index, item) in items.iter().enumerate() {
            let among_others = perturber.variant(index, &Perturbation::Digits(2), 0);
            assert_eq!(among_others.unwrap(), derived(item, "digits:+2").unwrap());
        }
    }
}
