//! Each relation of a report must hold in every variant. A heading's years count among its numbers.

use crate::perturb::Effect;
use crate::perturb::tests::*;
use crate::relate::tests::is_near;

#[test]
fn a_row_adds_up_with_mixed_signs_and_a_loss_is_a_sum_of_costs() {
    let table = "Bonds | Cost | Gains | Losses | Value\nCity | 7,315 | 1,248 | 463 | 8,100\nState | 5,902 | 377 | 846 | 5,433";
    check_all(&worked(table, "What are the gains on both?", "1625", "1,248 + 377"), |n, _| {
        n.chunks(4).all(|row| row[0] + row[1] - row[2] == row[3])
    });
    let table = "Item | Amount\nWages | 31.6\nRent | 4.7\nOperating loss | (36.3)\nStaff | 12";
    check_all(
        &worked(table, "How much more are wages than rent?", "26.9", "31.6 - 4.7"),
        |n, _| is_near(n[0] + n[1], n[2], 0.0),
    );
}

#[test]
fn a_closing_balance_opens_the_next_year_in_two_parts() {
    let table = "Item | Later | Earlier\nOpening cost | 6,418 | 5,230\nOpening write-downs | (512) | (512)\nBought | 941 | 1,188\nClosing | 6,847 | 5,906";
    check_all(&worked(table, "What was bought in all?", "2129", "941 + 1,188"), |n, _| {
        n[0] - n[2] == n[7] && n[0] - n[2] + n[4] == n[6]
    });
}

#[test]
fn a_weighted_average_follows_its_weights() {
    let table = "Awards | Shares | Average price\nOpening | 8,140 | $21.35\nGranted | 3,265 | $48.12\nVested | (2,418) | $19.74\nClosing | 8,987 | $31.51";
    check_all(
        &worked(table, "How many more were granted than vested?", "847", "3,265 - 2,418"),
        |n, _| is_near((n[0] * n[1] + n[2] * n[3] - n[4] * n[5]) / n[6], n[7], 0.005),
    );
    let table = table.replace("$19.74", "—").replace("$31.51", "$31.08");
    check_all(
        &worked(&table, "How many more were granted than vested?", "847", "3,265 - 2,418"),
        |n, _| is_near(((n[0] - n[4]) * n[1] + n[2] * n[3]) / n[5], n[6], 0.006),
    );
}

#[test]
fn diluted_earnings_go_with_basic_ones() {
    let table = "Item | Spring | Autumn\nBasic earnings a share | $2.46 | $3.18\nDiluted earnings a share | $2.41 | $3.09";
    check_all(&worked(table, "How far did basic earnings rise?", "0.72", "3.18 - 2.46"), |n, _| {
        is_near(n[2] / n[0], 2.41 / 2.46, 0.01) && is_near(n[3] / n[1], 3.09 / 3.18, 0.01)
    });
}

#[test]
fn rates_of_an_unstated_base_agree_on_it() {
    let table = "Item | North | South\nPaper used | 64,180 | 51,730\nPaper used per clerk | 21.52 | 19.07\nPaper used per desk | 8.14 | 7.02";
    check_all(
        &worked(table, "How much more paper did the north use?", "12450", "64,180 - 51,730"),
        |n, _| is_near(n[2] / n[4], 21.52 / 8.14, 0.01) && (n[0] % 100.0 == 0.0 || n[2] != 21.52),
    );
    let table = "Cost | Amount | Share of sales\nFuel | 18,420 | 23.0%\nTolls | 7,615 | 9.5%\nRepairs | 11,283 | 14.1%";
    check_all(
        &worked(table, "How much more is fuel than tolls?", "10805", "18,420 - 7,615"),
        |n, _| is_near(n[1], n[0] / n[4] * n[5], 0.2) && is_near(n[3], n[2] / n[4] * n[5], 0.2),
    );
}

#[test]
fn tax_follows_its_stated_rate_and_the_effective_rate_the_tax() {
    let table =
        "Item | Amount\nProfit | 8,340\nTax at 25% | 2,085\nReliefs | (317)\nTax paid | 1,768";
    check_all(&worked(table, "What is profit less reliefs?", "8023", "8,340 - 317"), |n, _| {
        is_near(n[2], n[0] / 4.0, 0.5) && n[2] - n[3] == n[4]
    });
    let table = "Item | Amount\nTax at the statutory rate | 4,263\nLocal tax | 518\nCredits | (1,127)\nTotal | 3,654\nEffective rate | 18.0%";
    check_all(
        &worked(table, "How far do credits pass local tax?", "609", "1,127 - 518"),
        |n, _| is_near(n[4], 21.0 * n[3] / n[0], 0.051),
    );
}

