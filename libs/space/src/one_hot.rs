//! Recognises numeric options that are hidden in groups of binary ones, such as `ref_1`, `ref_5`.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::format_number;
use knobwise_wording::{Message, message, suggestion};

use crate::error::Result;
use crate::option::{Spelled, unused_name};
use crate::{ConfigOption, Configurations, OneHot};

/// A name cut round one of its numbers: the text before, the number, and the text after.
type Cut<'a> = (&'a str, f64, &'a str);

fn cuts(name: &str) -> Vec<Cut<'_>> {
    let bytes = name.as_bytes();
    let digits_end =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(skipped) = bytes[at..].iter().position(u8::is_ascii_digit) {
        let mut start = at + skipped;
        at = digits_end(start);
        if bytes.get(at) == Some(&b'.') && digits_end(at + 1) > at + 1 {
            at = digits_end(at + 1);
        }
        // The dash of `gain_-3` is a sign, and that of `level-3` is not.
        if let Some(before) = name[..start].strip_suffix('-')
            && !before.ends_with(char::is_alphanumeric)
        {
            start -= 1;
        }
        let number = name[start..at].parse().ok().filter(|number: &f64| number.is_finite());
        found.extend(number.map(|number| (&name[..start], number + 0.0, &name[at..])));
    }
    found
}

/// Two or more names that differ only in one number.
pub(crate) struct Family<'a> {
    /// What the names have in common, such as `ref`.
    pub stem: &'a str,
    members: Vec<(Spelled, &'a str)>,
}

impl<'a> Family<'a> {
    pub fn of(names: &[&'a str]) -> Option<Self> {
        cuts(names.first()?).into_iter().find_map(|(before, _, after)| {
            let member = |&name: &&'a str| {
                let cut = cuts(name).into_iter().find(|cut| (cut.0, cut.2) == (before, after))?;
                // Zeros in front of a whole number only make names sort.
                let written = &name[before.len()..name.len() - after.len()];
                let text =
                    if written.contains('.') { written.into() } else { format_number(cut.1) };
                Some(((cut.1, text), name))
            };
            let members: Vec<_> = names.iter().map(member).collect::<Option<_>>()?;
            let distinct = members.iter().map(|((number, _), _)| number.to_bits()).all_unique();
            let trimmed = [before, after].map(|text| text.trim_matches(['_', '-', '=', ' ', '.']));
            let stem = trimmed.into_iter().find(|text| !text.is_empty()).unwrap_or("value");
            (distinct && members.len() > 1).then_some(Self { stem, members })
        })
    }

    pub fn into_option(self, name: String, has_parent: bool, can_be_off: bool) -> ConfigOption {
        let values = self.members.iter().map(|(value, _)| value.clone()).collect();
        let mut option = ConfigOption::listing(name, values);
        let names: HashMap<&str, &str> =
            self.members.iter().map(|((_, text), name)| (text.as_str(), *name)).collect();
        let member = |level| Some(names[option.text(level).as_str()].to_owned());
        option.one_hot =
            Some(OneHot { has_parent, members: (0..option.levels()).map(member).collect() });
        if can_be_off {
            option.add_off_level();
        }
        option
    }

    /// Whether `keep_binary` names the family by its parent, its stem or a member.
    pub fn is_exempt(&self, parent: Option<&str>, keep_binary: &[String]) -> bool {
        let names = self.members.iter().map(|&(_, name)| name).chain([self.stem]).chain(parent);
        names.into_iter().any(|name| keep_binary.iter().any(|kept| kept == name))
    }
}

pub(crate) fn check_keep_binary(keep_binary: &[String], known: &BTreeSet<&str>) -> Result<()> {
    if let Some(name) = keep_binary.iter().find(|name| !known.contains(name.as_str())) {
        let unknown = message!("`keep_binary` names `{name}`, which is not an option or a group");
        return Err(unknown.advise(suggestion(name, known)).about("keep_binary").into());
    }
    Ok(())
}

impl ConfigOption {
    /// The level that a member of the one-hot group stands for.
    pub fn level_of_member(&self, member: &str) -> Option<u32> {
        let members = &self.one_hot.as_ref()?.members;
        members.iter().position(|name| name.as_deref() == Some(member)).map(|level| level as u32)
    }

