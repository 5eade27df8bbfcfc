//! A user's own files, saved in many ways.

use super::*;

pub(super) const LINES: &str = r#"{"id": "a", "passage": "The café sold 12 pies; then 30, \"hot\".", "question": "How many?", "answer": "42"}
{"id": "b", "passage": "Line one.\nLine two has 2.5 m.", "question": "How long?", "answer": 2.5}
"#;

pub(super) const TABLE: &str = "id,passage,question,answer\n\
    a,\"The café sold 12 pies; then 30, \"\"hot\"\".\",How many?,42\n\
    b,\"Line one.\nLine two has 2.5 m.\",How long?,2.5\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_line_ends_and_gzip_change_nothing() {
    for text in [LINES, TABLE] {
        let marked = format!("\u{feff}{text}");
        let files = [
            marked.clone().into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.trim_end().into(),
            gzipped(text),
        ];
        for file in files {
            assert_eq!(items(file), items(LINES));
        }
    }
}

#[test]
fn an_encoding_is_recognised_or_named() {
    for (encoding, question) in [
        (encoding_rs::WINDOWS_1251, "Сколько яблок осталось у Маши?"),
        (encoding_rs::WINDOWS_1252, "What is £5 less?"),
        (encoding_rs::WINDOWS_1252, "What is 2½ × 4?"),
        (encoding_rs::WINDOWS_1252, "Ann’s €5 – or 20°?"),
    ] {
        let read = dataset(encoding.encode(&format!("question,answer\n{question},5\n")).0);
        assert!(
            read.items[0].question == question && read.warnings[0].contains(encoding.name()),
            "{read:?}"
        );
    }
    let unmarked = utf16(TABLE, u16::to_le_bytes);
    fails(&unmarked, &["--encoding utf-16le"]);
    let options = ReadOptions { encoding: Some("utf-16le".parse().unwrap()), ..Default::default() };
    assert_eq!(read_bytes("file", &unmarked, &options).unwrap().items, items(TABLE));
}

#[test]
fn a_spreadsheet_with_a_title_and_semicolons_reads_the_same() {
    let sheet = "[Draft] Quiz \"night;;;;\n;;;;\nANSWER;Id;Notes;Question;Passage\n\
        42;a;x;How many?;\"The café sold 12 pies; then 30, \"\"hot\"\".\"\n;;;;\n\n\
        2,5;b;;How long?;\"Line one.\nLine two has 2.5 m.\";\n";
    assert_eq!(items(sheet), items(LINES));
}

