use proptest::prelude::*;

use super::Form::{self, *};
use super::{Decoded, MALFORMED};
use crate::number::MAX_DIGITS;

#[test]
fn writes_signs_and_decimals() {
    for (form, written) in [
        (Original, "−3.14"),
        (Digit, "- 3 . 1 4"),
        (TenBased, "- 3 . 1 0.1 4 0.01"),
        (TenEBased, "- 3 10e0 . 1 10e-1 4 10e-2"),
        (EDigit, "- 3 e 0 . 1 e -1 4 e -2"),
        (Plain, "-3.14"),
        (Grouped, "-3.14"),
        (Words, "minus three point one four"),
        (Numerologic, "-{1.2:3.14}"),
    ] {
        assert_eq!(form.encode("−3.14"), written);
        assert_eq!(form.to_string().parse::<Form>().unwrap(), form);
    }
}

#[test]
fn writes_numbers_as_texts_have_them() {
    for (form, text, written) in [
        (Digit, "won 17-13, or 17 -13, at (-13)", "won 1 7-1 3, or 1 7 -1 3, at (- 1 3)"),
        (Digit, "1,200 men, 1,20 and 12,34,567", "1 2 0 0 men, 1,2 0 and 1 2 3 4 5 6 7"),
        (Digit, "hit .250. Two more.5 left", "hit 0 . 2 5 0. Two more.5 left"),
        (Digit, "٢٧ and ２７", "2 7 and 2 7"),
        (EDigit, "a B-52 and the 49ers", "a B-5 e 1 2 e 0 and the 4 e 1 9 e 0ers"),
        (TenBased, "0 and 07", "0 and 0 10 7"),
        (Plain, "1,234,567.50 or 1\u{202f}234", "1234567.50 or 1234"),
        (Grouped, "1234.5678, 0042, 1000,200", "1,234.5678, 0042, 1000,200"),
        (Words, "the 21st, 3rd and 40th", "the twenty-first, third and fortieth"),
        (Words, "5km by 3:05", "five km by three:oh five"),
        (Words, "won 20-7 and 17-7", "won twenty- seven and seventeen-seven"),
    ] {
        assert_eq!(form.encode(text), written);
    }
    assert!(EDigit.encode("10000000000").starts_with("1 e 10 0 e 9 "));
}

#[test]
fn reads_the_spacing_of_tokenizers_and_models() {
    for (form, written, plain) in [
        (Digit, "-3. 1 4", "-3.14"),
        (Digit, "3 . 14 yards", "3.14 yards"),
        (Digit, ". 2 5", ".25"),
        (Digit, "6 .2 5", "6.25"),
        (Words, "six point fifteen", "6.15"),
        (Digit, "May 5 1990", "May 5 1990"),
        (TenBased, "3. 1 0. 1 0 0. 01", "3.10"),
        (TenBased, "- 3 . 1 0 . 1 4 0 . 01", "-3.14"),
        (TenEBased, "2 10 e 1 7 10E0. 5 10e - 1", "27.5"),
        (EDigit, "2 e2 7e1 0 e 0", "270"),
        (EDigit, "-3 e 0. 1 e - 1 4 e-2", "-3.14"),
        (Grouped, "- 1 , 234 . 5", "-1234.5"),
        (Words, "A hundred and twenty - one", "121"),
        (Words, "negative one thousand, two hundred", "-1200"),
        (Words, "seven minus two on the twenty-first", "7 minus 2 on the twenty-first"),
        (Numerologic, "- { 3 . 1 : 2 7 0 . 5 }", "-270.5"),
        (Numerologic, r#"{"a": {1:5}}"#, r#"{"a": 5}"#),
    ] {
        assert_eq!(form.decode(written), plain);
    }
}

#[test]
fn never_guesses_at_a_malformed_number() {
    for (form, written) in [
        (EDigit, "2 e 2 0 e 0"),
        (EDigit, "2 e 2 7 e 1"),
        (EDigit, "2 e 2 7 e 1 0"),
        (EDigit, "2 e 2 7 e 1 7 e 1 0 e 0"),
        (EDigit, "0 e 0 7 e 1 2 e 2"),
        (EDigit, "27 e 1 0 e 0"),
        (EDigit, "3 e 0 . 4 e -2"),
        (EDigit, "1 e 99999999999999999999"),
        (TenEBased, "2 10e2 2 10e2 7 10e1 0 10e0"),
        (TenBased, "2 100 7"),
        (TenBased, "2 100 70"),
        (Numerologic, "{2:270}"),
        (Numerologic, "{1:3.14}"),
        (Numerologic, "{3:270"),
    ] {
        assert_eq!(form.decode(written), written);
        let masked = Decoded::new(form, written).text;
        assert!(masked.chars().all(|c| c == MALFORMED || c == ' '), "{written} as {masked}");
    }
    assert_eq!(EDigit.decode("2 e 2 0 e 0 or 5 e 0"), "2 e 2 0 e 0 or 5");
}

#[test]
fn the_longest_number_survives_and_a_longer_run_is_text() {
    let longest = "7".repeat(MAX_DIGITS);
    let longer = format!("{longest}7");
    for form in Form::ALL {
        assert_eq!(round_trip(form, &longest), longest, "{form}");
        assert_eq!(form.encode(&longer), longer, "{form}");
    }
}

const NUMBER: &str = r"([0-9]|[01]{1,3}|[0-9]{1,5}|([1-9]{1,9}0{0,30}){1,5})(\.[0-9]{1,3}|\.[01])?";

fn round_trip(form: Form, text: &str) -> String {
    form.decode(&form.encode(text)).into_owned()
}

fn joined(gaps: &'static [&str]) -> impl Strategy<Value = String> {
    let pairs = prop::collection::vec((NUMBER, prop::sample::select(gaps)), 1..5);
    pairs.prop_map(|pairs| pairs.into_iter().map(|(number, gap)| number + gap).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::with_cases(300)
    })]

    #[test]
    fn a_number_survives(sign in "-?", number in NUMBER, after in "| km|%|-yard|\\.") {
        let text = format!("{sign}{number}{after}");
        for form in Form::ALL {
            prop_assert_eq!(&round_trip(form, &text), &text, "{}", form);
        }
    }

    #[test]
    fn neighbours_stay_apart(
        numbers in joined(&["-", " - ", " -", ", ", ". ", " and ", " and -", ":", "/", "\n", " e "]),
    ) {
        let text = format!("See {numbers}| here").replace('\n', " so\nand ");
        for form in Form::ALL {
            prop_assert_eq!(&round_trip(form, &text), &text, "{}", form);
        }
    }

    #[test]
    fn only_digit_fuses_numbers_a_space_apart(text in joined(&[" "])) {
        for form in Form::ALL.into_iter().filter(|&form| form != Digit) {
            prop_assert_eq!(&round_trip(form, &text), &text, "{}", form);
        }
    }

    #[test]
    fn any_text_is_safe(text in "([01-9e., {}:−é٣-]|10|oh |a |one|hundred|minus |th|point ){0,30}") {
        for form in Form::ALL {
            form.encode(&text);
            form.decode(&text);
        }
    }
}
