//! What a question asks for: its unit, its operator words, and the things that it compares.

use super::{Cue, Cues, Gap, Play, Stem, Text, Word};
use crate::number::Number;
use crate::tag::Kind;

/// The unit of the answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asked {
    Time,
    Percent,
    Money,
    Points,
    /// Yards, miles, tons.
    Measure,
    /// Anything that is counted.
    Things,
    /// The question does not say.
    Amount,
}

impl Asked {
    pub(crate) fn name(self) -> &'static str {
        ["time", "percent", "money", "points", "measure", "things", "amount"][self as usize]
    }
}

/// One of the things that a question names: "the longest pass" or "the first field goal".
pub(crate) struct Side {
    /// The words to look for around a mention, with their weights.
    pub(crate) words: Vec<(Stem, f32)>,
    pub(crate) play: Play,
    pub(crate) pick: Option<Pick>,
}

/// A choice of one among like mentions. Each counts from 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pick {
    Largest(usize),
    Smallest(usize),
    Earliest(usize),
    Last,
}

pub(crate) struct Question<'a> {
    /// The sentence that asks.
    pub(crate) words: &'a [Word],
    pub(crate) cues: Cues,
    pub(crate) asked: Asked,
    /// The nouns after "how many".
    pub(crate) nouns: &'a [Word],
    pub(crate) whole: Side,
    /// The parts before and after "than", "and" and the like.
    pub(crate) sides: [Side; 2],
}

impl<'a> Question<'a> {
    pub(crate) fn new(text: &'a Text, is_game: bool) -> Self {
        let words = asking_part(&text.words);
        let mut cues: Cues = words.iter().map(|word| word.cues).collect();
        if text.source.contains('%') && text.mentions.iter().all(|m| m.kind != Kind::Percent) {
            cues = [cues, Cues::of("percent")].into_iter().collect();
        }
        let nouns = nouns(words);
        let (left, right) = words.split_at(pivot(words));
        let side = |own: &[Word], other: &[Word]| Side::new(text, own, other, is_game);
        let sides = match right {
            [] => [side(left, &[]), side(left, &[])],
            _ => [side(left, right), side(right, left)],
        };
        let asked = asked(words, nouns, cues, is_game);
        Self { words, cues, asked, nouns, whole: side(words, &[]), sides }
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.cues.has(cue)
    }

    /// The most that an answer like `gold` can be, where its unit has a limit.
    pub(crate) fn ceiling(&self, gold: &Number) -> Option<Number> {
        let says = |texts: &[&str]| self.words.iter().any(|word| word.is_one_of(texts));
        let asks = |firsts: &[&str], seconds: &[&str]| {
            self.words
                .windows(2)
                .any(|pair| pair[0].is_one_of(firsts) && pair[1].is_one_of(seconds))
        };
        let limits: &[i64] = match self.nouns.first().map(|noun| noun.text.as_str()) {
            Some("hours") if self.has(Cue::Daily) => &[24],
            Some("hours") if says(&["week", "weekly"]) => &[168],
            Some("days") if says(&["week", "weekly"]) => &[7],
            _ if says(&["age"]) || asks(&["how"], &["old"]) => &[120],
            _ if asks(&["what", "which"], &["hour", "time"]) => &[12, 24],
            _ if asks(&["what", "which"], &["day", "date"]) => &[28, 30, 31],
            _ if self.asked == Asked::Percent && !self.asks_difference() => &[100],
            _ => &[],
        };
        limits.iter().map(|most| Number::from(*most)).find(|most| gold <= most)
    }

    /// The scale that the answer is asked in: 3 for "how many thousand".
    pub(crate) fn scale(&self) -> i32 {
        self.words.iter().find_map(Word::scale).unwrap_or(0)
    }

    pub(crate) fn picks_by_size(&self) -> bool {
        self.sides
            .iter()
            .any(|side| matches!(side.pick, Some(Pick::Largest(_) | Pick::Smallest(_))))
    }

