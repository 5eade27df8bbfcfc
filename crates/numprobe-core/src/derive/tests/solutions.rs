//! Worked solutions, as people and models write them.

use super::*;

#[test]
fn steps_are_read_from_prose_markdown_and_latex() {
    let question = "A mill grinds 36 sacks a day for 14 customers, and each sack sells for $25. It pays $170 in wages. What is left?";
    for solution in [
        "It takes 36 sacks/day * $25/sack = $900. Then $900 - $170 = $730.",
        "1. **Sales:** 36 x 25 = 900\n2. **Left:** 900 minus 170 equals 730",
        "\\[ 36 \\times 25 = 900 \\text{ dollars} \\]\nSo \\( 900 - 170 = 730 \\).",
        "Left = 36 * 25 - 170 = 900 - 170 = 730",
    ] {
        check_all(&worked("", question, "730", solution), |n, answer| answer == n[0] * n[2] - n[3]);
    }
}

#[test]
fn unit_words_settle_a_coincidence_of_values() {
    let question =
        "Ida fills 14 red bags and 16 blue bags with 30 nuts each. How many nuts is that?";
    let solution = "She fills 14 + 16 = 30 bags.\nThey hold 30 bags * 30 nuts = 900 nuts.";
    check_all(&worked("", question, "900", solution), |n, answer| answer == (n[0] + n[1]) * n[2]);
}

#[test]
fn a_percentage_is_followed_into_what_it_leaves() {
    let question = "A coat costs $240. It is sold at 15% off. What does it cost then?";
    for solution in
        ["It costs 240 * 0.85 = 204.", "The cut is 15% of $240 = $36, which leaves 240 - 36 = 204."]
    {
        check_all(&worked("", question, "204", solution), |n, answer| {
            (answer - n[0] * (1.0 - n[1] / 100.0)).abs() < 1e-6
        });
    }
}

#[test]
fn an_equation_in_one_unknown_is_solved_again() {
    let question =
        "Ida has 14 more shells than Bo. Together they have 86 shells. How many shells has Bo?";
    let solution =
        "Let x be Bo's shells.\nThen x + (x + 14) = 86.\n2x = 72\nx = <<36=36>>36\n#### 36";
    check_all(&worked("", question, "36", solution), |n, answer| answer == (n[1] - n[0]) / 2.0);
}

#[test]
fn no_step_is_made_up_for_a_last_one_that_cannot_be_read() {
    let question = "Jo has 11 yards of cloth and uses 3 for a coat. \
                    Each of her 2 shirts takes as much. How many scarves of 18 inches can she cut?";
    let solution = "She has 11 - 3 = 8 yards left.\nThen 8 - 2 * 3 = 2 yards.\n\
                    That makes 2 yd : 1/2 = 4 scarves.\n#### 4";
    let scarves = worked("", question, "4", solution);
    assert_eq!(answer(&scarves, "resample"), Err(Refusal::BadDerivation));
    // Up to that step, the solution is sound.
    let (question, _) = question.split_once("How many").unwrap();
    let (solution, _) = solution.split_once("That makes").unwrap();
    let left = worked("", &format!("{question}How many yards are left?"), "2", solution);
    assert!(answer(&left, "resample").is_ok());
}

#[test]
fn rounding_and_remainders_are_computed_again() {
    let trip = |gold, derivation| {
        worked("A school takes 137 pupils in buses of 42 seats.", "How many?", gold, derivation)
    };
    check_all(&trip("4", "ceil(137 / 42)"), |n, answer| answer == (n[0] / n[1]).ceil());
    check_all(&trip("11", "mod(137, 42)"), |n, answer| answer == n[0] % n[1]);
}

#[test]
fn an_amount_stays_on_its_side_of_a_limit_that_the_steps_pass_over() {
    let question = "Pens cost $6 each, or $5 each for orders of 20 or more. Ida orders 26 pens and Bo \
                    orders 14. How much do they pay in total?";
    let solution = "Ida pays 26 * $5 = $130. Bo pays 14 * $6 = $84. That is $130 + $84 = $214.";
    check_all(&worked("", question, "214", solution), |n, answer| {
        let bill = |pens: f64| pens * if pens >= n[2] { n[1] } else { n[0] };
        answer == bill(n[3]) + bill(n[4])
    });
}

#[test]
fn minutes_between_clock_times_are_not_taken_for_a_wait() {
    let question = "A ferry leaves at 7:45 am and docks at 11:10 am. Drivers then wait 25 minutes. \
                    How many minutes is that in all?";
    let solution =
        "It sails 3 hours and 25 minutes, or 3 * 60 + 25 = 205 minutes. Then 205 + 25 = 230.";
    let all = variants(&worked("", question, "230", solution));
    assert!(!all.is_empty());
    for variant in all {
        assert_eq!(spans(&variant.answers), [(205.0 + sizes(&variant)[4]).to_string()]);
    }
}

#[test]
fn a_share_worked_out_in_the_head_leaves_a_true_remainder() {
    let question = "A teacher has 7 bags with 23 sweets in each. She shares them equally among her \
                    19 pupils and keeps what is left over. How many sweets does she keep?";
    let solution = "She has 7*23 = <<7*23=161>>161 sweets.\nEach pupil gets 8 sweets, which uses \
                    19*8 = <<19*8=152>>152.\nShe keeps 161-152 = <<161-152=9>>9.\n#### 9";
    let all = variants(&worked("", question, "9", solution));
    assert!(all.len() > 5);
    for variant in all {
        let n = sizes(&variant);
        assert_eq!(spans(&variant.answers), [(n[0] * n[1] % n[2]).to_string()]);
    }
}

#[test]
fn degrees_are_read_with_their_sign() {
    let question =
        "A door stands open at 48 degrees, and swings 25 degrees further. How wide is it open?";
    for solution in
        [r"\(48^\circ + 25^{\circ} = 73^\circ\), so it is wide.", "It is 48° + 25° = 73° wide."]
    {
        check_all(&worked("", question, "73", solution), |n, answer| answer == n[0] + n[1]);
    }
}
