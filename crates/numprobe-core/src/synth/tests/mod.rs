mod evaluator;
mod perturbed;
mod settings;

use serde_json::{Value, from_value, json};

use super::*;
use crate::data::{Item, ReadOptions, read_bytes};

fn numeric(settings: Value, count: u64) -> Vec<Item> {
    let generator = Numeric::new(&from_value(settings).unwrap()).unwrap();
    (0..count).map(|index| generator.item(0, index)).collect()
}

fn textual(settings: Value, passages: u64) -> Vec<Item> {
    let generator = Textual::new(&from_value(settings).unwrap()).unwrap();
    (0..passages).flat_map(|index| generator.passage(0, index)).collect()
}

/// The runs of digits in a passage.
fn figures(item: &Item) -> impl Iterator<Item = &str> {
    item.passage.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

#[test]
fn an_independent_evaluator_confirms_every_answer() {
    for settings in
        [json!({}), json!({"digits": "1-30"}), json!({"range": "2..3"}), json!({"split": "dev"})]
    {
        let mut every_template = settings.clone();
        every_template["templates"] = json!(Template::ALL);
        for item in numeric(every_template, 1400).into_iter().chain(textual(settings, 50)) {
            let expected = evaluator::answer(&item.passage, &item.question);
            assert_eq!(item.answers[0].spans(), [expected], "{item:?}");
        }
    }
}

#[test]
fn arithmetic_is_two_whole_numbers_and_never_negative() {
    let items = numeric(json!({"templates": ["arithmetic"], "digits": "1-5"}), 1000);
    let mut shapes = std::collections::BTreeSet::new();
    for item in &items {
        let [left, sign, right] = item.passage.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{item:?}")
        };
        assert!(item.answers[0].spans()[0].parse::<u32>().is_ok(), "{item:?}");
        shapes.insert((left.len(), sign, right.len()));
    }
    // Any two lengths are added, and none is taken from a shorter one.
    assert_eq!(shapes.len(), 25 + 15);
}

#[test]
fn an_item_depends_on_its_seed_and_index_alone() {
    let generator = Textual::new(&TextualSettings::default()).unwrap();
    let text = |seed, index| generator.passage(seed, index)[0].passage.clone();
    let first = text(1, u64::MAX);
    assert!(first != text(2, u64::MAX) && first != text(1, 0));
    assert_eq!(first, text(1, u64::MAX));
}

#[test]
fn what_is_written_reads_back_as_the_same_items() {
    let nd = Numeric::new(&NumericSettings::default()).unwrap();
    let td = Textual::new(&TextualSettings::default()).unwrap();
    let read_back = |count, generate: &(dyn Fn(u64) -> Vec<Item> + Sync)| {
        let mut file = Vec::new();
        write_items(count, generate, &mut file).unwrap();
        let dataset = read_bytes("generated", &file, &ReadOptions::default()).unwrap();
        assert_eq!(dataset.warnings, [""; 0]);
        dataset.items
    };
    assert_eq!(read_back(600, &|index| vec![nd.item(0, index)]), numeric(json!({}), 600));
    assert_eq!(read_back(50, &|index| td.passage(0, index)), textual(json!({}), 10)[..50]);
}
