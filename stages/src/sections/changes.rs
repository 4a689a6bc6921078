//! Gates, the rules that changed, and comparisons.

use anyhow::Result;
use knobwise_engine::section::{Part, Reported, Section};

use crate::analysis::plot::{self, Shown, Style, is_plotted};
use crate::analysis::results::Names;
use crate::changes::Account;
use crate::changes::comparison::Comparison;
use crate::changes::tables::of_pairs;

pub(crate) static VERDICTS: Section = Section::new(1, accounts);
pub(crate) static CHANGED: Section = Section::new(2, accounts);
pub(crate) static COMPARISONS: Section = Section::new(3, comparisons);

fn accounts(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.done(), |cell| {
        let account = step.evaluation.load::<Account>(cell)?;
        let sentences = account.shown_lines().into_iter().map(Part::Sentence);
        Ok(sentences.chain(account.broken_rows().map(Part::Table)).collect())
    })
}

fn comparisons(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.examples(), |cell| {
        let comparison = step.evaluation.load::<Comparison>(cell)?;
        let table = Part::Table(Names::verbatim(&of_pairs(&comparison)?));
        if is_plotted(step) {
            return Ok(vec![table]);
        }
        let (style, completeness) = (Style::default(), step.evaluation.completeness([cell]));
        let shown = Shown::new(vec![(Vec::new(), comparison)], completeness, &style.names)?;
        Ok(vec![table, step.figure(|| plot::changes(&shown, &style))?])
    })
}
