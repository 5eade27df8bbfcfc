//! Answers a generated question from its text alone. It uses nothing of the crate: its numbers are
//! hundredths in an `i128`, and its calendar counts days one year at a time.

pub(super) fn answer(passage: &str, question: &str) -> String {
    // A perturbation may group digits. Any other comma has a space after it.
    let passage = passage.replace(", ", "\0").replace(',', "").replace('\0', ", ");
    if question.is_empty() { expression(&passage) } else { Ledger::read(&passage).answer(question) }
}

fn hundredths(figure: &str) -> i128 {
    let (whole, decimals) = figure.split_once('.').unwrap_or((figure, ""));
    assert!(decimals.len() <= 2, "{figure}");
    format!("{whole}{decimals:0<2}").parse().unwrap()
}

fn written(hundredths: i128) -> String {
    let (sign, size) = (if hundredths < 0 { "-" } else { "" }, hundredths.abs());
    let decimals = format!(".{:02}", size % 100);
    format!("{sign}{}{}", size / 100, decimals.trim_end_matches('0').trim_end_matches('.'))
}

/// The label of the highest or lowest value, which must not be tied.
fn winner(mut options: Vec<(&str, i128)>, highest: bool) -> String {
    options.sort_by_key(|(_, value)| if highest { -value } else { *value });
    assert_ne!(options[0].1, options[1].1, "{options:?}");
    options[0].0.to_owned()
}

fn expression(text: &str) -> String {
    if let Some((asked, shares)) = text.split_once(" :: ") {
        return percentage(asked, shares);
    }
    let Some((name, inside)) = text.trim_end_matches(')').split_once('(') else {
        let terms = text.replace("- ", "-").replace("+ ", "");
        return written(terms.split(' ').map(hundredths).sum());
    };
    if inside.contains(';') {
        return dates(name, inside);
    }
    let numbers = || inside.split(", ").map(hundredths);
    match name {
        "argmax" | "argmin" => {
            let pairs = inside.split(", ").map(|pair| pair.split_once(' ').unwrap());
            winner(
                pairs.map(|(word, figure)| (word, hundredths(figure))).collect(),
                name == "argmax",
            )
        }
        "average" => {
            let count = numbers().count() as i128;
            written((2 * numbers().sum::<i128>() + count) / (2 * count))
        }
        "longest" | "last" | "highest" | "largest" | "most" => written(numbers().max().unwrap()),
        "shortest" | "first" | "smallest" | "lowest" | "least" => written(numbers().min().unwrap()),
        _ => panic!("{text}"),
    }
}

fn percentage(asked: &str, shares: &str) -> String {
    let asked: Vec<&str> = asked.split([' ', ',']).collect();
    let shares = shares.split(", ").map(|pair| pair.trim_end_matches('%').split_once(' ').unwrap());
    assert_eq!(shares.clone().map(|(_, share)| hundredths(share)).sum::<i128>(), 10_000);
    let counted = shares.filter(|(word, _)| asked.contains(word) != asked.contains(&"not"));
    written(counted.map(|(_, share)| hundredths(share)).sum())
}

/// Years, months and days since the year 1000 began.
fn elapsed(date: &str) -> [i128; 3] {
    let parts: Vec<&str> = date.split(' ').map(|part| part.trim_end_matches(',')).collect();
    let (day, month) = match parts[0].parse::<i128>() {
        Ok(day) => (day, parts[1]),
        Err(_) => (parts[1].parse().unwrap(), parts[0]),
    };
    let month = "JanFebMarAprMayJunJulAugSepOctNovDec".find(&month[..3]).unwrap() / 3;
    let year: i128 = parts[2].parse().unwrap();
    let leap = |year: i128| i128::from(year % if year % 100 == 0 { 400 } else { 4 } == 0);
    let lengths = [31, 28 + leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    assert!((1..=lengths[month]).contains(&day), "{date}");
    let in_years: i128 = (1000..year).map(|year| 365 + leap(year)).sum();
    let days = in_years + lengths[..month].iter().sum::<i128>() + day - 1;
    [year - 1000, (year - 1000) * 12 + month as i128, days]
}

fn dates(name: &str, inside: &str) -> String {
    let dates: Vec<_> = inside.split("; ").map(|date| (date, elapsed(date))).collect();
    let apart = |unit: usize| (dates[0].1[unit] - dates[1].1[unit]).abs().to_string();
    let days = || dates.iter().map(|(date, elapsed)| (*date, elapsed[2])).collect();
    match name {
        "difference in years" => apart(0),
        "difference in months" => apart(1),
        "difference in days" => apart(2),
        "last" | "latest" | "most recent" | "youngest" => winner(days(), true),
        "first" | "earliest" | "oldest" | "least recent" => winner(days(), false),
        _ => panic!("{name}"),
    }
}

#[derive(Default)]
struct Ledger<'a> {
    entries: Vec<Entry<'a>>,
    cities: Vec<&'a str>,
    /// A person, and that person's side.
    sides: Vec<(&'a str, &'a str)>,
}