#[test]
fn a_small_change_is_of_the_earlier_year() {
    // Either year would give 4% as the base.
    let table = "Item | 2015 | 2014 | Change\nFares | 8,634 | 8,310 | 4%";
    check_all(
        &worked(table, "What were fares in both years?", "16944", "8,634 + 8,310"),
        |n, _| is_near(n[4], 100.0 * (n[2] - n[3]) / n[3], 0.5),
    );
}

#[test]
fn a_margin_less_a_fixed_rate_follows_the_margin() {
    let table = "Item | North | South\nEarnings | 1,436 | 1,187\nCapital | 9,215 | 6,904\nReturn | 15.6% | 17.2%\nHurdle | 8.5% | 9.0%\nExcess | 7.1% | 8.2%";
    check_all(&worked(table, "How far apart are the earnings?", "249", "1,436 - 1,187"), |n, _| {
        is_near(n[4] - n[6], n[8], 0.0) && is_near(n[5] - n[7], n[9], 0.0)
    });
}

#[test]
fn the_drivers_of_a_change_still_make_it_up() {
    let passage = "(in millions) | 2015 | 2014\nPermits | $148.3 | $121.9\nPermits increased $26.4 million, due to $31.2 million of purchases and $2.9 million of renewals, offset by $7.7 million of sales.";
    check_all(
        &worked(passage, "What is the mean of permits?", "135.1", "(148.3 + 121.9) / 2"),
        |n, _| is_near(n[4], (n[2] - n[3]) * 1e6, 1.0) && is_near(n[4], n[5] + n[6] - n[7], 1.0),
    );
}

#[test]
fn listed_drivers_of_an_unstated_change_go_along_with_it() {
    let passage = "(in thousands) | 2015 | 2014\nFreight | $94,316 | $71,208\nThe increase in freight was due to:\n• new routes, with $13.9 million; and\n• dearer fuel, with $6.4 million.";
    check_all(
        &worked(passage, "What was the rise in freight?", "23108", "94,316 - 71,208"),
        |n, rise| is_near(n[4] + n[5], rise * 1e3 * 20.3 / 23.108, 1.1e5),
    );
}

#[test]
fn amounts_in_the_prose_add_up_to_a_cell() {
    let passage = "(in thousands) | 2015 | 2014\nReserve | $318,742 | $205,119\nThe firm holds $246.3 million of its reserve at home and $72.4 million abroad.";
    check_all(
        &worked(passage, "What was the rise in the reserve?", "113623", "318,742 - 205,119"),
        |n, _| is_near(n[4] + n[5], n[2] * 1e3, 5e4),
    );
}

#[test]
fn a_loan_in_the_prose_still_balances() {
    let passage = "Item | Amount\nCash | $5,118\nThe firm drew $64.7 million and repaid $21.3 million. It owes $44.2 million, with fees of $0.8 million.";
    check_all(&item(passage, "How much did the firm draw?", "$64.7 million"), |n, _| {
        is_near(n[1] - n[2] + n[4], n[3], 1.0)
    });
}

#[test]
fn a_loss_in_brackets_and_a_swing_through_zero_follow_the_table() {
    let passage = "(in thousands) | 2015 | 2014\nResult | (7,846) | 3,119\nThe result was $(7.8) million. The result decreased $11.0 million.";
    check_all(
        &worked(passage, "How did the result change?", "-10965", "-7,846 - 3,119"),
        |n, _| is_near(n[4] * 1e3, n[2], 50.0) && is_near(n[n.len() - 1], (n[2] + n[3]) * 1e3, 5e4),
    );
}

#[test]
fn a_stated_direction_and_a_range_stand() {
    let table = "Item | 2015 | 2014\nStock | 5,318 | 5,127\nStock increased in the later year.";
    check_all(
        &worked(table, "What is the stock of both years?", "10445", "5,318 + 5,127"),
        |n, _| n[2] > n[3],
    );
    let table = "Quarter | High | Low\nSpring | $24.18 | $21.73\nAutumn | $31.06 | $27.45";
    check_all(&worked(table, "How far did the low rise?", "5.72", "27.45 - 21.73"), |n, _| {
        n[0] > n[1] && n[2] > n[3]
    });
}

