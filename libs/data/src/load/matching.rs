//! Reads the options of a model from the columns of a sheet, in either encoding.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use knobwise_expr::spelling::{self, listed, quoted};
use knobwise_space::{ConfigOption, Configurations, Domain, Encoding, Form, Space};

use super::table::{Fault, Faults, Table};
use crate::sheet::{Cell, Layout, Role, tidy};
use crate::{Error, Result, Sheet};

/// Ever looser ways to compare names. The last is SPL Conqueror's, which drops all punctuation.
const SPELLINGS: [fn(&str) -> String; 3] = [
    |name| tidy(name).into(),
    |name| tidy(name).to_lowercase(),
    |name| {
        tidy(name).to_lowercase().replace(|char: char| !char.is_alphanumeric() && char != '_', "")
    },
];

/// Sets the table's configurations, and returns the encoding that its columns have.
pub(super) fn read_options(space: &Space, table: &mut Table) -> Result<Encoding> {
    let members = space.options().iter().map(member_names).collect_vec();
    let made_up = members.iter().flatten().map(|(_, name)| name.as_str());
    let given: HashSet<&str> = space.given_names().collect();
    let columns = match_names(space.given_names().chain(made_up).unique().collect(), table);
    let mut reader =
        Reader { sheet: &table.sheet, faults: Faults::new(Fault::Unreadable, table.sheet.rows()) };
    let lists_selected = table.sheet.sources.iter().any(|source| source.layout == Layout::Listing);

    let (mut encoding, mut levels) = (Encoding::default(), Vec::new());
    for ((index, option), members) in (0..).zip(space.options()).zip(&members) {
        let own = columns.get(option.name.as_str()).copied();
        // A name that was made up for a value may belong to another option.
        let column_of = |name: &str| {
            columns.get(name).copied().filter(|_| option.one_hot.is_some() || !given.contains(name))
        };
        let switches = members
            .iter()
            .filter_map(|(level, name)| Some((*level, column_of(name)?)))
            .collect_vec();
        let live = || &space.live_levels()[index as usize];
        levels.push(if !switches.is_empty() {
            let is_needed = |(level, name): &&(u32, String)| {
                column_of(name).is_none() && live().contains(level)
            };
            if let Some((_, name)) = members.iter().filter(|_| !lists_selected).find(is_needed) {
                return Err(lacks(name, table, &columns));
            }
            encoding.set(space, index, Form::OneHot)?;
            reader.one_hot(option, own, &switches)?
        } else if let Some(own) = own {
            encoding.set(space, index, Form::Numeric)?;
            reader.values(option, own)?
        } else {
            let off = if option.is_binary() { Some(0) } else { option.off };
            let level =
                live().iter().exactly_one().ok().copied().or(off.filter(|_| lists_selected));
            vec![level.ok_or_else(|| lacks(&option.name, table, &columns))?; table.sheet.rows()]
        });
    }

    let Reader { mut faults, .. } = reader;
    table.identifying.extend(columns.values().sorted());
    for column in table
        .free_columns()
        .map(|at| &table.sheet.columns[at])
        .filter(|column| column.role == Role::Option)
    {
        for row in column.map(|text, _| !["", "0"].contains(&text)).iter().positions(|&named| named)
        {
            faults.add(row, || {
                let hint = spelling::nearest(&column.name, space.given_names())
                    .map(|near| format!(" (did you mean `{near}`?)"));
                let place = table.sheet.sources[column.source].place(row);
                format!(
                    "{place}: {} is no option of the model{}; `rename` or `ignore` it",
                    quoted(&column.name),
                    hint.unwrap_or_default()
                )
            });
        }
    }
    table.rows = Some(Configurations::from_columns(table.sheet.rows(), &levels));
    table.settle(faults)?;
    Ok(encoding)
}

pub(super) fn check_rules(space: &Space, table: &mut Table) -> Result<()> {
    let mut faults = Faults::new(Fault::BreaksModel, table.sheet.rows());
    let source = table.sheet.sources.last().expect("a sheet has a source");
    for (row, rule) in space.broken_rules(table.configurations()).into_iter().enumerate() {
        if let Some(rule) = rule {
            faults.add(row, || {
                format!("{}: the row breaks the model's rule that {rule}", source.place(row))
            });
        }
    }
    table.settle(faults)
}

/// The level and the name of each column that a one-hot table has for this option.
fn member_names(option: &ConfigOption) -> Vec<(u32, String)> {
    let name = |level: u32| match &option.one_hot {
        Some(group) => group.members[level as usize].clone(),
        None => (!option.is_binary() && Some(level) != option.off)
            .then(|| format!("{}_{}", option.name, option.text(level))),
    };
    (0..option.levels()).filter_map(|level| Some((level, name(level)?))).collect()
}

/// Pairs names with columns, wherever a spelling fits exactly one of each.
fn match_names<'a>(mut names: Vec<&'a str>, table: &Table) -> HashMap<&'a str, usize> {
    let mut columns =
        (0..table.sheet.columns.len()).filter(|at| !table.set_aside.contains(at)).collect_vec();
    let mut matched = HashMap::default();
    for spell in SPELLINGS {
        let by_spelling =
            columns.iter().copied().into_group_map_by(|&at| spell(&table.sheet.columns[at].name));
        for (spelling, names) in names.iter().copied().into_group_map_by(|name| spell(name)) {
            if let ([name], Some([column])) =
                (&names[..], by_spelling.get(&spelling).map(Vec::as_slice))
            {
                matched.insert(*name, *column);
            }
        }
        let taken: HashSet<usize> = matched.values().copied().collect();
        names.retain(|name| !matched.contains_key(name));
        columns.retain(|at| !taken.contains(at));
    }
    matched
}

