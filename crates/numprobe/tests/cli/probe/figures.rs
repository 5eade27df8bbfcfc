use std::collections::BTreeSet;

use numprobe_eval::run::Run;
use serde_json::{Value, json};

use super::{CHECKS, Farms, ITEMS, row, warnings};

#[test]
fn a_model_that_computes_loses_nothing() {
    let farms = Farms::new();
    let results = farms.probe("right", "--json --out run").json();
    let rows = results["rows"].as_array().unwrap();
    let names: Vec<_> = rows.iter().map(|row| &row["perturbation"]).collect();
    assert_eq!(names, ["add:10", "add:100", "factor:10", "factor:100", "resample", "digits:+2"]);
    let perfect = json!({"em": 100.0, "f1": 100.0, "exact": 100.0});
    for side in rows.iter().flat_map(|row| [&row["all"], &row["operands"]]) {
        assert_eq!((&side["before"], &side["after"]), (&perfect, &perfect));
        assert_eq!(
            [&side["count"], &side["change"], &side["stale"]],
            [&json!(ITEMS), &json!(0.0), &json!(0.0)]
        );
        assert!(
            side["interval"][0].as_f64() < Some(0.0) && side["interval"][1].as_f64() > Some(0.0)
        );
    }
    assert!(results["headline"].as_str().unwrap().starts_with("No clear loss"));
    assert!(warnings(&results).is_empty());
    assert_eq!(serde_json::from_str::<Value>(&farms.read("run/results.json")).unwrap(), results);
}

#[test]
fn a_model_that_replays_old_answers_is_caught() {
    let farms = Farms::new();
    let results = farms.probe("replay", "--json").json();
    let scaled = &row(&results, "factor:100")["operands"];
    assert_eq!([&scaled["change"], &scaled["stale"]], [-100.0, 100.0]);
    // Adding to both operands leaves a difference as it was, and that is not stale.
    let added = row(&results, "add:100");
    assert_eq!([&added["operands"]["change"], &added["operands"]["stale"]], [-50.0, 100.0]);
    assert_eq!(added["operands"]["gold_changed"], ITEMS / 2);
    assert_eq!(
        [&added["by_gold"]["changed"]["change"], &added["by_gold"]["stayed"]["change"]],
        [-100.0, 0.0]
    );
    let run = farms.path("numprobe-runs").read_dir().unwrap().next().unwrap().unwrap().path();
    let table =
        farms.run(&["report", run.to_str().unwrap(), "--table", "golds", "--format", "csv"]).ok();
    assert!(table.contains("add:100,stayed,20,"), "{table}");
    assert_eq!(added["by_operation"]["difference"]["change"], 0.0);
    assert!(results["splits"][0]["operands"]["fresh_digits"]["change"].as_f64() < Some(-90.0));
    assert!(results["headline"].as_str().unwrap().contains("a loss of 100.0 points"));
    assert_eq!(
        results["verdict"],
        json!({"loss": "shown", "memory": "shown", "range": "not_shown"})
    );
}

#[test]
fn a_model_that_fails_on_long_numbers_loses_by_range_alone() {
    let farms = Farms::new();
    let results = farms.probe("short", "--json --repeats 3").json();
    assert_eq!(
        results["verdict"],
        json!({"loss": "shown", "memory": "not_shown", "range": "shown"})
    );
    let steps = &results["splits"][0]["operands"];
    assert_eq!([&steps["fresh_digits"]["change"], &steps["range"]["change"]], [0.0, -100.0]);
    let longer = row(&results, "digits:+2");
    assert_eq!((&longer["all"]["count"], &longer["all"]["stale"]), (&json!(ITEMS), &json!(0.0)));
    assert_eq!(longer["by_digits"]["before"]["3"]["exact"], 100.0);
    assert_eq!(longer["by_digits"]["after"]["5"]["exact"], 0.0);
    assert_eq!(longer["replies"]["after"]["requests"], 3 * ITEMS);
    assert_eq!(row(&results, "add:10")["replies"]["after"]["requests"], ITEMS);
}

#[test]
fn the_papers_rule_knows_no_operands_and_gives_no_verdict_on_a_right_model() {
    let farms = Farms::new();
    let results = farms.probe("right", "--json --gold paper --perturb add:100").json();
    assert_eq!(results["rows"][0]["operands"], Value::Null);
    assert_eq!(results["rows"][0]["all"]["change"], -100.0);
    assert_eq!(results["verdict"], json!({"loss": "undecided", "memory": null, "range": null}));
}

