//! Phrases as words and values, so that case, articles, punctuation and notation do not count.

use crate::number::Number;
use crate::score::extract::{Plain, is_in, values, words};
use crate::text::Stem;

/// After a number, these are no unit.
const FUNCTION_WORDS: &str = "in on at by of for from to with as because since which that is was \
    are were more less fewer longer shorter long total each exactly";
const UNIT_SPELLINGS: [&str; 6] = [
    "yard yards yarder yarders yd yds",
    "foot feet ft",
    "km kilometer kilometers kilometre kilometres",
    "m meter meters metre metres",
    "percent per pct percentage",
    "point points pt pts",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// As written.
    Word(String),
    Number(Number),
    /// What parts the items of a list: a comma, a semicolon, *and*.
    Break,
    /// A number that its surface form cannot read.
    Malformed,
}

pub(super) fn tokens(marked_up: &str) -> Vec<Token> {
    let text = Plain::new(marked_up).text;
    let mut found = Vec::new();
    let mut done = 0;
    for value in values(&text) {
        // *49ers* and *1990s* are words.
        if !text[value.span.end..].starts_with(['s', 'e']) {
            // *18 to 24* is *18-24*.
            let gap = Some(&text[done..value.span.start]).filter(|&gap| gap != " to ");
            push_words(gap.unwrap_or_default(), &mut found);
            found.push(value.number.map_or(Token::Malformed, Token::Number));
            done = value.span.end;
        }
    }
    push_words(&text[done..], &mut found);
    // Last in an item, *A* is a name.
    let is_article = |index: usize| {
        found[index].is_in("a an the") && found.get(index + 1).is_some_and(|t| *t != Token::Break)
    };
    (0..found.len()).filter(|&index| !is_article(index)).map(|i| found[i].clone()).collect()
}

fn push_words(text: &str, tokens: &mut Vec<Token>) {
    let spelled = text.replace([',', ';', '&', '\n', '|'], " and ").replace('%', " percent ");
    let spelled = with_initials_closed(&spelled.replace(" as well as ", " and "));
    tokens.extend(words(&spelled.replace('.', "")).map(|word| match word {
        _ if is_in("and", word) => Token::Break,
        _ => Token::Word(word.strip_suffix("'s").unwrap_or(word).replace('\'', "")),
    }));
}

/// *T. J. Yates* as *T.J. Yates*.
fn with_initials_closed(text: &str) -> String {
    let is_initial = |word: &str| matches!(word.as_bytes(), [b'A'..=b'Z', b'.']);
    let words: Vec<_> = text.split(' ').collect();
    let runs = words.chunk_by(|one, next| is_initial(one) && is_initial(next));
    runs.map(<[_]>::concat).collect::<Vec<_>>().join(" ")
}

impl Token {
    pub(super) fn is_in(&self, list: &str) -> bool {
        matches!(self, Self::Word(word) if is_in(list, word))
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Word(one), Self::Word(other)) => one.to_lowercase() == other.to_lowercase(),
            _ => self == other && *self != Self::Malformed,
        }
    }
}

/// The same words in the same order, or the same list in any order.
pub(super) fn same(reply: &[Token], gold: &[Token]) -> bool {
    let unbroken = |tokens: &[Token]| -> Vec<_> {
        tokens.iter().filter(|token| **token != Token::Break).cloned().collect()
    };
    let (said, wanted) = (items(reply), items(gold));
    same_words(&unbroken(reply), &unbroken(gold))
        || wanted.iter().all(|gold| said.iter().any(|reply| same_item(reply, gold)))
            && said.iter().all(|reply| wanted.iter().any(|gold| same_item(reply, gold)))
            && said.len() <= wanted.len()
            && !said.is_empty()
}

fn items(tokens: &[Token]) -> Vec<&[Token]> {
    tokens.split(|token| *token == Token::Break).filter(|item| !item.is_empty()).collect()
}

fn same_words(reply: &[Token], gold: &[Token]) -> bool {
    let (reply, gold) = (without_preposition(reply), without_preposition(gold));
    let same_length = !reply.is_empty() && reply.len() == gold.len();
    same_length && reply.iter().zip(gold).all(|(said, wanted)| said.matches(wanted))
}

fn same_item(reply: &[Token], gold: &[Token]) -> bool {
    let quantities = Quantity::new(reply).zip(Quantity::new(gold));
    same_words(reply, gold)
        || quantities.is_some_and(|(said, wanted)| {
            said.number == wanted.number && wanted.allows(said.first_word())
        })
}

fn without_preposition(item: &[Token]) -> &[Token] {
    match item {
        [first, rest @ ..] if !rest.is_empty() && first.is_in("in on at by from both") => rest,
        _ => item,
    }
}

/// A number and a few common words, such as *45-yard field goal*: the number is what was asked.
pub(super) struct Quantity<'a> {
    pub(super) number: &'a Number,
    unit: &'a [Token],
}

impl<'a> Quantity<'a> {
    pub(super) fn new(tokens: &'a [Token]) -> Option<Self> {
        let [Token::Number(number), unit @ ..] = tokens else { return None };
        let is_common = |token: &Token| match token {
            Token::Word(word) => {
                let is_name =
                    word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
                !is_name && !is_in("or to", word)
            }
            _ => false,
        };
        (unit.len() <= 3 && unit.iter().all(is_common)).then_some(Self { number, unit })
    }

    pub(super) fn first_word(&self) -> &str {
        if let [Token::Word(word), ..] = self.unit { word } else { "" }
    }

    /// A reply may leave the unit out, but not name another.
    pub(super) fn allows(&self, said: &str) -> bool {
        let unit = self.first_word();
        let singular = |word: &str| {
            Stem::of(word.to_lowercase().trim_end_matches(['²', '³']).trim_end_matches('s'))
        };
        unit.is_empty()
            || said.is_empty()
            || singular(unit) == singular(said)
            || is_in(FUNCTION_WORDS, said)
            || UNIT_SPELLINGS.iter().any(|same| is_in(same, unit) && is_in(same, said))
    }
}
