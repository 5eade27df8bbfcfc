//! Answers that are chosen among the numbers of a story or a small table.

use super::*;

fn most(n: &[f64]) -> f64 {
    n.iter().copied().fold(f64::MIN, f64::max)
}

fn least(n: &[f64]) -> f64 {
    n.iter().copied().fold(f64::MAX, f64::min)
}

type Truth = fn(&[f64], f64) -> bool;

/// Checks the variants with the passage apart and within the question. Returns how many moved.
fn check_both_ways(passage: &str, question: &str, gold: &str, holds: Truth) -> usize {
    let items = [item(passage, question, gold), item("", &format!("{passage}\n{question}"), gold)];
    let all: Vec<_> = items.iter().flat_map(variants).collect();
    for variant in &all {
        let answer = spans(&variant.answers)[0].parse().unwrap_or(f64::NAN);
        assert!(holds(&sizes(variant), answer), "{variant:?}");
    }
    all.iter().filter(|variant| !variant.edits.is_empty()).count()
}

#[test]
fn a_story_s_largest_number_stays_the_largest() {
    for question in [
        "What is the largest of 34, 58, 41, 27 and 49?",
        "Ann scored 34, 58, 41, 27 and 49 marks. What is her highest score?",
    ] {
        check_all(&item("", question, "58"), |n, answer| answer == most(n));
    }
    let range = item("", "What is the range of the scores 34, 58, 41, 27 and 49?", "31");
    check_all(&range, |n, answer| answer == most(n) - least(n));
}

#[test]
fn a_choice_stands_whatever_word_asks_for_it() {
    let quotes = "Alder quoted $420, Birch quoted $385 and Cedar quoted $440.";
    let pets = "A shop has 24 cats, 31 dogs and 27 birds.";
    let sales = "Town | Sales\nAvon | 412\nBray | 388\nCobh | 397";
    let laptops =
        "Model | Price | Weight\nAero | 899 | 1240\nBolt | 1149 | 1190\nCore | 749 | 1580";
    let cases: [(&str, &str, &str, Truth); 7] = [
        (
            "A lamp costs $45, a chair costs $90 and a rug costs $25.",
            "Which has the lowest price?",
            "rug",
            |n, _| n[2] == least(n),
        ),
        (quotes, "Which firm is cheapest?", "Birch", |n, _| n[1] == least(n)),
        (quotes, "Who got the job?", "Birch", |n, _| n[1] == least(n)),
        (quotes, "What is the cheapest quote?", "385", |n, answer| answer == least(n)),
        (pets, "Which animal is the commonest?", "dogs", |n, _| n[1] == most(n)),
        (sales, "What is the highest sales figure?", "412", |n, answer| answer == most(n)),
        (laptops, "What is the price of the lightest model?", "1149", |n, answer| {
            n[3] < n[1].min(n[5]) && answer == n[2]
        }),
    ];
    for (passage, question, gold, holds) in cases {
        assert!(check_both_ways(passage, question, gold, holds) > 10, "{question}");
    }
}

#[test]
fn a_choice_among_results_stands_or_nothing_moves() {
    let books = "Month | Income | Costs\nJune | 9200 | 6950\nJuly | 8100 | 6400\nMay | 8750 | 6900";
    let cases: [(&str, &str, &str, Truth); 8] = [
        (
            "Model | Price | Battery\nAero | 899 | 14\nBolt | 1149 | 18\nCore | 749 | 11",
            "Which model under $1000 has the best battery?",
            "Aero",
            |n, _| n[0] < n[6] && n[6] <= n[2] && n[1] > n[5],
        ),
        ("Jo has 3 bags of 12 sweets. Al has 40 sweets.", "Who has more?", "Al", |n, _| {
            n[0] * n[1] < n[2]
        }),
        (
            "Veltra went from $79 to $84. Omnix went from $129 to $132.",
            "Which gained more?",
            "Veltra",
            |n, _| n[1] - n[0] > n[3] - n[2],
        ),
        (
            "Pat guessed 35 and Lou guessed 98. The jar held 77.",
            "Who was closer?",
            "Lou",
            |n, _| (n[1] - n[2]).abs() < (n[0] - n[2]).abs(),
        ),
        (books, "Which month was the most profitable?", "June", |n, _| {
            n[0] - n[1] > (n[2] - n[3]).max(n[4] - n[5])
        }),
        (
            "Route | Flights | Delayed flights\nRome | 96 | 18\nOslo | 88 | 26",
            "Which route had more punctual flights?",
            "Rome",
            |n, _| n[0] - n[1] > n[2] - n[3],
        ),
        (
            "Item | Count | Price\nDesks | 12 | 180\nChairs | 48 | 55",
            "Which line cost the most?",
            "Chairs",
            |n, _| n[0] * n[1] < n[2] * n[3],
        ),
        (books, "What was the highest profit?", "2250", |n, answer| {
            answer == most(&[n[0] - n[1], n[2] - n[3], n[4] - n[5]])
        }),
    ];
    for (passage, question, gold, holds) in cases {
        check_both_ways(passage, question, gold, holds);
    }
}

#[test]
fn a_sorted_list_stays_sorted() {
    let list = item("", "Sort 46, 13, 37, 34 in increasing order.", "13; 34; 37; 46");
    let all = variants(&list);
    assert!(all.len() > 10);
    for variant in all {
        let n = sizes(&variant);
        assert!([n[1], n[3], n[2], n[0]].is_sorted(), "{variant:?}");
    }
}

#[test]
fn distances_and_patterns_are_refused() {
    for (question, gold) in [
        ("Which of 11, 16 and 27 is nearest to 18?", "16"),
        ("What is the next term in 12, 19, 26?", "33"),
    ] {
        assert_eq!(answer(&item("", question, gold), "add:100"), Err(Refusal::NoDerivation));
    }
}
