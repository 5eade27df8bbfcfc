use serde_json::{Value, json};

use crate::support::{Sandbox, finish, kit, repository};

const KICKS: &str = r#"{"id": "q1", "passage": "He kicked a 45-yard and a 20-yard field goal.", "question": "How many yards longer was the first?", "answer": 25}
{"id": "q2", "passage": "He kicked a 45-yard and a 20-yard field goal.", "question": "How many yards was the longest?", "answer": 61}
"#;

fn with_kicks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("kicks.jsonl", KICKS);
    sandbox
}

#[test]
fn the_summary_counts_the_items_that_only_some_perturbations_refuse() {
    let done = with_kicks().run(&["perturb", "kicks.jsonl", "--perturb", "none,add:100"]);
    assert!(done.stderr.contains("Kept 2 of 2 items and refused 0. Of those kept, 1 are refused"));
}

#[test]
fn a_record_holds_its_edits_and_a_refusal_its_reason() {
    let sandbox = with_kicks();
    let done = sandbox.run(&[
        "perturb",
        "kicks.jsonl",
        "--perturb",
        "add:100",
        "--refused",
        "refused.jsonl",
    ]);
    assert!(done.stderr.contains("Kept 1 of 2 items and refused 1."));
    let mut record = done.json();
    record["group"].take();
    let edit = |start: usize, old: &str, new: &str| json!({"field": "passage", "start": start, "end": start + 2, "old": old, "new": new, "kind": "QUANTITY"});
    assert_eq!(
        record,
        json!({
            "format": 1, "id": "q1", "group": null,
            "perturbation": "add:100", "gold": "derived", "seed": 0, "form": "original",
            "passage": "He kicked a 145-yard and a 120-yard field goal.",
            "question": "How many yards longer was the first?",
            "answers": [["25"]], "original_answers": [["25"]], "type": "number",
            "decimals": null, "unrounded": null,
            "effect": "operands", "derivation": "145 - 120", "operation": "difference",
            "solution": "Step 1: 145 - 120 = 25\nAnswer: 25",
            "edits": [edit(12, "45", "145"), edit(26, "20", "120")],
        })
    );
    let refused: Value = serde_json::from_str(&sandbox.read("refused.jsonl")).unwrap();
    assert_eq!((&refused["id"], &refused["reason"]), (&json!("q2"), &json!("no_derivation")));
}

