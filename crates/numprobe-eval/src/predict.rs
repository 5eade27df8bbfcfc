//! Plain predictions, with nothing perturbed and nothing stored.

use std::collections::{HashMap, HashSet};

use numprobe_core::Result;
use numprobe_core::answerer::Reply;
use numprobe_core::data::Item;
use numprobe_core::form::Form;

use crate::model::Model;
use crate::progress::{Event, Watch};
use crate::prompt::Prompt;

pub struct Predictions {
    /// For each item, its reply if one came. It is still in the form that the model was shown.
    pub replies: Vec<Option<Reply>>,
    /// An error ends the asking, but loses none of the replies before it.
    pub end: Result<()>,
}

pub fn predict(
    items: &[Item],
    model: &mut Model,
    prompt: &Prompt,
    form: Form,
    watch: Watch,
) -> Result<Predictions> {
    let (mut ids, mut seen, mut distinct) = (Vec::new(), HashSet::new(), Vec::new());
    for item in items {
        let request = prompt.request(&item.passage, &item.question, form)?;
        ids.push(request.id.clone());
        if seen.insert(request.id.clone()) {
            distinct.push(request);
        }
    }
    watch(Event::Planned { requests: distinct.len(), answered: 0, folder: None })?;
    let mut replies = HashMap::new();
    let end = model.answerer.answer(&distinct, &mut |index, reply| {
        watch(Event::Replied(Some(replies.entry(&distinct[index].id).or_insert(reply))))
    });
    watch(Event::Answered)?;
    Ok(Predictions { replies: ids.iter().map(|id| replies.get(id).cloned()).collect(), end })
}
