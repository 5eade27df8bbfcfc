//! Arithmetic over the numbers of an item, and conditions that must outlast a perturbation.

use crate::number::Number;

/// The index of a mention in an item: the passage's first, then the question's.
pub(crate) type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// A formula over any kind of leaf.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tree<Leaf> {
    Leaf(Leaf),
    Negated(Box<Self>),
    /// × 100. A change of unit, not a step: 25% may become 12.5%.
    Percent(Box<Self>),
    Step(Operator, Box<Self>, Box<Self>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Constant(Number),
    /// A mention's magnitude × 10^`shift`. A perturbation keeps signs, so the tree holds them.
    Operand {
        slot: Slot,
        shift: i32,
    },
}

pub(crate) type Program = Tree<Term>;

impl Operator {
    pub(crate) fn apply(self, left: &Number, right: &Number) -> Option<Number> {
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => Some(left * right),
            Self::Divide => left.checked_div(right),
        }
    }
}

impl<Leaf> Tree<Leaf> {
    pub(crate) fn step(self, operator: Operator, right: Self) -> Self {
        Self::Step(operator, Box::new(self), Box::new(right))
    }

    pub(crate) fn negated_if(self, negative: bool) -> Self {
        if negative { Self::Negated(Box::new(self)) } else { self }
    }

    pub(crate) fn percent(self) -> Self {
        Self::Percent(Box::new(self))
    }

    pub(crate) fn sum(terms: impl IntoIterator<Item = Self>) -> Option<Self> {
        terms.into_iter().reduce(|sum, term| sum.step(Operator::Add, term))
    }

    /// `None` after a division by zero.
    pub(crate) fn evaluate(&self, leaf: &impl Fn(&Leaf) -> Number) -> Option<Number> {
        match self {
            Self::Leaf(value) => Some(leaf(value)),
            Self::Negated(inner) => Some(-inner.evaluate(leaf)?),
            Self::Percent(inner) => Some(inner.evaluate(leaf)?.shifted(2)),
            Self::Step(operator, left, right) => {
                operator.apply(&left.evaluate(leaf)?, &right.evaluate(leaf)?)
            }
        }
    }

    /// Every subtree, inner ones first, and so the leaves from left to right.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let mut parts = Vec::new();
        let mut waiting = vec![self];
        while let Some(part) = waiting.pop() {
            parts.push(part);
            match part {
                Self::Leaf(_) => {}
                Self::Negated(inner) | Self::Percent(inner) => waiting.push(inner),
                Self::Step(_, left, right) => waiting.extend([&**left, &**right]),
            }
        }
        parts.reverse();
        parts
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.parts().into_iter().filter_map(|part| match part {
            Self::Leaf(leaf) => Some(leaf),
            _ => None,
        })
    }

    /// Whether it multiplies or divides anywhere.
    pub(crate) fn scales(&self) -> bool {
        let scales =
            |part: &&Self| matches!(part, Self::Step(Operator::Multiply | Operator::Divide, ..));
        self.parts().iter().any(scales)
    }

    /// How many terms this tree adds up; 1 if it is no sum.
    pub(crate) fn terms(&self) -> usize {
        match self {
            Self::Step(Operator::Add, left, right) => left.terms() + right.terms(),
            Self::Negated(inner) => inner.terms(),
            _ => 1,
        }
    }
}

impl Program {
    pub(crate) fn constant(value: impl Into<Number>) -> Self {
        Self::Leaf(Term::Constant(value.into()))
    }

    pub(crate) fn operand(slot: Slot, shift: i32) -> Self {
        Self::Leaf(Term::Operand { slot, shift })
    }

    /// `magnitudes` holds one number for each slot.
    pub(crate) fn run(&self, magnitudes: &[Number]) -> Option<Number> {
        self.evaluate(&|term| term.value(magnitudes))
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.leaves().filter_map(|term| match term {
            Term::Operand { slot, .. } => Some(*slot),
            Term::Constant(_) => None,
        })
    }

    /// The formula with numbers in place of slots, as a `derivation` can be read again.
    pub(crate) fn written(&self, magnitudes: &[Number]) -> String {
        let enclosed = |part: &Self, binds: u8| match part.written(magnitudes) {
            text if part.binding() < binds || (text.starts_with('-') && binds > 1) => {
                format!("({text})")
            }
            text => text,
        };
        match self {
            Self::Leaf(term) => match term.value(magnitudes).to_exact_string() {
                fraction if fraction.contains('/') => format!("({fraction})"),
                decimal => decimal,
            },
            Self::Negated(inner) => format!("-{}", enclosed(inner, 3)),
            Self::Percent(inner) => format!("{} * 100", enclosed(inner, 2)),
            Self::Step(operator, left, right) => {
                let sign = ["+", "-", "*", "/"][*operator as usize];
                let binds = self.binding();
                format!("{} {sign} {}", enclosed(left, binds), enclosed(right, binds + 1))
            }
        }
    }

    fn binding(&self) -> u8 {
        match self {
            Self::Step(Operator::Add | Operator::Subtract, ..) => 1,
            Self::Step(..) | Self::Percent(_) => 2,
            Self::Leaf(_) | Self::Negated(_) => 3,
        }
    }
}

impl Term {
    fn value(&self, magnitudes: &[Number]) -> Number {
        match self {
            Self::Constant(value) => value.clone(),
            Self::Operand { slot, shift } => magnitudes[*slot].shifted(*shift),
        }
    }
}

/// What must hold of the new numbers for the answer to follow as it did.
#[derive(Clone, Debug)]
pub(crate) enum Guard {
    /// These keep their order, ties included. Then so does any maximum, n-th largest, count under
    /// a threshold or choice among them, whichever of them the question means.
    Order(Vec<Program>),
    /// These change by one factor. Then comparisons of their sums and differences stand too.
    Proportions(Vec<Slot>),
}

impl Guard {
    pub(crate) fn holds(&self, old: &[Number], new: &[Number]) -> bool {
        match self {
            Self::Order(programs) => {
                let both = programs.iter().map(|program| program.run(old).zip(program.run(new)));
                let Some(mut pairs) = both.collect::<Option<Vec<_>>>() else { return false };
                pairs.sort_unstable();
                pairs.windows(2).all(|two| two[0].0.cmp(&two[1].0) == two[0].1.cmp(&two[1].1))
            }
            Self::Proportions(slots) => {
                let Some(base) = slots.iter().find(|slot| !old[**slot].is_zero()) else {
                    return true;
                };
                slots.iter().all(|slot| &new[*slot] * &old[*base] == &old[*slot] * &new[*base])
            }
        }
    }
}
