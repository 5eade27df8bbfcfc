//! A probe's requests, listed for an export.

use numprobe_core::answerer::Request;
use numprobe_core::data::Item;
use numprobe_core::form::Form;
use numprobe_core::perturb::Perturbation;
use numprobe_core::{Error, Result};

use super::job::Job;
use super::select::select;
use crate::prompt::Prompt;
use crate::run::Settings;

/// A request, and the first item, perturbation and form that lead to it.
pub(crate) struct Row<'a> {
    pub(crate) request: &'a Request,
    /// The spans of the main answer.
    pub(crate) answer: Vec<String>,
    pub(crate) item: &'a str,
    pub(crate) perturbation: &'a Perturbation,
    pub(crate) form: Form,
}

/// Calls `visit` once for each distinct request, originals included.
pub(crate) fn each_request(
    items: Vec<Item>,
    prompt: &Prompt,
    settings: &Settings,
    mut visit: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    let settings = settings.checked()?;
    let items = select(items, &settings);
    let job = Job::new(&items, prompt, &settings)?;
    job.each_distinct(|slot, request| {
        let item = &items[slot.item];
        let (perturbation, answer) = match slot.draw.map(|draw| draw as usize) {
            Some(draw) => {
                let variant = job.variant(slot.item, draw).map_err(Error::new)?;
                (job.draws[draw].0, variant.answers[0].spans())
            }
            None => (&Perturbation::None, item.answers[0].spans()),
        };
        visit(Row { request, answer, item: &item.id, perturbation, form: slot.form })
    })
}
