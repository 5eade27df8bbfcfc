//! Numbers spelled in English words, and the reverse.

use std::iter;
use std::sync::LazyLock;

use super::{MAX_DIGITS, Number};

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: &str = "thousand million billion trillion quadrillion quintillion sextillion \
    septillion octillion nonillion decillion";
/// The last of `SCALES`. Longer numbers repeat it: *one decillion decillion*.
const TOP_SCALE: u8 = 33;

/// What a word adds to a spelled number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// Below a hundred.
    Small(u8),
    Hundred,
    /// A power of ten, from 3 up.
    Scale(u8),
    And,
    Point,
}

/// Every word that `write` uses for a magnitude, and *and*.
pub(crate) fn vocabulary() -> impl Iterator<Item = (&'static str, Word)> {
    let units = UNITS.split(' ').zip((0..20).map(Word::Small));
    let tens = TENS.split(' ').zip((2..10).map(|n| Word::Small(10 * n)));
    let scales = SCALES.split(' ').zip((1..=TOP_SCALE / 3).map(|n| Word::Scale(3 * n)));
    let others = [("hundred", Word::Hundred), ("and", Word::And), ("point", Word::Point)];
    units.chain(tens).chain(scales).chain(others)
}

/// *minus two hundred seventy-one point five*, for any length.
pub(crate) fn write(number: &Number) -> String {
    let digits = number.abs().to_string();
    let (whole, decimals) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut words = Vec::new();
    for (index, block) in whole.as_bytes().rchunks(TOP_SCALE.into()).rev().enumerate() {
        words.extend((index > 0).then_some(Word::Scale(TOP_SCALE)));
        for (place, group) in block.rchunks(3).enumerate().rev() {
            push_group(group, 3 * place as u8, &mut words);
        }
    }
    words.extend((whole == "0").then_some(Word::Small(0)));
    words.extend((!decimals.is_empty()).then_some(Word::Point));
    words.extend(decimals.bytes().map(|digit| Word::Small(digit - b'0')));
    let sign = number.is_negative().then(|| "minus".to_owned());
    sign.into_iter().chain(words.into_iter().map(spelling)).collect::<Vec<_>>().join(" ")
}

fn push_group(digits: &[u8], scale: u8, words: &mut Vec<Word>) {
    let value = digits.iter().fold(0u16, |value, digit| 10 * value + u16::from(digit - b'0'));
    let (hundreds, rest) = ((value / 100) as u8, (value % 100) as u8);
    if hundreds > 0 {
        words.extend([Word::Small(hundreds), Word::Hundred]);
    }
    words.extend((rest > 0).then_some(Word::Small(rest)));
    words.extend((value > 0 && scale > 0).then_some(Word::Scale(scale)));
}

fn spelling(word: Word) -> String {
    match word {
        Word::Small(n) if n > 20 && n % 10 != 0 => {
            format!("{}-{}", spelling(Word::Small(n - n % 10)), spelling(Word::Small(n % 10)))
        }
        _ => vocabulary().filter(|entry| entry.1 == word).map(|entry| entry.0).take(1).collect(),
    }
}

/// The longest number that `text` opens with, in any case, and its length in bytes.
pub(crate) fn read(text: &str) -> Option<(Number, usize)> {
    static WORDS: LazyLock<Vec<(&str, Word)>> = LazyLock::new(|| vocabulary().collect());
    let signed = text.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("minus "));
    let mut at = if signed { 6 } else { 0 };
    let mut first = true;
    let words = iter::from_fn(move || {
        if !std::mem::take(&mut first) {
            at += [" - ", " ", "-"].iter().find(|gap| text[at..].starts_with(*gap))?.len();
        }
        let written = text[at..].split(|c: char| !c.is_alphanumeric()).next()?;
        at += written.len();
        Some((WORDS.iter().find(|entry| entry.0.eq_ignore_ascii_case(written))?.1, at))
    });
    compose(words).map(|(number, end)| (if signed { -number } else { number }, end))
}

/// The longest number that `words` open with. Each word comes with the place where it ends, and
/// the number with that of its last word.
pub(crate) fn compose(
    words: impl Iterator<Item = (Word, usize)> + Clone,
) -> Option<(Number, usize)> {
    let mut cursor = Cursor { words, end: 0 };
    let whole = cursor.whole()?;
    let decimals = cursor.attempt(Cursor::decimals).unwrap_or_default();
    Some((whole + decimals, cursor.end))
}

#[derive(Clone)]
struct Cursor<I> {
    words: I,
    end: usize,
}

