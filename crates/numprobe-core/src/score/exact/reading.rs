//! The parts of a sentence that can be its answer. Holding the gold is not enough: *Ann beat Bo*
//! does not answer *Bo*.

use crate::score::extract::{self, is_in};

const COPULAS: &str = "is are was were it's that's";
const VERBS: &str = "has have had did does won lost beat threw caught ran made got took came led \
    held went gave began fell rose grew sold bought kept hit comes scores wins";
/// These end an answer and open its reason.
const REASONS: &str = "because since who which";
/// These do so before a number: *the Ravens by 7*.
const PREPOSITIONS: &str = "with as at by in";
const CONNECTIVES: &str = "so therefore thus hence actually sorry";

/// The sentence denies something, or leaves a choice.
fn is_open(sentence: &str) -> bool {
    let denies = |word: &str| is_in("not never neither cannot", word) || word.ends_with("n't");
    is_hedge(sentence) || words(sentence).iter().any(|word| denies(word.text))
}

pub(super) fn is_hedge(sentence: &str) -> bool {
    words(sentence).iter().any(|word| is_in("or maybe perhaps possibly", word.text))
}

/// The subject and what follows *is*, each without the reasons that trail it.
pub(super) fn parts(sentence: &str) -> Vec<&str> {
    let sentence = sentence.split_once(", not ").map_or(sentence, |(affirmed, _)| affirmed);
    if is_open(sentence) {
        return Vec::new();
    }
    let clause = main_clause(sentence);
    let all = words(clause);
    let is_verb = |word: &&Word| {
        let is_past = word.text.ends_with("ed") && word.text.starts_with(char::is_lowercase);
        is_past || is_in(COPULAS, word.text) || is_in(VERBS, word.text)
    };
    let subject = all.iter().find(is_verb).map(|verb| &clause[..verb.start]);
    let copula = all.iter().find(|word| is_in(COPULAS, word.text));
    let predicate = copula.map(|copula| &clause[copula.start + copula.text.len()..]);
    let agent = predicate.and_then(|predicate| Some(predicate.split_once(" by ")?.1));
    let labelled = clause.split_once(": ").map(|(_, named)| named);
    let parts = [Some(clause), subject, predicate, agent, labelled].into_iter().flatten();
    parts.flat_map(|part| [part, before_reason(part)]).collect()
}

/// Drops *Therefore,* and *According to the passage,*.
fn main_clause(sentence: &str) -> &str {
    match words(sentence).first() {
        Some(first) if is_in("according based", first.text) => {
            sentence.split_once(", ").map_or(sentence, |(_, clause)| clause)
        }
        Some(first) if is_in(CONNECTIVES, first.text) => {
            &sentence[first.start + first.text.len()..]
        }
        _ => sentence,
    }
}

fn before_reason(part: &str) -> &str {
    let all = words(part);
    // *Yes, she did* says yes.
    let is_verdict = all.first().is_some_and(|first| is_in("yes no", first.text));
    let last_digit = part.rfind(char::is_numeric);
    let reason = all.iter().skip(1).find(|word| {
        is_in(REASONS, word.text)
            || is_in(PREPOSITIONS, word.text) && Some(word.start) < last_digit
            || is_verdict && part[..word.start].ends_with(", ")
    });
    let marks = [" (", " - ", "—", ": "].iter().filter_map(|mark| part.find(mark));
    &part[..marks.chain(reason.map(|word| word.start)).min().unwrap_or(part.len())]
}

struct Word<'a> {
    start: usize,
    text: &'a str,
}

fn words(text: &str) -> Vec<Word<'_>> {
    let word = |word| Word { start: extract::offset(text, word), text: word };
    extract::words(text).map(word).collect()
}
