//! The layouts of published datasets, with content of our own.

use super::*;

pub(super) const DROP: &str = r#"{"mill_1": {"passage": " The mill burnt on 2 May 1801.", "wiki_url": "", "qa_pairs": [
    {"question": "When?", "query_id": "q1",
     "answer": {"number": "", "date": {"day": "2", "month": "May", "year": "1801"}, "spans": []},
     "validated_answers": [{"number": "", "spans": [" ", "x"]}, {"number": 1801}, {"number": "1801", "spans": ["y"]}]},
    {"question": "Who?", "query_id": "q2", "answer": {"number": "", "date": {}, "spans": []}},
    {"question": "What?", "query_id": "q3", "answer": {"spans": ["mill", "May"]}},
    {"question": "What?", "query_id": "q3", "answer": {"spans": ["mill", "May"]}}]}}"#;

#[test]
fn drop_keeps_its_answers_in_order_and_counts_every_question() {
    let read = dataset(DROP);
    assert_eq!(read.items[0].answers, [date("2", "May", "1801"), number("1801"), number("1801")]);
    assert_eq!(
        (&*read.items[1].group, &*read.items[1].passage),
        ("mill_1", " The mill burnt on 2 May 1801.")
    );
    let entries: Vec<_> = read.entries().map(|e| (e.id, e.answers.len(), e.main_type)).collect();
    let (dated, several) = (AnswerType::Date, AnswerType::Spans);
    assert_eq!(
        entries,
        [("q1", 3, dated), ("q2", 0, dated), ("q3", 1, several), ("q3", 1, several)]
    );
    assert_eq!(read.items.len(), 2);
    assert!(read.warnings[0].contains("\"q2\"") && read.warnings[1].contains("\"q3\""));
}

#[test]
fn a_fault_in_drop_names_the_section_and_the_question() {
    let file = DROP.replace(r#""q2", "answer""#, r#""q2", "reply""#);
    fails(file, &["section \"mill_1\"", "question 2 (id \"q2\")", "answer"]);
    let cut_off = format!("{}, \"mill_2\": {{\"pass", &DROP[..DROP.len() - 1]);
    fails(cut_off, &["section \"mill_2\"", "cut off"]);
}

#[test]
fn drop_from_the_hub_keeps_what_its_layout_can() {
    let row = |rest| {
        format!(
            r#"{{"section_id": "s", "query_id": "q", "passage": "p", "question": "?", {rest}}}"#
        )
    };
    let lists = row(r#""answer": {"number": "3", "date": {"day": ""}, "spans": []},
        "validated_answers": {"number": ["", ""], "date": [{}, {}], "spans": [["a", "b"], []]}"#);
    assert_eq!(answers(lists), [number("3"), spans(&["a", "b"])]);
    let flat = dataset(row(
        r#""answers_spans": {"spans": ["3", "May 1801"], "types": ["number", "date"]}"#,
    ));
    assert_eq!(flat.items[0].answers, [number("3"), date("", "May", "1801")]);
    assert_eq!((&*flat.items[0].group, flat.warnings.len()), ("s", 1));
}

#[test]
fn simple_evals_is_split_into_its_parts() {
    let record = r#"{"context": "Passage: It fell in 1801.\nQuestion: When?\nAnswer:", "completion": "   1801", "ref_text": "in 1801|  1801|1802"}"#;
    let [item] = items(record).try_into().unwrap();
    assert_eq!((&*item.passage, &*item.question), ("It fell in 1801.", "When?"));
    assert_eq!(item.answers, [date("", "", "1801"), spans(&["in 1801"]), number("1802")]);
}

#[test]
fn gsm8k_solutions_become_derivations() {
    let record = r#"{"id": "g", "question": "Twice 600?", "answer": "It is <<2*600=1200>>1200.\n#### 1,200"}"#;
    let [item] = items(record).try_into().unwrap();
    assert_eq!((&*item.id, &*item.passage, item.answers), ("g", "", vec![number("1,200")]));
    assert_eq!(item.derivation.unwrap(), "It is <<2*600=1200>>1200.\n#### 1,200");
    fails(
        format!("{record}\n{}", r#"{"question": "?", "answer": "It is"}"#),
        &["record 2", "####"],
    );
}

#[test]
fn svamp_has_its_equation() {
    let file = r#"[{"ID": "s", "Body": "Al has 9 figs and eats 4", "Question": "Left?", "Equation": "( 9.0 - 4.0 )", "Answer": 5.0, "Type": "Subtraction"}]"#;
    let [item] = items(file).try_into().unwrap();
    assert_eq!((&*item.id, &*item.passage), ("s", "Al has 9 figs and eats 4"));
    assert_eq!(
        (item.answers, item.derivation.unwrap()),
        (vec![number("5")], "( 9.0 - 4.0 )".into())
    );
}

#[test]
fn tatqa_tables_become_lines() {
    let file = r#"[{"table": {"uid": "t", "table": [["", "2019"], ["Net\nsales", "$ 4.5"]]},
        "paragraphs": [{"order": 2, "text": "Second."}, {"order": 1, "text": "First."}],
        "questions": [{"uid": "a", "question": "Year?", "answer": ["2019"], "answer_type": "span", "derivation": ""},
                      {"uid": "b", "question": "Half?", "answer": 2.25, "answer_type": "arithmetic", "derivation": "4.5/2"}]}]"#;
    let [span, sum] = items(file).try_into().unwrap();
    assert_eq!(&*span.passage, " | 2019\nNet sales | $ 4.5\nFirst.\nSecond.");
    assert_eq!((span.answers, span.derivation), (vec![spans(&["2019"])], None));
    assert_eq!((&*sum.id, &*sum.group, sum.answers), ("b", "t", vec![number("2.25")]));
    fails(file.replace("2.25", "null"), &["record 1", "question 2 (id \"b\")", "no answer"]);
}

#[test]
fn both_layouts_of_finqa_give_the_executed_answer() {
    let record = |rest| {
        format!(
            r#"[{{"id": "f", "pre_text": ["a ."], "post_text": ["b ."], "table": [["x", "1"]], {rest}}}]"#
        )
    };
    let official = record(
        r#""qa": {"question": "?", "answer": "13%", "exe_ans": 0.125, "program": "divide(1, 8)"}"#,
    );
    let flat = record(r#""question": "?", "answer": 1.25e-1, "program": "divide(1, 8)""#);
    assert_eq!(items(&official), items(flat));
    let [item] = items(official).try_into().unwrap();
    assert_eq!((&*item.passage, item.answers), ("a .\nx | 1\nb .", vec![number("0.125")]));
    assert_eq!(item.derivation.unwrap(), "divide(1, 8)");
}
