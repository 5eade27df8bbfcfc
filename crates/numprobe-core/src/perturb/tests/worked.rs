//! Answers that come with the dataset's own derivation.

use super::*;

fn worked(passage: &str, question: &str, gold: &str, derivation: &str) -> Item {
    Item { derivation: Some(derivation.to_owned()), ..item(passage, question, gold) }
}

#[test]
fn formulas_are_read_as_reports_write_them() {
    let table = " | 2019 | 2018\nSales | $1,250 | $1,600\nCosts | (41) | (37)\nSites | 2 | 9";
    for (derivation, gold, new) in [
        ("($1,600 - $1,250)/1,250", "28", "25.93"),
        ("[1,250 + 1,600] / 2", "1425", "1525"),
        ("-41 - (-37)", "-4", "-4"),
        ("1,250 + (41)", "1209", "1209"),
        ("subtract(1600, 1250), divide(#0, 1250)", "0.28", "0.26"),
        ("table_average(Sales, none)", "1425", "1525"),
        ("table_max(Sales, none)", "1600", "1700"),
        ("1600 - 1250 = 350; 350 + 41 = 391", "391", "491"),
        ("greater(1600, 1250)", "yes", "yes"),
    ] {
        assert_eq!(
            answer(&worked(table, "What is it?", gold, derivation), "add:100").as_deref(),
            Ok(new),
            "{derivation}"
        );
    }
}

#[test]
fn a_derivation_that_misses_the_gold_is_refused() {
    let wrong = worked("Ann had 30 pens and lost 12.", "How many are left?", "19", "30 - 12");
    assert_eq!(answer(&wrong, "factor:10"), Err(Refusal::BadDerivation));
}

#[test]
fn a_constant_that_equals_a_number_of_the_text_pins_it() {
    let question =
        "Ann packs 60 boxes an hour, with 7 cups in each. How many cups does she pack in a minute?";
    let solution =
        "She packs 60*7=<<60*7=420>>420 cups an hour, so 420/60=<<420/60=7>>7 a minute.\n#### 7";
    let variant = derived(&worked("", question, "7", solution), "add:100").unwrap();
    assert_eq!(variant.question, question.replace('7', "107"));
    assert_eq!(spans(&variant.answers), ["107"]);
}

#[test]
fn a_step_in_prose_counts_as_a_step() {
    let question = "Bo has 30 red pens and 14 blue pens, and loses 9 pens. How many are left?";
    let solution = "He has 30 red + 14 blue = 44 pens.\nThen 44-9=<<44-9=35>>35 are left.\n#### 35";
    assert_eq!(answer(&worked("", question, "35", solution), "add:100").unwrap(), "135");
}

#[test]
fn what_was_worked_out_in_the_head_stays() {
    let question = "Bo has 30 red pens and 14 blue pens. Each costs $5. What are they worth?";
    let solution = "His 44 pens are worth 44*5=<<44*5=220>>220.\n#### 220";
    let variant = derived(&worked("", question, "220", solution), "factor:10").unwrap();
    assert_eq!(variant.question, question.replace("$5", "$50"));
    assert_eq!(spans(&variant.answers), ["2200"]);
}

#[test]
fn a_stock_never_turns_negative() {
    let stock = worked(
        "A shop had 50 pies. It sold 9 pies and then 17 pies.",
        "How many are left?",
        "24",
        "50 - 9 - 17",
    );
    let variant = derived(&stock, "add:100").unwrap();
    assert_eq!(variant.passage, "A shop had 150 pies. It sold 9 pies and then 117 pies.");
    assert_eq!(spans(&variant.answers), ["24"]);
}

#[test]
fn people_stay_whole() {
    let teams =
        worked("A club splits 21 players into 7 teams.", "How many are in a team?", "3", "21 / 7");
    assert_eq!(answer(&teams, "add:100"), Err(Refusal::Absurd));
    for seed in 0..30 {
        let variant = under(GoldRule::Derived, &teams, "digits:+3", seed).unwrap();
        let [(_, players), (_, count)] = &changes(&variant)[..] else { panic!("{variant:?}") };
        let size = players.checked_div(count).unwrap();
        assert!(size.is_whole() && players.whole_digits() == 5, "{}", variant.passage);
        assert_eq!(spans(&variant.answers), [size.to_string()]);
    }
}

#[test]
fn a_day_keeps_its_hours() {
    let passage = "Cy reads 40 pages a day, at 8 pages an hour.";
    let reading = worked(passage, "How many hours does he read each day?", "5", "40 / 8");
    for seed in 0..30 {
        let variant = under(GoldRule::Derived, &reading, "digits:+1", seed).unwrap();
        assert!(spans(&variant.answers)[0].parse::<u32>().unwrap() <= 24, "{}", variant.passage);
    }
}

#[test]
fn a_written_derivation_can_be_read_again() {
    let table = " | 2019 | 2018\nCosts | (410) | (377)";
    let change =
        worked(table, "What was the percentage change in costs?", "8.75", "(-410 - (-377)) / -377");
    let once = derived(&change, "add:100").unwrap();
    let again =
        worked(&once.passage, &once.question, &spans(&once.answers)[0], &once.derivation.unwrap());
    assert_eq!(answer(&again, "add:100"), answer(&change, "add:200"));
    assert_eq!(answer(&change, "add:200").unwrap(), "5.72");
}
