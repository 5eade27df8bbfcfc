use std::collections::BTreeSet;

use super::{Farms, ITEMS};

#[test]
fn a_program_sees_each_prompt_once_and_no_gold() {
    let Some(farms) = Farms::new() else { return };
    farms.probe("right", "--perturb none,factor:1,add:10,add:10 --form original,plain").ok();
    let asked = farms.asked();
    assert_eq!(asked.len(), 2 * ITEMS);
    let keys: Vec<_> = asked[0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["id", "passage", "question", "prompt"]);
}

#[test]
fn a_program_starts_once_and_may_read_everything_before_it_answers() {
    // More requests than a batch, and far more bytes than a pipe holds.
    let Some(farms) = Farms::of(2100) else { return };
    let results = farms.probe("backwards", "--json --perturb add:10").json();
    assert_eq!(results["rows"][0]["all"]["after"]["exact"], 100.0);
    assert_eq!(
        farms.asked().iter().map(|r| r["id"].to_string()).collect::<BTreeSet<_>>().len(),
        8400
    );
    assert_eq!(farms.read("starts.log").lines().count(), 1);
}

#[test]
fn a_program_need_not_flush() {
    let Some(farms) = Farms::new() else { return };
    assert_eq!(farms.probe("buffered", "--json").json()["rows"][0]["all"]["count"], ITEMS);
}

#[test]
fn a_faulty_program_is_named_and_its_replies_so_far_are_kept() {
    let faults = [
        ("die", "exit status: 3"),
        ("Loading \u{1b}[31mweights", r#"wrote "Loading \u{1b}[31mweights""#),
        (r#"{"id": "00", "answer": 1}"#, "no request with that id"),
        (r#"{"id": "00", "answer": null}"#, "has no answer"),
        (&"7".repeat(9 << 20), "limit of 1 MB"),
    ];
    for (fault, words) in faults {
        let Some(farms) = Farms::new() else { return };
        farms.write("fault", fault);
        let finished = farms.probe("right", "--perturb add:10 --out run");
        finished.fails(1, &["planted.py", words, "after 10 replies", "kept in run"]);
        assert_eq!(farms.read("run/replies.jsonl").lines().count(), 10);
    }
}

#[test]
fn a_program_that_fails_after_its_last_reply_gives_a_warning() {
    let Some(farms) = Farms::new() else { return };
    farms.write("model.sh", r#"sed -E 's/^(."id":"[0-9a-f]+").*/\1, "answer": 7}/'; exit 3"#);
    let finished = farms.run(&["probe", "farms.jsonl", "--model", "cmd:sh model.sh"]);
    finished.fails(0, &["warning", "model.sh", "exit status: 3"]);
}

#[test]
fn a_silent_program_is_given_up() {
    let Some(farms) = Farms::new() else { return };
    let finished =
        farms.run(&["probe", "farms.jsonl", "--model", "cmd:sleep 600", "--timeout", "0.3"]);
    finished.fails(1, &["sleep 600", "silent", "--timeout"]);
}

#[test]
fn a_model_that_cannot_be_is_explained() {
    let Some(farms) = Farms::new() else { return };
    let probe = |model| farms.run(&["probe", "farms.jsonl", "--model", model, "--out", "run"]);
    probe("gpt").fails(2, &["hf:NAME"]);
    probe("cmd:").fails(2, &["needs a program"]);
    probe("cmd:./absent").fails(1, &["./absent", "cannot start"]);
    probe("cmd:true").fails(1, &["after 0 replies"]);
    // None of those got a reply, so the folder is still free.
    farms.probe("right", "--out run").ok();
}
