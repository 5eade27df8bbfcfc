//! Answers that come without a derivation.

use super::*;
use crate::form::Form;
use crate::perturb::Variant;
use crate::score::{judge, strict};

#[test]
fn football_distances_follow_their_plays() {
    for (question, gold, new) in [
        ("How many yards was Okafor's touchdown run?", "6", "106"),
        ("How many yards was the longest touchdown pass?", "40", "140"),
        ("How many yards longer was the longest field goal than the shortest?", "2", "2"),
        ("How many total yards of field goals did Ruiz kick?", "44", "244"),
        ("How many yards was the average field goal?", "22", "122"),
        ("How long were the field goals?", "23-yard; 21-yard", "123-yard; 121-yard"),
    ] {
        assert_eq!(
            answer(&item(GAME, question, gold), "add:100").as_deref(),
            Ok(new),
            "{question}"
        );
    }
}

#[test]
fn a_count_or_a_sum_of_points_is_no_difference_and_no_copy() {
    // 2 is also 23 - 21, and 6 is also the length of a run.
    for (question, gold) in [
        ("How many field goals did Ruiz kick?", "2"),
        ("How many points were scored on field goals?", "6"),
        ("How many points did the Herons win by?", "27"),
    ] {
        let variant = derived(&item(GAME, question, gold), "factor:100").unwrap();
        assert_eq!(
            (spans(&variant.answers), variant.effect),
            (vec![gold.to_owned()], Some(Effect::Context))
        );
    }
}

#[test]
fn a_difference_of_years_stays() {
    assert_eq!(
        answer(&item(SIEGE, "How many years did the siege last?", "5"), "factor:100").unwrap(),
        "5"
    );
}

#[test]
fn a_threshold_moves_with_what_it_bounds() {
    let counted = item(GAME, "How many touchdowns were longer than 10 yards?", "2");
    let variant = derived(&counted, "add:100").unwrap();
    assert_eq!(variant.question, "How many touchdowns were longer than 110 yards?");
    assert_eq!(
        (variant.effect, variant.operation),
        (Some(Effect::Operands), Some(Operation::Count))
    );
    assert_eq!(spans(&variant.answers), ["2"]);
}

#[test]
fn a_number_in_the_question_moves_only_with_its_twin() {
    let twin = derived(&item(GAME, "Who caught the 14-yard pass?", "Hale"), "factor:10").unwrap();
    assert_eq!(twin.question, "Who caught the 140-yard pass?");
    let question = "How many total yards were the two longest touchdowns?";
    let no_operand = derived(&item(GAME, question, "54"), "factor:10").unwrap();
    assert_eq!(
        (no_operand.question.as_str(), spans(&no_operand.answers)),
        (question, vec!["540".to_owned()])
    );
}

#[test]
fn a_question_that_states_a_result_is_refused() {
    let question = "Which commander had 11,500 men?";
    assert_eq!(answer(&item(SIEGE, question, "The duke"), "add:100"), Err(Refusal::NoDerivation));
}

#[test]
fn a_wrong_gold_is_not_explained_by_coincidence() {
    for (passage, question, gold) in [
        (GAME, "How many yards was the longest field goal?", "21"),
        (GAME, "How many yards was the longest field goal?", "37"),
        (SIEGE, "How many more infantry than cavalry did the duke bring?", "6400"),
    ] {
        assert_eq!(
            answer(&item(passage, question, gold), "factor:10"),
            Err(Refusal::NoDerivation),
            "{gold}"
        );
    }
}

#[test]
fn programs_that_disagree_refuse_the_item() {
    let passage = "In 1704 the duke had 9,000 men and the count 7,000 men. In 1709 the duke had 5,500 men and the count 3,500 men.";
    let both = item(passage, "How many more men had the duke than the count?", "2000");
    assert!(variants(&both).iter().map(sizes).all(|n| n[1] - n[2] == n[4] - n[5]));
    assert_eq!(answer(&both, "digits:+9"), Err(Refusal::Ambiguous));
}

#[test]
fn a_number_that_would_flip_a_comparison_stays() {
    let passage = "In 1990 Avon had 1.2 million residents. In 1991 Bray had 3,000,000 residents.";
    let larger = item(passage, "Which had more residents, Avon or Bray?", "Bray");
    assert_eq!(
        derived(&larger, "add:100").unwrap().passage,
        passage.replace("3,000,000", "3,000,100")
    );
    assert_eq!(derived(&larger, "factor:100").unwrap().effect, Some(Effect::Operands));
}

