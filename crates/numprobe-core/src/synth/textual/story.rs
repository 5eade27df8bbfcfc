//! Tells a passage, and keeps the world in step with it.

use rand::Rng as _;

use super::theme::{HISTORY, SPORT};
use super::world::{Change, Holder, Sort, Thing, World};
use crate::number::Number;
use crate::synth::chance::{Rng, distinct, pick};
use crate::synth::draft::listed;
use crate::synth::pool::Pool;

/// The chance that a holder or a thing is one that came up before.
const REUSE: f64 = 0.7;
/// How often to draw for an amount that a holder can spare.
const LOSS_TRIES: usize = 4;
const OPENERS: [&str; 7] = ["", "", "", "Then ", "Later, ", "Afterwards, ", "Soon "];
const HOLDING_VERBS: [&str; 2] = ["had", "held"];

/// A sentence without its full stop, or `None`, with nothing changed, where it cannot be told yet.
type Sentence = fn(&mut Story) -> Option<String>;

const SENTENCES: [Sentence; 12] = [
    |story| story.any_event(),
    |story| story.loss(),
    |story| Some(story.gain_kept_in_city()),
    |story| Some(story.people_gain(2, false)),
    |story| Some(story.people_gain(3, true)),
    |story| Some(story.gain_of_two_things()),
    |story| story.gain_and_loss(),
    |story| Some(story.city_contents(1)),
    |story| Some(story.city_contents(2)),
    |story| Some(story.city_contents(3)),
    |story| story.giving(),
    |story| story.taking(),
];

pub(super) fn tell(pool: &Pool, rng: &mut Rng) -> (String, World) {
    let theme = if rng.random_bool(0.8) { &HISTORY } else { &SPORT };
    let side_count = pick(rng, &[0, 2]);
    let sides = distinct(side_count, || Holder { sort: Sort::Side, name: pick(rng, theme.sides) });
    let length = rng.random_range(3..=6);
    let world = World { theme, changes: Vec::new() };
    let mut story = Story { pool, rng, world, sides, members: Vec::new(), stored: Vec::new() };
    let mut sentences = Vec::new();
    while sentences.len() < length {
        let Some(sentence) = pick(story.rng, &SENTENCES)(&mut story) else { continue };
        let opener = if sentences.is_empty() { "" } else { pick(story.rng, &OPENERS) };
        let mut sentence = format!("{opener}{sentence}.");
        sentence[..1].make_ascii_uppercase();
        sentences.push(sentence);
    }
    (sentences.join(" "), story.world)
}

struct Story<'a> {
    pool: &'a Pool,
    rng: &'a mut Rng,
    world: World,
    /// Empty if this story names none.
    sides: Vec<Holder>,
    /// Each person who has been named with a side, and that side.
    members: Vec<(Holder, Holder)>,
    /// What a person keeps in a city is never lost: a reader could not tell if the city lost it too.
    stored: Vec<(Holder, Thing)>,
}

/// Part of what a person has.
struct Loss {
    person: Holder,
    thing: Thing,
    amount: Number,
}

