//! Reads the options of a model from the columns of a sheet, in either encoding.

mod reader;
mod spread;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use knobwise_space::{ConfigOption, Configurations, Encoding, Form, Space};
use knobwise_wording::{self as wording, Message, message, quoted};

use reader::Reader;

use super::table::{Fault, Faults, Table};
use crate::Result;
use crate::sheet::{Layout, Role, tidy};

/// Ever looser ways to compare names. The last is SPL Conqueror's, which drops all punctuation.
const SPELLINGS: [fn(&str) -> String; 3] = [
    |name| tidy(name).into(),
    |name| tidy(name).to_lowercase(),
    |name| {
        tidy(name).to_lowercase().replace(|char: char| !char.is_alphanumeric() && char != '_', "")
    },
];

/// The space with a level for each value that the table gives one of its ranges.
pub(super) fn with_values_of(space: Space, table: &Table) -> Space {
    let ranges =
        (0..).zip(space.options()).filter(|(_, option)| option.range().is_some()).collect_vec();
    if ranges.is_empty() {
        return space;
    }
    let columns = match_names(space.given_names().collect(), table);
    let values = ranges.into_iter().filter_map(|(index, option)| {
        let column = &table.sheet.columns[*columns.get(option.name.as_str())?];
        Some((index, column.occurring().filter_map(|value| value.field.number()).collect()))
    });
    let values = values.collect_vec();
    space.with_values(values)
}

/// Sets the table's configurations, and returns the encoding that its columns have.
pub(super) fn read_options(space: &Space, table: &mut Table) -> Result<Encoding> {
    read_some_options(space, table, |_| true)
}

/// The same, with level 0 for the options that are not wanted.
pub(super) fn read_some_options(
    space: &Space,
    table: &mut Table,
    is_wanted: impl Fn(u32) -> bool,
) -> Result<Encoding> {
    let members = space.options().iter().map(member_names).collect_vec();
    let made_up = members.iter().flatten().map(|(_, name)| name.as_str());
    let given: HashSet<&str> = space.given_names().collect();
    let columns = match_names(space.given_names().chain(made_up).unique().collect(), table);
    let mut reader = Reader {
        sheet: &table.sheet,
        context: table.with_context(&[]),
        faults: Faults::new(Fault::Unreadable, table.sheet.rows()),
    };
    let lists_selected = table.sheet.sources.iter().any(|source| source.layout == Layout::Listing);

    let (mut spread_columns, mut spread_levels) = (Vec::new(), HashMap::default());
    for spread in spread::find(space, table, &columns) {
        spread_columns.push(spread.column);
        spread_levels.extend(spread.read(&mut reader)?);
    }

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
        levels.push(if !is_wanted(index) {
            vec![0; table.sheet.rows()]
        } else if let Some(levels) = spread_levels.remove(&(index as usize)) {
            levels
        } else if !switches.is_empty() {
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
    table.identifying.extend(columns.values().chain(&spread_columns));
    for column in table
        .free_columns()
        .map(|at| &table.sheet.columns[at])
        .filter(|column| column.role == Role::Option)
    {
        for row in column.map(|text, _| !["", "0"].contains(&text)).iter().positions(|&named| named)
        {
            faults.add(row, || {
                let hint = wording::nearest(&column.name, space.given_names())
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
        None => (!option.is_switch() && Some(level) != option.off)
            .then(|| format!("{}_{}", option.name, option.text(level))),
    };
    let levels = if option.range().is_some() { 0 } else { option.levels() };
    (0..levels).filter_map(|level| Some((level, name(level)?))).collect()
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

fn lacks(name: &str, table: &Table, matched: &HashMap<&str, usize>) -> Message {
    if let Some(error) = table.sheet.ambiguous_name(name, "the model") {
        return error;
    }
    let taken: HashSet<_> = matched.values().collect();
    let unused = table.free_columns().filter(|at| !taken.contains(at));
    let cure = match wording::nearest(name, unused.map(|at| &table.sheet.columns[at].name)) {
        Some(near) => format!("if {} is meant, `rename` it", quoted(near)),
        None => "add it, or `rename` the column that holds it".into(),
    };
    message!(
        "{}: the model needs a column {}, but there is none", table.sheet.name(), quoted(name);
        "{cure}"
    )
}