#[test]
fn either_layout_is_data_and_gold_again() {
    let sandbox = with_kicks();
    sandbox.write("replies.json", r#"{"q1": "250"}"#);
    for format in ["jsonl", "drop"] {
        sandbox
            .run(&[
                "perturb",
                "kicks.jsonl",
                "--perturb",
                "factor:10",
                "--format",
                format,
                "-o",
                "out",
            ])
            .ok();
        assert_eq!(sandbox.run(&["score", "out", "replies.json", "--json"]).json()["em"], 100.0);
        let again = sandbox.run(&["perturb", "out", "--perturb", "factor:10"]).json();
        assert_eq!(again["answers"], json!([["2500"]]));
    }
}

#[test]
fn a_form_rewrites_the_text_and_leaves_the_answer_plain() {
    let record = with_kicks()
        .run(&["perturb", "kicks.jsonl", "--perturb", "add:100", "--form", "digit"])
        .json();
    assert_eq!(record["passage"], "He kicked a 1 4 5-yard and a 1 2 0-yard field goal.");
    assert_eq!(record["answers"], json!([["25"]]));
}

#[test]
fn the_bytes_depend_on_neither_order_nor_threads() {
    let sandbox = Sandbox::new();
    let sample =
        std::fs::read_to_string(repository().join("crates/numprobe/data/sample.jsonl")).unwrap();
    let lines = |data: Vec<&str>, threads| {
        let mut command =
            sandbox.command(&["perturb", "-", "--perturb", "resample", "--seed", "5"]);
        let output =
            finish(command.env("RAYON_NUM_THREADS", threads), data.join("\n").as_bytes()).ok();
        output.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let mut backwards = lines(sample.lines().rev().collect(), "4");
    backwards.reverse();
    assert!(backwards.len() > 30);
    assert_eq!(lines(sample.lines().collect(), "1"), backwards);
}

#[test]
fn an_output_replaces_neither_an_input_nor_another_output() {
    let sandbox = with_kicks();
    let perturb = ["perturb", "kicks.jsonl", "--perturb", "add:1"];
    for flags in [&["--refused", "./kicks.jsonl"][..], &["-o", "out", "--refused", "out"]] {
        sandbox.run(&[&perturb, flags].concat()).fails(2, &["overwritten"]);
    }
    sandbox.run(&["stats", "kicks.jsonl", "--html", "kicks.jsonl"]).fails(2, &["overwritten"]);
    assert_eq!(sandbox.read("kicks.jsonl"), KICKS);
    assert_eq!(sandbox.run(&[&perturb[..], &["-o", "-"]].concat()).json()["id"], "q1");
}

#[test]
fn a_wrong_perturbation_is_wrong_usage() {
    for perturbation in ["add", "add:-1", "factor:0", "digits:2", "shuffle"] {
        with_kicks()
            .run(&["perturb", "kicks.jsonl", "--perturb", perturbation])
            .fails(2, &[perturbation]);
    }
}

#[test]
fn audit_counts_every_item_and_where_the_paper_differs() {
    let audit = with_kicks()
        .run(&["audit", "kicks.jsonl", "--perturb", "add:100,factor:100", "--json"])
        .json();
    let rows = audit["rows"].as_array().unwrap();
    for (row, differs) in rows.iter().zip([1, 0]) {
        assert_eq!((&row["kept"], &row["refused"]), (&json!(1), &json!({"no_derivation": 1})));
        assert_eq!(row["paper_operands"], json!({"compared": 1, "differs": differs}));
    }
    assert_eq!(rows.len(), 2);
}

#[test]
fn audit_shows_one_items_operands_and_programs() {
    let sandbox = with_kicks();
    let shown = sandbox.run(&["audit", "kicks.jsonl", "--id", "q1", "--perturb", "add:100"]).ok();
    for part in [
        "a [[45]]-yard and a [[20]]-yard",
        "Genre: game",
        "Program: 45 - 20 (",
        "% likely, by search)",
        "145 - 120 = 25; the paper's rule says 125",
    ] {
        assert!(shown.contains(part), "no {part:?} in {shown}");
    }
    sandbox.run(&["audit", "kicks.jsonl", "--id", "q9"]).fails(1, &["kicks.jsonl", "q9"]);
}

#[test]
fn audit_states_a_condition_once() {
    let sandbox = Sandbox::new();
    let question = "Ann has 45 figs and Bo has 20 figs. Who has more figs?";
    sandbox
        .write("figs.jsonl", json!({"id": "q", "question": question, "answer": "Ann"}).to_string());
    let shown = sandbox.run(&["audit", "figs.jsonl", "--id", "q"]).ok();
    assert_eq!(shown.matches("45, 20 keep their order").count(), 1, "{shown}");
}

/// The least precision among moved items under every perturbation, and the least coverage under
/// `resample` and `digits:+2`. Each is just under what `results/golds.md` gives.
const FLOORS: [(&str, f64, f64); 12] = [
    ("drop-held-out", 98.5, 87.0),
    ("gsm8k-held-out", 98.7, 83.5),
    ("gsm8k-solved-held-out", 97.0, 77.0),
    ("gsm8k-hidden-held-out", 96.0, 20.0),
    ("stories-held-out", 99.5, 91.0),
    ("svamp-hidden-held-out", 98.8, 81.5),
    ("tatqa-hidden-held-out", 99.0, 89.0),
    ("tatqa-choices-held-out", 98.0, 87.0),
    ("passages-held-out", 97.0, 42.0),
    ("svamp", 99.8, 97.5),
    ("tatqa", 99.8, 97.0),
    ("finqa", 99.7, 96.5),
];

/// The last line that a Python program prints, as JSON.
fn figures_of(program: &std::path::Path, args: &[&str]) -> Value {
    let mut python = std::process::Command::new("python3");
    python.arg("-B").arg(program).arg(crate::support::NUMPROBE).args(args);
    let output = python.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

#[test]
#[ignore = "needs the check kit"]
fn kit_golds_are_right_on_labelled_data() {
    let suites = FLOORS.map(|(suite, ..)| suite).join(",");
    let script = repository().join("scripts/check_golds.py");
    let figures = figures_of(&script, &["--kit", &kit(""), "--only", &suites]);
    for (suite, precision, coverage) in FLOORS {
        for (perturbation, coverage) in
            [("add:100", 0.88 * coverage), ("resample", coverage), ("digits:+2", coverage)]
        {
            let row = &figures[suite][perturbation];
            let reaches = |name: &str, floor| row[name].as_f64().unwrap() >= floor;
            assert!(
                reaches("precision_moved", precision) && reaches("coverage", coverage),
                "{suite}, {perturbation}: {row}"
            );
        }
    }
}

#[test]
#[ignore = "needs the check kit"]
fn kit_the_cases_get_right_golds_in_texts_that_agree_with_themselves() {
    let checker = kit("tools/case_check.py");
    for cases in ["cases/golds.jsonl", "cases/texts.jsonl"].map(kit) {
        let at_fault = figures_of(checker.as_ref(), &[&cases]);
        assert_eq!(at_fault, json!([]), "{cases}");
    }
}

#[test]
#[ignore = "needs the check kit"]
fn kit_the_totals_of_real_tables_add_up() {
    let checker = kit("tools/total_check.py");
    let data = kit("data/tatqa/dev.json.gz");
    for perturbation in ["resample", "digits:+2", "add:100"] {
        let row = figures_of(checker.as_ref(), &[&data, perturbation]);
        let reaches = |name: &str, floor| row[name].as_f64().unwrap() >= floor;
        assert!(reaches("add_up", 99.0) && reaches("moved", 60.0), "{perturbation}: {row}");
    }
}

#[test]
fn rewordings_are_probed_from_end_to_end() {
    let sandbox = Sandbox::new();
    let line = |figs: u32| {
        let question =
            format!("Maria has {figs} figs. She eats 9 figs. How many figs does Maria have left?");
        format!("{}\n", json!({"question": question, "answer": figs - 9}))
    };
    sandbox.write("figs.jsonl", (30..60).map(line).collect::<String>());
    // It takes the last number from the first, and so trips over a distractor but not over a name.
    sandbox.write(
        "model.py",
        "import json, re, sys\nfor request in map(json.loads, sys.stdin):\n    \
         numbers = [int(number) for number in re.findall(r'\\d+', request['question'])]\n    \
         print(json.dumps({'id': request['id'], 'answer': str(numbers[0] - numbers[-1])}), flush=True)\n",
    );
    let probe = [
        "probe",
        "figs.jsonl",
        "--model",
        "cmd:python3 model.py",
        "--perturb",
        "names,distract",
        "--out",
        "run",
    ];
    sandbox.run(&probe).ok();
    let results: Value = serde_json::from_str(&sandbox.read("run/results.json")).unwrap();
    assert_eq!(results["verdict"], json!({"loss": "shown", "memory": "not_shown", "range": null}));
}