struct Entry<'a> {
    owner: &'a str,
    attribute: &'a str,
    noun: &'a str,
    change: i128,
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(' ').map(|word| word.trim_end_matches([',', '.', '?']));
    words.filter(|word| !word.eq_ignore_ascii_case("the")).collect()
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

impl<'a> Ledger<'a> {
    fn read(passage: &'a str) -> Self {
        let (mut ledger, words) = (Self::default(), words(passage));
        let (mut subject, mut verb) = ("", "");
        for (at, word) in words.iter().copied().enumerate() {
            let before = |steps| at.checked_sub(steps).map_or("", |at| words[at]);
            let after = |steps: usize| words.get(at + steps).copied().unwrap_or("");
            if word == "of" && before(1) == "city" {
                ledger.cities.push(after(1));
            } else if word == "of" {
                ledger.sides.push((before(1), after(1)));
            } else if is_name(word) && (before(1) != "of" || before(2) == "city") {
                subject = word;
            } else if word.starts_with(|c: char| c.is_ascii_digit()) {
                // The things of a list share the verb of the first.
                if before(1) != "and" && !before(3).starts_with(|c: char| c.is_ascii_digit()) {
                    verb = before(1);
                }
                let owners = match (verb, after(3), after(4)) {
                    (_, "to", other) => vec![(subject, -1), (other, 1)],
                    (_, "from", other) => vec![(subject, 1), (other, -1)],
                    (_, "and", "kept") => vec![(subject, 1), (after(9), 1)],
                    ("lost" | "sold", ..) | (_, "away", _) => vec![(subject, -1)],
                    _ => vec![(subject, 1)],
                };
                let (attribute, noun) = (after(1), after(2));
                if matches!(verb, "had" | "held") {
                    let mut earlier = ledger.entries.iter().map(|e| (e.owner, e.attribute, e.noun));
                    assert!(
                        earlier.all(|key| key != (subject, attribute, noun)),
                        "a total is stated anew: {passage}"
                    );
                }
                for (owner, sign) in owners {
                    let change = sign * hundredths(word);
                    ledger.entries.push(Entry { owner, attribute, noun, change });
                }
            }
        }
        ledger
    }

    /// The changes to what `phrase` names: a noun, perhaps with an attribute or "not" and one.
    fn changes(&self, owner: &str, phrase: &[&str]) -> Vec<i128> {
        let attribute =
            self.entries.iter().map(|entry| entry.attribute).find(|a| phrase.contains(a));
        let counts = |entry: &&Entry| {
            (entry.owner == owner || self.sides.contains(&(entry.owner, owner)))
                && phrase.contains(&entry.noun)
                && attribute.is_none_or(|one| (one == entry.attribute) != phrase.contains(&"not"))
        };
        self.entries.iter().filter(counts).map(|entry| entry.change).collect()
    }

    fn total(&self, owner: &str, phrase: &[&str]) -> i128 {
        let total = self.changes(owner, phrase).iter().sum();
        assert!(total > 0, "{owner} has {total} in {phrase:?}");
        total
    }

    fn all_of_sort(&self, sort: &str) -> Vec<&'a str> {
        let owners = self.entries.iter().map(|entry| entry.owner);
        let mut all: Vec<&str> = match sort {
            "cities" => self.cities.clone(),
            "countries" | "teams" => self.sides.iter().map(|(_, side)| *side).collect(),
            _ => owners.filter(|owner| !self.cities.contains(owner)).collect(),
        };
        all.sort_unstable();
        all.dedup();
        all
    }

    fn answer(&self, question: &str) -> String {
        let words = words(question);
        let says = |word| words.contains(&word);
        let mut names: Vec<&str> =
            words[1..].iter().copied().filter(|word| is_name(word)).collect();
        if words[0] == "Of" {
            names = self.all_of_sort(words[1]);
            names.retain(|name| !self.changes(name, &words).is_empty());
        }
        if says("single") {
            let sizes = self.changes(names[0], &words).into_iter().map(i128::abs);
            let is_largest = says("largest") || says("highest");
            written(if is_largest { sizes.max() } else { sizes.min() }.unwrap())
        } else if let Some(than) = words.iter().position(|word| *word == "than") {
            let gap = self.total(names[0], &words[..than]) - self.total(names[0], &words[than..]);
            written(if says("more") { gap } else { -gap })
        } else if words[0] == "How" {
            written(names.iter().map(|name| self.total(name, &words)).sum())
        } else {
            let totals = names.iter().map(|name| (*name, self.total(name, &words)));
            winner(totals.collect(), says("more") || says("most"))
        }
    }
}
