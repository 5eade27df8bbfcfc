//! `DATA` as every command takes it, seen through `stats`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::{Finished, Sandbox, finish, shared};

/// Runs `stats svamp` against a mirror that gives `response` to one request.
fn stats_from_mirror(sandbox: &Sandbox, response: Vec<u8>) -> Finished {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mirror = format!("http://{}/files/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        assert_eq!(request[0], "GET /files/SVAMP.json HTTP/1.1");
        stream.write_all(&response).unwrap();
    });
    let mut command = sandbox.command(&["stats", "svamp", "--json"]);
    command
        .env("NUMPROBE_MIRROR", mirror)
        .env("NUMPROBE_CACHE", "cache")
        .env("NO_PROXY", "127.0.0.1");
    finish(&mut command, b"")
}

fn response(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n").as_bytes(), body].concat()
}

#[test]
fn a_named_dataset_is_downloaded_once_and_again_if_damaged() {
    let Some(path) = shared("data/svamp/SVAMP.json") else { return };
    let body = std::fs::read(path).unwrap();
    let sandbox = Sandbox::new();
    let first = stats_from_mirror(&sandbox, response("200 OK", body.len(), &body)).json();
    assert_eq!(first["datasets"][0]["questions"], 1000);
    assert_eq!(stats_from_mirror(&sandbox, response("500 Error", 0, b"")).json(), first);
    sandbox.write("cache/datasets/SVAMP.json", &body[..100]);
    assert_eq!(stats_from_mirror(&sandbox, response("200 OK", body.len(), &body)).json(), first);
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing() {
    let cases = [
        (response("404 Not Found", 0, b""), "404"),
        (response("200 OK", 2, b"[]"), "checksum"),
        (response("200 OK", 900, b"[{"), "broke off"),
    ];
    for (response, cause) in cases {
        let sandbox = Sandbox::new();
        stats_from_mirror(&sandbox, response).fails(1, &["svamp", cause, "save it as"]);
        assert_eq!(std::fs::read_dir(sandbox.path("cache/datasets")).map_or(0, Iterator::count), 0);
    }
}

#[test]
fn standard_input_takes_the_same_flags_and_warnings_go_to_standard_error() {
    let args = ["stats", "-", "--json", "--question-column", "Frage", "--answer-column", "Antwort"];
    let finished =
        finish(&mut Sandbox::new().command(&args), b"Frage;Antwort\nK\xe4se for 40 mice?;2\n");
    assert!(finished.stderr.starts_with("warning: standard input: not UTF-8"), "{finished:?}");
    assert_eq!(finished.json()["datasets"][0]["all"]["max"], "40");
}

#[test]
fn what_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run(&["stats", "drop:test"]).fails(1, &["drop:test", "no such file", "drop:dev"]);
    sandbox.run(&["stats", "."]).fails(1, &["folder"]);
    sandbox.write("big.csv", "x".repeat(2000));
    sandbox.run(&["stats", "big.csv", "--max-size", "1KB"]).fails(1, &["big.csv", "1 KB"]);
    sandbox.run(&["stats", "big.csv", "--max-size", "lots"]).fails(2, &["--max-size"]);
    let record = r#"{"format": 1, "form": "digit", "question": "2 7 0?", "answers": [["270"]]}"#;
    sandbox.write("encoded.jsonl", record);
    sandbox.run(&["stats", "encoded.jsonl"]).fails(1, &["encoded.jsonl", "form digit"]);
}

#[test]
fn the_published_files_are_read_whole() {
    let files = [
        ("drop/dev_sample.json.gz", 1870),
        ("drop/dev_simple_evals.jsonl.gz", 9536),
        ("gsm8k/test.jsonl.gz", 1319),
        ("tatqa/dev.json.gz", 1668),
        ("finqa/test_500.json.gz", 500),
    ];
    for (name, questions) in files {
        let Some(path) = shared(&format!("data/{name}")) else { return };
        let stats = Sandbox::new().run(&["stats", &path, "--json", "--only", "questions"]).json();
        assert_eq!(stats["datasets"][0]["questions"], questions, "{name}");
    }
}
