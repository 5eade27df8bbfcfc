use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Sandbox, finish};

#[test]
fn a_file_holds_the_same_bytes_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for generator in ["nd", "td"] {
        let args = ["generate", generator, "--count", "300", "--seed", "4"];
        let printed = finish(sandbox.command(&args).env("RAYON_NUM_THREADS", "1"), b"").ok();
        let mut to_file = sandbox.command(&args);
        to_file.args(["-o", "out.jsonl"]).env("RAYON_NUM_THREADS", "3");
        assert_eq!(finish(&mut to_file, b"").ok(), "");
        assert_eq!(sandbox.read("out.jsonl"), printed);
        assert_eq!(printed.lines().count(), 300);
        assert_ne!(sandbox.run(&args[..4]).ok(), printed);
    }
}

#[test]
fn generated_sums_are_data_that_perturb_recomputes() {
    let sandbox = Sandbox::new();
    let args = "generate nd --templates arithmetic --digits 4 --count 20 -o sums.jsonl";
    sandbox.run(&args.split(' ').collect::<Vec<_>>()).ok();
    let lines = sandbox.run(&["perturb", "sums.jsonl", "--perturb", "digits:+2"]).json_lines();
    assert_eq!(lines.len(), 20);
    for line in lines {
        let sum = line["passage"].as_str().unwrap().replace("- ", "-").replace("+ ", "");
        let terms: Vec<i64> = sum.split(' ').map(|term| term.parse().unwrap()).collect();
        assert!(terms.iter().all(|term| (100_000..1_000_000).contains(&term.abs())), "{line}");
        assert_eq!(line["answers"][0][0], terms.iter().sum::<i64>().to_string());
    }
}

#[test]
fn an_endless_stream_ends_quietly_with_its_reader() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["generate", "td", "--count", &u64::MAX.to_string()]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.starts_with(r#"{"id":"td-0-0-0-select","passage":"#), "{line}");
    assert!(child.wait().unwrap().success());
}

#[test]
fn wrong_usage_is_named() {
    let generate = |args: &[&str]| Sandbox::new().run(&[&["generate"], args].concat());
    generate(&["nd", "--range", "1..9", "--digits", "3"]).fails(2, &["--range", "--digits"]);
    generate(&["nd", "--digits", "1001"]).fails(2, &["1 to 1000"]);
    generate(&["td", "--range", "0..2"]).fails(2, &["0..2", "too narrow"]);
    generate(&["td", "--templates", "arithmetic"]).fails(2, &["arithmetic", "subset"]);
}