#[test]
fn an_alternative_that_cannot_be_carried_over_is_dropped_on_both_sides() {
    let farms = Farms::new();
    let number = |text| json!({"number": text, "spans": [], "date": {}});
    let question = json!({
        "query_id": "q", "question": "How many more hens than ducks are there?",
        "answer": number("25"), "validated_answers": [number("25"), number("17")],
    });
    let passage = "The farm keeps 45 hens and 20 ducks.";
    farms
        .write("drop.json", json!({"p": {"passage": passage, "qa_pairs": [question]}}).to_string());
    let model = r#"cmd:sed 's/"passage".*/"answer": 17}/'"#;
    let results = farms.run(&["probe", "drop.json", "--model", model, "--json"]).json();
    assert_eq!(results["original"][0]["all"]["exact"], 100.0);
    let scaled = &row(&results, "factor:10")["operands"];
    assert_eq!([&scaled["before"]["exact"], &scaled["change"]], [0.0, 0.0]);
}

#[test]
fn failed_requests_are_left_out_and_asked_again() {
    let farms = Farms::new();
    farms.write("fail", "");
    let finished = farms.probe("right", "--json --perturb factor:10");
    assert!(finished.stderr.contains("out of order"), "{finished:?}");
    let results = finished.json();
    let scaled = &results["rows"][0];
    assert_eq!([&scaled["failed"], &scaled["all"]["count"]], [ITEMS / 2, ITEMS / 2]);
    assert_eq!(scaled["all"]["after"]["exact"], 100.0);
    assert!(warnings(&results).contains(&"failed"));
    farms.probe("right", "--perturb factor:10 --fail-below 50").fails(1, &["failed requests"]);
    farms.remove("fail");
    farms.asked();
    assert_eq!(farms.probe("right", "--json --perturb factor:10").json()["rows"][0]["failed"], 0);
    assert_eq!(farms.asked().len(), ITEMS / 2 + CHECKS);
}

#[test]
fn cut_off_and_overflowing_replies_are_counted_apart() {
    let farms = Farms::new();
    let flags = "--json --perturb factor:10 --out run";
    farms.probe("right", flags).ok();
    let asked = farms.asked();
    let variants = asked.iter().filter(|r| r["passage"].as_str().unwrap().contains("0 hens"));
    let odd = variants.take(8).enumerate().map(|(index, request)| {
        let kind = if index < 3 { "overflow" } else { "cut_off" };
        format!("{}\n", json!({"id": request["id"], kind: "Let me see, first"}))
    });
    farms.write("run/replies.jsonl", odd.collect::<String>());
    let results = farms.probe("right", flags).json();
    let scaled = &results["rows"][0];
    assert_eq!([&scaled["failed"], &scaled["all"]["count"]], [3, ITEMS - 3]);
    assert_eq!(
        [&scaled["replies"]["after"]["overflow"], &scaled["replies"]["after"]["cut_off"]],
        [3, 5]
    );
    assert_eq!(warnings(&results), ["spoiled", "overflow"]);
}

#[test]
fn odd_replies_get_a_line_when_few_and_a_table_when_many() {
    let farms = Farms::new();
    let table = |cut_off: usize| {
        let odd = farms
            .asked()
            .into_iter()
            .take(cut_off)
            .map(|request| format!("{}\n", json!({"id": request["id"], "cut_off": "7 and"})));
        farms.write("run/replies.jsonl", odd.collect::<String>());
        farms.probe("right", "--perturb factor:10 --out run --all-tables").ok()
    };
    assert!(
        !farms.probe("right", "--perturb factor:10 --out run --all-tables").ok().contains("apart")
    );
    assert!(table(1).contains("apart: at most 1 cut off on a side"));
    assert!(table(20).contains("apart, before -> after\n  Perturbation   Cut off\n"));
}

#[test]
fn the_table_warns_of_unreadable_replies_and_of_too_few_items() {
    let farms = Farms::new();
    let table = farms.probe("mute", "--limit 5").ok();
    assert!(
        table.contains("Warning: Cut-off or unreadable") && table.contains("too few items"),
        "{table}"
    );
    assert!(table.starts_with("Undecided") && !table.contains("Scores (%)"), "{table}");
    assert!(!table.contains("--max-new-tokens"), "{table}");
}

#[test]
fn the_terminal_says_when_many_questions_are_refused() {
    let farms = Farms::new();
    assert!(!farms.probe("right", "--perturb factor:10").ok().contains("refused"));
    farms.write("farms.jsonl", farms.read("farms.jsonl").replace(" - ", " * "));
    let table = farms.probe("right", "--perturb factor:10").ok();
    assert!(table.contains("Under factor:10, 20 of the 40 questions are refused"), "{table}");
}