    /// Whether the answer hangs on which of several numbers is larger.
    pub(crate) fn compares(&self) -> bool {
        self.cues.has_any(&[Cue::Largest, Cue::Smallest, Cue::Comparative, Cue::Change])
    }

    /// Whether a comparative or a word of change asks for a difference. "More than 40 yards" and
    /// "40 or more" set a threshold instead.
    pub(crate) fn asks_difference(&self) -> bool {
        (0..self.words.len()).any(|at| {
            let (word, next) = (&self.words[at], &self.words[at + 1..]);
            let is_threshold = matches!(next, [than, number, ..] if than.text == "than" && number.mention.is_some() && at > 3)
                || (at > 0 && self.words[at - 1].text == "or");
            word.is(Cue::Change) || (word.is(Cue::Comparative) && !is_threshold)
        })
    }
}

/// From the start of the last sentence that has a word such as "how", to the end.
fn asking_part(words: &[Word]) -> &[Word] {
    let wh = words.iter().rposition(|word| word.is_one_of(&["how", "what"]));
    let wh = wh.or_else(|| words.iter().rposition(|word| word.is(Cue::Wh))).unwrap_or(0);
    let opens = |word: &Word| word.gap >= Gap::Sentence;
    &words[words.iter().take(wh + 1).rposition(opens).unwrap_or(0)..]
}

fn nouns(words: &[Word]) -> &[Word] {
    let how = words.windows(2).position(|pair| {
        pair[1].is_one_of(&["many", "much"]) || (pair[0].text == "number" && pair[1].text == "of")
    });
    let rest = how.map_or(&[][..], |at| &words[at + 2..]);
    let leads = |word: &&Word| {
        word.mention.is_some()
            || word.cues.has_any(&[Cue::Comparative, Cue::Total])
            || word.scale().is_some()
            || word.is_one_of(&["of", "the", "in", "many", "different", "s", "his", "her", "their"])
    };
    let mut start = rest.iter().take_while(leads).count();
    // In "how many 20-yard passes" the unit belongs to the number.
    if let Some([number, unit, ..]) = rest.get(start.wrapping_sub(1)..) {
        start += usize::from(
            number.mention.is_some() && number.scale().is_none() && unit.is(Cue::MeasureUnit),
        );
    }
    let rest = &rest[start..];
    let is_noun = |word: &&Word| {
        (!word.is(Cue::Filler) || word.text == "s") && !word.text.starts_with(char::is_numeric)
    };
    &rest[..rest.iter().take(5).take_while(is_noun).count()]
}

fn asked(words: &[Word], nouns: &[Word], cues: Cues, is_game: bool) -> Asked {
    let unit = |word: &Word| match word {
        _ if word.is(Cue::Percent) => Some(Asked::Percent),
        _ if word.is(Cue::TimeUnit) && word.text != "second" => Some(Asked::Time),
        _ if word.is(Cue::Points) && word.text != "score" => Some(Asked::Points),
        _ if word.is(Cue::MeasureUnit) => Some(Asked::Measure),
        _ => None,
    };
    let head =
        nouns.iter().take_while(|word| !word.cues.has_any(&[Cue::Comparative, Cue::Threshold]));
    if let Some(asked) = head.into_iter().find_map(unit) {
        return asked;
    }
    let opening = words.iter().skip_while(|word| !word.is(Cue::Wh)).take(3);
    match nouns.first() {
        Some(noun) if noun.is(Cue::MoneyUnit) => Asked::Money,
        Some(_) if words.iter().any(|word| word.text == "much") => Asked::Amount,
        Some(_) => Asked::Things,
        None if cues.has(Cue::Percent) => Asked::Percent,
        None if is_game && cues.has(Cue::Length) => Asked::Measure,
        None if is_game && cues.has(Cue::Points) => Asked::Points,
        None if opening.into_iter().any(|word| word.is(Cue::TimeUnit) || word.text == "when") => {
            Asked::Time
        }
        None => Asked::Amount,
    }
}

