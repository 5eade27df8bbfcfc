use serde_json::json;

use super::{BLIND, GENBERT, NAQANET, NUMNET, NUMNET_PLUS, config, workshop};
use crate::support::Sandbox;

const ALL: [&str; 5] = [NAQANET, NUMNET, NUMNET_PLUS, BLIND, GENBERT];

/// Trains until the questions are known, and checks all but those that the model cannot express.
#[track_caller]
fn overfit(model: &str, beyond: &[&str]) -> Sandbox {
    let sandbox = workshop();
    sandbox.train(
        &config(model, "steps = 250\ndropout = 0.0", "rate = 5e-3\nencoder_rate = 2e-3"),
        "run",
    );
    let mut found = sandbox.run(&["predict", "data.json", "--model", "run:run"]).json();
    let expected = json!({
        "span": "Millbrook", "difference": "25", "count": "3", "date": "1871", "constant": "70",
        "sum": "144", "choice": "longer", "spans": ["Dan", "Eva"], "plain": "Nobody",
    });
    for &id in beyond {
        assert_ne!(found[id], expected[id]);
        found[id] = expected[id].clone();
    }
    assert_eq!(found, expected);
    sandbox
}

#[test]
fn naqanet_learns_every_type_of_answer_that_it_has() {
    overfit(NAQANET, &["constant", "spans"]);
}

#[test]
fn numnet_learns_to_subtract_from_a_hundred_too() {
    overfit(NUMNET, &["spans"]);
}

#[test]
fn numnet_plus_learns_several_spans_too() {
    overfit(NUMNET_PLUS, &[]);
}

#[test]
fn the_blind_model_keeps_what_it_has_learned_at_any_length_of_number() {
    let sandbox = overfit(BLIND, &[]);
    let probe = [
        "probe",
        "data.json",
        "--model",
        "run:run",
        "--perturb",
        "factor:100,digits:+30",
        "--json",
    ];
    for row in sandbox.run(&probe).json()["rows"].as_array().unwrap() {
        assert!(row["operands"]["count"].as_u64().unwrap() >= 2, "{row}");
        assert_eq!(row["operands"]["after"]["exact"], 100.0, "{row}");
    }
}

#[test]
fn every_weight_gets_a_gradient_unless_it_is_frozen() {
    let frozen = format!("{NUMNET_PLUS}\nfreeze_words = true");
    let words = [
        "word_vectors",
        "word_vectors",
        "",
        "",
        "",
        "pretrained.embeddings.word_embeddings.weight",
    ];
    for (model, frozen) in ALL.into_iter().chain([frozen.as_str()]).zip(words) {
        let sandbox = workshop();
        // With no decay, only a gradient lets the rate make a difference.
        let [slow, fast] = ["0.001", "0.002"].map(|rate| {
            let optimizer = format!("rate = {rate}\nweight_decay = 0.0\nepsilon = 1e-18");
            sandbox.train(&config(model, "steps = 1\ndropout = 0.0", &optimizer), rate);
            sandbox.tensors(&format!("{rate}/model.safetensors"))
        });
        let still = slow.iter().filter(|(name, values)| fast[*name] == **values);
        assert_eq!(still.map(|(name, _)| name.as_str()).collect::<String>(), frozen, "{model}");
        assert!(slow.len() > 50);
    }
}

/// Where others would pad, numprobe puts sequences end to end.
#[test]
fn an_examples_neighbours_of_other_lengths_change_no_result() {
    for model in ALL {
        let sandbox = workshop();
        let [alone, together] = ["1", "5000"].map(|tokens| {
            let training = format!("steps = 1\ndropout = 0.0\npass_tokens = {tokens}");
            sandbox.train(&config(model, &training, ""), tokens);
            sandbox.metrics(tokens).remove(0)
        });
        for figure in ["loss", "gradient_norm"] {
            let ratio = alone[figure].as_f64().unwrap() / together[figure].as_f64().unwrap();
            assert!((ratio - 1.0).abs() < 1e-4, "{model}: {alone} and {together}");
        }
    }
}

#[test]
fn odd_texts_are_answered_and_those_that_are_cut_are_counted() {
    let texts = [
        ("", "Why 7?"),
        ("\u{200b} [SEP] --", ""),
        (&"9".repeat(5000), "?"),
        (&"Al ran 5. ".repeat(400), "Who?"),
    ];
    let lines = texts.map(|(passage, question)| {
        json!({"passage": passage, "question": question, "answer": 1}).to_string()
    });
    for model in ALL {
        let sandbox = workshop();
        sandbox.write("odd.jsonl", lines.join("\n"));
        sandbox.train(&config(model, "steps = 1", ""), "run");
        let finished = sandbox.run(&["predict", "odd.jsonl", "--model", "run:run"]);
        assert!(finished.stderr.contains("1 of 4 texts were cut"), "{finished:?}");
        assert_eq!(finished.json().as_object().unwrap().len(), 4);
    }
}