#[test]
fn json_is_read_in_its_usual_shapes() {
    let record = r#"{"id": 7, "question": "Sum of 1 and 2?", "answer": 3}"#;
    let shapes = [
        format!("[{record}]"),
        record.replace('{', r#"{"passage": NaN, "#),
        format!(r#"{{"version": 2, "data": [{record}]}}"#),
        r#"{"7": {"Question": "Sum of 1 and 2?", "Answer": "3"}}"#.to_owned(),
        r#"{"id": [7], "question": ["Sum of 1 and 2?"], "answer": [3]}"#.to_owned(),
        r#"{"id": {"0": 7}, "question": {"0": "Sum of 1 and 2?"}, "answer": {"0": 3}}"#.to_owned(),
    ];
    for shape in shapes {
        assert_eq!(items(&shape), items(record), "{shape}");
    }
}

#[test]
fn answers_get_their_types_and_keep_every_digit() {
    let long = "123456789012345678901234567890.10";
    let cases = [
        (long, number(long)),
        ("1.5e-7", number("0.00000015")),
        (r#""1,234""#, number("1,234")),
        (r#"" -5 ""#, number("-5")),
        (r#""−1\u202f200""#, number("-1200")),
        (r#"["76.0"]"#, number("76.0")),
        (r#""12%""#, spans(&["12%"])),
        (r#""1,23""#, spans(&["1,23"])),
        (r#"["", "oak", 9]"#, spans(&["oak", "9"])),
        (r#""['oak', \"o'er\"]""#, spans(&["oak", "o'er"])),
        (r#""[sic]""#, spans(&["[sic]"])),
    ];
    for (json, answer) in cases {
        assert_eq!(answers(format!(r#"{{"question": "?", "answer": {json}}}"#)), [answer]);
    }
    assert_eq!(
        answers(r#"{"question": "?", "answers": ["4", "four"]}"#),
        [number("4"), spans(&["four"])]
    );
}

#[test]
fn answers_are_read_as_spreadsheets_show_them() {
    let cases = [
        ("(1.200,5)", number("-1200.5")),
        ("12-", number("-12")),
        ("($950)", spans(&["-$950"])),
        ("１２．５", number("12.5")),
        ("1,5E+03", number("1500")),
        ("(see above)", spans(&["(see above)"])),
    ];
    for (cell, answer) in cases {
        assert_eq!(answers(format!("question;answer\n?;{cell}\n")), [answer]);
    }
    assert_eq!(items("id,question,answer\n1e+5,?,1\n")[0].id, "1e+5");
    fails("question,answer\n?,#DIV/0!\n", &["line 2", "no answer", "#DIV/0!"]);
}

#[test]
fn doubtful_readings_are_warned_of() {
    let warnings = dataset("Story,question,answer\nOnce,?,N/A\n").warnings;
    assert!(warnings[0].contains("--passage-column") && warnings[1].contains("\"N/A\""));
    assert!(dataset(TABLE).warnings.is_empty());
}

#[test]
fn the_decimal_mark_is_inferred_or_asked_for() {
    let settled = items("question;answer\na;1.234\nb;0,5\n");
    assert_eq!(settled[0].answers, [number("1234")]);
    let unsettled = "question;answer\na;7\nb;1,234\n";
    fails(unsettled, &["line 3", "1,234", "--decimal-mark"]);
    let options = ReadOptions { decimal_mark: Some(DecimalMark::Comma), ..Default::default() };
    let read = read_bytes("file", unsettled.as_bytes(), &options).unwrap();
    assert_eq!(read.items[1].answers, [number("1.234")]);
    assert!(
        dataset(r#"{"question": "?", "answer": "2,5"}"#).warnings[0].contains("--decimal-mark")
    );
}

#[test]
fn flags_name_other_columns() {
    let named = |name: &str| Some(name.to_owned());
    let columns =
        Columns { question: named("Prompt"), answer: named("gold value"), ..Default::default() };
    let mut options = ReadOptions { columns, ..Default::default() };
    let file = "prompt,answer,gold_value\nHalf of 8?,model said 5,4\n";
    assert_eq!(
        read_bytes("file", file.as_bytes(), &options).unwrap().items[0].answers,
        [number("4")]
    );
    options.columns.passage = named("story");
    fails_with(&options, file, &["\"story\"", "--passage-column"]);
}

#[test]
fn columns_that_look_like_ours_do_no_harm() {
    let record =
        r#"{"format": 9, "type": "easy", "group": "x", "form": "B", "question": "?", "answer": 1}"#;
    assert_eq!(items(record), items(r#"{"question": "?", "answer": 1}"#));
}

#[test]
fn ids_and_groups_do_not_depend_on_the_order() {
    let rows = ["P 1,a,1", "P 1,b,2", ",c,3", ",c,4", ",c,4", "P 2,,5"];
    let read = |rows: &mut dyn Iterator<Item = &str>| {
        items(format!("passage,question,answer\n{}", rows.collect::<Vec<_>>().join("\n")))
    };
    let (mut forward, mut backward) =
        (read(&mut rows.into_iter()), read(&mut rows.into_iter().rev()));
    assert!(std::sync::Arc::ptr_eq(&forward[0].passage, &forward[1].passage));
    assert_eq!(forward[0].group, forward[1].group);
    assert_ne!(forward[0].group, forward[5].group);
    assert!(forward[2..5].iter().all(|item| *item.group == item.id));
    forward.sort_by(|a, b| a.id.cmp(&b.id));
    backward.sort_by(|a, b| a.id.cmp(&b.id));
    assert_eq!(forward, backward);
    assert!(forward.windows(2).all(|pair| pair[0].id != pair[1].id));
}

#[test]
fn a_repeated_id_loses_no_record() {
    let read = dataset("id,question,answer\nq,a,1\nq,a,1\nq,b,2\nq#2,c,3\n");
    let ids: Vec<_> = read.entries().map(|entry| (entry.id, entry.written_id)).collect();
    assert_eq!(ids, [("q", "q"), ("q", "q"), ("q#3", "q"), ("q#2", "q#2")]);
    assert_eq!((read.items.len(), read.warnings.len()), (3, 2));
}

#[test]
fn perturbed_records_keep_their_types_group_and_rounding() {
    let read = dataset(
        r#"{"format": 1, "id": "a", "group": "g", "perturbation": "add:10", "form": "e-digit", "passage": "", "question": "?", "answers": [["33.33"], ["a third"]], "type": "number", "decimals": 2, "unrounded": "100/3", "derivation": "100 / 3"}
        {"format": 1, "id": "b", "form": "e-digit", "question": "?", "answers": [["May 1801"], ["1801"]], "type": "date", "decimals": null}
        {"format": 1, "id": "c", "form": "e-digit", "question": "?", "answers": [["1801"]], "type": "span"}"#,
    );
    let [a, b, c] = &read.items[..] else { panic!() };
    assert_eq!(read.form, crate::form::Form::EDigit);
    assert_eq!((&*a.group, a.derivation.as_deref()), ("g", Some("100 / 3")));
    assert_eq!(a.answers, [number("33.33"), spans(&["a third"])]);
    assert_eq!(a.rounding, Some(Rounding { decimals: 2, unrounded: "100/3".parse().ok() }));
    assert_eq!(b.answers, [date("", "May", "1801"), date("", "", "1801")]);
    assert_eq!(c.answers, [spans(&["1801"])]);
    fails(
        r#"{"format": 2, "perturbation": "none", "question": "?"}"#,
        &["record 1", "format", "newer"],
    );
}

#[test]
fn predictions_are_an_object_or_lines() {
    let read = |content: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        read_predictions(file.path()).map_err(|error| error.to_string())
    };
    let object = read(r#"{"1": 9007199254740993, "b": ["x", 2.50], "c": []}"#).unwrap();
    assert_eq!(object["1"], ["9007199254740993"]);
    assert_eq!(object["b"], ["x", "2.50"]);
    let lines = r#"{"id": 1, "answer": "9007199254740993"}
        {"id": "b", "answer": ["x", "2.50"]}
        {"id": "c", "answer": []}"#;
    assert_eq!(read(lines).unwrap(), object);
    assert_eq!(read(r#"{"id": "b", "answer": "x"}"#).unwrap()["b"], ["x"]);
    assert!(read(r#"{"b": null}"#).unwrap().is_empty());
    assert!(read(r#"{"b": {}}"#).unwrap_err().contains("id \"b\""));
    let twice = format!("{lines}\n{}", r#"{"id": "c", "answer": "y"}"#);
    assert!(read(&twice).unwrap_err().contains("record 4 (line 4)"));
}
