//! Gives each number a role by the words around it. `english/rules.txt` holds the rules and
//! explains how they are written.

use std::ops::RangeInclusive;

use super::lexicon::{self, Lexicon, WordId};
use super::token::{Token, Tokens};
use super::traits::{self, BREAK, GLUED, ROLES, Traits};

const RULES: &str = include_str!("english/rules.txt");
/// The most tokens that `...` stands for.
const LONGEST_GAP: usize = 16;

/// One bit for each rule of a [`Block`].
type RuleSet = u128;

pub(super) struct Rules(Vec<Pass>);

struct Pass {
    is_backward: bool,
    blocks: Vec<Block>,
}

/// Rules in order, indexed by the number and the tokens beside it so that few need be tried.
struct Block {
    rules: Vec<Rule>,
    by_previous: Index,
    by_number: Index,
    by_next: Index,
}

/// The rules that a token may fit, by its word and by each of its traits.
struct Index {
    by_word: Vec<RuleSet>,
    by_trait: [RuleSet; Traits::BITS as usize],
    for_any: RuleSet,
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
    /// How many such tokens it stands for.
    times: RangeInclusive<usize>,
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
            let index = |side: fn(&Rule) -> &[Element]| Index::of(rules.iter().map(side), ids);
            blocks.push(Self {
                by_previous: index(|rule| &rule.before),
                by_number: index(|rule| std::slice::from_ref(&rule.number)),
                by_next: index(|rule| &rule.after),
                rules,
            });
        }
        blocks
    }

    fn role(&self, tokens: &Tokens, at: usize) -> Option<Traits> {
        let mut candidates = self.by_previous.find(tokens.before(at, 1))
            & self.by_number.find(tokens.at(at))
            & self.by_next.find(tokens.at(at + 1));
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

impl Index {
    /// `sides` holds, for each rule, the elements that open with the token.
    fn of<'a>(sides: impl Iterator<Item = &'a [Element]>, ids: usize) -> Self {
        let mut index = Self { by_word: vec![0; ids], by_trait: [0; _], for_any: 0 };
        for (rule, side) in sides.enumerate() {
            let first_required = side.iter().position(|element| !element.times.contains(&0));
            let tests = first_required.and_then(|last| {
                side[..=last].iter().map(Element::positive_test).collect::<Option<Vec<_>>>()
            });
            index.for_any |= RuleSet::from(tests.is_none()) << rule;
            for test in tests.into_iter().flatten() {
                test.words.iter().for_each(|&id| index.by_word[usize::from(id)] |= 1 << rule);
                bits(test.traits).for_each(|bit| index.by_trait[bit] |= 1 << rule);
            }
        }
        index
    }

    fn find(&self, token: &Token) -> RuleSet {
        let by_word = self.for_any | self.by_word[usize::from(token.id)];
        bits(token.traits).fold(by_word, |rules, bit| rules | self.by_trait[bit])
    }
}

fn bits(mut traits: Traits) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (traits != 0).then_some(traits.trailing_zeros() as usize)?;
        traits &= traits - 1;
        Some(bit)
    })
}

/// Whether `elements` fit the tokens beside `from`, going in `direction`.
fn fit(elements: &[Element], tokens: &Tokens, from: usize, direction: isize) -> bool {
    let Some((first, rest)) = elements.split_first() else { return true };
    let mut at = from;
    for _ in 0..*first.times.end() {
        at = at.wrapping_add_signed(direction);
        if !first.fits(tokens.at(at)) {
            break;
        }
        if fit(rest, tokens, at, direction) {
            return true;
        }
    }
    first.times.contains(&0) && fit(rest, tokens, from, direction)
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
        if written == "..." {
            let mut words = [".", "?", "!"].map(|stop| lexicon.entry(stop).id).to_vec();
            words.sort_unstable();
            let in_sentence = Test { traits: BREAK, words, is_negated: true };
            return Some(Self { tests: vec![in_sentence], times: 0..=LONGEST_GAP });
        }
        let tests = written.trim_start_matches('~').trim_end_matches('?').split('&');
        let tests = tests.filter(|test| !test.is_empty()).map(|test| Test::parse(test, lexicon));
        let glue =
            written.starts_with('~').then(|| Some(Test { traits: GLUED, ..Test::default() }));
        Some(Self {
            tests: tests.chain(glue).collect::<Option<_>>()?,
            times: usize::from(!written.ends_with('?'))..=1,
        })
    }

    fn fits(&self, token: &Token) -> bool {
        self.tests.iter().all(|test| {
            (token.is(test.traits) || test.words.binary_search(&token.id).is_ok())
                != test.is_negated
        })
    }

    fn positive_test(&self) -> Option<&Test> {
        self.tests.iter().find(|test| !test.is_negated)
    }
}

impl Test {
    fn parse(written: &'static str, lexicon: &mut Lexicon) -> Option<Self> {
        let mut test = Self { is_negated: written.starts_with('!'), ..Self::default() };
        for choice in written.trim_start_matches('!').split('|') {
            match choice.strip_prefix('@').map(|name| (name, lexicon.list(name))) {
                Some((_, Some(words))) => test.words.extend(words),
                Some((name, None)) => test.traits |= traits::named(name)?,
                None if choice.len() > 1 && choice.contains(['!', '~', '?']) => return None,
                None => test.words.push(lexicon.entry(choice).id),
            }
        }
        test.words.sort_unstable();
        Some(test)
    }
}
