use serde_json::json;

use crate::support::Sandbox;

fn two_datasets() -> Sandbox {
    let sandbox = Sandbox::new();
    let passage = "In 1990 the farm had 10 goats and 20 hens and 90 sheep.";
    sandbox.write(
        "a.csv",
        format!("passage,question,answer\n{passage},Goats?,10\n{passage},Hens?,20\n"),
    );
    sandbox.write(
        "<b>.csv",
        "question,answer\nAdd 20 goats and 30 hens and 400 sheep and 500 cows.,950\n",
    );
    sandbox
}

#[test]
fn each_passage_counts_once_and_later_datasets_are_compared_with_the_first() {
    let stats = two_datasets().run(&["stats", "a.csv", "<b>.csv", "--json"]).json();
    let [first, second] = [0, 1].map(|index| &stats["datasets"][index]);
    let expected = json!({"count": 3, "max": "90", "min": "10", "median": "20", "mad": "10"});
    assert_eq!(first["kinds"]["CARDINAL"], expected);
    assert_eq!(
        (&first["kinds"]["DATE"]["median"], &first["all"]["count"]),
        (&json!("1990"), &json!(4))
    );
    let cardinals = &second["kinds"]["CARDINAL"];
    assert_eq!((&cardinals["unseen"], &cardinals["outside_range"]), (&json!(75.0), &json!(50.0)));
    assert_eq!(second["all"]["outside_range"], 0.0);
    assert_eq!(stats["histograms"]["digits"]["series"][1]["counts"], json!([0, 2, 2]));
}

#[test]
fn tables_and_the_page_show_the_same_figures() {
    let sandbox = two_datasets();
    let text = sandbox.run(&["stats", "a.csv", "<b>.csv", "--html", "out.html"]).ok();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(
        rows.contains(&vec!["CARDINAL", "4", "500", "20", "215", "190", "75.0%", "50.0%"]),
        "{text}"
    );
    assert!(text.contains("in bins of 50") && text.contains('█'));
    let page = sandbox.read("out.html");
    assert!(page.contains("<td>215</td><td>190</td><td>75.0%</td>"));
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains("&lt;b&gt;.csv") && !page.contains("<b>"));
}

#[test]
fn texts_and_kinds_can_be_chosen() {
    let sandbox = two_datasets();
    let dates = sandbox.run(&["stats", "a.csv", "--kind", "date", "--json"]).json();
    assert_eq!(dates["histograms"]["digits"]["series"][0]["counts"], json!([0, 0, 0, 1]));
    let none = sandbox.run(&["stats", "a.csv", "--only", "questions", "--html", "out.html"]).ok();
    assert!(none.starts_with("a.csv: 0 numbers in 0 passages and 2 questions"), "{none}");
    sandbox.run(&["stats", "a.csv", "--kind", "year"]).fails(2, &["CARDINAL"]);
}

#[test]
fn the_terminal_folds_long_stretches_of_empty_bins() {
    let sandbox = Sandbox::new();
    sandbox.write("far.csv", "question,answer\n\"Add 5 goats and 3,010 hens.\",3015\n");
    let text = sandbox.run(&["stats", "far.csv"]).ok();
    assert!(
        text.contains("59 bins, each under 1%") && text.contains("3,000–3,050  50.0%"),
        "{text}"
    );
}
