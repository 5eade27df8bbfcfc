use super::config;
use crate::support::Sandbox;

#[test]
fn each_kind_of_position_learns_a_few_sums_and_answers_in_plain_digits() {
    let coupled = |positions| format!("form = 'digit'\nreversed = true\npositions = '{positions}'");
    let variants = [
        "form = 'e-digit'".to_owned(),
        coupled("learned"),
        coupled("coupled"),
        coupled("relative"),
    ];
    for variant in variants {
        let sandbox = Sandbox::new();
        let sums = [("812 - 47", 765), ("5 + 95", 100), ("1003 - 998", 5), ("60 - 60", 0)];
        let lines = sums.map(|(sum, answer)| {
            serde_json::json!({"id": sum, "passage": sum, "question": "", "answer": answer})
                .to_string()
        });
        sandbox.write("data.json", lines.join("\n"));
        let model = format!("kind = 'arithmetic'\nwidth = 32\nlayers = 2\nheads = 2\n{variant}");
        sandbox.train(&config(&model, "steps = 400\ndropout = 0.0", "rate = 5e-3"), "run");
        let predictions = sandbox.run(&["predict", "data.json", "--model", "run:run"]).json();
        for (sum, answer) in sums {
            assert_eq!(predictions[sum], answer.to_string(), "{variant}");
        }

        sandbox.write("long.jsonl", lines[0].replace("812", &"8".repeat(300)));
        sandbox
            .run(&["predict", "long.jsonl", "--model", "run:run"])
            .fails(1, &["too long for the model's positions"]);
    }
}