#[test]
fn operands_may_be_words_or_have_a_scale() {
    let words = item(
        "Ann has twenty hens and Bo has seven hens.",
        "How many hens do they have in all?",
        "27",
    );
    assert_eq!(answer(&words, "add:100").unwrap(), "227");
    let passage = "The dam cost $7.5 million and the road cost $1.2 million.";
    let scaled =
        item(passage, "How many million dollars more did the dam cost than the road?", "6.3");
    assert_eq!(answer(&scaled, "factor:10").unwrap(), "63");
}

const TABLE: &str = " | 2019 | 2018\nSales | 1,250 | 980\nCosts | (410) | (377)";

#[test]
fn a_rounded_answer_with_a_unit_may_have_other_places() {
    let right = |item: &Item, replies: &[&str]| {
        let Variant { answers, rounding, .. } = derived(item, "add:10").unwrap();
        let is_right = |reply: &&str| {
            let marked = format!("Answer: {reply}");
            let strictly = strict(&marked, Form::Original, &answers, rounding.as_ref());
            assert_eq!(
                strictly,
                judge(&[marked], Form::Original, &answers, rounding.as_ref()).exact
            );
            strictly
        };
        (answers[0].spans()[0].clone(), replies.iter().map(is_right).collect::<Vec<_>>())
    };
    let share = worked("Mia scored 18 out of 24.", "What percent is that?", "75%", "18 / 24 * 100");
    assert_eq!(
        right(&share, &["82.352941", "82.4%", "82.3%"]),
        ("82.35%".to_owned(), vec![true, true, false])
    );
    for derivation in ["8.5 / 7", "8.5 million / 7"] {
        let story = "The 7 bridges cost $8.5 million.";
        let scaled = worked(story, "What did one cost on average?", "$1.21 million", derivation);
        assert_eq!(
            right(&scaled, &["1.088 million", "1,088,235", "1.08 million", "1.088 billion"]),
            ("$1.09 million".to_owned(), vec![true, true, false, false])
        );
    }
}

#[test]
fn what_is_left_over_from_groups_stays_less_than_a_group() {
    for (question, gold) in [
        ("Tom packs 48 eggs into cartons of 31. How many eggs are left over?", "17"),
        ("A rope of 29 m is cut into pieces 13 m long. How many metres are left?", "3"),
        ("Ann shares 23 sweets equally among 14 children. How many sweets remain?", "9"),
        ("Mia has $45. A book costs $28. She buys as many as she can. How much is left?", "17"),
    ] {
        check_all(&item("", question, gold), |n, answer| answer == n[0] % n[1]);
    }
}

#[test]
fn an_answer_may_be_rounded_as_people_would() {
    for (question, gold, derivation, right, wrong) in [
        ("If 6 pens cost $9, what does a pen cost?", "$1.50", "9 / 6", "$1.19", "$1.2"),
        ("If 6 pens cost $9, what does a pen cost to 1 decimal place?", "1.5", "9 / 6", "1.2", "1"),
        (
            "A car goes 341 miles on 31.1 gallons. What is its mileage, to one decimal place?",
            "11.0",
            "341 / 31.1",
            "8.5",
            "9",
        ),
        (
            "A room is 4.6 m by 3.9 m. What is its area?",
            "17.9 m²",
            "4.6 * 3.9",
            "202.9 m²",
            "202 m²",
        ),
        (
            "A car goes 188 km on 13 litres. How far on each?",
            "about 14.5 km",
            "188 / 13",
            "about 8.6 km",
            "about 8.7 km",
        ),
    ] {
        let variant = derived(&worked("", question, gold, derivation), "add:10").unwrap();
        let is_right = |reply: &str| {
            judge(&[reply.to_owned()], Form::Original, &variant.answers, variant.rounding.as_ref())
                .exact
        };
        assert!(is_right(right) && !is_right(wrong), "{variant:?}");
    }
}

