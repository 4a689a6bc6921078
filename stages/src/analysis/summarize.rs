//! `summarize`: descriptive statistics by group, in a long or a wide table.

mod statistic;

use anyhow::ensure;
use itertools::Itertools;
use knobwise_engine::{
    Arguments, Cell, Declaration, Message, Method, Output, Param, Registry, Type,
};
use knobwise_frame::{Column, Frame, Scalar, Values};

use self::statistic::{STATISTIC_NAMES, Statistic};
use crate::analysis::results::{self, Design, Findings, Names, Results, STATISTICS, listed, strs};
use crate::params::{repeated, share};

const MOST_COLUMNS: usize = 1000;

pub fn register(registry: &mut Registry) {
    registry.add(Summarize);
}

struct Summarize;

impl Method for Summarize {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let columns = || Type::list(Type::Column);
        results::tracing(Declaration::new("summarize", "Describes columns of results by group."))
            .version(results::VERSION)
            .quick()
            .output(&STATISTICS)
            .params([
                Param::new(
                    "metric",
                    columns(),
                    "The columns to describe. Without any, rows are counted.",
                ),
                Param::new(
                    "by",
                    columns(),
                    "The table has a row for each combination of these columns.",
                ),
                Param::new(
                    "statistics",
                    Type::list(Type::Choice(STATISTIC_NAMES)),
                    "What to compute for each metric.",
                )
                .default(["count", "mean", "sd", "min", "median", "max"]),
                Param::new("confidence", share(), "The level of `interval`.").default(0.95),
                Param::new(
                    "across",
                    columns(),
                    "Each combination of these gets columns of its own: a wide table.",
                ),
                Param::new(
                    "total",
                    Type::Column,
                    "One of `by`, whose values are also pooled in a row `all`.",
                ),
            ])
            .params(results::params())
            .more_columns(
                "the `by` columns, then one for each statistic, metric and value of `across`",
            )
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        let (by, across) = (listed(params, "by"), listed(params, "across"));
        if let Some(total) =
            params.get::<Option<String>>("total").filter(|total| !by.contains(total))
        {
            return Err(
                Message::new(format!("`{total}` is not among `by`; add it there")).about("total")
            );
        }
        if listed(params, "statistics").is_empty() {
            return Err(
                Message::new("the list is empty; name at least one statistic").about("statistics")
            );
        }
        let lists = [("by", by.clone()), ("across", [by, across].concat())];
        for (param, names) in lists
            .into_iter()
            .chain(["metric", "statistics"].map(|param| (param, listed(params, param))))
        {
            if let Some(name) = repeated(&names) {
                return Err(
                    Message::new(format!("`{name}` is named twice; name it once")).about(param)
                );
            }
        }
        Ok(())
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let params = cell.params;
        let (by, across, metrics) =
            (listed(params, "by"), listed(params, "across"), listed(params, "metric"));
        let treatments = &[by.as_slice(), &across].concat();
        let design = Design { blocks: &[], treatments, metrics: &metrics };
        let results = Results::traced(cell, design, false)?;
        let observations = results.observations(design)?;
        let statistics: Vec<Statistic> =
            if metrics.is_empty() { vec![Statistic::Rows] } else { params.get("statistics") };
        let (keys, groups) = rows_of_table(&results.frame, &by, params.get("total"))?;
        let parts = Names::default().levels(&results.frame, &across)?;
        let too_wide = format!(
            "the table would have over {MOST_COLUMNS} columns; move a column from `across` to `by`"
        );
        ensure!(parts.names.len() <= MOST_COLUMNS, too_wide);