impl<I: Iterator<Item = (Word, usize)> + Clone> Cursor<I> {
    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = self.clone();
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn take<T>(&mut self, accept: impl FnOnce(Word) -> Option<T>) -> Option<T> {
        self.attempt(|ahead| {
            let (word, end) = ahead.words.next()?;
            ahead.end = end;
            accept(word)
        })
    }

    fn skip(&mut self, wanted: Word) -> bool {
        self.take(|word| (word == wanted).then_some(())).is_some()
    }

    fn small(&mut self, accept: impl FnOnce(u8) -> bool) -> Option<i64> {
        self.take(
            |word| if let Word::Small(n) = word { accept(n).then_some(n.into()) } else { None },
        )
    }

    fn scale(&mut self, accept: impl FnOnce(u8) -> bool) -> Option<u8> {
        self.take(|word| if let Word::Scale(n) = word { accept(n).then_some(n) } else { None })
    }

    fn below_hundred(&mut self) -> Option<i64> {
        let first = self.small(|n| n > 0)?;
        let is_tens = first >= 20 && first % 10 == 0;
        Some(first + is_tens.then(|| self.small(|n| (1..10).contains(&n))).flatten().unwrap_or(0))
    }

    /// What stands between two scale words.
    fn group(&mut self) -> Option<i64> {
        let first = self.below_hundred()?;
        if !self.skip(Word::Hundred) {
            return Some(first);
        }
        let rest = self.attempt(|ahead| {
            ahead.skip(Word::And);
            ahead.below_hundred().filter(|_| !ahead.skip(Word::Hundred))
        });
        Some(100 * first + rest.unwrap_or(0))
    }

    fn whole(&mut self) -> Option<Number> {
        if self.skip(Word::Small(0)) {
            return Some(Number::ZERO);
        }
        let mut total = Number::from(self.group()?);
        let Some(mut last) = self.scale(|_| true) else { return Some(total) };
        total = total.shifted(last.into());
        let mut largest = last;
        while (total.whole_digits() as usize) <= MAX_DIGITS {
            if let Some(scale) = self.scale(|scale| scale > largest || scale == TOP_SCALE) {
                (total, last, largest) = (total.shifted(scale.into()), scale, scale);
            } else if let Some((part, scale)) = self.attempt(|ahead| ahead.part_below(last)) {
                (total, last) = (total + Number::from(part).shifted(scale.into()), scale);
            } else {
                break;
            }
        }
        Some(total)
    }

    /// The next group and its scale, unless they open another number.
    fn part_below(&mut self, last: u8) -> Option<(i64, u8)> {
        self.skip(Word::And);
        let part = self.group().filter(|&part| last > 0 && (part < 1000 || last > 3))?;
        let scale = self.scale(|scale| scale < TOP_SCALE).unwrap_or(0);
        (scale < last).then_some((part, scale))
    }

    fn decimals(&mut self) -> Option<Number> {
        self.skip(Word::Point).then_some(())?;
        let digits = iter::from_fn(|| self.small(|n| n < 10)).take(MAX_DIGITS);
        match digits.map(|digit| digit.to_string()).collect::<String>().as_str() {
            "" => Some(Number::from(self.below_hundred()?).shifted(-2)),
            digits => format!(".{digits}").parse().ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spells_as_people_do() {
        for (number, words) in [
            ("0", "zero"),
            ("270", "two hundred seventy"),
            ("-3.14", "minus three point one four"),
            ("2000041.05", "two million forty-one point zero five"),
            ("1e36", "one thousand decillion"),
        ] {
            assert_eq!(write(&number.parse().unwrap()), words);
        }
    }

    #[test]
    fn stops_where_the_next_number_opens() {
        for (text, number, rest) in [
            ("One hundred and two hundred", 100, " and two hundred"),
            ("two thousand three thousand", 2000, " three thousand"),
            ("twenty thirty", 20, " thirty"),
            ("six thousand and nine men", 6009, " men"),
            ("four point lead", 4, " point lead"),
        ] {
            assert_eq!(read(text), Some((number.into(), text.len() - rest.len())));
        }
        assert_eq!(read("tent"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(200)
        })]

        #[test]
        fn reads_what_it_writes(digits in r"-?([0-9]{1,9}0{0,40}){1,4}(\.[0-9]{1,5})?") {
            let number: Number = digits.parse().unwrap();
            let words = write(&number);
            prop_assert_eq!(read(&words), Some((number, words.len())));
        }
    }
}
