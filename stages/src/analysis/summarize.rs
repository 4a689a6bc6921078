//! `summarize`: descriptive statistics by group, in a long or a wide table.

mod best;
mod grid;
mod statistic;

use itertools::Itertools;
use knobwise_engine::section::Section;
use knobwise_engine::{Cell, Declaration, Message, Method, Output, Registry, Type, parameters};
use knobwise_wording::{message, refuse, require};

use self::best::Best;
use self::grid::Grid;
use self::statistic::Statistic;
use crate::analysis::rank::{better_param, direction};
use crate::analysis::results::metrics::Better;
use crate::analysis::results::{
    self, Columns, Design, Filter, Findings, Look, STATISTICS, Selection,
};
use crate::shared_parameters::{repeated, share};

static SECTION: Section = Section::new(30, Findings::tables).titled("Summary");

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
        best: Columns = Columns::accepted()
            .about("Columns of `across` or `by` whose values compete. The significantly best get bold means and medians."),
        better: Option<Better> = better_param(),
        alpha: f64 = share().about("The level of the tests for `best`.").default(0.05),
        filter: Filter = Filter::declared(),
        look: Look = Look::declared(),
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
        let Summary { metric, by, statistics, across, total, best, .. } = summary;
        if let Some(total) = total.as_ref().filter(|total| !by.contains(total)) {
            refuse!("total" => "`{total}` is not among `by`"; "add it there");
        }
        require!(!statistics.is_empty(), "statistics" => "the list is empty"; "name at least one statistic");
        for (parameter, names) in [
            ("by", by.to_vec()),
            ("across", [&by[..], across].concat()),
            ("metric", metric.to_vec()),
            ("best", best.to_vec()),
            ("statistics", statistics.iter().map(|each| each.word().to_owned()).collect()),
        ] {
            if let Some(name) = repeated(&names) {
                return Err(message!("`{name}` is named twice"; "name it once").about(parameter));
            }
        }
        if best.is_empty() {
            return Ok(());
        }
        if let Some(stray) = best.iter().find(|name| !by.contains(name) && !across.contains(name)) {
            refuse!("best" => "`{stray}` is among neither `across` nor `by`"; "add it to one");
        }
        require!(
            !metric.is_empty() && statistics.iter().any(|statistic| statistic.is_central()),
            "best" => "the table has no mean or median to make bold";
            "name a `metric`, and `mean`, `mean-sd` or `median` in `statistics`"
        );
        metric.iter().try_for_each(|metric| direction(metric, summary.better).map(drop))
    }

    fn run(&self, cell: &Cell, mut summary: Summary) -> anyhow::Result<Output> {
        if summary.metric.is_empty() {
            summary.statistics = vec![Statistic::Rows];
        }
        let Summary { metric: metrics, by, across, filter, .. } = &summary;
        let treatments = &[&by[..], across].concat();
        let named = [("by", &by[..]), ("across", across), ("metric", metrics)];
        let design = Design { blocks: &[], treatments, metrics };
        let results = Selection::traced(cell, filter, design, &named, false)?;
        let independence = results.independence(design)?;
        let contested = metrics.iter().filter(|_| !summary.best.is_empty());
        let best = contested.map(|metric| Best::find(cell, &summary, metric));
        let best = best.collect::<anyhow::Result<Vec<_>>>()?;
        let grid = Grid::new(&summary, design, &results, &independence, &best)?;

        let mut notes = results.notes.clone();
        for metric in metrics.iter() {
            notes.extend(results.note_on_gaps(metric)?);
        }
        notes.extend(results.note_on_joined(&independence.originals, "count once")?);
        if summary.has_interval() && independence.firsts != independence.originals {
            notes
                .extend(results.note_on_joined(&independence.firsts, "count once in an interval")?);
        }
        if best.iter().any(|best| best.has_lost_cases) {
            notes.push(message!(
                "best" => "competing entries rest on the cases that all of them have";
                "to describe all rows, leave out `best`"
            ));
        }
        for note in best.into_iter().flat_map(|best| best.notes) {
            if !notes.contains(&note) {
                notes
                    .push(Message { fact: format!("for the bold entries, {}", note.fact), ..note });
            }
        }
        let notes = notes.into_iter().unique_by(|note| note.fact.clone()).collect();
        let Grid { keys, columns, layouts, names, ends_in_total } = grid;
        let findings =
            Findings::new(&keys, columns, results.completeness, summary.caption(), names)?;
        let findings =
            findings.with_layouts(layouts, ends_in_total).with_look(&summary.look, by.len());
        Ok(findings.into_output(notes))
    }
}

impl Summary {
    fn has_interval(&self) -> bool {
        self.statistics.contains(&Statistic::Interval)
    }

    /// Whether there is one column for each metric and value of `across`.
    fn is_plain(&self) -> bool {
        matches!(self.statistics[..], [only] if only.is_one_column())
    }

    /// It says what the columns' names leave out.
    fn caption(&self) -> String {
        let names = self.look.naming.names();
        let shown = |columns: &[String]| columns.iter().map(|it| names.column(it, &[])).join(", ");
        let subject = shown(&self.metric);
        let mut caption = match self.statistics[..] {
            _ if self.metric.is_empty() => "Numbers of rows.".to_owned(),
            [Statistic::MeanSd] => format!("Mean ± standard deviation of {subject}."),
            [only] if self.is_plain() => format!("The {} of {subject}.", only.word()),
            _ => format!("Summary of {subject}."),
        };
        if self.statistics.iter().any(|it| matches!(it, Statistic::Shares | Statistic::Progression))
        {
            caption += " Shares in percent.";
        }
        if self.has_interval() {
            let level = results::level(self.confidence);
            caption += &format!(" Low and high bound the mean at level {level}.");
        }
        if !self.best.is_empty() {
            caption += &format!(
                " Bold: the significantly best {} (Scott-Knott groups of the means for unequal variances, level {}).",
                shown(&self.best),
                results::level(self.alpha)
            );
        }
        caption
    }
}
