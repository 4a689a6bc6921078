//! The settings for faulty and repeated rows. Which ones a table needs is found by trying.

use knobwise_space::FeatureModel;
use knobwise_wording::Message;

use crate::{Data, Duplicates, Load, Result, Sheet};

pub(super) struct Mended {
    pub load: Load,
    /// For each setting that was added, the error that it settles.
    pub problems: Vec<Message>,
    pub outcome: Result<(Data, Vec<Message>)>,
}

/// In the order in which `load` meets their faults, so each is tried on the error that it may settle.
const CURES: [fn(&mut Load) -> bool; 3] = [
    |load| !std::mem::replace(&mut load.drop_invalid, true),
    |load| !std::mem::replace(&mut load.drop_missing, true),
    |load| load.duplicates.is_none() && load.duplicates.replace(Duplicates::Mean).is_none(),
];

impl Mended {
    pub fn of(mut load: Load, model: Option<&FeatureModel>, sheets: &[Sheet]) -> Self {
        let (mut outcome, mut problems) = (load.run(model, sheets.to_vec()), Vec::new());
        for cure in CURES {
            let (Err(error), mut cured) = (&outcome, load.clone()) else { break };
            if !cure(&mut cured) {
                continue;
            }
            let next = cured.run(model, sheets.to_vec());
            if next.as_ref().err() != Some(error) {
                problems.push(error.clone());
                (load, outcome) = (cured, next);
            }
        }
        Self { load, problems, outcome }
    }
}
