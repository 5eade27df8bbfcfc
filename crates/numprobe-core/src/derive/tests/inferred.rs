//! Answers that follow from a passage's amounts in a way that no program of the search shows.

use super::*;

const ORCHARD: &str = "The orchard, planted in 1998 and enlarged in 2011, picked 360 crates in June, 180 \
    in July and 540 in August. Each van takes 90 crates, and an extra van is hired at $75 a day. \
    The cellar stores 8,400 bottles and sells 350 bottles a day. A picker who fills 70 baskets \
    qualifies for a bonus. Noor filled 41 baskets early and 33 late, and Piet filled 52 and 14. \
    The foreman lives in Tilburg.";

const POLL: &str = "The town first voted in 1921, and last in 2021. In the east, Noor took 2,400 votes and \
    Piet 1,950. In the west, Noor took 1,300 votes and Piet 1,820. Of 5,250 voters, 1,155 voted by \
    post, a rise of 25% on the poll before. The Reds held 7 seats, and now have 14. The clerk, Ilse \
    Brandt, read out the result.";

/// Whether any variant has other numbers in its text.
fn is_changed(passage: &str, question: &str, gold: &str) -> bool {
    variants(&item(passage, question, gold)).iter().any(|variant| !variant.edits.is_empty())
}

#[test]
fn beside_rates_and_rules_only_a_look_up_keeps_its_answer() {
    for (question, gold) in [
        ("How many vans did the crates of August fill?", "6"),
        ("How many days will the cellar's bottles last?", "24"),
        ("Who earned a bonus?", "Noor"),
        ("Whose wage is highest?", "Noor"),
        ("What was spent on hire in August?", "$75"),
    ] {
        assert!(!is_changed(ORCHARD, question, gold), "{question}");
    }
    for (question, gold, new) in [
        ("Where does the foreman live?", "Tilburg", "Tilburg"),
        ("How many years after its planting was the orchard enlarged?", "13", "13"),
        ("How many crates does each van take?", "90", "190"),
    ] {
        assert_eq!(answer(&item(ORCHARD, question, gold), "add:100").as_deref(), Ok(new));
    }
}

#[test]
fn a_ratio_or_a_winner_is_not_kept_as_if_no_number_decided_it() {
    for (question, gold) in [
        ("What happened to the seats of the Reds?", "doubled"),
        ("Which party doubled its seats?", "the Reds"),
        ("Who won the poll?", "Piet"),
        ("What is the ratio of the Reds' old seats to their new?", "10:20"),
    ] {
        assert!(!is_changed(POLL, question, gold), "{question}");
    }
    assert!(is_changed(POLL, "Who read out the result?", "Ilse Brandt"));
}

#[test]
fn a_share_with_its_sign_is_computed_like_one_without() {
    let outcomes = |gold| {
        let share = item(POLL, "What percentage of the voters voted by post?", gold);
        answer(&share, "add:100").map(|new| new.trim_end_matches('%').to_owned())
    };
    assert_eq!(outcomes("22%"), outcomes("22"));
    assert_ne!(outcomes("22%").as_deref(), Ok("22"));
    // The passage's 25% only ends in it.
    assert!(!is_changed(POLL, "What share of the ballots was spoilt?", "5%"));
}

#[test]
fn a_duration_with_its_unit_is_computed() {
    let stock = item(ORCHARD, "How long will the bottles last?", "24 days");
    check_all(&stock, |n, days| (days - n[7] / n[8]).abs() < 0.01);
}

#[test]
fn a_count_leaves_no_rest_of_a_hundred() {
    let trial = "The trial ran from 2019 to 2021. Of 425 patients on the drug, 51 fell ill, and so did \
        88 on the placebo. Headache troubled 37 and nausea 29.";
    let share = item(trial, "What percentage of the patients on the drug fell ill?", "12");
    let is_rest = |new: &str| new.starts_with("100 -");
    let mut programs = variants(&share).into_iter().filter_map(|variant| variant.derivation);
    assert!(!programs.any(|program| is_rest(&program)));
}

#[test]
fn a_time_is_no_difference_of_prices() {
    let tea = "A small tin holds 200 grams and costs $7, a middling one holds 450 grams and costs $13, \
        and a large one holds 900 grams and costs $28. Bo uses 30 grams every morning.";
    for variant in variants(&item(tea, "How long does a middling tin last Bo?", "15 days")) {
        let (n, days) = (sizes(&variant), spans(&variant.answers)[0].replace(" days", ""));
        assert!((days.parse::<f64>().unwrap() - n[2] / n[6]).abs() < 0.01, "{variant:?}");
    }
}