fn lacks(name: &str, table: &Table, matched: &HashMap<&str, usize>) -> Error {
    let unused = table.free_columns().filter(|at| !matched.values().contains(at));
    let cure = match spelling::nearest(name, unused.map(|at| &table.sheet.columns[at].name)) {
        Some(near) => format!("if {} is meant, `rename` it", quoted(near)),
        None => "add it, or `rename` the column that holds it".into(),
    };
    Error(format!(
        "{}: the model needs a column {}, but there is none; {cure}",
        table.sheet.name(),
        quoted(name)
    ))
}

struct Reader<'a> {
    sheet: &'a Sheet,
    faults: Faults,
}

impl Reader<'_> {
    /// The level in each row of a column of values. A faulty cell gives level 0.
    fn values(&mut self, option: &ConfigOption, column: usize) -> Result<Vec<u32>> {
        let (sheet, column) = (self.sheet, &self.sheet.columns[column]);
        if option.is_numeric() {
            sheet.refuse_ambiguous(column)?;
        }
        let levels = column.map(|text, cell| level_of(option, text, cell));
        for row in levels.iter().positions(Option::is_none) {
            self.faults.add(row, || {
                let values = listed((0..option.levels()).map(|level| option.text(level)));
                let found = Some(column.text(row))
                    .filter(|text| !text.is_empty())
                    .map_or("nothing".into(), quoted);
                format!(
                    "{}: found {found}, but the model allows {values}",
                    sheet.place(row, column)
                )
            });
        }
        Ok(levels.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// The level in each row of a group of switches, under the column `parent` if there is one.
    fn one_hot(
        &mut self,
        option: &ConfigOption,
        parent: Option<usize>,
        switches: &[(u32, usize)],
    ) -> Result<Vec<u32>> {
        let sheet = self.sheet;
        let mut levels = vec![None; sheet.rows()];
        for &(level, at) in switches {
            for row in self
                .values(&ConfigOption::new("", Domain::Binary), at)?
                .iter()
                .positions(|&on| on == 1)
            {
                if levels[row].replace(level).is_some() {
                    let place = || sheet.place(row, &sheet.columns[at]);
                    self.faults.add(row, || {
                        format!("{}: a second value of {} is on", place(), quoted(&option.name))
                    });
                }
            }
        }
        let source = &sheet.sources[sheet.columns[switches[0].1].source];
        for row in levels.iter().positions(|level| level.or(option.off).is_none()) {
            self.faults.add(row, || {
                format!("{}: no value of {} is on", source.place(row), quoted(&option.name))
            });
        }
        if let Some(parent) = parent.map(|at| &sheet.columns[at]) {
            // It is a switch above the group, or else repeats the value.
            let cells = parent.map(|text, cell| (cell.number(), level_of(option, text, cell)));
            let agrees = |(level, (number, value)): (&Option<u32>, (Option<f64>, Option<u32>))| {
                number == Some(f64::from(level.is_some())) || value == level.or(option.off)
            };
            for row in levels.iter().zip(cells).positions(|pair| !agrees(pair)) {
                self.faults.add(row, || {
                    format!(
                        "{}: {} does not agree with the columns of its values",
                        sheet.place(row, parent),
                        quoted(parent.text(row))
                    )
                });
            }
        }
        Ok(levels.into_iter().map(|level| level.or(option.off).unwrap_or(0)).collect())
    }
}

fn level_of(option: &ConfigOption, text: &str, cell: Cell) -> Option<u32> {
    let level = match &option.domain {
        Domain::Binary => [0.0, 1.0].iter().position(|&value| cell.number() == Some(value)),
        Domain::Numeric(values) => cell
            .number()
            .filter(|_| matches!(cell, Cell::Number(_)))
            .and_then(|number| nearest(values, number)),
        Domain::Categorical(labels) => {
            labels.iter().position(|label| tidy(label) == text).or_else(|| {
                let alike = |label: &String| {
                    label.eq_ignore_ascii_case(text)
                        || cell.number().is_some_and(|number| {
                            label.parse() == Ok(number) || cell == Cell::of_word(label)
                        })
                };
                labels.iter().positions(alike).exactly_one().ok()
            })
        }
    };
    let is_off = matches!(cell, Cell::Missing | Cell::Truth(false));
    level.map(|level| level as u32).or(option.off.filter(|_| is_off))
}

/// The value that `number` is, up to the rounding errors of the program that wrote it.
fn nearest(values: &[f64], number: f64) -> Option<usize> {
    let above = values.partition_point(|&value| value < number);
    let distance = |&level: &usize| (values[level] - number).abs();
    let level = (above.saturating_sub(1)..values.len().min(above + 1))
        .min_by(|left, right| distance(left).total_cmp(&distance(right)))?;
    let tolerance = if number.fract() == 0.0 { 0.0 } else { 1e-12 * values[level].abs() };
    (distance(&level) <= tolerance).then_some(level)
}
