//! The models that can be trained, and the files that each keeps in its folder.

use std::path::Path;

use numprobe_core::data::Item;
use numprobe_core::output::write_atomically;
use numprobe_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::AnyModel;
use crate::discrete::{Discrete, Rules};
use crate::folder::{CONFIG, Folder, TOKENIZER};
use crate::models::bert;
use crate::models::naqanet::{self, Naqanet};
use crate::models::numnet_plus::{self, NumnetPlus};
use crate::pieces::Pieces;
use crate::train::Sources;
use crate::vocabulary::{VECTORS, Vectors, Vocabulary};
use crate::weights::{Tensors, Weights};
use crate::{checkpoint, tokenizer};

const ENCODER: &str = "encoder.json";

/// A config's `[model]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Kind {
    Naqanet(naqanet::Settings),
    Numnet(naqanet::Settings),
    NumnetPlus(numnet_plus::Settings),
}

/// The weights that do not start at random.
#[derive(Default)]
pub(crate) struct Start {
    pub(crate) given: Tensors,
    pub(crate) pretrained: Option<Weights<'static>>,
    /// What the user should know about them.
    pub(crate) note: Option<String>,
}

impl Kind {
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Naqanet(settings) | Self::Numnet(settings) => settings.check(),
            Self::NumnetPlus(settings) => settings.rules.check(),
        }
    }

    /// Writes into `folder` all that [`open`](Self::open) needs.
    pub(crate) fn create(
        &self,
        folder: &Path,
        items: &[Item],
        sources: &dyn Sources,
    ) -> Result<Start> {
        match self {
            Self::Naqanet(settings) | Self::Numnet(settings) => {
                word_vectors(&settings.vectors, folder, items, sources)
            }
            Self::NumnetPlus(settings) => {
                let pretrained = Some(copy_encoder(&settings.encoder, folder, sources)?);
                Ok(Start { pretrained, ..Start::default() })
            }
        }
    }

    pub(crate) fn open(&self, folder: Folder, dropout: f32) -> Result<Box<dyn AnyModel>> {
        let qanet = |settings, rules| -> Result<Box<dyn AnyModel>> {
            Ok(Box::new(Discrete(Naqanet::new(
                settings,
                rules,
                Vocabulary::load(folder)?,
                dropout,
            ))))
        };
        match self {
            Self::Naqanet(settings) => qanet(settings, Rules::NAQANET),
            Self::Numnet(settings) => qanet(settings, Rules::NUMNET),
            Self::NumnetPlus(settings) => {
                let (encoder, pieces) =
                    (bert::Config::of_encoder(folder, ENCODER)?, Pieces::load(folder)?);
                Ok(Box::new(Discrete(NumnetPlus::new(settings, encoder, pieces)?)))
            }
        }
    }
}

fn word_vectors(
    vectors: &Vectors,
    folder: &Path,
    items: &[Item],
    sources: &dyn Sources,
) -> Result<Start> {
    /// About that of a value in GloVe. An encoder's embeddings are far smaller.
    const DEVIATION: f64 = 0.4;
    let (table, note) = match vectors {
        Vectors::Glove(path) => {
            let advice = "without GloVe, write vectors = { encoder = \"NAME\" }";
            let table = Vocabulary::create(folder, items, Some(path));
            (table.map_err(|cause| Error::new(format!("{cause} ({advice})")))?, None)
        }
        Vectors::Encoder(name) => {
            Vocabulary::create(folder, items, None)?;
            let table =
                copy_encoder(name, folder, sources)?.get_unchecked(bert::WORDS).and_then(|table| {
                    let deviation = table.sqr()?.mean_all()?.sqrt()?.to_scalar::<f32>()?;
                    table * (DEVIATION / f64::from(deviation))
                });
            let note =
                format!("the word vectors are not GloVe's, but made from the embeddings of {name}");
            (Some(table.map_err(|cause| Error::new(cause).at(name))?), Some(note))
        }
    };
    let given = table.map(|table| (VECTORS.to_owned(), table)).into_iter().collect();
    Ok(Start { given, pretrained: None, note })
}

/// Copies an encoder's config and tokenizer into `folder`, and returns its weights.
fn copy_encoder(name: &str, folder: &Path, sources: &dyn Sources) -> Result<Weights<'static>> {
    let path =
        sources.model(name, &|path| bert::Config::of_encoder(Folder(path), CONFIG).map(drop))?;
    let source = Folder(&path);
    let tokenizer = tokenizer::load(source)?.to_string(false).map_err(Error::new)?;
    write_atomically(&folder.join(TOKENIZER), tokenizer.as_bytes())?;
    write_atomically(&folder.join(ENCODER), source.text(CONFIG)?.as_bytes())?;
    let weights = checkpoint::open(source, &candle_core::Device::Cpu)?;
    Ok(bert::Config::of_encoder(source, CONFIG)?.encoder_in(&weights))
}
