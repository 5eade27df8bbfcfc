//! Plain predictions, with nothing perturbed and nothing stored.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use numprobe_core::Result;
use numprobe_core::answerer::Reply;
use numprobe_core::data::Item;
use numprobe_core::form::Form;

use crate::model::{Again, Model};
use crate::progress::{Event, Watch};
use crate::prompt::Prompt;
use crate::run::lent_replies;

pub struct Predictions {
    /// For each item, its reply if one came. It is still in the form that the model was shown.
    pub replies: Vec<Option<Reply>>,
    /// An error ends the asking, but loses none of the replies before it.
    pub end: Result<()>,
}

/// Replies that the runs in `reuse` hold are not asked for again.
pub fn predict(
    items: &[Item],
    model: &mut Model,
    prompt: &Prompt,
    form: Form,
    reuse: &[PathBuf],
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
    let mut replies = HashMap::new();
    for folder in reuse {
        let lender = lent_replies(folder, &model.identity)?;
        for request in distinct.iter().filter(|_| model.again != Again::Everything) {
            if let Some(reply) = lender.settled(&request.id, model.again)? {
                replies.entry(request.id.clone()).or_insert(reply);
            }
        }
    }
    distinct.retain(|request| !replies.contains_key(&request.id));
    watch(Event::Planned { requests: distinct.len(), answered: replies.len(), folder: None })?;
    let mut keep = |index: usize, reply| {
        watch(Event::Replied(Some(replies.entry(distinct[index].id.clone()).or_insert(reply))))
    };
    // A model is not even started for nothing.
    let end =
        if distinct.is_empty() { Ok(()) } else { model.answerer.answer(&distinct, &mut keep) };
    watch(Event::Answered)?;
    Ok(Predictions { replies: ids.iter().map(|id| replies.get(id).cloned()).collect(), end })
}
