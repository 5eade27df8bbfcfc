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
        ("How many times as many seats have the Reds now?", "2"),
        ("What is the ratio of the Reds' old seats to their new?", "10:20"),
    ] {
        let all = variants(&item(POLL, question, gold));
        assert!(all.iter().all(|new| new.effect != Some(Effect::Context)), "{question}");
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

const PLANS: &str = "There are four plans, and each costs $145 to renew.\n\
    Plan | Price per month | Storage | Fee\nSolo | $8 | 130 | $12\nSmall Team | $27 | 600 | $31\n\
    Firm | $65 | 2,000 | $44\nGroup | $190 | 5,000 | $56";

#[test]
fn a_sum_of_money_is_no_date_though_the_question_names_a_month() {
    let gap = item(PLANS, "How much more per month is Group than Firm?", "$125");
    for variant in variants(&gap) {
        let n = sizes(&variant);
        assert_eq!(spans(&variant.answers)[0].replace(',', ""), format!("${}", n[11] - n[8]));
    }
}

#[test]
fn a_table_s_rows_keep_their_count_and_their_order() {
    let renewal = worked(PLANS, "What do all cost to renew?", "580", "4 * 145");
    check_all(&renewal, |n, answer| n[0] == 4.0 && answer == 4.0 * n[1]);
    let (_, table) = PLANS.split_once('\n').unwrap();
    let list =
        item(table, "List the plans from lowest to highest fee.", "Solo; Small Team; Firm; Group");
    let all = variants(&list);
    assert!(all.len() > 10);
    assert!(all.iter().all(|variant| sizes(variant).chunks(3).map(|row| row[2]).is_sorted()));
    assert!(!is_changed(table, "Which plan has the lowest price per unit of storage?", "Firm"));
}

#[test]
fn no_program_multiplies_prices_or_adds_locks_to_get_feet() {
    for variant in variants(&item(PLANS, "What does Group's fee come to in a year?", "$672")) {
        let fee = sizes(&variant)[13];
        assert_eq!(spans(&variant.answers)[0].replace(',', ""), format!("${}", 12.0 * fee));
    }
    let canal = "The canal was begun in 1791 and closed in 1952. From Aldwick it climbs 312 feet \
        through 39 locks, then falls 405 feet through 54 locks to the sea.";
    for variant in variants(&item(canal, "How far above the sea is Aldwick?", "93 feet")) {
        let n = sizes(&variant);
        assert_eq!(spans(&variant.answers)[0].replace(',', ""), format!("{} feet", n[4] - n[2]));
    }
}

#[test]
fn an_answer_quotes_only_a_number_that_the_question_is_about() {
    let game = "The final of 2019 was a replay of 2016. Price made 13 of his 20 shots. For the visitors, \
        Vance took 7 rebounds.";
    assert!(!is_changed(game, "How many shots did Price miss?", "He missed 7 shots."));
    let quoted = item(game, "How many rebounds did Vance take?", "He took 7 of them.");
    assert_eq!(answer(&quoted, "add:100").as_deref(), Ok("He took 107 of them."));
}

#[test]
fn a_column_s_range_stays_between_its_ends() {
    let table = "Well | Chloride\nAsh | 112\nElm | 187\nOak | 294\nYew | 96";
    check_all(&item(table, "What is the range of the chloride values?", "198"), |n, answer| {
        n.iter().all(|one| n.iter().all(|other| one - other <= answer))
    });
}