#[test]
fn what_says_how_to_round_stays() {
    for words in ["(2 d.p.)", "to 2 decimal places", "to 2 dp"] {
        let question = format!("A car goes 313 miles on 11 gallons. Find its mileage {words}.");
        let variant = derived(&worked("", &question, "28.45", "313 / 11"), "add:10").unwrap();
        assert!(variant.question.contains(words), "{variant:?}");
    }
    let fans = "A stand has 25 rows of 46 seats. How many seats has it, to the nearest ten?";
    let fans = worked("", fans, "1150", "25 * 46");
    check_all(&fans, |n, answer| n[2] == 10.0 && answer % 10.0 == 0.0);
    let figures = "A car goes 313 miles on 11 gallons. Find its mileage to 3 significant figures.";
    let figures = worked("", figures, "28.5", "313 / 11");
    assert_eq!(answer(&figures, "add:10"), Err(Refusal::UnsupportedNotation));
}

#[test]
fn a_plain_program_that_fits_a_textbook_problem_by_chance_gives_no_wrong_gold() {
    type Truth = fn(&[f64], f64) -> bool;
    let cases: [(&str, &str, Truth); 9] = [
        (
            "There are 74 pupils and 6 teachers going out. A minibus holds 11 people. How many minibuses are needed?",
            "8",
            |n, answer| answer == ((n[0] + n[1]) / n[2]).ceil(),
        ),
        (
            "Pens cost $6 each. Kim has $40 and buys as many as she can. How much money does she have left?",
            "4",
            |n, answer| answer == n[1] % n[0],
        ),
        ("It is 9 o'clock. What hour will the clock show 3 hours later?", "12", |_, answer| {
            answer <= 12.0
        }),
        (
            "Two angles of a triangle are 41 degrees and 90 degrees. What is the third angle?",
            "49",
            |n, answer| answer == 180.0 - n[1] - n[2],
        ),
        (
            "It is 17 degrees below zero, and warms by 29 degrees. How warm is it now?",
            "12",
            |n, _| n[1] == 0.0,
        ),
        ("What is 95 rounded to the nearest 100?", "100", |n, answer| {
            (answer - n[0]).abs() <= 50.0
        }),
        ("What is the greatest common factor of 30 and 45?", "15", |n, answer| {
            n[0] % answer == 0.0
        }),
        (
            "The average of two numbers is 36. One of them is 29. What is the other?",
            "43",
            |n, _| n[0] == 2.0,
        ),
        (
            "A team has 11 wins and 14 losses. What is the ratio of wins to losses?",
            "11 to 14",
            |n, _| n[0] == 11.0,
        ),
    ];
    for (question, gold, holds) in cases {
        for variant in variants(&item("", question, gold)) {
            let answer = spans(&variant.answers)[0].parse().unwrap_or(f64::NAN);
            assert!(holds(&sizes(&variant), answer), "{variant:?}");
        }
    }
}

#[test]
fn a_rounded_answer_says_so() {
    let change = item(TABLE, "What was the percentage change in sales from 2018 to 2019?", "27.6");
    let variant = derived(&change, "add:100").unwrap();
    assert_eq!(spans(&variant.answers), ["25.00"]);
    assert_eq!(variant.derivation.unwrap(), "(1350 - 1080) / 1080 * 100");
    assert_eq!(variant.rounding.unwrap().decimals, 1);
    assert_eq!(variant.original_rounding.unwrap().unrounded, Some("1350/49".parse().unwrap()));
}

#[test]
fn a_table_keeps_its_signs() {
    let average = item(TABLE, "What were the average costs in 2018 and 2019?", "-393.5");
    assert_eq!(answer(&average, "add:100").unwrap(), "-493.5");
}

#[test]
fn an_alternative_is_carried_over_or_dropped_on_both_sides() {
    let mut longest = item(GAME, "How many yards was the longest field goal?", "23");
    longest.answers.extend([Answer::Number("40".into()), Answer::Spans(vec!["23-yard".into()])]);
    let variant = derived(&longest, "add:100").unwrap();
    assert_eq!(spans(&variant.original_answers), ["23", "23-yard"]);
    assert_eq!(spans(&variant.answers), ["123", "123-yard"]);
    assert_eq!(derived(&longest, "none").unwrap().answers, longest.answers);
}

#[test]
fn too_many_numbers_are_refused_but_can_be_converted() {
    let passage: String =
        (0..2000).map(|count| format!("A shed holds {} sacks. ", count + 13)).collect();
    let crowded = item(&passage, "How many sacks are there in total?", "77");
    assert_eq!(answer(&crowded, "add:100"), Err(Refusal::SearchLimit));
    assert_eq!(answer(&crowded, "none").unwrap(), "77");
}

