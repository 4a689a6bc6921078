//! Rules in the words of the table that `show` prints.

use itertools::Itertools;
use knobwise_discovery::{Category, Condition, Rule};
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_frame::defuse_formula;
use knobwise_space::{Column, Encoding, Entries, Space};

/// A longer list reads worse than the one value that it lacks.
const LONGEST_LIST_FOR_ONE: usize = 4;

/// A stored result's tag tells it, so that the result always shows the same table.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Spelling {
    Bare,
    /// In brackets if it starts with a minus, before which a CSV file would put an apostrophe.
    Inert,
    /// Also with one test for all that it says of a text option.
    Listed,
}

/// Discovery sees a text option as one switch per value, and an inactive option as a number below
/// all others. The table has a column of text, and an empty entry, which no comparison holds for.
pub(super) struct Vocabulary {
    shown: Vec<Column>,
    features: Vec<Column>,
}

impl Vocabulary {
    pub fn new(space: &Space, encoding: &Encoding) -> Self {
        let options = space.all_options();
        Self {
            shown: encoding.columns(space, &options),
            features: encoding.rule_columns(space, &options),
        }
    }

    /// The features of each text option.
    pub fn categories(&self) -> Vec<Category> {
        let category = |column: &Column| {
            let own = self.features.iter().filter(|feature| feature.option == column.option);
            let (values, any): (Vec<_>, Vec<_>) =
                own.partition(|it| matches!(it.entries, Entries::Is(_)));
            Category {
                values: values.iter().map(|feature| feature.name.clone()).collect(),
                any: any.first().map(|feature| feature.name.clone()),
            }
        };
        self.shown
            .iter()
            .filter(|it| matches!(it.entries, Entries::Texts(_)))
            .map(category)
            .collect()
    }

    /// The tests that are joined by `and`.
    pub fn tests(&self, rule: &Rule, spelling: Spelling) -> Vec<String> {
        let test = |condition: &Condition| {
            let (feature, column) = self.columns_of(condition)?;
            match &column.entries {
                Entries::Texts(labels) if spelling == Spelling::Listed => {
                    Some(self.list(rule, column, labels))
                }
                _ => reworded(condition, feature, column),
            }
        };
        let text =
            |it: &Condition| test(it).map_or_else(|| it.to_string(), |test| test.to_string());
        rule.conditions().iter().map(text).unique().collect()
    }

    pub fn text(&self, rule: &Rule, spelling: Spelling) -> String {
        match self.tests(rule, spelling).join(" and ") {
            text if spelling >= Spelling::Inert && defuse_formula(&text) != text => {
                format!("({text})")
            }
            text => text,
        }
    }

    /// The feature that it is about, and that option's first column in the table.
    fn columns_of(&self, condition: &Condition) -> Option<(&Column, &Column)> {
        let feature = self.features.iter().find(|feature| feature.name == condition.feature)?;
        Some((feature, self.shown.iter().find(|column| column.option == feature.option)?))
    }

    /// The test for the values that `rule` leaves to a text option.
    fn list(&self, rule: &Rule, column: &Column, labels: &[String]) -> Expr {
        let admits = |condition: &Condition, level| match self.columns_of(condition) {
            Some((feature, _)) if feature.option == column.option => {
                matches!(feature.value(level), Value::Number(value) if (condition.least..=condition.most).contains(&value))
            }
            _ => true,
        };
        let is_allowed = |level: u32| rule.conditions().iter().all(|it| admits(it, level));
        let levels = (0..labels.len() as u32).filter(|&level| Some(level) != column.empty);
        let (allowed, excluded): (Vec<u32>, Vec<u32>) =
            levels.partition(|&level| is_allowed(level));
        let (name, label) =
            (Expr::name(&column.name), |&level: &u32| Expr::Text(labels[level as usize].clone()));
        let among = |levels: &[u32]| match levels {
            [only] => name.clone().compare(Comparison::Equal, label(only)),
            _ => Expr::In(name.clone().into(), levels.iter().map(label).collect()),
        };
        match (column.empty, &excluded[..]) {
            (Some(inactive), _) if is_allowed(inactive) => !among(&excluded),
            (None, [only]) if allowed.len() > LONGEST_LIST_FOR_ONE => {
                name.clone().compare(Comparison::NotEqual, label(only))
            }
            _ => among(&allowed),
        }
    }
}

/// A condition on `feature` as a test of the table's `column`, if that reads otherwise.
fn reworded(
    &Condition { least, most, .. }: &Condition,
    feature: &Column,
    column: &Column,
) -> Option<Expr> {
    let compared = |comparison, value| Expr::name(&column.name).compare(comparison, value);
    let has_label = |label: &String, is_equal| {
        compared(
            if is_equal { Comparison::Equal } else { Comparison::NotEqual },
            Expr::Text(label.clone()),
        )
    };
    Some(match (&column.entries, &feature.entries) {
        (Entries::Texts(_), _) if least != most => return None,
        (Entries::Texts(labels), &Entries::Is(level)) => {
            has_label(&labels[level as usize], least == 1.0)
        }
        (Entries::Texts(labels), Entries::IsNot(_)) if column.empty.is_some() => {
            let values = labels[1..].iter().cloned().map(Expr::Text).collect();
            let is_active = Expr::In(Expr::name(&column.name).into(), values);
            if least == 1.0 { is_active } else { !is_active }
        }
        (Entries::Texts(labels), &Entries::IsNot(off)) => {
            has_label(&labels[off? as usize], least == 0.0)
        }
        _ => match [column.empty?, column.empty? + 1].map(|level| feature.value(level)) {
            [Value::Number(inactive), _] if least > inactive => return None,
            [_, Value::Number(lowest)] if most < lowest => {
                !compared(Comparison::GreaterOrEqual, Expr::Number(lowest))
            }
            _ => !compared(Comparison::Greater, Expr::Number(most)),
        },
    })
}
