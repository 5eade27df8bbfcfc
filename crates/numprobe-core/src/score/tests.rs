use super::*;

fn gold(spans: &[&str]) -> [Answer; 1] {
    [match spans {
        [text] if text.parse::<Number>().is_ok() => Answer::Number(text.to_string()),
        _ => Answer::Spans(spans.iter().map(ToString::to_string).collect()),
    }]
}

fn judged(reply: &str, form: Form, spans: &[&str]) -> Judgement {
    judge(&[reply.to_owned()], form, &gold(spans), None)
}

/// The cases of a file: `expected <= reply`, with `⏎` for a line break.
fn cases(file: &str) -> impl Iterator<Item = (&str, String)> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.split_once(" <=").expect(line)).map(|(expected, reply)| {
        (expected, reply.strip_prefix(' ').unwrap_or(reply).replace('⏎', "\n"))
    })
}

#[test]
fn takes_out_the_same_number_whatever_the_gold() {
    let mut wrong = Vec::new();
    for (expected, reply) in cases(include_str!("cases/numbers.txt")) {
        let value = expected.parse::<Number>().ok();
        let blind = judged(&reply, Form::Original, &["987654"]);
        let is_right = value.is_none() || judged(&reply, Form::Original, &[expected]).exact;
        if blind.value != value || blind.exact || blind.unreadable != value.is_none() || !is_right {
            wrong.push(format!("{reply:?} gave {:?}, not {expected}", blind.value));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn compares_phrases_lists_and_dates() {
    let mut wrong = Vec::new();
    for (expected, reply) in cases(include_str!("cases/phrases.txt")) {
        let spans: Vec<_> = expected.trim_start_matches("not ").split(" | ").collect();
        if judged(&reply, Form::Original, &spans).exact == expected.starts_with("not ") {
            wrong.push(format!("{expected} <= {reply:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_reply_that_is_only_an_answer_gets_its_official_score() {
    for reply in
        ["4.5.", "-45", "45%", " 45 yards", "forty-five", "$4.50", "44 or 45", "St. Kilda."]
    {
        for spans in [&["45"][..], &["4.5"], &["45-yard"], &["St Kilda"], &["44", "45"]] {
            let Judgement { em, f1, .. } = judged(reply, Form::Original, spans);
            let expected = official(&[reply.to_owned()], Form::Original, &gold(spans));
            assert_eq!((em, f1), (expected.em, expected.f1), "{reply} against {spans:?}");
        }
    }
}

#[test]
fn a_longer_reply_gets_the_official_score_of_its_answer() {
    for (reply, spans) in [
        ("She is left with 4.5 pies.", &["4.5"][..]),
        ("<think>Lyon?</think>The answer is Nice.", &["Nice"]),
        ("Two cities:\n- Nice\n- Lyon", &["Lyon", "Nice"]),
    ] {
        assert_eq!(judged(reply, Form::Original, spans).em, 1.0, "{reply}");
    }
}

#[test]
fn undecoded_720_would_earn_a_full_f1_against_270() {
    let [wrong, right] = ["720", "270"].map(|text| Form::EDigit.encode(text).into_owned());
    assert_eq!(official(std::slice::from_ref(&wrong), Form::Original, &gold(&[&right])).f1, 1.0);
    assert_eq!(official(&[wrong], Form::EDigit, &gold(&["270"])).f1, 0.0);
    assert_eq!(official(&[right], Form::EDigit, &gold(&["270"])).f1, 1.0);
}

#[test]
fn no_fragment_of_a_malformed_number_is_credited() {
    for reply in ["2 e 2 7 e 0", "Answer: 2 e 2 7", "It was 2 e 0 at first. Now it is 2 e 2 7 e 0."]
    {
        for fragment in ["0", "2", "7", "27", "207"] {
            let judgement = judged(reply, Form::EDigit, &[fragment]);
            assert_eq!((judgement.exact, judgement.f1), (false, 0.0), "{reply} as {fragment}");
        }
    }
}

#[test]
fn decoding_makes_no_number_that_the_reply_did_not_write() {
    for (form, reply, number) in [
        (Form::EDigit, "4 e 0 2 e 2 5 e 1 0 e 0", "4250"),
        (Form::Words, "four two hundred fifty", "4250"),
        (Form::Words, "No one can say.", "1"),
    ] {
        assert!(!judged(reply, form, &[number]).exact, "{reply}");
    }
    assert!(judged("It is one.", Form::Words, &["1"]).exact);
}

#[test]
fn plain_digits_are_accepted_and_flagged() {
    for form in Form::ALL {
        let in_form = judged(&form.encode("So 1200 - 2450 = -1250"), form, &["-1250"]);
        assert_eq!((in_form.exact, in_form.plain_digits), (true, false), "{form}");
        let plain = judged("1250", form, &["1250"]);
        let is_other_form = !matches!(form, Form::Original | Form::Plain);
        assert_eq!((plain.exact, plain.plain_digits), (true, is_other_form), "{form}");
    }
    assert!(!judged("7", Form::Digit, &["7"]).plain_digits);
}

#[test]
fn a_rounded_answer_may_have_more_places() {
    let accepted = |gold_text: &str, decimals, unrounded: Option<&str>| {
        let rounding = Rounding { decimals, unrounded: unrounded.map(|n| n.parse().unwrap()) };
        let replies = ["67", "66.6", "66.7", "66.66", "66.67", "66.667", "66.671", "200/3"];
        replies
            .map(str::to_owned)
            .into_iter()
            .filter(move |reply| {
                judge(
                    std::slice::from_ref(reply),
                    Form::Original,
                    &gold(&[gold_text]),
                    Some(&rounding),
                )
                .exact
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(accepted("66.67", 1, Some("200/3")), ["66.7", "66.67", "66.667", "200/3"]);
    assert_eq!(accepted("66.67", 2, None), ["66.67", "66.667", "66.671", "200/3"]);
    assert_eq!(accepted("66.67", 0, None), ["67", "66.7", "66.67", "66.667", "66.671", "200/3"]);
    assert!(!judged("66.667", Form::Original, &["66.67"]).exact);
}

#[test]
fn a_unit_may_be_in_the_plural_and_cents_in_dollars() {
    for (reply, answer, is_right) in [
        ("10 boxes", "10 box", true),
        ("10 lbs", "10 lb", true),
        ("10 bags", "10 box", false),
        ("$1.03", "103 cents", true),
        ("1.03 cents", "103 cents", false),
        ("1.03", "103 apples", false),
    ] {
        assert_eq!(judged(reply, Form::Original, &[answer]).exact, is_right, "{reply}");
    }
}

#[test]
fn any_accepted_answer_will_do() {
    let date = Answer::Date { day: "3".into(), month: "May".into(), year: "1791".into() };
    let answers = [Answer::Number("12".into()), Answer::Number("13".into()), date];
    let exact = |reply: &[&str]| {
        let reply: Vec<_> = reply.iter().map(ToString::to_string).collect();
        judge(&reply, Form::Original, &answers, None).exact
    };
    assert!(exact(&["13"]) && exact(&["May 3rd, 1791"]));
    assert!(!exact(&["12", "13"]) && !exact(&[]));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..proptest::test_runner::Config::with_cases(500)
    })]

    #[test]
    fn any_reply_is_safe(
        reply in r#"([-0-9 .,:/()<>{}*\\\n"é−◁▷½]|answer|\\boxed\{|\\frac|think>|#### |Q:|one|or |is ){0,25}"#,
    ) {
        for spans in [&["5"][..], &["5 May"], &["Ann", "5-yard"]] {
            judged(&reply, Form::Digit, spans);
        }
    }
}
