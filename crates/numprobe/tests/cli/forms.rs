use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Finished, Sandbox, finish};

fn recode(direction: &str, form: &str, input: &[u8]) -> Finished {
    finish(&mut Sandbox::new().command(&[direction, "--form", form]), input)
}

#[test]
fn line_ends_survive_both_ways() {
    let text = "Café 27\r\n\n-4\nno end 0.5";
    let encoded = recode("encode", "e-digit", text.as_bytes()).ok();
    assert_eq!(encoded, "Café 2 e 1 7 e 0\r\n\n- 4 e 0\nno end 0 e 0 . 5 e -1");
    assert_eq!(recode("decode", "e-digit", encoded.as_bytes()).ok(), text);
}

#[test]
fn a_line_comes_back_before_the_input_ends() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["encode", "--form", "words"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"12 hens\n").unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "twelve hens\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn bad_input_is_named() {
    recode("decode", "digit", b"1 2\n\xff\n").fails(1, &["standard input", "line 2", "UTF-8"]);
    recode("encode", "roman", b"").fails(2, &["roman", "e-digit"]);
}
