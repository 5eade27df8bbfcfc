//! What single words signal, read from `lexicon.txt`.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

macro_rules! cues {
    ($($name:ident),* $(,)?) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Cue { $($name),* }

        const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

cues! {
    Filler, Wh, Largest, Smallest, NoSuperlative, Comparative, Change, Remainder, Total, Average, Rate, Ratio,
    Percent, Hypothetical, Rounded, Length, DigitCount, TimeUnit, MoneyUnit, MeasureUnit, Points,
    Threshold, Pivot, Definite, Result, FieldGoal, Kick, Touchdown, Pass, Run, Return, Missed,
    Drive, Period, Overtime, Statistic, Football,
    Multiple, Unsupported, Verdict, Auxiliary, Above, Below, Person, Daily, Limit, PartOfDay, Bundle, Choosing,
    WholeGame, Household, Vacancy, Direction, Endpoint, Cause, Including, Range, PerUnit, Exception, Spread,
    Diluted, Effective, Statutory, TopLine, Profit, Cost, Reference, Stock, Distance, Odds, Needing, Relation, Rule, Event, Recurring,
}

/// A set of cues.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cues(u128);

const _: () = assert!(NAMES.len() <= u128::BITS as usize, "a bit for each cue");

static LEXICON: LazyLock<FxHashMap<&str, Cues>> = LazyLock::new(|| {
    let mut lexicon = FxHashMap::<&str, Cues>::default();
    for line in include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((name, words)) = line.split_once(' ') else { continue };
        let bit = NAMES.iter().position(|known| *known == name).expect("a cue of the lexicon");
        for word in words.split(' ') {
            lexicon.entry(word).or_default().0 |= 1 << bit;
        }
    }
    lexicon
});

impl Cues {
    pub(crate) fn of(word: &str) -> Self {
        LEXICON.get(word).copied().unwrap_or_default()
    }

    pub(crate) fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u32) != 0
    }

    pub(crate) fn has_any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }
}

impl FromIterator<Self> for Cues {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}

/// What the inflections of one word have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stem(u64);

impl Stem {
    /// `word` is in lower case.
    pub(crate) fn of(word: &str) -> Self {
        let word = match word {
            "td" | "tds" => "touchdown",
            "fg" | "fgs" | "fieldgoal" | "fieldgoals" => "goal",
            "yd" | "yds" | "yardage" | "yarder" | "yarders" => "yard",
            "km" | "kilometre" | "kilometres" => "kilometer",
            "metre" | "metres" => "meter",
            "feet" | "ft" => "foot",
            "men" => "man",
            "women" => "woman",
            "children" => "child",
            "died" | "dead" | "death" | "deaths" => "die",
            "won" => "win",
            "lost" | "loss" | "losses" => "lose",
            other => other,
        };
        let without = |word: &str, endings: &[&str]| {
            let cut = endings.iter().filter_map(|ending| word.strip_suffix(ending));
            cut.map(str::len).find(|length| *length >= 3).unwrap_or(word.len())
        };
        let word = &word[..without(word, &["ies", "ied", "ing", "ed", "es", "s"])];
        let word = &word[..without(word, &["e", "y", "s"])];
        Self(FxBuildHasher.hash_one(word))
    }
}