/// Where the second thing begins, or the end.
fn pivot(words: &[Word]) -> usize {
    let last = |wanted: &dyn Fn(&Word) -> bool| {
        let found = words.iter().enumerate().skip(3).filter(|(_, word)| wanted(word));
        found.map(|(at, _)| at).next_back()
    };
    last(&|word| word.is(Cue::Pivot))
        .or_else(|| last(&|word| word.is_one_of(&["and", "or"])))
        .or_else(|| last(&|word| word.is_one_of(&["to", "from"])))
        .unwrap_or(words.len())
}

impl Side {
    fn new(text: &Text, own: &[Word], other: &[Word], is_game: bool) -> Self {
        /// The other side's words may be meant for both: "the longest pass than the shortest".
        const SHARED: f32 = 0.3;
        let is_content = |at: &usize, words: &[Word]| {
            let word = &words[*at];
            let operators = [Cue::Filler, Cue::Comparative, Cue::Pivot];
            // In a game the play and the period are matched as such.
            let plays = [Cue::FieldGoal, Cue::Touchdown, Cue::Length, Cue::Period, Cue::Points];
            let of_play = word.cues.has_any(&plays)
                || word.is_one_of(&["field", "game", "scored"])
                || word.mention.is_some_and(|at| text.mentions[at].kind == Kind::Ordinal);
            !(word.cues.has_any(&operators) || (is_game && of_play))
        };
        let mut words: Vec<(Stem, f32)> = Vec::new();
        let names_no_one = !own.iter().skip(1).any(|word| word.capitalised);
        for (part, shared) in [(own, 1.0), (other, SHARED)] {
            for at in (0..part.len()).filter(|at| is_content(at, part)) {
                if words.iter().all(|(stem, _)| *stem != part[at].stem) {
                    // "Ruiz's longest kick than his shortest".
                    let weight =
                        if is_game && names_no_one && part[at].capitalised { 1.0 } else { shared };
                    words.push((part[at].stem, weight));
                }
            }
        }
        let mut play = Play::asked(own, &text.mentions);
        if !(play.field_goal || play.touchdown || play.has_manner()) {
            play = Play { periods: play.periods, ..Play::asked(other, &text.mentions) };
        }
        Self { words, play, pick: pick(text, own) }
    }
}

fn pick(text: &Text, words: &[Word]) -> Option<Pick> {
    let ordinal = |word: &Word| {
        let mention = word.mention.map(|at| &text.mentions[at]);
        match mention.filter(|mention| mention.kind == Kind::Ordinal) {
            Some(mention) => usize::try_from(mention.value.to_i64()? - 1).ok(),
            None => ["first", "second", "third"].iter().position(|name| *name == word.text),
        }
    };
    let by_size = words.iter().enumerate().find_map(|(at, word)| {
        let previous = &words[at.checked_sub(1)?];
        // "How many yards longer" asks for a difference, "the longer pass" for a maximum.
        let is_superlative = !word.is(Cue::Comparative) || previous.is_one_of(&["the", "his", "s"]);
        let rank = ordinal(previous).unwrap_or(usize::from(previous.text == "next"));
        match word {
            _ if !is_superlative || previous.text == "at" => None,
            _ if word.is(Cue::Largest) => Some(Pick::Largest(rank)),
            _ if word.is(Cue::Smallest) => Some(Pick::Smallest(rank)),
            _ => None,
        }
    });
    by_size.or_else(|| {
        let names_period =
            |at: usize| words[at + 1..].iter().take(2).any(|word| word.is(Cue::Period));
        (0..words.len()).filter(|at| !names_period(*at)).find_map(|at| match &words[at] {
            word if word.is_one_of(&["last", "final"]) => Some(Pick::Last),
            word => ordinal(word).map(Pick::Earliest),
        })
    })
}
