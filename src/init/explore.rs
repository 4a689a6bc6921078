//! The study that asks of a table which options matter, and what to set.

use anyhow::Result;
use knobwise_stages::data::{Survey, is_higher_better, survey, yaml_text};

/// With fewer configurations, an error on a fifth of them says little.
const FEWEST_TO_TEST: usize = 30;
/// Of the rows that the tested model learns from.
const MOST_TO_LEARN: usize = 5_000;
/// With more, `explain` keeps to its default number of rows, which is quicker.
const MOST_OPTIONS_FOR_ALL_ROWS: usize = 20;
const LONGEST_LINE: usize = 100;

/// What each setting of `load` is for, to a newcomer.
const COMMENTS: [(&str, &str); 10] = [
    ("rename", "A recommendation has columns of these names."),
    ("target", "What was measured, and should get better."),
    ("options", "The settings. Nothing that was measured belongs here."),
    ("context", "Where a row was measured. Settings are compared only within one context."),
    ("properties", "Also measured, it seems. Move a column to `options` if you set it."),
    ("replace", "Other spellings of a value. An empty text means that the value is missing."),
    ("units", "Fields such as `12 ms` are read as numbers in these units."),
    ("where", "Only these rows count, since the others seem to be failed runs."),
    ("drop", "Leaves out rows with a faulty setting (invalid), or without a target (missing)."),
    ("duplicates", "Rows with the same settings are repetitions."),
];

pub(super) struct Exploration {
    pub survey: Survey,
    target: String,
}

impl Exploration {
    pub fn of(name: &str, table: &[u8], target: Option<&str>) -> Result<Self> {
        let survey = survey(name, table, target)?;
        Ok(Self { target: survey.load.target.clone().unwrap_or_default(), survey })
    }

    pub fn columns(&self) -> Vec<(&'static str, Vec<String>)> {
        let load = &self.survey.load;
        let parts = [
            ("target", vec![self.target.clone()]),
            ("options", load.options.clone().unwrap_or_default()),
            ("context", load.context.clone()),
            ("properties", load.properties.clone()),
            ("ignore", load.ignore.clone()),
            ("where", load.filter.iter().map(ToString::to_string).collect()),
        ];
        parts.into_iter().filter(|(_, names)| !names.is_empty()).collect()
    }

    pub fn of_zstd(&self, file: &str) -> String {
        let start = "\
# Run it with `knobwise run study.yaml`. For a table of your own: `knobwise init mine --from FILE.csv`.
# The table holds real measurements of the compressor zstd. The other YAML files here made it.
name: zstd
question: Which options make zstd compress well, in which direction, and what should I set?
";
        [start, &self.data(file), &self.steps()].concat()
    }

    pub fn of_table(&self, file: &str) -> String {
        let question = format!(
            "Which options matter for {}, in which direction, and what should I set?",
            self.target
        );
        let start = format!(
            "# The part of each column is a guess. Check it, then run `knobwise run study.yaml`.\nquestion: {}\n",
            // A question has no variables.
            yaml_text(&question).replace("$$", "$")
        );
        [start, self.data(file), self.steps()].concat()
    }

    fn data(&self, file: &str) -> String {
        let mut text =
            format!("steps:\n  data:\n    stage: load\n    measurements: {}\n", yaml_text(file));
        for (name, value) in self.survey.load.settings() {
            let comment = COMMENTS.iter().find(|it| it.0 == name);
            text.extend(comment.map(|(_, comment)| format!("    # {comment}\n")));
            text += &folded(&format!("    {name}: {value}"));
        }
        text.extend((!self.survey.ignored.is_empty()).then_some("    ignore:\n"));
        for (reason, names) in &self.survey.ignored {
            text.extend(
                names.iter().map(|name| format!("      - {} # {reason}\n", yaml_text(name))),
            );
        }
        text
    }

    fn steps(&self) -> String {
        let (of_effects, of_best) = match is_higher_better(&self.target) {
            Some(is_higher) => {
                let line = format!("    better: {}\n", if is_higher { "higher" } else { "lower" });
                (line.clone(), line)
            }
            None => (
                "    # better: lower\n".to_owned(),
                "    # The target's name does not say which direction is better. Keep the right one.\n    sweep: {better: [lower, higher]}\n".to_owned(),
            ),
        };
        let data = &self.survey.data;
        let is_long =
            data.rows().len() > 2_000 && data.settable().len() <= MOST_OPTIONS_FOR_ALL_ROWS;
        let rows = if is_long { "    rows: 10000\n" } else { "" };
        let mut text = format!(
            "
  effects:
    about: Which options matter, and in which direction?
    stage: explain
    from: data
{of_effects}{rows}
  model: {{stage: learn, from: data, method: random-forest}}
  best:
    about: What should I set?
    stage: recommend
    from: model
{of_best}
  corners:
    about: Do some configurations behave unlike the rest?
    stage: discover
    from: data
    subgroups: 3
"
        );
        let configurations = data
            .rows()
            .project(&data.settable())
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len();
        if configurations >= FEWEST_TO_TEST {
            let size = if configurations > MOST_TO_LEARN * 5 / 4 {
                MOST_TO_LEARN.to_string()
            } else {
                "80%".into()
            };
            let is_positive =
                data.target().is_some_and(|it| it.values.iter().all(|&value| value > 0.0));
            let relative = if is_positive { "" } else { "    relative: false\n" };
            text += &format!(
                "
  drawn: {{stage: sample, from: data, method: random, size: {size}}}
  forest: {{stage: learn, from: drawn, method: random-forest}}
  error:
    about: How much of the target do the options explain?
    stage: score
    from: forest
{relative}"
            );
        }
        text
    }
}

/// Breaks a long line after commas. Inside quotes, YAML reads such a break as the space that it replaces.
fn folded(line: &str) -> String {
    let (mut text, mut start) = (String::new(), 0);
    for piece in line.split_inclusive(", ") {
        let may_break = text.ends_with(", ") && !piece.starts_with(char::is_whitespace);
        if may_break && text.len() - start + piece.len() > LONGEST_LINE {
            text.pop();
            start = text.len();
            text += "\n      ";
        }
        text += piece;
    }
    text + "\n"
}
