//! Switches such as `threads_1` and `threads_2` that a table holds as one column `threads`.
//! DIMACS, which has only switches, makes them of every option with values.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_space::{ConfigOption, Domain, Space};

use super::reader::{Reader, level_of};
use super::{SPELLINGS, Table};

pub(super) struct Spread {
    pub column: usize,
    /// The switch that has the column's own name, and is on whenever a member is.
    parent: Option<usize>,
    members: Vec<usize>,
    /// A level for each member, after the level "off".
    option: ConfigOption,
}

/// The groups among the switches that have no column in `matched`.
pub(super) fn find(space: &Space, table: &Table, matched: &HashMap<&str, usize>) -> Vec<Spread> {
    let (spell, columns) = (SPELLINGS[2], &table.sheet.columns);
    let switches = || space.options().iter().enumerate().filter(|(_, option)| option.is_binary());
    let parents: HashMap<usize, usize> = switches()
        .filter_map(|(index, option)| Some((*matched.get(option.name.as_str())?, index)))
        .collect();
    let mut by_name: HashMap<String, usize> =
        (0..columns.len()).map(|at| (spell(&columns[at].name), at)).collect();
    for at in matched.values().filter(|at| !parents.contains_key(at)).chain(&table.set_aside) {
        by_name.remove(&spell(&columns[*at].name));
    }
    let lacking = switches().filter(|(_, option)| !matched.contains_key(option.name.as_str()));
    let members = lacking.filter_map(|(index, ConfigOption { name, .. })| {
        name.rmatch_indices('_').find_map(|(cut, _)| {
            Some((*by_name.get(&spell(&name[..cut]))?, (index, &name[cut + 1..])))
        })
    });
    let spread = |(column, members): (usize, Vec<(usize, &str)>)| {
        let (members, labels): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        // Tables show "off" as 0, unless that is a value.
        let off = if labels.iter().all(|label| label.parse().is_ok_and(|n: f64| n != 0.0)) {
            "0"
        } else {
            ""
        };
        let labels = [off].into_iter().chain(labels).map(String::from).collect();
        let domain = Domain::Categorical(labels);
        let mut option = ConfigOption::new("", domain);
        option.off = Some(0);
        let parent = parents.get(&column).copied();
        // A column of 0 and 1 is the parent itself, and says nothing of the members.
        let names_member = columns[column].occurring().any(|value| {
            level_of(&option, value.text, value.field, false).is_some_and(|level| level > 0)
                && (parent.is_none() || !matches!(value.field.number(), Some(0.0 | 1.0)))
        });
        names_member.then_some(Spread { column, parent, members, option })
    };
    members.into_group_map().into_iter().sorted().filter_map(spread).collect()
}

impl Spread {
    /// For each of its switches, the index in the space and the level in each row.
    pub fn read(self, reader: &mut Reader) -> crate::Result<Vec<(usize, Vec<u32>)>> {
        let levels = reader.values(&self.option, self.column)?;
        let switch = |is_on: &dyn Fn(u32) -> bool| {
            levels.iter().map(|&level| u32::from(is_on(level))).collect_vec()
        };
        let members = (1..).zip(self.members).map(|(own, at)| (at, switch(&|level| level == own)));
        Ok(members.chain(self.parent.map(|at| (at, switch(&|level| level > 0)))).collect())
    }
}
