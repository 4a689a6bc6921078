//! Observations of one metric, by treatment (`compare`) inside blocks (`within`).

use knobwise_engine::{Arguments, Cell, Message, Param, Type};
use knobwise_frame::Column;
use knobwise_statistics::{Sample, restore_ties};
use knobwise_wording as wording;

use super::{Design, Findings, Names, Observations, Results, listed, names, sample, strs};
use crate::params::repeated;

pub(crate) struct Comparison {
    pub results: Results,
    pub metric: String,
    pub within: Vec<String>,
    pub compare: Vec<String>,
    /// The metric of each row.
    pub numbers: Vec<Option<f64>>,
    pub observations: Observations,
    /// In order of first appearance, as are their treatments.
    pub blocks: Vec<Block>,
    /// The treatments of all blocks, by [`Treatment::id`].
    pub treatment_names: Vec<String>,
    block_names: Vec<String>,
    pub names: Names,
    pub notes: Vec<String>,
}

pub(crate) struct Block {
    id: usize,
    pub treatments: Vec<Treatment>,
}

pub(crate) struct Treatment {
    pub id: usize,
    pub rows: Vec<u32>,
    /// Its observations; `None` if all its cells failed.
    pub sample: Option<Sample>,
}

impl Comparison {
    pub fn params(compare: Param) -> Vec<Param> {
        let own = [
            Param::new("metric", Type::Column, "The column of observations.").required(),
            compare,
            Param::new(
                "within",
                Type::list(Type::Column),
                "Each combination of these columns is treated apart.",
            ),
        ];
        own.into_iter().chain(super::params()).collect()
    }

    pub fn compare_param() -> Param {
        Param::new(
            "compare",
            Type::list(Type::Column),
            "Each combination of these columns is one treatment.",
        )
    }

    pub fn check(params: &Arguments) -> Result<(), Message> {
        let mut names = vec![params.get::<String>("metric")];
        for param in ["compare", "within", "average"] {
            names.extend(listed(params, param));
            if let Some(name) = repeated(&names) {
                let message = format!(
                    "`{name}` is named twice among `metric`, `compare`, `within` and `average`; give it one role"
                );
                return Err(Message::new(message).about(param));
            }
        }
        Ok(())
    }

    /// A correlation `with` a column is no contest. That column survives averaging beside the
    /// metric, and rows that differ in it are never one observation.
    pub fn read(cell: &Cell, with: Option<&String>) -> anyhow::Result<Self> {
        let metric: String = cell.params.get("metric");
        let (within, compare) = (listed(cell.params, "within"), listed(cell.params, "compare"));
        let grouping = [within.as_slice(), &compare].concat();
        let metrics: Vec<String> = [&metric].into_iter().chain(with).cloned().collect();
        let design = Design { blocks: &within, treatments: &compare, metrics: &metrics };
        let results = Results::traced(cell, design, with.is_none())?;
        let treatments = &[&compare, &metrics[1..]].concat();
        let observations =
            results.observations(Design { treatments, metrics: &metrics[..1], ..design })?;
        let numbers = results.numbers(&metric)?;
        let mut means = observations.means(&numbers);
        if !observations.are_rows() || !listed(cell.params, "average").is_empty() {
            let mut values: Vec<f64> = means.iter().flatten().copied().collect();
            restore_ties(&mut values);
            means.iter_mut().flatten().zip(values).for_each(|(mean, value)| *mean = value);
        }
        let (block_names, block_ids) =
            names::categories(&results.frame, &within, &Default::default())?;
        let (treatment_names, treatment_ids) =
            names::categories(&results.frame, &compare, &Default::default())?;
        let mut blocks: Vec<Block> =
            (0..block_names.len()).map(|id| Block { id, treatments: Vec::new() }).collect();
        for rows in results.frame.groups(&strs(&grouping))? {
            let first = rows[0] as usize;
            let treatment =
                Treatment { id: treatment_ids[first], sample: sample(&means, &rows), rows };
            blocks[block_ids[first]].treatments.push(treatment);
        }
        let mut notes: Vec<_> =
            results.notes.iter().cloned().chain(results.note_on_gaps(&metric)?).collect();
        notes.extend(results.note_on_joined(&observations.firsts, "count as one observation")?);
        let mut pooled = results.firsts(&observations).varying_keys(&grouping)?;
        pooled.retain(|key| Some(key) != results.repetition.as_ref());
        if pooled.iter().any(|key| !key.ends_with(".seed")) {
            notes.push(format!(
                "a treatment's observations differ in {}; to treat a column's values apart, name it in `within` or `compare`",
                wording::listed(pooled)
            ));
        }
        Ok(Self {
            results,
            metric,
            within,
            compare,
            numbers,
            observations,
            blocks,
            treatment_names,
            block_names,
            names: Names::of(cell.params),
            notes,
        })
    }

    /// The `within` columns of these rows, and their `compare` columns if asked for, then `more`.
    pub fn findings(
        &self,
        rows: &[u32],
        with_compare: bool,
        more: Vec<Column>,
        caption: String,
    ) -> anyhow::Result<Findings> {
        let compare = if with_compare { strs(&self.compare) } else { Vec::new() };
        let labels = self.results.frame.select(&[strs(&self.within), compare].concat())?.take(rows);
        Findings::new(&labels, more, self.results.coverage, caption, self.names.clone())
    }

    /// The metric as a caption names it.
    pub fn subject(&self) -> String {
        self.names.column(&self.metric, &[])
    }

    /// Such as ` in x264, LLVM and 3 more`; nothing without `within`.
    pub fn place(&self, blocks: &[&Block]) -> String {
        const NAMED: usize = 3;
        let names: Vec<_> = blocks
            .iter()
            .take(NAMED)
            .map(|block| format!("`{}`", self.block_names[block.id]))
            .collect();
        match blocks.len().saturating_sub(NAMED) {
            _ if self.within.is_empty() => String::new(),
            0 => format!(" in {}", names.join(", ")),
            more => format!(" in {} and {more} more", names.join(", ")),
        }
    }
}

impl Block {
    /// The treatments that have observations.
    pub fn observed(&self) -> Vec<(&Treatment, &Sample)> {
        self.treatments.iter().filter_map(|each| Some((each, each.sample.as_ref()?))).collect()
    }

    pub fn samples(&self) -> Vec<Sample> {
        self.treatments.iter().filter_map(|each| each.sample.clone()).collect()
    }
}