#[test]
fn a_bare_sum_is_its_own_derivation() {
    for (passage, question, gold, new) in [
        ("45 - 20", "", "25", Ok("250")),
        ("1987 - 1234", "", "753", Ok("7530")),
        ("", "What is 144 divided by 12?", "12", Ok("12")),
        ("2 * 2 =", "", "4", Ok("400")),
        ("45 + 20", "", "25", Err(Refusal::BadDerivation)),
    ] {
        assert_eq!(
            answer(&item(passage, question, gold), "factor:10").as_deref(),
            new.as_deref(),
            "{passage}"
        );
    }
}

#[test]
fn a_verdict_on_the_numbers_is_refused_unless_it_compares_two() {
    let purse = "Uma has $50. A cap costs $30 and a belt $15.";
    for (passage, question, gold) in [
        (purse, "Can she buy both?", "yes"),
        ("", "Is 36 even or odd?", "even"),
        ("", "Which of 14 and 9 is even?", "14"),
        ("A pie has 8 slices and Uma eats 3 slices.", "What fraction is that?", "3/8"),
        ("", "What is the least common multiple of 7 and 9?", "63"),
    ] {
        assert_eq!(
            answer(&item(passage, question, gold), "add:100"),
            Err(Refusal::NoDerivation),
            "{question}"
        );
    }
    assert_eq!(answer(&item("", "Is 812 greater than 47?", "yes"), "add:100").unwrap(), "yes");
}

#[test]
fn a_choice_between_sums_needs_one_factor() {
    let picked =
        item("Uma dug 25 leeks and 20 leeks. Vic dug 52 leeks.", "Who dug more leeks?", "Vic");
    assert_eq!(answer(&picked, "add:100"), Err(Refusal::ComparisonFlips));
    assert_eq!(answer(&picked, "factor:100").unwrap(), "Vic");
}

#[test]
fn an_implied_constant_is_not_taken_for_a_number_of_the_story() {
    let twice = item(
        "Uma has 14 stamps and 2 cats. Vic has twice as many stamps.",
        "How many stamps has Vic?",
        "28",
    );
    assert_eq!(answer(&twice, "add:100").unwrap(), "228");
}

#[test]
fn a_question_about_pounds_may_mean_weight() {
    let flour = item(
        "Uma has 24 pounds of flour and buys 13 pounds.",
        "How many pounds has she now?",
        "37",
    );
    assert_eq!(answer(&flour, "add:100").unwrap(), "237");
}

#[test]
fn a_slip_of_operand_or_operator_is_refused() {
    for (question, gold) in [
        ("How many more figs than pears has she?", "65"),
        ("How many figs and pears has she in total?", "25"),
        ("How many pears has she?", "45"),
    ] {
        let slip = item("Uma has 45 figs and 20 pears.", question, gold);
        assert_eq!(answer(&slip, "add:100"), Err(Refusal::NoDerivation), "{question}");
    }
}

#[test]
fn a_cell_in_brackets_is_copied_with_them() {
    let copied = item(TABLE, "What were the costs in 2019?", "(410)");
    assert_eq!(answer(&copied, "add:100").unwrap(), "(510)");
}

#[test]
fn a_number_that_equals_the_answer_by_chance_is_no_copy() {
    // 60% off 500 leaves 200, which is also the price of the cast.
    let question = "A visit costs $300 and a cast $200. A fund pays 60%. What is left to pay?";
    assert_ne!(answer(&item("", question, "200"), "add:100").as_deref(), Ok("300"));
}

#[test]
fn what_a_part_leaves_of_its_whole_is_no_count() {
    let passage = format!("{GAME} Ives completed 27 of 31 passes.");
    assert_eq!(
        answer(&item(&passage, "How many passes did Ives miss?", "4"), "factor:10").unwrap(),
        "40"
    );
}

#[test]
fn a_dozen_multiplies_and_an_average_is_no_difference() {
    // 2 + 12 + 5 is 19 too, and 80 - 30 is 50.
    let eggs = item("", "Al bought 2 dozen eggs and broke 5 eggs. How many eggs are left?", "19");
    assert_ne!(answer(&eggs, "add:100").as_deref(), Ok("219"));
    let marks = item("Al scored 30, 40 and 80 marks.", "What is the average?", "50");
    assert_ne!(answer(&marks, "add:100").as_deref(), Ok("50"));
    let marks = item("Al scored 30, 41 and 88 marks.", "What is the average?", "53");
    assert_eq!(answer(&marks, "add:100").unwrap(), "153");
}
