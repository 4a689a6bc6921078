//! Fields that need `replace` or `units` to mean what their writer meant.

use itertools::Itertools;
use knobwise_wording::{Message, listed, message, quoted};

use super::naming::sounds_like_duration;
use crate::load::values::folded;
use crate::sheet::{Column, Field, Marks, Occurring, Role, units};
use crate::{Load, Result, Sheet};

/// An option with up to this many amounts keeps them as labels, which can be pasted where they came from.
const MOST_LABELS: usize = 8;

/// A sheet with all the fields read as a survey would read them.
pub(super) struct Tidied {
    pub sheet: Sheet,
    changes: Vec<Change>,
}

struct Change {
    column: usize,
    pairs: Vec<(String, String)>,
    /// With the row and text of a field that has one.
    unit: Option<(String, usize, String)>,
    /// Whether its amounts are few, and each has one spelling.
    may_stay_labels: bool,
}

impl Tidied {
    pub fn of(given: &Load, sheet: &Sheet) -> Result<Self> {
        let mut sheets = [sheet.clone()];
        given.prepare(&mut sheets)?;
        let ([mut sheet], mut changes) = (sheets, Vec::new());
        let own = given.replace.iter().map(|it| &it.0).chain(given.units.iter().map(|it| &it.0));
        let own = own.filter_map(|name| sheet.find(name)).collect_vec();
        for (at, column) in sheet.columns.iter_mut().enumerate() {
            if column.role == Role::Parameter || !column.fields.contains(&Field::Text) {
                continue;
            }
            let unit = unit(column).filter(|_| !own.contains(&at));
            let spelled = column.occurring().count();
            unit.iter().for_each(|(unit, ..)| column.convert(unit));
            let amount = |it: Occurring| it.field.number().map(f64::to_bits);
            // As a label, `NA` would be a value.
            let may_stay_labels = spelled <= MOST_LABELS
                && column.occurring().map(amount).unique().count() == spelled
                && !column.occurring().any(|it| is_gap(it.text));
            let pairs = if own.contains(&at) { Vec::new() } else { replacements(column) };
            if !pairs.is_empty() {
                column.replace(&pairs);
            }
            changes.push(Change { column: at, pairs, unit, may_stay_labels });
        }
        Ok(Self { sheet, changes })
    }

    /// Adds the settings for the columns that `load` reads, and returns the problems that they settle.
    pub fn add_to(self, load: &mut Load) -> Vec<Message> {
        let (find, mut problems) = (self.sheet.finder(), Vec::new());
        let columns = |names: &mut dyn Iterator<Item = &str>| names.filter_map(&find).collect_vec();
        let measured = columns(&mut load.target.iter().chain(&load.properties).map(String::as_str));
        let tested = columns(&mut load.filter.iter().flat_map(|test| test.names()));
        let (ignored, context) = [&load.ignore, &load.context]
            .map(|names| columns(&mut names.iter().map(String::as_str)))
            .into();
        let options =
            load.options.as_ref().map(|names| columns(&mut names.iter().map(String::as_str)));
        for Change { column: at, pairs, unit, may_stay_labels } in self.changes {
            let is_option = options.as_ref().map_or(!ignored.contains(&at), |it| it.contains(&at));
            if !is_option && ![&measured, &tested, &context].iter().any(|it| it.contains(&at)) {
                continue;
            }
            let name = &self.sheet.columns[at].name;
            let place = format!("{}, column {}", self.sheet.name(), quoted(name));
            let needs_unit = measured.contains(&at) || !(may_stay_labels || context.contains(&at));
            if let Some((unit, row, example)) = unit.filter(|_| needs_unit) {
                let place = self.sheet.place(row, &self.sheet.columns[at]);
                problems.push(message!("{place}: found units, as in {}", quoted(&example); "`units` reads such fields as numbers"));
                load.units.push((name.clone(), unit));
            }
            if !pairs.is_empty() {
                let olds = listed(pairs.iter().map(|(old, _)| old));
                problems.push(message!("{place}: {olds} may stand for another value, or for none"; "`replace` says which"));
                load.replace.push((name.clone(), pairs));
            }
        }
        problems
    }
}

