//! The columns that every hypothesis test has. All tests of one table are one family.

use knobwise_engine::{Declaration, choice, parameters};
use knobwise_frame::Column;
use knobwise_statistics::{Correction, Test, Undefined};

use crate::analysis::results::level;
use crate::shared_parameters::share;

pub type Outcome = Result<Test, Undefined>;

choice! {
    enum Adjustment {
        Holm = "holm",
        Bonferroni = "bonferroni",
        BenjaminiHochberg = "benjamini-hochberg",
        None = "none",
    }
}

parameters! {
    pub struct Verdicts {
        correction: Adjustment = Adjustment::TYPE.about("Adjusts for all the tests in the table.").default("holm"),
        alpha: f64 = share().about("An adjusted p-value up to this is significant.").default(0.05),
    }
}

pub fn declare(declaration: Declaration) -> Declaration {
    declaration.columns(&["statistic", "p", "p_adjusted", "significant", "note"])
}

impl Verdicts {
    /// How the p-values are adjusted, and that in words.
    fn correction(&self) -> (Correction, &'static str) {
        match self.correction {
            Adjustment::Holm => (Correction::Holm, "Holm's correction"),
            Adjustment::Bonferroni => (Correction::Bonferroni, "Bonferroni's correction"),
            Adjustment::BenjaminiHochberg => {
                (Correction::BenjaminiHochberg, "Benjamini-Hochberg correction")
            }
            Adjustment::None => (Correction::None, "no correction"),
        }
    }

    pub fn caption(&self, test: &str, metric: &str) -> String {
        format!("{test} of {metric}; {}, level {}.", self.correction().1, level(self.alpha))
    }

    /// `between` stands before the last column, which says why a test has no result.
    pub fn columns(&self, outcomes: &[Outcome], between: Vec<Column>) -> Vec<Column> {
        let tests = || outcomes.iter().map(|outcome| outcome.ok());
        let family: Vec<f64> = tests().flatten().map(|test| test.p).collect();
        let mut adjusted = self.correction().0.adjust(&family).into_iter();
        let adjusted: Vec<Option<f64>> =
            tests().map(|test| test.and_then(|_| adjusted.next())).collect();
        let mut columns = vec![
            Column::new("statistic", tests().map(|test| Some(test?.statistic))),
            Column::new("p", tests().map(|test| Some(test?.p))),
            Column::new("p_adjusted", adjusted.iter().copied()),
            Column::new("significant", adjusted.iter().map(|p| Some((*p)? <= self.alpha))),
        ];
        columns.extend(between);
        columns.push(Column::new(
            "note",
            outcomes.iter().map(|outcome| Some(outcome.err()?.to_string())),
        ));
        columns
    }
}
