//! `summarize`: descriptive statistics by group, in a long or a wide table.

mod statistic;

use itertools::Itertools;
use knobwise_engine::section::Section;
use knobwise_engine::{Cell, Declaration, Message, Method, Output, Registry, Type, parameters};
use knobwise_frame::{Column, Frame, Scalar, Values};
use knobwise_wording::{message, refuse, require};

use self::statistic::Statistic;
use crate::analysis::results::{
    self, Columns, Design, Filter, Findings, Names, STATISTICS, Selection, strs,
};
use crate::shared_parameters::{repeated, share};

const MOST_COLUMNS: usize = 1000;

static SECTION: Section = Section::new(30, Findings::tables);

pub fn register(registry: &mut Registry) {
    registry.add(Summarize);
}

struct Summarize;

parameters! {
    struct Summary {
        metric: Columns = Columns::accepted().about("The columns to describe. Without any, rows are counted."),
        by: Columns = Columns::accepted().about("The table has a row for each combination of these columns."),
        statistics: Vec<Statistic> = Type::list(Statistic::TYPE)
            .about("What to compute for each metric.")
            .default(["count", "mean", "sd", "min", "median", "max"]),
        confidence: f64 = share().about("The level of `interval`.").default(0.95),
        across: Columns = Columns::accepted()
            .about("Each combination of these gets columns of its own: a wide table."),
        total: Option<String> = Type::Column.about("One of `by`, whose values are also pooled in a row `all`."),
        filter: Filter = Filter::declared(),
        names: Option<Names> = Names::param(),
    }
}

impl Method for Summarize {
    type Parameters = Summary;

    fn declaration(&self) -> Declaration {
        results::tracing(Declaration::new("summarize", "Describes columns of results by group."))
            .version(results::VERSION)
            .quick()
            .output(&STATISTICS)
            .reported(&SECTION)
            .more_columns(
                "the `by` columns, then one for each statistic, metric and value of `across`",
            )
    }

    fn check(&self, summary: &Summary) -> Result<(), Message> {
        let Summary { metric, by, statistics, across, total, .. } = summary;
        if let Some(total) = total.as_ref().filter(|total| !by.contains(total)) {
            refuse!("total" => "`{total}` is not among `by`"; "add it there");
        }
        require!(!statistics.is_empty(), "statistics" => "the list is empty"; "name at least one statistic");
        for (parameter, names) in [
            ("by", by.to_vec()),
            ("across", [&by[..], across].concat()),
            ("metric", metric.to_vec()),
            ("statistics", statistics.iter().map(|each| each.word().to_owned()).collect()),
        ] {
            if let Some(name) = repeated(&names) {
                return Err(message!("`{name}` is named twice"; "name it once").about(parameter));
            }
        }
        Ok(())
    }

    fn run(&self, cell: &Cell, summary: Summary) -> anyhow::Result<Output> {
        let Summary { metric: metrics, by, statistics, confidence, across, total, filter, names } =
            summary;
        let treatments = &[&by[..], &across].concat();
        let named = [("by", &by[..]), ("across", &across), ("metric", &metrics)];
        let design = Design { blocks: &[], treatments, metrics: &metrics };
        let results = Selection::traced(cell, &filter, design, &named, false)?;
        let independence = results.independence(design)?;
        let statistics = if metrics.is_empty() { vec![Statistic::Rows] } else { statistics };
        let (keys, groups) = rows_of_table(&results.frame, &by, total)?;
        let parts = Names::default().levels(&results.frame, &across)?;
        check_width(parts.names.len())?;

        let is_plain = statistics.len() == 1 && statistics[0].is_one_column();
        let numbers =
            metrics.iter().map(|metric| results.numbers(metric)).collect::<Result<Vec<_>, _>>()?;
        let has_interval = statistics.contains(&Statistic::Interval);
        let means = |numbers: &Vec<_>| has_interval.then(|| independence.means(numbers));
        let means = numbers.iter().map(means).collect_vec();
        let (mut columns, mut names) = (Vec::new(), names.unwrap_or_default());
        for (part, part_name) in parts.names.iter().enumerate() {
            let is_in_part = |row: &&u32| {
                parts.codes[**row as usize] == part
                    && results.is_present[**row as usize]
                    && independence.is_original(**row)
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
            let sets = |numbers: &[Option<f64>]| {
                groups.iter().map(|rows| results::observed(numbers, rows)).collect_vec()
            };
            for ((metric, numbers), means) in metrics.iter().zip(&numbers).zip(&means) {
                let (described, independent) = (sets(numbers), means.as_deref().map(sets));
                for statistic in &statistics {
                    let sets = independent.as_ref().filter(|_| *statistic == Statistic::Interval);
                    let sets = sets.unwrap_or(&described);
                    for Column { name, values } in
                        statistic.columns(metric, numbers, sets, confidence)?
                    {
                        add(Some(metric), &name, values);
                    }
                }
            }
            check_width(columns.len())?;
        }

        let mut notes = metrics
            .iter()
            .map(|metric| results.note_on_gaps(metric))
            .collect::<Result<Vec<_>, _>>()?;
        notes.push(results.note_on_joined(&independence.originals, "count once")?);
        if has_interval && independence.firsts != independence.originals {
            notes.push(results.note_on_joined(&independence.firsts, "count once in an interval")?);
        }
        // The caption says what the columns' names leave out.
        let subject =
            metrics.iter().map(|metric| names.column(metric, &[])).collect::<Vec<_>>().join(", ");
        let mut caption = match statistics[..] {
            _ if metrics.is_empty() => "Numbers of rows.".to_owned(),
            [Statistic::MeanSd] => format!("Mean ± standard deviation of {subject}."),
            [only] if is_plain => format!("The {} of {subject}.", only.word()),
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
                &format!(" Low and high bound the mean at level {}.", results::level(confidence));
        }
        let findings = Findings::new(&keys, columns, results.completeness, caption, names)?;
        Ok(findings
            .into_output(results.notes.into_iter().chain(notes.into_iter().flatten()).collect()))
    }
}

fn check_width(columns: usize) -> Result<(), Message> {
    require!(
        columns <= MOST_COLUMNS,
        "across" => "the table would have over {MOST_COLUMNS} columns";
        "move a column from `across` to `by`"
    );
    Ok(())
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
