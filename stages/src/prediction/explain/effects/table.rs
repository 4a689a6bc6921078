//! Effects as rows, and as sentences.

use anyhow::Result;
use itertools::Itertools;
use knobwise_effects::{Class, Effect, Effects, Estimate, Finding};
use knobwise_frame::{Column, Frame, Scalar};
use knobwise_space::{ConfigOption, Space};

const UNDETECTED: &str = "no detectable effect";
const UNKNOWN: &str = "unknown";
const CONSTANT: &str = "never varied";
const VARIES: &str = "varies";

pub(super) struct Table<'a> {
    pub space: &'a Space,
    pub unit: &'a str,
}

fn estimated(finding: &Finding) -> Option<&Effect> {
    if let Finding::Estimated(effect) = finding { Some(effect) } else { None }
}

/// What the rows are sorted by. It is negative for an option that is not seen to act, although
/// the rows could show it.
pub(super) fn strength(finding: &Finding) -> f64 {
    match finding {
        Finding::Estimated(effect) if effect.is_detected => effect.size,
        Finding::Estimated(effect) if effect.depends_on.is_empty() => -1.0,
        Finding::Estimated(_) | Finding::Unknown => 0.0,
        Finding::Constant => -2.0,
    }
}

fn direction(estimate: Estimate) -> &'static str {
    match estimate {
        _ if estimate.low > 0.0 => "higher",
        _ if estimate.high < 0.0 => "lower",
        _ => UNDETECTED,
    }
}

fn verdict(finding: &Finding) -> &'static str {
    match finding {
        Finding::Estimated(effect) if !effect.is_detected && !effect.depends_on.is_empty() => {
            VARIES
        }
        Finding::Estimated(effect) => direction(effect.estimate),
        Finding::Unknown => UNKNOWN,
        Finding::Constant => CONSTANT,
    }
}

fn class_text(option: &ConfigOption, Class { first, last }: Class) -> String {
    match option.is_switch() {
        true => if option.is_on(first) { "on" } else { "off" }.into(),
        false => [first, last].into_iter().dedup().map(|level| option.text(level)).join(" to "),
    }
}

fn estimate_columns(estimates: &[Option<Estimate>], unit: &str) -> [Column; 4] {
    let column = |name, part: fn(Estimate) -> f64| {
        Column::new(name, estimates.iter().map(|it| it.map(part)))
    };
    [
        column("change", |it| it.change),
        column("low", |it| it.low),
        column("high", |it| it.high),
        texts("unit", estimates.iter().map(|it| it.map(|_| unit.into()))),
    ]
}

fn texts(name: &str, texts: impl Iterator<Item = Option<String>>) -> Column {
    let texts = texts.map(|text| text.filter(|text| !text.is_empty()));
    Column::new(name, texts.map(|text| text.map_or(Scalar::Null, |text| Scalar::text(&text))))
}

impl Table<'_> {
    fn names(&self, variables: &[usize]) -> String {
        variables.iter().map(|&variable| &self.space.options()[variable].name).join(", ")
    }

    fn described(
        &self,
        name: &str,
        rows: &[&(usize, Finding)],
        text: impl Fn(&ConfigOption, &Effect) -> String,
    ) -> Column {
        let of_row = |(option, finding): &&(usize, Finding)| {
            Some(text(&self.space.options()[*option], estimated(finding)?))
        };
        texts(name, rows.iter().map(of_row))
    }

    fn compared(&self, rows: &[&(usize, Finding)]) -> [Column; 2] {
        [
            self.described("before", rows, |option, effect| class_text(option, effect.before)),
            self.described("after", rows, |option, effect| class_text(option, effect.after)),
        ]
    }

    fn options(&self, rows: &[&(usize, Finding)]) -> Column {
        Column::new("option", rows.iter().map(|row| &*self.space.options()[row.0].name))
    }

    /// `sign` is 1 if higher values are better, and -1 if lower ones are.
    pub fn by_option(&self, findings: &[(usize, Finding)], sign: Option<f64>) -> Vec<Column> {
        let rows = findings.iter().collect_vec();
        let best = |option: &ConfigOption, effect: &Effect| {
            // Several alternatives can each beat the rest, but only one can be chosen.
            let is_advisable = effect.is_detected && effect.tied_to.is_empty();
            let Some(sign) = sign.filter(|_| is_advisable) else { return String::new() };
            let classes = if sign > 0.0 { &effect.highest } else { &effect.lowest };
            classes.iter().map(|&class| class_text(option, class)).join(", ")
        };
        let estimates = rows.iter().map(|row| Some(estimated(&row.1)?.estimate)).collect_vec();
        let mut columns = vec![
            self.options(&rows),
            Column::new("effect", rows.iter().map(|row| verdict(&row.1))),
        ];
        columns.extend(self.compared(&rows));
        columns.extend(estimate_columns(&estimates, self.unit));
        columns.extend([
            self.described("best", &rows, best),
            self.described("depends_on", &rows, |_, effect| self.names(&effect.depends_on)),
            self.described("tied_to", &rows, |_, effect| self.names(&effect.tied_to)),
        ]);
        columns
    }

    /// The change that all rows show best, in each context. The strongest option comes first.
    pub fn by_context(
        &self,
        findings: &[(usize, Finding)],
        contexts: impl Iterator<Item = (String, Effects)>,
    ) -> Result<Frame> {
        let mut all = Vec::new();
        for (context, effects) in contexts {
            for row @ (option, finding) in findings {
                let Some(effect) = estimated(finding) else { continue };
                all.push((
                    row,
                    context.clone(),
                    effects.between(*option, effect.before, effect.after),
                ));
            }
        }
        all.sort_by(|(left, ..), (right, ..)| {
            strength(&right.1).total_cmp(&strength(&left.1)).then(left.0.cmp(&right.0))
        });
        let (rows, contexts, estimates): (Vec<_>, Vec<_>, Vec<_>) = all.into_iter().multiunzip();
        let mut columns =
            vec![self.options(&rows), Column::new("context", contexts.iter().map(String::as_str))];
        columns.extend(self.compared(&rows));
        columns.extend(estimate_columns(&estimates, self.unit));
        Ok(Frame::new(columns)?)
    }
}
