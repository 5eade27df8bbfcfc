//! Common nouns that label numbers. None names a unit, and each is one or two of BERT's pieces.

use std::sync::LazyLock;

use crate::synth::chance::{Rng, distinct, pick};

const NOUNS: &str = "\
    oak fern elm pine maple birch cedar willow rose lily ivy moss reed grass wheat corn rice bean \
    apple lemon peach cherry grape olive plum onion pepper ginger honey sugar salt butter cheese \
    bread milk coffee soup cake fox wolf bear deer lion tiger rabbit mouse otter seal whale shark \
    eagle hawk owl crow duck swan goose frog snake turtle lizard bee moth goat camel monkey river \
    lake ocean island valley desert forest meadow canyon cliff cave beach harbor glacier cloud \
    rain snow wind storm fog thunder shadow flame smoke stone sand clay iron copper silver marble \
    glass wool silk cotton leather paper chair lamp mirror window roof fence garden kitchen tower \
    bridge castle barn cabin tent wagon boat anchor rope ladder hammer nail needle basket bottle \
    spoon knife plate pillow blanket candle clock bell drum flute piano violin pencil letter map \
    coat hat glove boot ring button ribbon baker farmer pilot nurse judge poet king queen";

static LIST: LazyLock<Vec<&str>> = LazyLock::new(|| NOUNS.split(' ').collect());

pub(super) fn labels(rng: &mut Rng, count: usize) -> Vec<&'static str> {
    distinct(count, || pick(rng, &LIST))
}
