//! Gives each number a role by the words around it. `english/rules.txt` holds the rules and
//! explains how they are written.

use super::lexicon::{self, Lexicon, WordId};
use super::token::{Token, Tokens};
use super::traits::{self, GLUED, ROLES, Traits};

const RULES: &str = include_str!("english/rules.txt");

/// One bit for each rule of a [`Block`].
type RuleSet = u128;

pub(super) struct Rules(Vec<Pass>);

struct Pass {
    is_backward: bool,
    blocks: Vec<Block>,
}

/// Rules in order, and for each word those that may fit a number right after and right before it.
struct Block {
    rules: Vec<Rule>,
    by_previous: Vec<RuleSet>,
    by_next: Vec<RuleSet>,
}

struct Rule {
    role: Traits,
    /// The nearest first.
    before: Vec<Element>,
    number: Element,
    after: Vec<Element>,
}

/// Fits a token that passes all its tests.
struct Element {
    tests: Vec<Test>,
    is_optional: bool,
}

/// Passes a token that has one of the traits or is one of the words, or else the others.
#[derive(Default)]
struct Test {
    traits: Traits,
    /// Sorted.
    words: Vec<WordId>,
    is_negated: bool,
}

impl Rules {
    /// Adds the words that the rules name to `lexicon`. Panics on a mistake in the rules.
    pub(super) fn load(lexicon: &mut Lexicon) -> Self {
        let mut passes: Vec<(bool, Vec<Rule>)> = Vec::new();
        for line in lexicon::lines(RULES) {
            match (line, passes.last_mut()) {
                ("[forward]" | "[backward]", _) => passes.push((line == "[backward]", Vec::new())),
                (_, pass) => match pass.zip(Rule::parse(line, lexicon)) {
                    Some((pass, rule)) => pass.1.push(rule),
                    None => panic!("malformed rule: {line}"),
                },
            }
        }
        let pass =
            |(is_backward, rules)| Pass { is_backward, blocks: Block::all(rules, lexicon.ids()) };
        Self(passes.into_iter().map(pass).collect())
    }

    /// Gives a role to the tokens at `numbers`.
    pub(super) fn apply(&self, tokens: &mut Tokens, numbers: &[usize]) {
        for pass in &self.0 {
            for step in 0..numbers.len() {
                let at = numbers[if pass.is_backward { numbers.len() - 1 - step } else { step }];
                if !tokens.at(at).is(ROLES) {
                    let role = pass.blocks.iter().find_map(|block| block.role(tokens, at));
                    tokens.list[at].traits |= role.unwrap_or(0);
                }
            }
        }
    }
}

impl Block {
    fn all(mut rules: Vec<Rule>, ids: usize) -> Vec<Self> {
        let mut blocks = Vec::new();
        while !rules.is_empty() {
            let rules: Vec<_> = rules.drain(..rules.len().min(RuleSet::BITS as usize)).collect();
            let by_previous = index(rules.iter().map(|rule| &rule.before[..]), ids);
            let by_next = index(rules.iter().map(|rule| &rule.after[..]), ids);
            blocks.push(Self { rules, by_previous, by_next });
        }
        blocks
    }

    fn role(&self, tokens: &Tokens, at: usize) -> Option<Traits> {
        let mut candidates = self.by_previous[usize::from(tokens.before(at, 1).id)]
            & self.by_next[usize::from(tokens.at(at + 1).id)];
        while candidates != 0 {
            let rule = &self.rules[candidates.trailing_zeros() as usize];
            if rule.number.fits(tokens.at(at))
                && fit(&rule.after, tokens, at, 1)
                && fit(&rule.before, tokens, at, -1)
            {
                return Some(rule.role);
            }
            candidates &= candidates - 1;
        }
        None
    }
}

/// For each word, which of `sides` may open with it.
fn index<'a>(sides: impl Iterator<Item = &'a [Element]>, ids: usize) -> Vec<RuleSet> {
    let (mut by_word, mut for_any) = (vec![0; ids], 0);
    for (bit, side) in sides.enumerate() {
        let first_required = side.iter().position(|element| !element.is_optional);
        let words = first_required
            .and_then(|last| side[..=last].iter().map(Element::words).collect::<Option<Vec<_>>>());
        match words {
            Some(words) => {
                words.concat().into_iter().for_each(|id| by_word[usize::from(id)] |= 1 << bit)
            }
            None => for_any |= 1 << bit,
        }
    }
    by_word.into_iter().map(|rules: RuleSet| rules | for_any).collect()
}

/// Whether `elements` fit the tokens beside `from`, going in `direction`.
fn fit(elements: &[Element], tokens: &Tokens, from: usize, direction: isize) -> bool {
    let Some((first, rest)) = elements.split_first() else { return true };
    let at = from.wrapping_add_signed(direction);
    first.fits(tokens.at(at)) && fit(rest, tokens, at, direction)
        || first.is_optional && fit(rest, tokens, from, direction)
}

impl Rule {
    fn parse(line: &'static str, lexicon: &mut Lexicon) -> Option<Self> {
        let (role, pattern) = line.split_once(": ")?;
        let (before, rest) = pattern.split_once('#')?;
        let (number, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let mut side = |side: &'static str| {
            side.split_whitespace()
                .map(|element| Element::parse(element, lexicon))
                .collect::<Option<Vec<_>>>()
        };
        let (mut before, after) = (side(before)?, side(after)?);
        before.reverse();
        let role = traits::named(role).filter(|role| role & ROLES != 0)?;
        Some(Self { role, before, number: Element::parse(number, lexicon)?, after })
    }
}

impl Element {
    fn parse(written: &'static str, lexicon: &mut Lexicon) -> Option<Self> {
        let tests = written.trim_start_matches('~').trim_end_matches('?').split('&');
        let tests = tests.filter(|test| !test.is_empty()).map(|test| Test::parse(test, lexicon));
        let glue =
            written.starts_with('~').then(|| Some(Test { traits: GLUED, ..Test::default() }));
        Some(Self {
            tests: tests.chain(glue).collect::<Option<_>>()?,
            is_optional: written.ends_with('?'),
        })
    }

    fn fits(&self, token: &Token) -> bool {
        self.tests.iter().all(|test| {
            (token.is(test.traits) || test.words.binary_search(&token.id).is_ok())
                != test.is_negated
        })
    }

    /// Words that include all that it fits, if there is such a list.
    fn words(&self) -> Option<&[WordId]> {
        self.tests
            .iter()
            .find(|test| test.traits == 0 && !test.is_negated)
            .map(|test| &test.words[..])
    }
}

impl Test {
    fn parse(written: &'static str, lexicon: &mut Lexicon) -> Option<Self> {
        let mut test = Self { is_negated: written.starts_with('!'), ..Self::default() };
        for choice in written.trim_start_matches('!').split('|') {
            match choice.strip_prefix('@').map(|name| (name, lexicon.list(name))) {
                Some((_, Some(words))) => test.words.extend(words),
                Some((name, None)) => test.traits |= traits::named(name)?,
                None => test.words.push(lexicon.entry(choice).id),
            }
        }
        test.words.sort_unstable();
        Some(test)
    }
}
