//! The ways to a numeric answer: some of a text's numbers, each with a sign, or a count.

use std::collections::HashMap;

use numprobe_core::number::Number;

/// A table full of equal numbers has millions.
const MAX_SUMS: usize = 10_000;
/// A count is below this.
pub(crate) const COUNTS: usize = 10;

/// The options of the sign head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Zero,
    Plus,
    Minus,
}

impl Sign {
    pub(crate) const ALL: [Self; 3] = [Self::Zero, Self::Plus, Self::Minus];

    pub(crate) fn apply(self, value: &Number) -> Number {
        match self {
            Self::Zero => Number::ZERO,
            Self::Plus => value.clone(),
            Self::Minus => -value.clone(),
        }
    }
}

/// The number that an answer's text is.
pub(crate) fn total(answer: &str) -> Option<Number> {
    answer.replace(',', "").trim().parse().ok()
}

pub(crate) fn as_count(total: &Number) -> Option<usize> {
    usize::try_from(total.to_i64()?).ok().filter(|count| *count < COUNTS)
}

/// Every choice of up to `terms` of the `operands`, with signs, that adds up to `total`.
pub(crate) fn sums(operands: &[Number], total: &Number, terms: usize) -> Vec<Vec<(usize, Sign)>> {
    let mut signed: HashMap<Number, Vec<(usize, Sign)>> = HashMap::new();
    let terms_from =
        |first: usize| (first..operands.len()).flat_map(|at| [(at, Sign::Plus), (at, Sign::Minus)]);
    for (at, sign) in terms_from(0) {
        signed.entry(sign.apply(&operands[at])).or_default().push((at, sign));
    }
    let (mut found, mut begun) = (Vec::new(), vec![(Vec::new(), total.clone())]);
    while let Some((chosen, rest)) = begun.pop().filter(|_| found.len() < MAX_SUMS) {
        let first = chosen.last().map_or(0, |&(at, _)| at + 1);
        let with = |term| [chosen.as_slice(), &[term]].concat();
        let last_terms = signed.get(&rest).into_iter().flatten().filter(|term| term.0 >= first);
        found.extend(last_terms.map(|&term| with(term)));
        if chosen.len() + 1 < terms {
            begun.extend(
                terms_from(first)
                    .map(|(at, sign)| (with((at, sign)), &rest - &sign.apply(&operands[at]))),
            );
        }
    }
    found
}