impl Story<'_> {
    fn any_event(&mut self) -> Option<String> {
        match self.rng.random_range(0..3) {
            0 => self.loss(),
            way => Some(self.people_gain(1, way == 1)),
        }
    }

    /// *Otto had 40 black horses, and Ivan got 7 black horses.*
    fn people_gain(&mut self, count: usize, may_observe: bool) -> String {
        let thing = self.thing();
        let people = distinct(count, || self.holder(Sort::Person));
        let clause = |person| self.gain(person, &[thing], may_observe);
        listed(&people.into_iter().map(clause).collect::<Vec<_>>())
    }

    fn gain_of_two_things(&mut self) -> String {
        let (person, things) = (self.holder(Sort::Person), distinct(2, || self.thing()));
        self.gain(person, &things, false)
    }

    fn city_contents(&mut self, count: usize) -> String {
        let (city, things) = (self.holder(Sort::City), distinct(count, || self.thing()));
        self.gain(city, &things, true)
    }

    fn gain_kept_in_city(&mut self) -> String {
        let (person, city) = (self.holder(Sort::Person), self.holder(Sort::City));
        let (thing, amount) = (self.thing(), self.pool.draw(self.rng));
        let (name, verb) = (self.named(person), pick(self.rng, self.world.theme.gains));
        self.record(person, thing, amount.clone());
        self.record(city, thing, amount.clone());
        self.stored.push((person, thing));
        format!("{name} {verb} {amount} {thing} and kept them in {}", self.named(city))
    }

    fn loss(&mut self) -> Option<String> {
        let loss = self.possible_loss()?;
        Some(format!("{} {}", loss.person, self.lose(&loss)))
    }

    fn gain_and_loss(&mut self) -> Option<String> {
        let (loss, thing) = (self.possible_loss()?, self.thing());
        Some(format!("{} but {}", self.gain(loss.person, &[thing], false), self.lose(&loss)))
    }

    fn giving(&mut self) -> Option<String> {
        let (Loss { person, thing, amount }, receiver) = self.transfer()?;
        let verb = pick(self.rng, &["gave", "sent"]);
        Some(format!("{person} {verb} {amount} {thing} to {receiver}"))
    }

    fn taking(&mut self) -> Option<String> {
        let (Loss { person, thing, amount }, receiver) = self.transfer()?;
        let verb = pick(self.rng, &["took", "got", "received"]);
        Some(format!("{receiver} {verb} {amount} {thing} from {person}"))
    }

    /// What was handed over, and the name of who received it.
    fn transfer(&mut self) -> Option<(Loss, String)> {
        let loss = self.possible_loss()?;
        let receiver =
            std::iter::repeat_with(|| self.holder(Sort::Person)).find(|one| *one != loss.person)?;
        let name = self.named(receiver);
        self.record(loss.person, loss.thing, -loss.amount.clone());
        self.record(receiver, loss.thing, loss.amount.clone());
        Some((loss, name))
    }

    /// Only the first word on a total can be *had*, which a reader would not take to add.
    fn gain(&mut self, holder: Holder, things: &[Thing], may_observe: bool) -> String {
        let is_new = things.iter().all(|thing| self.world.total(holder, *thing).is_none());
        let verbs = match holder.sort {
            _ if may_observe && is_new => &HOLDING_VERBS[..],
            Sort::City => &["received", "got"],
            _ => self.world.theme.gains,
        };
        let (name, verb) = (self.named(holder), pick(self.rng, verbs));
        let object = |thing: &Thing| {
            let amount = self.pool.draw(self.rng);
            self.record(holder, *thing, amount.clone());
            format!("{amount} {thing}")
        };
        format!("{name} {verb} {}", listed(&things.iter().map(object).collect::<Vec<_>>()))
    }

    fn lose(&mut self, Loss { person, thing, amount }: &Loss) -> String {
        let (verb, ending) = pick(self.rng, self.world.theme.losses);
        self.record(*person, *thing, -amount.clone());
        format!("{verb} {amount} {thing}{ending}")
    }

    /// It leaves the total above zero.
    fn possible_loss(&mut self) -> Option<Loss> {
        let held = self.world.changes.iter().map(|change| (change.holder, change.thing));
        let held: Vec<_> = held
            .filter(|held| held.0.sort == Sort::Person && !self.stored.contains(held))
            .collect();
        let (person, thing) = (!held.is_empty()).then(|| pick(self.rng, &held))?;
        let total = self.world.total(person, thing)?.value;
        let mut amounts = (0..LOSS_TRIES).map(|_| self.pool.draw(self.rng));
        Some(Loss { person, thing, amount: amounts.find(|amount| *amount < total)? })
    }

    /// A person must have been [`named`](Self::named), and so have a side.
    fn record(&mut self, holder: Holder, thing: Thing, amount: Number) {
        let holders = [holder].into_iter().chain(self.side_of(holder));
        let change = |holder| Change { holder, thing, amount: amount.clone() };
        self.world.changes.extend(holders.map(change));
    }

    fn side_of(&self, person: Holder) -> Option<Holder> {
        self.members.iter().find(|(member, _)| *member == person).map(|(_, side)| *side)
    }

    /// Puts a person who is new to the story on a side.
    fn named(&mut self, holder: Holder) -> String {
        if holder.sort == Sort::City {
            return format!("the city of {holder}");
        }
        if self.sides.is_empty() || self.side_of(holder).is_some() {
            return holder.to_string();
        }
        let side = pick(self.rng, &self.sides);
        self.members.push((holder, side));
        format!("{holder} of {side}")
    }

    /// A person or a city.
    fn holder(&mut self, sort: Sort) -> Holder {
        let theme = self.world.theme;
        let names = if sort == Sort::City { theme.cities } else { theme.people };
        let earlier = |change: &Change| (change.holder.sort == sort).then_some(change.holder.name);
        Holder { sort, name: self.word(names, earlier) }
    }

    fn thing(&mut self) -> Thing {
        let entities = self.world.theme.entities;
        let entity = |change: &Change| entities.iter().find(|(noun, _)| *noun == change.thing.noun);
        let (noun, attributes) = self.word(entities, |change| entity(change).copied());
        let earlier =
            |change: &Change| change.thing.attribute.filter(|_| change.thing.noun == noun);
        Thing { attribute: Some(self.word(attributes, earlier)), noun }
    }

    /// One of `all`, and most often one that an earlier change had.
    fn word<T: Copy>(&mut self, all: &[T], earlier: impl Fn(&Change) -> Option<T>) -> T {
        let used: Vec<T> = self.world.changes.iter().filter_map(earlier).collect();
        let reuses = !used.is_empty() && self.rng.random_bool(REUSE);
        pick(self.rng, if reuses { &used } else { all })
    }
}