#[test]
fn under_digits_the_other_amounts_gain_zeros_and_notes_do_not() {
    let table =
        "Item | Note | Amount\nSales | 4 | 9,480\nRent | 7 | 1,315\nThe bank lent $2.5 million.";
    let variant = derived(&item(table, "How much was the rent?", "1,315"), "digits:+2").unwrap();
    let n = sizes(&variant);
    assert_eq!(variant.effect, Some(Effect::Operands));
    assert_eq!([n[0], n[1], n[2], n[4]], [4.0, 948_000.0, 7.0, 250e6]);
    assert!((100_000.0..178_000.0).contains(&n[3]) && n[3] % 10.0 != 0.0, "{variant:?}");
}

#[test]
fn a_flow_is_still_what_larger_amounts_leave() {
    let passage = "(in thousands) | 2015 | 2014\nFinancing | 6,214 | 3,786\nFinancing was $3.8 million and consisted of $9.35 million of loans, less $5.6 million of repayments.";
    check_all(&worked(passage, "What was financing in all?", "10000", "6,214 + 3,786"), |n, _| {
        is_near(n[5] - n[6], n[4], 0.03 * n[4])
    });
}

#[test]
fn a_total_margin_follows_the_mix_of_its_parts() {
    let table =
        "Line | Profit | Margin\nTools | 7,218 | 90%\nRepairs | 2,406 | 20%\nTotal | 9,624 | 48%";
    check_all(&worked(table, "How far do tools pass repairs?", "4812", "7,218 - 2,406"), |n, _| {
        is_near(n[5], n[4] / (n[0] / n[1] + n[2] / n[3]), 0.51)
    });
}

#[test]
fn an_amount_of_the_prose_is_a_share_of_the_sales_or_the_total() {
    let passage = "(in thousands) | 2015 | 2014\nSales | 913,482 | 804,117\nWages were $251.3 million. They took 27.5% of sales.";
    check_all(
        &worked(passage, "How far did sales rise?", "109365", "913,482 - 804,117"),
        |n, _| is_near(n[5], n[4] / n[2] / 10.0, 0.051),
    );
    let passage = "Fund (in millions) | Value\nBonds | 9,215\nLand | 6,904\nTotal | 16,119\nThe fund holds $74 million of its own debt, or 0.46% of the total.";
    check_all(&worked(passage, "How far do bonds pass land?", "2311", "9,215 - 6,904"), |n, _| {
        is_near(n[4], n[3] / n[2] / 1e4, 0.0051)
    });
}

#[test]
fn a_level_is_no_change_and_a_dividend_no_share_of_the_row_above() {
    let passage = "Item | 2015 | 2014\nCash | 7,260 | 6,000\nDividend per share | 3.15 | 2.83\nThe levy on cash fell to 21%.";
    check_all(&worked(passage, "How far did cash rise?", "1260", "7,260 - 6,000"), |n, _| {
        n[4..] == [3.15, 2.83, 21.0]
    });
}

#[test]
fn the_unit_of_a_table_stays() {
    let table = "Shares (1,000) | North | South\nIssued | 5,318 | 4,127";
    check_all(&worked(table, "How many were issued?", "9445", "5,318 + 4,127"), |n, _| n[0] == 1e3);
}

#[test]
fn a_change_of_one_digit_is_of_the_years_compared() {
    let passage = "Item | 2015 | 2014 | 2013\nFares | 9,870 | 8,342 | 8,107\nFares, without the new line, increased 3% in 2015.";
    check_all(
        &worked(passage, "How far did fares rise in 2014?", "235", "8,342 - 8,107"),
        |n, _| n[6] == 3.0,
    );
}

#[test]
fn a_column_that_narrows_another_stays_within_it() {
    let table = "Route | Flights | Delayed flights\nRome | 36 | 28\nOslo | 33 | 26";
    check_all(&worked(table, "How many were delayed in all?", "54", "28 + 26"), |n, _| {
        n[1] <= n[0] && n[3] <= n[2]
    });
}