/// The commonest unit and a field that has it, if nearly all words of the column are amounts in its scale.
fn unit(column: &Column) -> Option<(String, usize, String)> {
    let words =
        column.occurring().filter(|it| it.field == Field::Text && !is_gap(it.text)).collect_vec();
    // Under another name, `10:30:00` is a time of day.
    let is_span = |text: &str| !text.contains(':') || sounds_like_duration(&column.name);
    let of_word = |word: &Occurring| {
        Some(units::terms(word.text).filter(|_| is_span(word.text))?.last()?.1.to_owned())
    };
    let rows =
        words.iter().filter_map(|word| Some((of_word(word)?, word.rows))).into_grouping_map().sum();
    let (unit, _) =
        rows.into_iter().max_by(|left, right| left.1.cmp(&right.1).then(right.0.cmp(&left.0)))?;
    let (amounts, others): (Vec<_>, Vec<_>) =
        words.iter().partition(|word| units::amount(word.text, &unit, Marks::default()).is_some());
    let rows = |words: &[&Occurring]| words.iter().map(|word| word.rows).sum::<usize>();
    // A few words such as `timeout` may stand among them, but no amount in another scale.
    let is_sure =
        rows(&amounts) > 4 * rows(&others) && others.iter().all(|word| of_word(word).is_none());
    amounts.first().filter(|_| is_sure).map(|first| (unit, first.first_row, first.text.to_owned()))
}

fn is_gap(text: &str) -> bool {
    ["?", "na", "n/a", "#n/a", "null", "nan", "unknown", "missing"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(text))
}

fn replacements(column: &Column) -> Vec<(String, String)> {
    let values = column.occurring().filter(|it| !it.text.is_empty()).collect_vec();
    let truth = |value: &Occurring| match value.text.to_lowercase().as_str() {
        "enabled" | "y" => Some(true),
        "disabled" | "n" => Some(false),
        _ => value.field.number().filter(|it| [0.0, 1.0].contains(it)).map(|it| it == 1.0),
    };
    let (gaps, values): (Vec<_>, Vec<_>) = values.into_iter().partition(|it| is_gap(it.text));
    let is_word = |value: &&Occurring| value.field == Field::Text;
    let is_switch =
        values.iter().all(|it| truth(it).is_some()) && !values.iter().all(|it| is_word(&it));
    let is_textual = !is_switch && 2 * values.iter().filter(is_word).count() > values.len();
    // Among words, a common `null` is a value like any other. Among numbers, `NA` is missing already.
    let is_missing =
        |gap: &&Occurring| if is_textual { 10 * gap.rows < column.rows() } else { is_word(gap) };
    let mut pairs = gaps
        .iter()
        .filter(is_missing)
        .map(|gap| (gap.text.to_owned(), String::new()))
        .collect_vec();
    if is_switch {
        let as_switch = |value: &Occurring| {
            (
                value.text.to_owned(),
                if truth(value) == Some(true) { "on" } else { "off" }.to_owned(),
            )
        };
        pairs.extend(values.iter().filter(is_word).map(as_switch));
    } else if is_textual {
        let alike = values.iter().filter(|it| it.text.chars().filter(|it| *it != '-').count() > 1);
        for (_, spellings) in alike.into_group_map_by(|it| folded(it.text)) {
            let usual = spellings
                .iter()
                .min_by_key(|it| (std::cmp::Reverse(it.rows), it.text))
                .map_or("", |it| it.text);
            pairs.extend(
                spellings
                    .iter()
                    .filter(|it| it.text != usual)
                    .map(|it| (it.text.to_owned(), usual.to_owned())),
            );
        }
    }
    pairs.sort();
    pairs
}
