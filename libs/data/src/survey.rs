//! What a table needs so that it loads: for `init --from`, and for the error of a `load` that fails.
//!
//! A survey guesses, so it never loads anything unasked. It proposes lines for the study.

mod cures;
mod naming;
mod numbers;
mod outcomes;
mod part;
mod parts;
mod spellings;
mod yaml;

use itertools::Itertools;
use knobwise_space::FeatureModel;
use knobwise_wording::{Message, refuse, require};

use crate::{Data, Load, Result, Sheet};
use cures::Mended;
use parts::Parts;

pub use naming::is_higher_better;
pub(crate) use naming::{is_marked_unused, marked_as_higher, sounds_set};
pub use yaml::yaml_text;

/// A way to load a table, which has been tried.
pub struct Survey {
    pub load: Load,
    /// The columns of [`Load::ignore`], under the reason for each.
    pub ignored: Vec<(&'static str, Vec<String>)>,
    pub data: Data,
    pub notes: Vec<Message>,
}

impl Survey {
    /// Gives every column a part. Without a `target`, it takes the likeliest. A column with one
    /// of the `reserved` names gets an underscore behind it.
    pub fn of(sheet: Sheet, target: Option<&str>, reserved: &[&str]) -> Result<Self> {
        require!(sheet.rows() > 0, "{}: found no rows of data", sheet.name(); "check that the file was saved whole");
        let taken = sheet.columns.iter().filter(|column| reserved.contains(&column.name.as_str()));
        let rename =
            taken.map(|column| (column.name.clone(), format!("{}_", column.name))).collect_vec();
        let renamed = |name: &str| {
            rename.iter().find(|it| it.0 == name).map_or(name.into(), |it| it.1.clone())
        };
        let given = Load { target: target.map(renamed), rename, ..Load::default() };
        let tidied = spellings::Tidied::of(&given, &sheet)?;
        let parts = Parts::of(&given, &tidied.sheet)?;
        if parts.options.is_empty() {
            refuse!(
                "{}: no column looks like a setting; the columns are {}",
                sheet.name(), knobwise_wording::listed(sheet.columns.iter().map(|it| &it.name));
                "write the step `load` yourself, with `options` and `target`"
            );
        }
        let mut load = Load {
            filter: outcomes::filter(&tidied.sheet, &parts),
            target: Some(parts.target),
            properties: parts.properties,
            options: Some(parts.options),
            context: parts.context,
            ignore: parts.ignored.iter().flat_map(|(_, names)| names).cloned().collect(),
            ..given
        };
        tidied.add_to(&mut load);
        let sheets = [sheet];
        let Mended { load, outcome, .. } = Mended::of(load, None, &sheets);
        let (data, notes) = outcome?;
        Ok(Self { load, ignored: parts.ignored, data, notes })
    }
}

impl Load {
    /// For the `error` that [`Self::run`] gave: all problems of the files, and the lines that settle them.
    pub fn diagnose(
        &self,
        error: Message,
        model: Option<&FeatureModel>,
        sheets: &[Sheet],
    ) -> Message {
        let (mut load, mut problems) = (self.clone(), Vec::new());
        if let [sheet] = sheets
            && let Ok(tidied) = spellings::Tidied::of(self, sheet)
        {
            if model.is_none()
                && let Ok(parts) = Parts::of(self, &tidied.sheet)
            {
                problems.extend(parts.add_to(&mut load, &tidied.sheet));
            }
            problems.extend(tidied.add_to(&mut load));
        }
        let Mended { load, problems: of_rows, outcome } = Mended::of(load, model, sheets);
        problems.extend(of_rows);
        let is_settled = outcome.is_ok();
        match outcome {
            // Nothing that a survey knows of has helped.
            Err(last) if last == error && problems.is_empty() => return error,
            Err(last) => problems.push(last),
            Ok(_) if problems.is_empty() => problems.push(error.clone()),
            Ok(_) => {}
        }
        let mut fact = match &problems[..] {
            [only] => only.to_string(),
            all => {
                let numbered =
                    (1..).zip(all).map(|(number, problem)| format!("\n  {number}. {problem}"));
                format!("found {} problems{}", all.len(), { numbered }.join(""))
            }
        };
        let lines = load.lines_beyond(self);
        if !lines.is_empty() {
            fact += match is_settled {
                true => {
                    "\n  With these lines in the step, it loads. They are guesses, so read them first:"
                }
                false => {
                    "\n  These lines in the step settle all but the last. They are guesses, so read them first:"
                }
            };
            fact.extend(lines.iter().map(|line| format!("\n    {line}")));
        }
        Message { fact, advice: None, parameter: error.parameter }
    }
}
