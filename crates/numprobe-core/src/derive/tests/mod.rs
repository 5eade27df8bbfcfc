//! A derivation shows in the answers that it gives on other numbers, so these tests perturb.

mod choices;
mod inferred;
mod judge;
mod search;
mod solutions;
mod worked;

use crate::data::{Answer, Item};
use crate::perturb::tests::*;
use crate::perturb::{Effect, GoldRule, Operation, Perturber, Refusal};
