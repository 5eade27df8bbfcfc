use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use super::{NAQANET, NUMNET_PLUS, config, workshop};
use crate::support::Sandbox;

fn untimed(sandbox: &Sandbox, run: &str) -> Vec<Value> {
    let mut lines = sandbox.metrics(run);
    lines.iter_mut().for_each(|line| line["seconds"] = Value::Null);
    lines
}

#[test]
fn a_killed_run_ends_as_an_unbroken_one_does_even_on_other_threads() {
    let sandbox = workshop();
    let training = "steps = 90\nsave_every = 7\nheld_out = 1\nevaluate_every = 10";
    sandbox.train(&config(NUMNET_PLUS, training, "average = 0.9"), "whole");
    let args = ["train", "train.toml", "--out", "broken"];
    let mut child =
        sandbox.command(&args).env("RAYON_NUM_THREADS", "1").stderr(Stdio::null()).spawn().unwrap();
    let lines = || {
        std::fs::read_to_string(sandbox.path("broken/metrics.jsonl"))
            .map_or(0, |log| log.lines().count())
    };
    while lines() < 12 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let early = sandbox.run(&["predict", "data.json", "--model", "run:broken"]);
    early.fails(0, &["its training has not ended"]);
    sandbox.run(&args).fails(0, &["Going on from step"]);
    assert!(
        sandbox.tensors("broken/model.safetensors") == sandbox.tensors("whole/model.safetensors")
    );
    assert_eq!(untimed(&sandbox, "broken"), untimed(&sandbox, "whole"));
    assert_eq!(sandbox.metrics("whole").len(), 90 + 9);
    sandbox.run(&args).fails(0, &["ended already, at step 90"]);
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_leaves_the_last_good_checkpoint() {
    let sandbox = workshop();
    // The decay flips and multiplies the weights until they overflow.
    let optimizer = "rate = 0.1\nweight_decay = 50.0\nschedule = 'constant'\nwarmup = 0.0";
    sandbox.write("train.toml", config(NAQANET, "steps = 200\nsave_every = 1", optimizer));
    sandbox.run(&["train", "train.toml", "--out", "run"]).fails(1, &["not finite", "is kept"]);
    for bytes in sandbox.tensors("run/checkpoint.safetensors").values() {
        assert!(bytes.as_chunks().0.iter().all(|value| f32::from_le_bytes(*value).is_finite()));
    }
    assert!(sandbox.metrics("run").iter().all(|line| line["loss"].is_number()));
}

#[test]
fn patience_ends_a_run_that_gets_no_better_and_keeps_its_best_weights() {
    let sandbox = workshop();
    let optimizer = "rate = 1e-7\nschedule = 'constant'\nwarmup = 0.0";
    sandbox.train(
        &config(NAQANET, "steps = 99\nheld_out = 1\nevaluate_every = 2\npatience = 3", optimizer),
        "patient",
    );
    sandbox.train(&config(NAQANET, "steps = 2\nheld_out = 1", optimizer), "short");
    assert_eq!(sandbox.metrics("patient").last().unwrap()["step"], 8);
    assert!(
        sandbox.tensors("patient/model.safetensors") == sandbox.tensors("short/model.safetensors")
    );
}

#[test]
fn a_folder_is_never_taken_over_by_another_run() {
    let sandbox = workshop();
    sandbox.train(&config(NAQANET, "steps = 2", ""), "run");
    let train = |more: &[&str]| sandbox.run(&[&["train", "train.toml", "--out"], more].concat());
    train(&["run", "--steps", "3"]).fails(1, &["run: it holds a run whose `training` differs"]);
    train(&["run", "--seed", "3"]).fails(1, &["`seed` differs"]);
    train(&["bert"]).fails(1, &["bert: it is not empty"]);
    sandbox.write("data.json", sandbox.read("data.json").replace("Millbrook", "Millpond"));
    train(&["run"]).fails(1, &["other data"]);
}
