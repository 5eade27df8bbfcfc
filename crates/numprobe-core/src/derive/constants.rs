//! Numbers that a word problem may need without stating them: 60 for "an hour", 2 for "twice".

use std::sync::LazyLock;

use super::text::Text;
use crate::number::Number;
use crate::tag::Kind;

static CONSTANTS: LazyLock<Vec<(Number, Vec<&str>)>> = LazyLock::new(|| {
    let lines = include_str!("constants.txt").lines().filter(|line| !line.starts_with('#'));
    let entries = lines.filter_map(|line| line.split_once(' '));
    entries
        .map(|(value, words)| (value.parse().expect("a number"), words.split(' ').collect()))
        .collect()
});

pub(super) fn implied(texts: [&Text; 2]) -> Vec<Number> {
    let words = texts.iter().flat_map(|text| &text.words);
    let parts: Vec<&str> = words.flat_map(|word| word.text.split([' ', '-'])).collect();
    let is_said = |trigger: &&str| {
        parts.iter().any(|part| part == trigger || part.strip_suffix('s') == Some(trigger))
    };
    let called_for = CONSTANTS.iter().filter(|(_, triggers)| triggers.iter().any(is_said));
    let mut constants: Vec<Number> = called_for.map(|(constant, _)| constant.clone()).collect();
    if texts.iter().flat_map(|text| &text.mentions).any(|mention| mention.kind == Kind::Percent) {
        constants.extend([Number::ONE, Number::from(100), Number::power_of_ten(-2)]);
    }
    constants.sort_unstable();
    constants.dedup();
    constants
}