#[test]
fn several_forms_give_a_table_by_answer_type_within_100_columns() {
    let farms = Farms::new();
    let table = farms.probe("digit", "--form original,digit --out run --all-tables").ok();
    assert!(table.contains("Others") && table.contains("after factor:100"), "{table}");
    assert!(table.lines().all(|line| line.chars().count() <= 100), "{table}");
    let results: Value = serde_json::from_str(&farms.read("run/results.json")).unwrap();
    let scores = [0, 1].map(|form| &results["original"][form]["by_type"]["number"]["em"]);
    assert_eq!(scores, [0.0, 100.0]);
    let plain = farms.probe("right", "--json --form digit --perturb add:10").json();
    assert_eq!(plain["rows"][0]["replies"]["after"]["plain_digits"], ITEMS);
}

#[test]
fn the_gate_prints_the_results_and_then_fails() {
    let farms = Farms::new();
    farms.probe("replay", "--perturb add:10 --fail-below 50").ok();
    let finished = farms.probe("replay", "--perturb add:10,factor:10 --fail-below 50");
    assert!(finished.stdout.contains("factor:10"));
    finished.fails(1, &["factor:10 scores 0.00"]);
    farms.write("farms.jsonl", r#"{"passage": "A farm.", "question": "Whose?", "answer": "Bo"}"#);
    farms.probe("replay", "--fail-below 0").fails(1, &["nothing to measure"]);
    farms.probe("replay", "--fail-below 101").fails(2, &["from 0 to 100"]);
}

#[test]
fn a_sample_depends_on_the_seed_and_not_on_the_order() {
    let farms = Farms::new();
    let sample = |flags: &str| {
        farms.probe("right", &format!("--perturb none --limit 7 {flags}")).ok();
        farms.asked().iter().map(|request| request["id"].to_string()).collect::<BTreeSet<_>>()
    };
    let first = sample("--out a");
    assert_eq!(first.len(), 7);
    let reversed: Vec<_> = farms.read("farms.jsonl").lines().rev().map(str::to_owned).collect();
    farms.write("farms.jsonl", reversed.join("\n"));
    assert_eq!(sample("--out b"), first);
    assert_ne!(sample("--out c --seed 1"), first);
}

#[test]
fn shards_merge_to_exactly_the_unsharded_figures() {
    let farms = Farms::new();
    let flags = "--limit 35 --repeats 3 --seed 4 --perturb add:10,resample,digits:+2";
    let whole = farms.probe("patchy", &format!("{flags} --json")).json();
    for (shard, out) in [("0/3", "a"), ("1/3", "b"), ("2/3", "c"), ("3/3", "a2")] {
        farms.probe("patchy", &format!("{flags} --shard {shard} --out {out}")).ok();
    }
    farms.probe("patchy", "--shard 2/3 --out other").ok();
    let merge =
        |names: &[&str]| Run::open_all(&names.iter().map(|n| farms.path(n)).collect::<Vec<_>>());
    let merged = merge(&["c", "a", "b"]).unwrap();
    let figures = numprobe_eval::report::Report::new(&merged).unwrap().json().unwrap();
    assert_eq!((merged.len(), serde_json::from_str::<Value>(&figures).unwrap()), (1, whole));
    let error = |names| merge(names).unwrap_err().to_string();
    assert!(error(&["a", "b"]).contains("missing shard 2/3"));
    assert!(error(&["a", "b", "c", "a2"]).contains("both shard 3/3"));
    assert!(error(&["a", "b", "other"]).contains("--seed is 4 here and 0 there"));
}

#[test]
fn the_first_repeat_asks_what_perturb_writes() {
    let farms = Farms::new();
    farms.probe("right", "--perturb resample --seed 7 --repeats 2").ok();
    let asked = farms.asked();
    for seed in ["7", "8"] {
        let items = farms
            .run(&["perturb", "farms.jsonl", "--perturb", "resample", "--seed", seed])
            .json_lines();
        assert_eq!(items.len(), ITEMS);
        assert!(items.iter().all(|item| asked.iter().any(|r| r["passage"] == item["passage"])));
    }
}

#[test]
fn predictions_can_be_scored() {
    let farms = Farms::new();
    let model = "cmd:python3 planted.py digit";
    farms.write(
        "out.json",
        farms.run(&["predict", "farms.jsonl", "--model", model, "--form", "digit"]).ok(),
    );
    let score =
        farms.run(&["score", "farms.jsonl", "out.json", "--form", "digit", "--json"]).json();
    assert_eq!((&score["count"], score["em"].as_f64()), (&json!(ITEMS), Some(100.0)));
}
