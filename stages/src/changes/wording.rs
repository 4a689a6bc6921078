//! Changes and rules in words.

use itertools::Itertools;
use knobwise_changes::{Condition, Estimate, Factor, Finding, Levels};
use knobwise_data::Data;
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_frame::defuse_formula;
use knobwise_space::ConfigOption;
use knobwise_wording::change_with_interval;

/// Such as `+30% (27 to 33)`.
pub(super) fn change(Estimate { change, low, high }: Estimate) -> String {
    // Values that repeat exactly have an interval as narrow as rounding error.
    change_with_interval([change, low, high].map(|it| if it.abs() < 1e-5 { 0.0 } else { it }), "%")
}

/// Some options of one row, such as `cache=1 level=3`.
pub(super) fn settings(data: &Data, row: u32, options: &[u32]) -> String {
    let setting = |&at: &u32| {
        let (option, level) =
            (&data.space().options()[at as usize], data.rows().row(row as usize)[at as usize]);
        (Some(level) != option.inactive_level())
            .then(|| format!("{}={}", option.name, option.text(level)))
    };
    options.iter().filter_map(setting).join(" ")
}

/// The options that the factors of some rules stand for.
pub(super) struct Vocabulary<'a> {
    pub options: Vec<&'a ConfigOption>,
    pub factors: &'a [Factor],
}

impl Vocabulary<'_> {
    /// An expression over the table of `per: configuration`.
    pub fn rule(&self, finding: &Finding) -> String {
        let tests = |rule: &[Condition]| rule.iter().map(|it| self.test(it)).collect_vec();
        let exception = |rule: &Vec<Condition>| match &rule[..] {
            [only] if let Some(opposite) = self.opposite(only) => self.test(&opposite),
            several => !Expr::all(tests(several)),
        };
        let exceptions = finding.exceptions.iter().map(exception);
        match Expr::all(tests(&finding.conditions).into_iter().chain(exceptions)).to_string() {
            // A CSV file would put an apostrophe before a leading minus.
            text if defuse_formula(&text) != text => format!("({text})"),
            text => text,
        }
    }

    fn opposite(&self, Condition { factor, levels }: &Condition) -> Option<Condition> {
        let last = self.factors[*factor].levels.len() as u32 - 1;
        let levels = match *levels {
            Levels::Between(0, high) => Levels::Between(high + 1, last),
            Levels::Between(low, high) if high == last => Levels::Between(0, low - 1),
            Levels::Between(..) => return None,
            Levels::Among(_) => {
                Levels::Among((0..=last).filter(|&it| !levels.contains(it)).collect())
            }
        };
        Some(Condition { factor: *factor, levels })
    }

    /// An inactive option has the first level. It is empty in the table, where only a negation holds for it.
    fn test(&self, condition: &Condition) -> Expr {
        use Comparison::{Equal, Greater, GreaterOrEqual, LessOrEqual, NotEqual};
        let (option, levels) =
            (self.options[condition.factor], &self.factors[condition.factor].levels);
        let (last, has_gap) = (levels.len() as u32 - 1, Some(levels[0]) == option.inactive_level());
        let value = |code: u32| match option.value(levels[code as usize]) {
            Value::Number(number) => Expr::Number(number),
            Value::Text(text) => Expr::Text(text.into()),
            Value::Bool(is_on) => Expr::Number(is_on.into()),
            Value::Null => unreachable!("no test names an inactive option's value"),
        };
        let name = || Expr::name(&option.name);
        let compared = |comparison, code| name().compare(comparison, value(code));
        let among =
            |codes: &[u32]| Expr::In(name().into(), codes.iter().copied().map(value).collect());
        match condition.levels {
            Levels::Between(0, 0) if has_gap => !compared(GreaterOrEqual, 1),
            Levels::Between(0, high) if has_gap => !compared(Greater, high),
            Levels::Between(low, high) if low == high => compared(Equal, low),
            Levels::Between(0, high) => compared(LessOrEqual, high),
            Levels::Between(low, high) if high == last => compared(GreaterOrEqual, low),
            Levels::Between(low, high) => Expr::Compare(
                value(low).into(),
                vec![(LessOrEqual, name()), (LessOrEqual, value(high))],
            ),
            Levels::Among(ref codes) => {
                let others = (0..=last).filter(|&it| !condition.levels.contains(it)).collect_vec();
                let is_negated = if has_gap { codes[0] == 0 } else { others.len() < codes.len() };
                match (is_negated, &codes[..], &others[..]) {
                    (false, &[only], _) => compared(Equal, only),
                    (false, codes, _) => among(codes),
                    (true, _, &[only]) => compared(NotEqual, only),
                    (true, _, others) => !among(others),
                }
            }
        }
    }
}
