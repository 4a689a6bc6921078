//! Observations of one metric, by treatment (`compare`) inside blocks (`within`).

use knobwise_engine::{Cell, Group, Message, Param, Parameters, Type, parameters};
use knobwise_frame::Column;
use knobwise_statistics::{Observations, restore_ties};
use knobwise_wording::{self as wording, message};

use super::{
    Columns, Design, Filter, Findings, Independence, Look, Names, Selection, names, observed, strs,
};
use crate::shared_parameters::repeated;

parameters! {
    pub(crate) struct Compared {
        pub metric: String = Type::Column.about("The column of observations.").required(),
        pub compare: Columns = Columns::accepted().about("Each combination of these columns is one treatment."),
        pub within: Columns = Columns::accepted().about("Each combination of these columns is treated apart."),
        pub filter: Filter = Filter::declared(),
        pub look: Look = Look::declared(),
    }
}

impl Compared {
    /// For a method that needs several treatments.
    pub fn contest() -> Group {
        Self::declared().with("compare", Param::required)
    }

    pub fn check(&self) -> Result<(), Message> {
        let mut names = vec![self.metric.clone()];
        for (parameter, columns) in [
            ("compare", &self.compare),
            ("within", &self.within),
            ("average", &self.filter.average),
        ] {
            names.extend_from_slice(columns);
            if let Some(name) = repeated(&names) {
                let error = message!(
                    "`{name}` is named twice among `metric`, `compare`, `within` and `average`";
                    "give it one role"
                );
                return Err(error.about(parameter));
            }
        }
        Ok(())
    }
}

pub(crate) struct Comparison {
    pub results: Selection,
    pub metric: String,
    pub within: Vec<String>,
    pub compare: Vec<String>,
    /// The metric of each row.
    pub numbers: Vec<Option<f64>>,
    pub independence: Independence,
    /// In the user's order or that of first appearance, as are their treatments.
    pub blocks: Vec<Block>,
    /// The treatments of all blocks, by [`Treatment::id`].
    pub treatment_names: Vec<String>,
    block_names: Vec<String>,
    pub names: Names,
    look: Look,
    pub notes: Vec<Message>,
}

pub(crate) struct Block {
    id: usize,
    pub treatments: Vec<Treatment>,
}

pub(crate) struct Treatment {
    pub id: usize,
    pub rows: Vec<u32>,
    /// Its observations; `None` if all its cells failed.
    pub observations: Option<Observations>,
}

impl Comparison {
    /// A correlation `with` a column is no contest. That column survives averaging beside the
    /// metric, and rows that differ in it are never one observation. `pair` are the columns that
    /// a paired test names.
    pub fn read(
        cell: &Cell,
        compared: Compared,
        with: Option<&String>,
        pair: &[String],
    ) -> anyhow::Result<Self> {
        let Compared { metric, compare: Columns(compare), within: Columns(within), filter, look } =
            compared;
        let names = look.naming.names();
        let grouping = [within.as_slice(), &compare].concat();
        let metrics: Vec<String> = [&metric].into_iter().chain(with).cloned().collect();
        let design = Design { blocks: &within, treatments: &compare, metrics: &metrics };
        let named = [
            ("within", &within[..]),
            ("compare", &compare),
            ("metric", &metrics[..1]),
            ("with", &metrics[1..]),
            ("pair", pair),
        ];
        let results = Selection::traced(cell, &filter, design, &named, with.is_none())?;
        let treatments = &[&compare, &metrics[1..]].concat();
        let independence =
            results.independence(Design { treatments, metrics: &metrics[..1], ..design })?;
        let numbers = results.numbers(&metric)?;
        let mut means = independence.means(&numbers);
        if !independence.are_rows() || !filter.average.is_empty() {
            let mut values: Vec<f64> = means.iter().flatten().copied().collect();
            restore_ties(&mut values);
            means.iter_mut().flatten().zip(values).for_each(|(mean, value)| *mean = value);
        }
        let (block_names, block_ids) =
            names::categories(&results.frame, &within, &names.unnamed())?;
        let (treatment_names, treatment_ids) =
            names::categories(&results.frame, &compare, &names.unnamed())?;
        let mut blocks: Vec<Block> =
            (0..block_names.len()).map(|id| Block { id, treatments: Vec::new() }).collect();
        for rows in results.frame.groups(&strs(&grouping))? {
            let first = rows[0] as usize;
            let treatment =
                Treatment { id: treatment_ids[first], observations: observed(&means, &rows), rows };
            blocks[block_ids[first]].treatments.push(treatment);
        }
        if names.orders(&compare) {
            blocks.iter_mut().for_each(|block| block.treatments.sort_by_key(|it| it.id));
        }
        let mut notes: Vec<_> =
            results.notes.iter().cloned().chain(results.note_on_gaps(&metric)?).collect();
        notes.extend(results.note_on_joined(&independence.firsts, "count as one observation")?);
        let mut pooled = results.firsts(&independence).varying_keys(&grouping)?;
        pooled.retain(|key| Some(key) != results.known.repetition.as_ref());
        if pooled.iter().any(|key| !key.ends_with(".seed")) {
            notes.push(message!(
                "a treatment's observations differ in {}", wording::listed(pooled);
                "to treat a column's values apart, name it in `within` or `compare`"
            ));
        }
        Ok(Self {
            results,
            metric,
            within,
            compare,
            numbers,
            independence,
            blocks,
            treatment_names,
            block_names,
            names,
            look,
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
        let findings =
            Findings::new(&labels, more, self.results.completeness, caption, self.names.clone())?;
        Ok(findings.with_look(&self.look, labels.names().len()))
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
    pub fn observed(&self) -> Vec<(&Treatment, &Observations)> {
        self.treatments
            .iter()
            .filter_map(|each| Some((each, each.observations.as_ref()?)))
            .collect()
    }

    pub fn observations(&self) -> Vec<Observations> {
        self.treatments.iter().filter_map(|each| each.observations.clone()).collect()
    }
}
