use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use knobwise::{Query, Status};

use crate::print;
use crate::shared::Shared;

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
        let query = Query { condition: self.condition, single_runs: self.runs };
        let study = shared.open(&self.study)?;
        let shown = study.show(&self.step, &query)?;
        if let Some(table) = &shown.table {
            match format {
                Format::Table => {
                    print::statements(&shown.statements, study.about(&self.step))?;
                    shown.statements.first().map_or(Ok(()), |_| print::line(""))?;
                    print::table(table)?
                }
                Format::Csv => print::bytes(&table.to_csv())?,
                Format::Json => print::json(&table.to_json())?,
                Format::Parquet => print::bytes(&table.to_parquet()?)?,
            }
        }
        print::notices(&shown.notices);
        Ok(shown.status())
    }
}