    /// Each member of the one-hot group, and the level that it stands for.
    pub(crate) fn member_levels(&self) -> impl Iterator<Item = (&str, u32)> {
        let members = self.one_hot.iter().flat_map(|group| group.members.iter().zip(0..));
        members.filter_map(|(name, level)| Some((name.as_deref()?, level)))
    }
}

/// What to tell the user about the groups that were taken for numeric options.
pub fn one_hot_note(options: &[ConfigOption]) -> Option<Message> {
    const SHOWN: usize = 6;
    let describe = |option: &ConfigOption| {
        let mut values: Vec<String> = option.on_levels().map(|level| option.text(level)).collect();
        if values.len() > SHOWN {
            values.splice(SHOWN - 2..values.len() - 1, ["…".to_owned()]);
        }
        let off = option.off.map(|level| format!("; {} when off", option.text(level)));
        format!("`{}` ({}{})", option.name, values.join(", "), off.unwrap_or_default())
    };
    let list = options.iter().filter(|option| option.one_hot.is_some()).map(describe).join(", ");
    (!list.is_empty()).then(|| {
        message!(
            "took these one-hot groups for numeric options: {list}";
            "`encode` makes each one column, and `keep_binary` exempts one"
        )
    })
}

/// Folds the one-hot groups among the binary columns of a table that has no model.
///
/// A group has exactly one member on in every row, or in every row where some other column is on.
pub fn fold_one_hot(
    options: Vec<ConfigOption>,
    rows: &Configurations,
    keep_binary: &[String],
) -> Result<(Vec<ConfigOption>, Configurations)> {
    let mut candidates: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (position, option) in options.iter().enumerate().filter(|(_, option)| option.is_binary()) {
        for (before, _, after) in cuts(&option.name) {
            candidates.entry((before, after)).or_default().push(position);
        }
    }
    let mut known: BTreeSet<&str> = options.iter().map(|option| option.name.as_str()).collect();
    let mut taken: BTreeSet<String> = options.iter().map(|option| option.name.clone()).collect();
    let by_lower_case =
        (0..options.len()).into_group_map_by(|&at| options[at].name.to_ascii_lowercase());
    let mut folded = vec![false; options.len()];
    let mut columns = BTreeMap::new();
    for members in candidates.into_values() {
        let names: Vec<&str> = members.iter().map(|&at| options[at].name.as_str()).collect();
        let Some(family) = Family::of(&names) else { continue };
        known.insert(family.stem);
        let chosen =
            |row: &[u32]| (0..members.len()).filter(|&m| row[members[m]] == 1).at_most_one().ok();
        let Some(chosen) = rows.iter().map(chosen).collect::<Option<Vec<_>>>() else { continue };
        let is_guard = |&at: &usize| {
            let free =
                options[at].is_binary() && !folded[at] && members.binary_search(&at).is_err();
            free && rows.column(at).eq(chosen.iter().map(|member| u32::from(member.is_some())))
        };
        let named_alike = by_lower_case.get(&family.stem.to_ascii_lowercase());
        let parent = named_alike.into_iter().flatten().copied().find(is_guard);
        let parent_name = parent.map(|at| options[at].name.as_str());
        let can_be_off = chosen.contains(&None);
        if (can_be_off && parent.is_none() && !(0..options.len()).any(|at| is_guard(&at)))
            || members.iter().any(|&at| folded[at])
            || family.is_exempt(parent_name, keep_binary)
        {
            continue;
        }
        let name = parent_name
            .map_or_else(|| unused_name(family.stem, |name| taken.contains(name)), String::from);
        taken.insert(name.clone());
        let option = family.into_option(name, parent.is_some(), can_be_off);
        let levels: HashMap<&str, u32> = option.member_levels().collect();
        let levels: Vec<_> = names.iter().map(|name| levels.get(name).copied()).collect();
        let level = |member: Option<usize>| member.map_or(option.off, |member| levels[member]);
        let codes: Vec<u32> = chosen.into_iter().filter_map(level).collect();
        members.iter().chain(&parent).for_each(|&at| folded[at] = true);
        columns.insert(members[0], (option, codes));
    }
    check_keep_binary(keep_binary, &known)?;
    for (at, option) in options.iter().enumerate().filter(|&(at, _)| !folded[at]) {
        columns.insert(at, (option.clone(), rows.column(at).collect()));
    }
    let (options, codes): (Vec<_>, Vec<_>) = columns.into_values().unzip();
    Ok((options, Configurations::from_columns(rows.len(), &codes)))
}
