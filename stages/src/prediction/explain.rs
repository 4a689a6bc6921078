//! `explain`: what the options do to the target, and to a model's predictions.

mod effects;
mod permutation;
mod shap;
mod terms;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Declaration, Group, Kind, Param, Parameters, Registry, Type, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_numeric::Random;

use crate::prediction::learn::{FITTED, Fitted};

pub fn register(registry: &mut Registry) {
    registry.add(effects::SignedEffects).add(permutation::Permutation);
    registry.add(shap::Values).add(shap::Interactions).add(terms::Terms);
}

fn declaration() -> Declaration {
    declaration_for(&FITTED)
}

fn declaration_for(input: &'static [&'static Kind]) -> Declaration {
    Declaration::new(
        "explain",
        "Says which options matter, and how. The columns of a one-hot encoded option count as one.",
    )
    .reported(&crate::sections::IMPORTANCE)
    .told(crate::statements::IMPORTANCE)
    .input(input)
    .columns(&["option", "importance", "tuning"])
}

fn note_on_logarithm(model: &Fitted) -> Result<Option<String>> {
    let note = "the model learnt the logarithm of the target, so that is what the values explain";
    Ok(model.is_on_logarithm()?.then(|| note.into()))
}

parameters! {
    /// The rows that an explanation rests on.
    struct Draw {
        rows: usize = Type::integer(1)
            .about("The most rows to use. If there are more, they are drawn at random.")
            .default(500),
        seed: u64 = Param::seed(),
    }
}

impl Draw {
    fn by_default(rows: u32) -> Group {
        Self::declared().with("rows", |param| param.default(rows))
    }

    /// As many of `rows` as it allows, ascending.
    fn among(&self, mut rows: Vec<u32>) -> Vec<u32> {
        Random::new(self.seed, "explain").thin(&mut rows, self.rows);
        rows
    }
}

/// The names of a model's options, and for each of its columns the index of one.
fn options(model: &Fitted) -> (Vec<&str>, Vec<usize>) {
    let space = model.sample().space();
    let columns = model.sample().encoding().feature_columns(space, &space.all_options());
    let shown: Vec<u32> = columns.iter().map(|column| column.option).dedup().collect();
    let groups =
        columns.iter().map(|column| shown.partition_point(|&option| option < column.option));
    (
        shown.iter().map(|&option| &*space.options()[option as usize].name).collect(),
        groups.collect(),
    )
}

/// `labels`, `importance` and `more`, the most important row first.
fn by_importance(
    model: &Fitted,
    labels: Vec<Column>,
    importance: &[f64],
    more: Vec<Column>,
) -> Result<Frame> {
    let own = Column::new("importance", importance.iter().copied());
    let columns =
        labels.into_iter().chain([own]).chain(more).chain(model.tuning_column(importance.len()));
    let order = (0..importance.len() as u32).sorted_by(|&left, &right| {
        importance[right as usize].total_cmp(&importance[left as usize])
    });
    Ok(Frame::new(columns.collect())?.take(&order.collect::<Vec<_>>()))
}
