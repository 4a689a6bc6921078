//! What `rank`, `summarize`, `test` and `plot` share: reading a table of results, averaging it,
//! naming its parts for readers, and giving a table back.

mod average;
mod comparison;
mod findings;
pub mod metrics;
mod names;

use anyhow::{bail, ensure};
use itertools::Itertools;
use knobwise_engine::{Cell, Coverage, Gathered, Param, Params, Type, Upstream};
use knobwise_expr::{Expr, Value, spelling};
use knobwise_frame::{Frame, Values};
use knobwise_statistics::{LARGEST_VALUE, Sample};

pub(crate) use comparison::{Block, Comparison, Treatment};
pub use findings::{Findings, STATISTICS};
pub use names::Names;

/// The version of the methods that read results through this module.
pub(crate) const VERSION: u32 = 2;

/// The rows of a gather that a step works on.
#[derive(Clone)]
pub struct Results {
    pub(crate) frame: Frame,
    /// The columns that say which case a row is, as opposed to what came out.
    pub(crate) keys: Vec<String>,
    /// The column that is known to tell the rows of one cell apart.
    row_key: Option<&'static str>,
    /// False for a row that stands for a failed cell, and has its labels alone.
    pub(crate) is_present: Vec<bool>,
    pub(crate) coverage: Coverage,
    /// Of the cells that have a result, those whose result has no rows.
    pub(crate) empty_cells: usize,
    pub(crate) notes: Vec<String>,
}

/// The parameters that [`Results::read`] and [`Names::of`] use.
pub(crate) fn params() -> [Param; 3] {
    [
        Param::new("where", Type::Expression, "Keeps only the rows that satisfy it."),
        Param::new(
            "average",
            Type::list(Type::ColumnOrStep),
            "Columns, or whole steps, to average away first, in this order.",
        ),
        Names::param(),
    ]
}

/// A list parameter; empty if it was left out.
pub fn listed(params: &Params, name: &str) -> Vec<String> {
    params.get::<Option<_>>(name).unwrap_or_default()
}

