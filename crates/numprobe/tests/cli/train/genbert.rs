use serde_json::json;

use super::{GENBERT, NAQANET, config, workshop};

const LEARN: [&str; 2] = ["steps = 300\ndropout = 0.0", "rate = 5e-3"];

#[test]
fn it_learns_to_point_and_to_write_and_its_replies_come_back_in_plain_digits() {
    let helped = "word_match = true\nlongest_span = 2\nbeams = 3";
    for (form, options) in [
        ("original", ""),
        ("10-based", ""),
        ("e-digit", ""),
        ("digit", helped),
        ("original", "places = true"),
        ("10-based", "taught_signs = true"),
    ] {
        let sandbox = workshop();
        // Pointing at any one of several spans would count as right, so these are not in the text.
        sandbox.write(
            "data.json",
            sandbox.read("data.json").replace(r#"["Dan","Eva"]"#, r#"["Ada","Cora"]"#),
        );
        sandbox.train(
            &config(&format!("{GENBERT}\nform = '{form}'\n{options}"), LEARN[0], LEARN[1]),
            "run",
        );
        let predictions = sandbox.run(&["predict", "data.json", "--model", "run:run"]).json();
        assert_eq!(
            [&predictions["difference"], &predictions["spans"]],
            [&json!("25"), &json!(["ada", "cora"])],
            "{form}"
        );
        sandbox.write("predictions.json", predictions.to_string());
        let score = sandbox.run(&["score", "data.json", "predictions.json", "--json"]).json();
        assert_eq!(score["em"], 100.0, "{form}: {predictions}");

        let probe = ["probe", "data.json", "--model", "run:run", "--perturb", "add:1", "--json"];
        let row = &sandbox.run(&probe).json()["rows"][0];
        assert_eq!([&row["form"], &row["all"]["before"]["exact"]], [&json!(form), &json!(100.0)]);
    }
}

#[test]
fn signs_are_taught_only_where_numbers_of_the_text_give_the_answer() {
    let sandbox = workshop();
    for (answer, is_taught) in [("25", true), ("26", false), ("Ada", false)] {
        let passage = "Ada sold 145 hens and 120 ducks.";
        let line = json!({"passage": passage, "question": "How many more?", "answer": answer});
        sandbox.write("data.json", line.to_string());
        let [without, with] = [false, true].map(|signs| {
            let model = format!("{GENBERT}\nform = 'e-digit'\ntaught_signs = {signs}");
            let run = format!("{answer}-{signs}");
            sandbox.train(&config(&model, "steps = 1\ndropout = 0.0", ""), &run);
            sandbox.metrics(&run)[0]["loss"].as_f64().unwrap()
        });
        assert_eq!(with > without + 0.1, is_taught, "{answer}: {without} and {with}");
    }
}

#[test]
fn the_limits_follow_the_form_and_what_is_still_cut_is_counted() {
    let sandbox = workshop();
    let line = |digits| json!({"passage": "Ada sold hens.", "question": format!("{digits}?"), "answer": "7".repeat(digits)});
    sandbox.write("data.json", [7, 10, 30].map(|digits| line(digits).to_string()).join("\n"));
    for form in ["original", "e-digit"] {
        sandbox
            .write("train.toml", config(&format!("{GENBERT}\nform = '{form}'"), "steps = 1", ""));
        sandbox
            .run(&["train", "train.toml", "--out", form])
            .fails(0, &["3 of 3 questions, and 1 of those are cut"]);
    }
}

#[test]
fn the_flag_for_the_form_gives_the_run_that_the_key_does() {
    let sandbox = workshop();
    sandbox.train(&config(&format!("{GENBERT}\nform = 'e-digit'"), "steps = 2", ""), "key");
    let train = ["train", "train.toml", "--form", "e-digit", "--out"];
    sandbox.write("train.toml", config(GENBERT, "steps = 2", ""));
    sandbox.run(&[&train[..], &["flag"]].concat()).ok();
    assert_eq!(sandbox.read("key/config.toml"), sandbox.read("flag/config.toml"));
    assert!(sandbox.tensors("key/model.safetensors") == sandbox.tensors("flag/model.safetensors"));

    let with_places = format!("{GENBERT}\nplaces = true");
    for (model, cause) in [(NAQANET, "only genbert and"), (&with_places, "needs the form original")]
    {
        sandbox.write("train.toml", config(model, "steps = 2", ""));
        sandbox.run(&[&train[..], &["other"]].concat()).fails(1, &["--form", cause]);
    }
}

#[test]
fn the_questions_take_the_taught_forms_in_turn() {
    let sandbox = workshop();
    // A mark is one token in any form, so this is over the original's limit and within E-digit's.
    let answer = format!("7{}", "!".repeat(25));
    let line =
        |at| json!({"passage": "Ada sold hens.", "question": format!("{at}?"), "answer": answer});
    sandbox.write("data.json", [1, 2, 3, 4, 5].map(|at| line(at).to_string()).join("\n"));
    for (forms, cut) in [("", 5), ("'e-digit'", 0), ("'e-digit', 'original'", 2)] {
        let model = format!("{GENBERT}\ntaught_forms = [{forms}]");
        sandbox.write("train.toml", config(&model, "steps = 1", ""));
        sandbox
            .run(&["train", "train.toml", "--out", &format!("run-{cut}")])
            .fails(0, &[&format!("5 of 5 questions, and {cut} of those are cut")]);
    }
}

#[test]
fn one_stage_starts_from_another_that_mixed_generated_data_with_plain_text() {
    let sandbox = workshop();
    sandbox.write("text.txt", "Ada sold hens and Bert sold ducks at the fair.\n".repeat(9));
    let sets = "nd = { digits = 1 }\ncount = 12\nbatch = 4\n[[data]]\ntd = {}\ncount = 4\nbatch = 2\n\
                [[data]]\ntext = 'text.txt'\nweight = 0.5\nbatch = 2";
    let stage = |model: &str| {
        config(model, "steps = 40", LEARN[1]).replace("source = 'data.json'\nbatch = 9", sets)
    };
    sandbox.train(&stage(&format!("{GENBERT}\nshift = true\ntokens = 64")), "first");
    let losses: Vec<_> =
        sandbox.metrics("first").iter().map(|line| line["loss"].as_f64().unwrap()).collect();
    assert!(
        losses[30..].iter().sum::<f64>() < 0.8 * losses[..10].iter().sum::<f64>(),
        "{losses:?}"
    );

    let next = config(&format!("{GENBERT}\nform = 'digit'"), "steps = 1", "rate = 1e-30");
    sandbox.train(&format!("from = 'first'\n{next}"), "second");
    assert!(
        sandbox.tensors("first/model.safetensors")["switch.weight"]
            == sandbox.tensors("second/model.safetensors")["switch.weight"]
    );

    sandbox.write("train.toml", next);
    sandbox.run(&["train", "train.toml", "--out", "second"]).fails(1, &["`from` differs"]);

    sandbox.write("train.toml", stage(NAQANET));
    sandbox.run(&["train", "train.toml", "--out", "third"]).fails(1, &["text.txt: only genbert"]);
    sandbox
        .run(&["train", "train.toml", "--out", "third", "--from", "first"])
        .fails(1, &["first: it holds another kind"]);
}

#[test]
fn sets_that_share_a_pass_each_keep_their_weight() {
    let sandbox = workshop();
    let data = "source = 'data.json'\nbatch = 9";
    let loss = |run: &str, sets: &str| {
        let model = format!("{GENBERT}\ntaught_signs = true");
        sandbox.train(&config(&model, "steps = 1\ndropout = 0.0", "").replace(data, sets), run);
        sandbox.metrics(run)[0]["loss"].as_f64().unwrap()
    };
    let sums = "nd = { templates = ['arithmetic'], digits = 2 }\ncount = 5\nbatch = 5";
    let both = |run, weight| loss(run, &format!("{data}\n[[data]]\n{sums}\nweight = {weight}"));
    let alone = loss("alone", data);
    let [once, thrice] = [both("once", 1.0) - alone, both("thrice", 3.0) - alone];
    assert!(once > 1.0 && (thrice / once - 3.0).abs() < 1e-3, "{once} and {thrice}");
}
