//! The words of a passage. Each is one or two of BERT's pieces.

pub(super) struct Theme {
    pub(super) people: &'static [&'static str],
    /// What people belong to.
    pub(super) sides: &'static [&'static str],
    pub(super) cities: &'static [&'static str],
    /// What a question calls the people, and the sides.
    pub(super) people_noun: &'static str,
    pub(super) sides_noun: &'static str,
    /// Plural nouns, each with attributes that exclude one another.
    pub(super) entities: &'static [(&'static str, &'static [&'static str])],
    pub(super) gains: &'static [&'static str],
    /// A verb, and what follows its object.
    pub(super) losses: &'static [(&'static str, &'static str)],
}

const ORIGINS: &[&str] = &["northern", "southern", "eastern", "western"];
const SIZES: &[&str] = &["large", "small", "medium"];
const COLOURS: &[&str] = &["red", "blue", "green", "yellow"];

// Before these verbs' objects, the tagger takes 1950 for an amount and not for a year.
pub(super) const HISTORY: Theme = Theme {
    people: &[
        "Henry",
        "Philip",
        "Edward",
        "Charles",
        "Otto",
        "Louis",
        "Isabella",
        "Catherine",
        "Ivan",
        "Margaret",
        "Frederick",
        "Eleanor",
    ],
    sides: &["Spain", "France", "England", "Sweden", "Poland", "Portugal", "Austria", "Denmark"],
    cities: &["York", "Vienna", "Naples", "Prague", "Lisbon", "Antwerp", "Milan", "Riga"],
    people_noun: "commanders",
    sides_noun: "countries",
    entities: &[
        ("soldiers", ORIGINS),
        ("sailors", ORIGINS),
        ("knights", ORIGINS),
        ("archers", ORIGINS),
        ("workers", ORIGINS),
        ("prisoners", ORIGINS),
        ("ships", SIZES),
        ("guns", &["iron", "bronze", "steel"]),
        ("horses", &["black", "white", "brown"]),
    ],
    gains: &["received", "captured", "got"],
    losses: &[("lost", ""), ("sent", " away"), ("gave", " away")],
};

pub(super) const SPORT: Theme = Theme {
    people: &[
        "Baker", "Carter", "Diaz", "Evans", "Foster", "Hayes", "Jensen", "Kim", "Lopez", "Murphy",
        "Novak", "Patel", "Reyes", "Walsh",
    ],
    sides: &["the Lions", "the Hawks", "the Bears", "the Wolves", "the Sharks", "the Ravens"],
    cities: &["Denver", "Boston", "Dallas", "Seattle", "Miami", "Chicago"],
    people_noun: "players",
    sides_noun: "teams",
    entities: &[
        ("medals", &["gold", "silver", "bronze"]),
        ("trophies", SIZES),
        ("balls", SIZES),
        ("tickets", COLOURS),
        ("shirts", COLOURS),
        ("helmets", COLOURS),
        ("flags", COLOURS),
    ],
    gains: &["received", "bought", "collected", "got"],
    losses: &[("lost", ""), ("sold", ""), ("gave", " away")],
};
