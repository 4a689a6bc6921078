//! The terms of a model that is a formula.

use anyhow::{Context, Result};
use knobwise_engine::{Cell, Declaration, Method, Output};
use knobwise_frame::{Column, Frame};
use knobwise_wording::message;

use crate::prediction::learn::Fitted;

pub(super) struct Terms;

impl Method for Terms {
    type Parameters = ();

    fn declaration(&self) -> Declaration {
        let about = "The terms of an influence model or a linear one, in the order of its formula. They add up to the prediction.";
        super::declaration().method("terms", about).columns(&["term", "coefficient"])
    }

    fn run(&self, cell: &Cell, (): ()) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let terms = model.model()?.terms().with_context(|| {
            message!("method" => "the model is no formula"; "learn with `influence-model`, `ridge`, `lasso` or `elastic-net`")
        })?;
        let columns = [
            Column::new("term", terms.iter().map(|(term, _)| &**term)),
            Column::new("coefficient", terms.iter().map(|(_, coefficient)| *coefficient)),
        ];
        let frame =
            Frame::new(columns.into_iter().chain(model.tuning_column(terms.len())).collect())?;
        Ok(Output::new(frame).with_notes(super::note_on_logarithm(&model)?))
    }
}
