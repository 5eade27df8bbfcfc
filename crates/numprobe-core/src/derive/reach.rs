//! Tells which items are beyond the tagger and the search, so that they are refused outright.

mod algebra;
mod language;
mod options;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use crate::refusal::Refusal;
use crate::tag::is_call;

const WORDS: &str = include_str!("reach.txt");

/// What is beyond reach in a passage or a question by itself: another language, algebra, or LaTeX
/// beyond plain sums. A text with too few words to tell, such as a table, passes for English.
pub(crate) fn of_text(text: &str) -> Option<Refusal> {
    if is_call(text) {
        None
    } else if language::is_foreign(text) {
        Some(Refusal::UnsupportedLanguage)
    } else {
        (algebra::occurs_in(text) || text.contains(" s.f.")).then_some(Refusal::UnsupportedNotation)
    }
}

/// Whether the answer is algebra, or the letter of an option.
pub(super) fn of_answer(passage: &str, question: &str, answer: &str) -> Option<Refusal> {
    let is_beyond =
        options::is_chosen_by(answer, [passage, question]) || algebra::is_answer(answer);
    is_beyond.then_some(Refusal::UnsupportedNotation)
}

/// The words under `[name]` in `reach.txt`.
fn list(name: &str) -> FxHashSet<&'static str> {
    let heading = format!("[{name}]");
    let lines = WORDS.lines().skip_while(|line| *line != heading).skip(1);
    let lines = lines.take_while(|line| !line.starts_with('['));
    lines.filter(|line| !line.starts_with("//")).flat_map(str::split_whitespace).collect()
}