pub(crate) fn strs(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

impl Results {
    /// All rows of a table that has no failed cells in it.
    pub fn new(frame: Frame, coverage: Coverage) -> Self {
        Self {
            is_present: vec![true; frame.rows()],
            frame,
            keys: Vec::new(),
            row_key: None,
            coverage,
            empty_cells: 0,
            notes: Vec::new(),
        }
    }

    /// The cell's input after `where` and `average`. The step will group it by the columns
    /// `grouping`, and summarise the columns `metrics`.
    pub(crate) fn read(
        cell: &Cell,
        grouping: &[String],
        metrics: &[String],
    ) -> anyhow::Result<Self> {
        let Gathered { frame, label_columns, origins, .. } = cell.gathered()?;
        let members = cell.members();
        let keys: Vec<String> =
            frame.names()[..label_columns].iter().map(|&name| name.into()).collect();
        frame.select(&strs(grouping))?;
        let condition = cell.params.expression("where");
        let mut rows = match &condition {
            Some(condition) => frame.rows_where(condition)?,
            None => (0..frame.rows() as u32).collect(),
        };
        let mut notes = Vec::new();
        for (name, text) in condition.iter().flat_map(Expr::compared_texts) {
            if let Values::Text(entries) = frame.values(name)? {
                notes.extend(spelling::note_on_absent(
                    name,
                    text,
                    entries.iter().flatten().map(|entry| &**entry),
                ));
            }
        }
        let is_present = |row: u32| members[origins[row as usize]].is_present();
        ensure!(
            rows.iter().any(|&row| is_present(row)),
            condition.as_ref().map_or("the input has no rows".into(), |condition| {
                format!("`where` leaves no row of the input{}", frame.holdings(condition))
            })
        );

        // A cell without results counts unless its labels alone show that `where` excludes it.
        let mut counts = vec![None; members.len()];
        (0..frame.rows())
            .filter(|&row| is_present(row as u32))
            .for_each(|row| counts[origins[row]] = Some(false));
        rows.iter().for_each(|&row| counts[origins[row as usize]] = Some(true));
        let counted = members.iter().zip(counts).filter(|(member, counts)| {
            counts.unwrap_or_else(|| {
                condition.as_ref().is_none_or(|condition| may_satisfy(member, condition, &keys))
            })
        });
        let counted: Vec<_> = counted.collect();
        let empty_cells = counted
            .iter()
            .filter(|(member, counts)| member.is_present() && counts.is_none())
            .count();
        notes.extend(
            (empty_cells > 0)
                .then(|| format!("{empty_cells} of the cells that it reads have no rows")),
        );
        let coverage = coverage_of(counted.into_iter().map(|(member, _)| member))?;

        // A failed cell keeps its group in the table, as long as its labels say which that is.
        if !grouping.iter().all(|name| keys.contains(name)) {
            rows.retain(|&row| is_present(row));
        }
        let is_present = rows.iter().map(|&row| is_present(row)).collect();
        let row_key = members.iter().find_map(|member| member.kind().row_key);
        let results = Self {
            frame: frame.take(&rows),
            keys,
            row_key,
            is_present,
            coverage,
            empty_cells,
            notes,
        };
        results.averaged(&listed(cell.params, "average"), grouping, metrics)
    }

    /// A column as finite numbers; NaN and the labels of a failed cell count as empty.
    pub fn numbers(&self, name: &str) -> anyhow::Result<Vec<Option<f64>>> {
        let mut numbers = self.frame.numbers(name)?;
        for (number, is_present) in numbers.iter_mut().zip(&self.is_present) {
            *number = number.filter(|value| *is_present && !value.is_nan());
            if let Some(value) = number.filter(|value| value.abs() > LARGEST_VALUE) {
                bail!(
                    "column `{name}` holds {value:e}, beyond ±{LARGEST_VALUE:e}; leave such rows out with `where`"
                );
            }
        }
        Ok(numbers)
    }

    /// Says how many rows lack a number in the column, if any do.
    pub(crate) fn note_on_gaps(&self, name: &str) -> anyhow::Result<Option<String>> {
        let numbers = self.numbers(name)?;
        let present =
            || numbers.iter().zip(&self.is_present).filter(|(_, is_present)| **is_present);
        let (empty, rows) =
            (present().filter(|(number, _)| number.is_none()).count(), present().count());
        ensure!(empty < rows, "column `{name}` is empty in every row");
        Ok((empty > 0).then(|| format!("{empty} of {rows} rows have no `{name}` and are left out")))
    }
}

/// The numbers in some rows of a column.
pub(crate) fn sample(numbers: &[Option<f64>], rows: &[u32]) -> Option<Sample> {
    Sample::new(rows.iter().filter_map(|&row| numbers[row as usize]).collect())
}

/// Such as `Rests on 29/30 cells.`
pub fn rests_on(Coverage { present, expected }: Coverage) -> String {
    format!("Rests on {present}/{expected} cells.")
}

/// The sweep columns that any of `members` has.
pub(crate) fn label_columns(members: &[Upstream]) -> Vec<String> {
    let names = members.iter().flat_map(Upstream::labels).map(|(name, _)| name);
    names.unique().map(Into::into).collect()
}

/// The members of a gather, but for those whose labels show that `where` excludes them.
pub(crate) fn chosen_members<'a>(cell: &'a Cell) -> Vec<Upstream<'a>> {
    let mut members = cell.members();
    if let Some(condition) = cell.params.expression("where") {
        let columns = label_columns(&members);
        members.retain(|member| may_satisfy(member, &condition, &columns));
    }
    members
}

fn may_satisfy(member: &Upstream, condition: &Expr, label_columns: &[String]) -> bool {
    let labels = member.labels();
    let value = |column: usize| {
        let label = labels.iter().find(|(name, _)| *name == label_columns[column]);
        label.map_or(Value::Null, |(_, value)| value.operand())
    };
    let parts =
        if let Expr::And(parts) = condition { parts } else { std::slice::from_ref(condition) };
    // A cell's labels do not say which of several steps it belongs to.
    let mut decidable = parts.iter().filter(|part| !part.names().contains(&"step"));
    decidable.all(|part| {
        part.bind(label_columns).map_or(true, |bound| bound.test(&value).unwrap_or(true))
    })
}

/// Tables of statistics pass on the cells that they rest on: those of the least complete one.
fn coverage_of<'a>(members: impl Iterator<Item = &'a Upstream<'a>>) -> anyhow::Result<Coverage> {
    let (mut own, mut inherited) = (Coverage::default(), Vec::new());
    for member in members {
        own.expected += 1;
        own.present += usize::from(member.is_present());
        if member.is_present() && *member.kind() == STATISTICS {
            inherited.push(member.load::<Findings>()?.coverage());
        }
    }
    let worst =
        inherited.into_iter().max_by_key(|each| (each.expected - each.present, each.expected));
    Ok(worst.filter(|_| own.is_whole()).unwrap_or(own))
}
