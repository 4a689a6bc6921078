//! Observations of one metric, by treatment (`compare`) inside blocks (`within`).

use knobwise_engine::{Cell, Param, ParamError, Params, Type};
use knobwise_expr::spelling;
use knobwise_frame::Column;
use knobwise_statistics::Sample;

use super::{Findings, Names, Results, listed, names, sample, strs};
use crate::params::repeated;

pub(crate) struct Comparison {
    pub results: Results,
    pub metric: String,
    pub within: Vec<String>,
    pub compare: Vec<String>,
    pub numbers: Vec<Option<f64>>,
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
    /// `None` if all its cells failed.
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

    pub fn check(params: &Params) -> Result<(), ParamError> {
        let mut names = vec![params.get::<String>("metric")];
        for param in ["compare", "within", "average"] {
            names.extend(listed(params, param));
            if let Some(name) = repeated(&names) {
                let message = format!(
                    "`{name}` is named twice among `metric`, `compare`, `within` and `average`; give it one role"
                );
                return Err(ParamError::new(param, message));
            }
        }
        Ok(())
    }

    /// The columns `also` survive averaging beside the metric.
    pub fn read(cell: &Cell, also: &[String]) -> anyhow::Result<Self> {
        let metric: String = cell.params.get("metric");
        let (within, compare) = (listed(cell.params, "within"), listed(cell.params, "compare"));
        let grouping = [within.as_slice(), &compare].concat();
        let results =
            Results::read(cell, &grouping, &[std::slice::from_ref(&metric), also].concat())?;
        let numbers = results.numbers(&metric)?;
        let (block_names, block_ids) =
            names::categories(&results.frame, &within, &Default::default())?;
        let (treatment_names, treatment_ids) =
            names::categories(&results.frame, &compare, &Default::default())?;
        let mut blocks: Vec<Block> =
            (0..block_names.len()).map(|id| Block { id, treatments: Vec::new() }).collect();
        for rows in results.frame.groups(&strs(&grouping))? {
            let first = rows[0] as usize;
            let treatment =
                Treatment { id: treatment_ids[first], sample: sample(&numbers, &rows), rows };
            blocks[block_ids[first]].treatments.push(treatment);
        }
        let mut notes: Vec<_> =
            results.notes.iter().cloned().chain(results.note_on_gaps(&metric)?).collect();
        let pooled = results.varying_keys(&grouping)?;
        if pooled.len() > 1 || pooled.iter().any(|key| !key.ends_with(".seed")) {
            notes.push(format!(
                "a treatment's observations differ in {}; if they are not independent repetitions, name the column in `within`, `compare` or `average`",
                spelling::listed(pooled)
            ));
        }
        if results.frame.names().iter().any(|name| name.ends_with(".seed")) {
            notes.extend(note_on_copies(&blocks, &numbers, &treatment_names));
        }
        Ok(Self {
            results,
            metric,
            within,
            compare,
            numbers,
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

/// Whole numbers, such as counts, are often equal by chance, and other numbers never are.
fn note_on_copies(blocks: &[Block], numbers: &[Option<f64>], names: &[String]) -> Option<String> {
    let is_copied = |treatment: &&Treatment| {
        let values: Vec<_> =
            treatment.rows.iter().filter_map(|&row| numbers[row as usize]).collect();
        values.len() > 1
            && values[0].fract() != 0.0
            && values.iter().all(|&value| value == values[0])
    };
    let copied = blocks.iter().flat_map(|block| &block.treatments).find(is_copied)?;
    Some(format!(
        "the observations of `{}` are all alike; if they are one result repeated for seeds that its method ignores, they overstate significance, so unless the test is paired, give it a grid without seeds",
        names[copied.id]
    ))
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
