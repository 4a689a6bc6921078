//! Tests and effect sizes with a row for each pair of treatments.

use anyhow::{Context, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output, Param, Type};
use knobwise_frame::Column;
use knobwise_statistics::{Dominance, Paired, Sample, mann_whitney, wilcoxon};
use knobwise_wording as wording;

use super::pairing::Pairing;
use super::verdicts;
use crate::analysis::results::{Comparison, Treatment};

const MOST_PAIRS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Pairs {
    MannWhitney,
    Wilcoxon,
    VarghaDelaney,
    CliffsDelta,
}

type Pair<'a> = [(&'a Treatment, &'a Sample); 2];

impl Method for Pairs {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let against = "Compares each treatment with this one alone, instead of with every other.";
        let common = super::declare(Comparison::compare_param().required())
            .params([Param::new("against", Type::Text, against)])
            .columns(&[
                "first",
                "second",
                "n_first",
                "n_second",
                "a12",
                "cliffs_delta",
                "magnitude",
            ]);
        match self {
            Self::MannWhitney => verdicts::declare(common)
                .method(
                    "mann-whitney",
                    "Whether two independent treatments differ, with effect sizes.",
                )
                .by_default(),
            Self::Wilcoxon => verdicts::declare(common)
                .method(
                    "wilcoxon",
                    "The signed-rank test of two paired treatments, with paired effect sizes and the change in percent.",
                )
                .params([Pairing::param()])
.columns(&["change"]),
            Self::VarghaDelaney => {
                common.method("vargha-delaney", "The effect sizes alone: A12 and Cliff's delta.")
            }
            Self::CliffsDelta => {
                common.method("cliffs-delta", "The same table as `vargha-delaney`.")
            }
        }
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        Comparison::check(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let (params, comparison) = (cell.params, Comparison::read(cell, None)?);
        let against: Option<String> = params.get("against");
        let (has_baseline, pairs) = (against.is_some(), pairs(&comparison, against)?);
        let mut notes = comparison.notes.clone();
        let mut outcomes = Vec::new();
        let (mut facts, mut changes) = (Vec::new(), Vec::new());
        let pairing =
            (*self == Self::Wilcoxon).then(|| Pairing::new(&comparison, params)).transpose()?;
        let mut unmatched = 0;
        for &[(first, first_sample), (second, second_sample)] in &pairs {
            if let Some(pairing) = &pairing {
                let (matched, left_out) = pairing.matched(&[first, second]);
                unmatched += left_out;
                let paired = Paired { first: &matched[0], second: &matched[1] };
                outcomes.push(wilcoxon(&paired.differences()));
                facts.push(([matched[0].len(); 2], paired.dominance()));
                let reversed = Paired { first: paired.second, second: paired.first };
                changes.push(if has_baseline { reversed } else { paired }.change());
            } else {
                outcomes.extend(
                    (*self == Self::MannWhitney)
                        .then(|| Ok(mann_whitney(first_sample, second_sample))),
                );
                facts.push((
                    [first_sample.count(), second_sample.count()],
                    Some(Dominance::new(first_sample, second_sample)),
                ));
            }
        }
        notes.extend(pairing.map(|pairing| pairing.note(unmatched)));

        let name = |side: usize| {
            pairs
                .iter()
                .map(move |pair| pair[side].0.id)
                .map(|id| comparison.treatment_names[id].as_str())
        };
        let mut columns = vec![
            Column::new("first", name(0)),
            Column::new("second", name(1)),
            Column::new("n_first", facts.iter().map(|fact| fact.0[0])),
            Column::new("n_second", facts.iter().map(|fact| fact.0[1])),
        ];
        let mut effects = vec![
            Column::new("a12", facts.iter().map(|fact| fact.1.map(Dominance::a12))),
            Column::new(
                "cliffs_delta",
                facts.iter().map(|fact| fact.1.map(Dominance::cliffs_delta)),
            ),
            Column::new("magnitude", facts.iter().map(|fact| Some(fact.1?.magnitude().to_owned()))),
        ];
        effects.extend((*self == Self::Wilcoxon).then(|| Column::new("change", changes)));
        let metric = comparison.subject();
        let (mut caption, rest) = match self {
            Self::VarghaDelaney | Self::CliffsDelta => {
                (format!("Effect sizes of {metric}."), effects)
            }
            _ => {
                let test = if *self == Self::Wilcoxon {
                    "Wilcoxon signed-rank tests"
                } else {
                    "Mann-Whitney tests"
                };
                (
                    verdicts::caption(params, test, &metric),
                    verdicts::columns(params, &outcomes, effects),
                )
            }
        };
        if *self == Self::Wilcoxon {
            let base = if has_baseline { "second" } else { "first" };
            caption += &format!(
                " Effect sizes are within pairs, and the change is in percent of the {base}."
            );
        }
        columns.extend(rest);
        let rows: Vec<u32> = pairs.iter().map(|pair| pair[0].0.rows[0]).collect();
        Ok(Output::new(comparison.findings(&rows, false, columns, caption)?).with_notes(notes))
    }
}

/// Block by block. The treatment `against` is the second of each pair.
fn pairs(comparison: &Comparison, against: Option<String>) -> anyhow::Result<Vec<Pair<'_>>> {
    let known = &comparison.treatment_names;
    let find = |name: String| {
        let id = known.iter().position(|treatment| *treatment == name);
        id.with_context(|| {
            format!("`against` names no treatment `{name}`{}", wording::hint(&name, known))
        })
    };
    let baseline = against.map(find).transpose()?;
    let mut pairs = Vec::new();
    for block in &comparison.blocks {
        let observed = block.observed();
        let base = observed.iter().find(|(treatment, _)| Some(treatment.id) == baseline);
        for (position, &first) in observed.iter().enumerate() {
            match baseline {
                Some(id) => {
                    pairs.extend(base.filter(|_| first.0.id != id).map(|&second| [first, second]))
                }
                None => {
                    pairs.extend(observed[position + 1..].iter().map(|&second| [first, second]))
                }
            }
            ensure!(
                pairs.len() <= MOST_PAIRS,
                "there are over {MOST_PAIRS} pairs of treatments; name one in `against`"
            );
        }
    }
    ensure!(
        !pairs.is_empty(),
        "there are no two treatments to compare; check `compare`, `within` and `where`"
    );
    Ok(pairs)
}
