use std::collections::BTreeSet;

use super::*;

fn operands(mut settings: Value, count: u64) -> BTreeSet<String> {
    settings["templates"] = json!(["arithmetic"]);
    numeric(settings, count).iter().flat_map(figures).map(str::to_owned).collect()
}

#[test]
fn the_splits_share_out_a_range_with_both_its_ends() {
    // The second is too large for a machine word.
    for prefix in ["1", "1234567890123456789012345"] {
        let range = format!("{prefix}00..{prefix}49");
        let [all, train, dev] = ["all", "train", "dev"]
            .map(|split| operands(json!({"range": range, "split": split}), 400));
        assert_eq!(all, (0..50).map(|last| format!("{prefix}{last:02}")).collect());
        assert_eq!((train.len(), dev.len()), (40, 10));
        assert_eq!(&train | &dev, all);
    }
}

#[test]
fn the_splits_share_no_dates_either() {
    let dates = |split| numeric(json!({"templates": ["date-extreme"], "split": split}), 1);
    assert_ne!(dates("train")[0].passage, dates("dev")[0].passage);
}

#[test]
fn numbers_have_the_digits_asked_for() {
    for digits in [1, 7, 19, 1000] {
        for split in Split::ALL {
            let settings = json!({"digits": digits, "split": split});
            let passages = textual(settings.clone(), 1);
            assert!(figures(&passages[0]).all(|figure| figure.len() == digits), "{settings}");
            assert!(operands(settings, 5).iter().all(|figure| figure.len() == digits));
        }
    }
}

#[test]
fn decimals_never_take_an_operand_past_the_limit() {
    let items = numeric(json!({"digits": 999, "templates": ["signed-sum"]}), 20);
    let lengths: BTreeSet<usize> = items.iter().flat_map(figures).map(str::len).collect();
    assert_eq!(lengths, [1, 999].into());
}

#[test]
fn every_passage_has_a_question_of_the_one_kind_asked_for() {
    for kind in QuestionKind::ALL {
        let items = textual(json!({"templates": [kind]}), 10);
        assert!(items.iter().all(|item| item.id.ends_with(kind.name())));
        assert_eq!(items.chunk_by(|one, next| one.group == next.group).count(), 10);
    }
}

#[test]
fn settings_survive_being_saved() {
    let saved = json!({"range": null, "digits": "1-5", "split": "dev", "templates": ["sum"]});
    assert_eq!(json!(from_value::<TextualSettings>(saved.clone()).unwrap()), saved);
}

#[test]
fn bad_settings_are_named() {
    for (settings, words) in [
        (json!({"rang": "1..5"}), "unknown field `rang`"),
        (json!({"range": "9..5"}), "the smaller first"),
        (json!({"range": "-5..5"}), "from 0 up"),
        (json!({"range": "1.5..5"}), "whole numbers"),
        (json!({"range": "5..5"}), "too narrow"),
        (json!({"range": "10..11", "split": "dev"}), "too narrow"),
        (json!({"digits": 0}), "from 1 to 1000"),
        (json!({"digits": "5-1001"}), "from 1 to 1000"),
        (json!({"digits": [1, 5]}), "such as 7"),
        (json!({"digits": 3, "range": "1..5"}), "not both"),
        (json!({"templates": []}), "empty"),
        (json!({"templates": ["select"]}), "signed-sum"),
    ] {
        let message = match from_value(settings) {
            Ok(settings) => Numeric::new(&settings).err().unwrap().to_string(),
            Err(error) => error.to_string(),
        };
        assert!(message.contains(words), "{message}");
    }
}
