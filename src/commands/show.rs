use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use knobwise_cache::Access;
use knobwise_engine::Recipe;
use knobwise_runner::Filter;

use crate::arguments::Shared;
use crate::{Status, print, summary};

#[derive(clap::Args)]
pub struct Show {
    study: PathBuf,
    step: String,
    /// Only the rows that satisfy this, such as 'data.system == "x264" and mape < 5'
    #[arg(long = "where", allow_hyphen_values = true, value_name = "EXPRESSION")]
    condition: Option<String>,
    /// List each single run, in place of the averages of its configuration
    #[arg(long)]
    runs: bool,
    /// [default: table]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
    Parquet,
}

impl Show {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let format = self.format.unwrap_or(if shared.json { Format::Json } else { Format::Table });
        ensure!(
            format != Format::Parquet || !std::io::stdout().is_terminal(),
            "Parquet is binary; redirect it to a file"
        );
        let project = shared.open(&self.study)?;
        let step = &project.graph.steps()[project.step(&self.step)?];
        let filter = Filter::new(step, self.condition.as_deref())?;
        let cache = project.cache(Access::Inspect)?;
        summary::note_other_overrides(&project, &cache);
        let evaluation = project.as_last_run(&cache, &filter.cells);
        let table = match self.runs {
            true => evaluation.runs_table(&filter.cells),
            false => evaluation.table(&filter.cells),
        };
        let is_damaged = print::damage(&cache);
        let unknown =
            filter.cells.iter().filter(|&&cell| evaluation.outcome(cell).is_none()).count();
        if cache.losses() > 0 || (is_damaged && unknown > 0) {
            let cure = match step.recipes.iter().any(Recipe::measures) {
                true => {
                    "restore the cache from a backup, or run the study to measure anew what is missing"
                }
                false => "run the study to recompute it",
            };
            print::message(format_args!("error: a result of `{}` is lost; {cure}", step.name));
            return Ok(Status::Faults);
        }
        if unknown > 0 && unknown == filter.cells.len() {
            bail!(
                "`{}` has no cached result for the study as it is now; run the study first",
                step.name
            );
        }
        let (table, note) = filter.apply(table?)?;
        match format {
            Format::Table => print::table(&table)?,
            Format::Csv => print::bytes(&table.to_csv())?,
            Format::Json => print::json(&table.to_json())?,
            Format::Parquet => print::bytes(&table.to_parquet()?)?,
        }
        note.inspect(|note| print::message(format_args!("note: {note}")));
        print::notes(&project, &knobwise_runner::notes(&evaluation, filter.cells.iter().copied()));
        let coverage = evaluation.coverage(filter.cells.iter().copied());
        if coverage.is_whole() {
            return Ok(Status::Success);
        }
        print::message(format_args!(
            "warning: only {}/{} cells have a result",
            coverage.present, coverage.expected
        ));
        Ok(Status::Faults)
    }
}