        let is_plain = statistics.len() == 1 && statistics[0].is_one_column();
        let numbers =
            metrics.iter().map(|metric| results.numbers(metric)).collect::<Result<Vec<_>, _>>()?;
        let has_interval = statistics.contains(&Statistic::Interval);
        let means = |numbers: &Vec<_>| has_interval.then(|| observations.means(numbers));
        let means = numbers.iter().map(means).collect_vec();
        let (mut columns, mut names) = (Vec::new(), Names::of(params));
        for (part, part_name) in parts.names.iter().enumerate() {
            let is_in_part = |row: &&u32| {
                parts.codes[**row as usize] == part
                    && results.is_present[**row as usize]
                    && observations.is_original(**row)
            };
            let groups: Vec<Vec<u32>> = groups
                .iter()
                .map(|rows| {
                    results.without_copies(&rows.iter().filter(is_in_part).copied().collect_vec())
                })
                .collect();
            // A column is named by what varies between the columns.
            let mut add = |metric: Option<&str>, name: &str, values: Values| {
                let part = (!across.is_empty()).then_some(part_name.as_str());
                let mut words: Vec<&str> =
                    part.into_iter().chain(metric.filter(|_| metrics.len() > 1)).collect();
                words.extend((words.is_empty() || !is_plain).then_some(name));
                let name = words.join("_");
                if words.len() > 1 {
                    let shown = words.iter().map(|word| names.column(word, &[])).join(" ");
                    names = std::mem::take(&mut names).with(&name, shown);
                }
                columns.push(Column { name, values });
            };
            if statistics.contains(&Statistic::Rows) {
                add(None, "rows", groups.iter().map(Vec::len).collect());
            }
            let samples = |numbers: &[Option<f64>]| {
                groups.iter().map(|rows| results::sample(numbers, rows)).collect_vec()
            };
            for ((metric, numbers), means) in metrics.iter().zip(&numbers).zip(&means) {
                let (described, independent) = (samples(numbers), means.as_deref().map(samples));
                for statistic in &statistics {
                    let samples =
                        independent.as_ref().filter(|_| *statistic == Statistic::Interval);
                    let samples = samples.unwrap_or(&described);
                    for Column { name, values } in
                        statistic.columns(metric, numbers, samples, params.get("confidence"))?
                    {
                        add(Some(metric), &name, values);
                    }
                }
            }
            ensure!(columns.len() <= MOST_COLUMNS, too_wide);
        }

        let mut notes = metrics
            .iter()
            .map(|metric| results.note_on_gaps(metric))
            .collect::<Result<Vec<_>, _>>()?;
        notes.push(results.note_on_joined(&observations.originals, "count once")?);
        if has_interval && observations.firsts != observations.originals {
            notes.push(results.note_on_joined(&observations.firsts, "count once in an interval")?);
        }
        // The caption says what the columns' names leave out.
        let subject =
            metrics.iter().map(|metric| names.column(metric, &[])).collect::<Vec<_>>().join(", ");
        let mut caption = match &listed(params, "statistics")[..] {
            _ if metrics.is_empty() => "Numbers of rows.".to_owned(),
            [only] if only == "mean-sd" => format!("Mean ± standard deviation of {subject}."),
            [only] if is_plain => format!("The {only} of {subject}."),
            _ => format!("Summary of {subject}."),
        };
        if statistics
            .iter()
            .any(|statistic| matches!(statistic, Statistic::Shares | Statistic::Progression))
        {
            caption += " Shares in percent.";
        }
        if has_interval {
            caption +=
                &format!(" Low and high bound the mean at level {}.", params.value("confidence"));
        }
        let findings = Findings::new(&keys, columns, results.coverage, caption, names)?;
        Ok(Output::new(findings).with_notes(results.notes).with_notes(notes.into_iter().flatten()))
    }
}

/// The `by` columns of the result, and the input's rows behind each of its rows. A pooled row
/// follows the last of the rows that it pools.
fn rows_of_table(
    frame: &Frame,
    by: &[String],
    total: Option<String>,
) -> anyhow::Result<(Frame, Vec<Vec<u32>>)> {
    let mut groups: Vec<(Vec<u32>, bool)> =
        frame.groups(&strs(by))?.into_iter().map(|rows| (rows, false)).collect();
    if let Some(total) = &total {
        let others: Vec<&str> = strs(by).into_iter().filter(|name| name != total).collect();
        let mut pool_of_row = vec![0; frame.rows()];
        for (pool, rows) in frame.groups(&others)?.into_iter().enumerate() {
            rows.iter().for_each(|&row| pool_of_row[row as usize] = pool);
            groups.push((rows, true));
        }
        groups.sort_by_key(|(rows, is_pooled)| (pool_of_row[rows[0] as usize], *is_pooled));
    }
    let key = |name: &String| {
        let values = frame.values(name)?;
        let entry = |(rows, is_pooled): &(Vec<u32>, bool)| match *is_pooled
            && total.as_ref() == Some(name)
        {
            true => Scalar::text("all"),
            false => values.get(rows[0] as usize),
        };
        Ok(Column::new(name, groups.iter().map(entry)))
    };
    let keys = Frame::with_rows(groups.len(), by.iter().map(key).collect::<anyhow::Result<_>>()?)?;
    Ok((keys, groups.into_iter().map(|(rows, _)| rows).collect()))
}
