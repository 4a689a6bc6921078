//! One configuration as a program gives and takes it: a value under each option's name.

use anyhow::Result;
use itertools::Itertools;
use knobwise_expr::Value as Setting;
use knobwise_space::{ConfigOption, Configurations, Space};
use knobwise_wording::{quoted, refuse, require};
use serde_json::Value;

/// A switch is true or false, and an inactive option is null.
pub type Configuration = serde_json::Map<String, Value>;

pub(crate) fn of_levels(space: &Space, levels: &[u32]) -> Configuration {
    let entry = |(option, &level): (&ConfigOption, &u32)| {
        let is_continuous = option.range().is_some_and(|range| range.is_continuous());
        let value = match option.value(level) {
            Setting::Null => Value::Null,
            Setting::Bool(on) => on.into(),
            Setting::Text(text) => text.into(),
            Setting::Number(number) if is_continuous => number.into(),
            // Read from the text, since a large whole number is no float.
            Setting::Number(number) => {
                option.text(level).parse::<i64>().map_or(number.into(), Into::into)
            }
        };
        (option.name.clone(), value)
    };
    space.options().iter().zip(levels).map(entry).collect()
}

/// The levels of a valid configuration, or why it is none. An option that it leaves out is off or
/// inactive. A group of binary options may be given by its members, as a table shows it.
pub fn levels_of(space: &Space, configuration: &Configuration) -> Result<Vec<u32>> {
    configuration.keys().try_for_each(|name| space.find_option(name).map(drop))?;
    let level = |option: &ConfigOption| match of_members(option, configuration)? {
        Some(level) => Ok(level),
        None => level_of(option, configuration.get(&option.name).unwrap_or(&Value::Null)),
    };
    let levels: Vec<u32> = space.options().iter().map(level).try_collect()?;
    let mut rows = Configurations::new(space.all_options());
    rows.push(&levels);
    if let Some(rule) = space.broken_rules(&rows)[0] {
        refuse!("the configuration breaks the rule that {rule}");
    }
    Ok(levels)
}

fn level_of(option: &ConfigOption, value: &Value) -> Result<u32> {
    let name = quoted(&option.name);
    let level = match value {
        Value::Null => match option.off.or(option.is_binary().then_some(0)) {
            None => refuse!("the configuration has no value for {name}"),
            off => off,
        },
        Value::Bool(on) => option.level_of(Setting::Bool(*on)),
        Value::Number(number) => number.as_f64().and_then(|n| option.level_of(Setting::Number(n))),
        Value::String(text) => option.level_of(Setting::Text(text)),
        _ => None,
    };
    // Among words, a number is its text.
    if let Some(level) = level.or_else(|| option.level_of(Setting::Text(&value.to_string()))) {
        return Ok(level);
    }
    match (value.as_f64(), option.range()) {
        (Some(number), Some(range)) if range.contains(number) => refuse!(
            "{name} is {value}, which lies between the values that are tried";
            "the nearest is {}", option.text(option.nearest_level(number))
        ),
        _ if option.is_switch() => refuse!("{name} is {value}"; "it is true or false"),
        _ => refuse!("{name} is {value}"; "its values are {}", option.describe()),
    }
}

/// The level of a group, if the configuration names any of its members.
fn of_members(option: &ConfigOption, configuration: &Configuration) -> Result<Option<u32>> {
    let switch = |name: &String| {
        let binary = || ConfigOption::new(name, knobwise_space::Domain::Binary);
        configuration.get(name).map(|value| level_of(&binary(), value)).transpose()
    };
    let (mut is_named, mut on) = (false, Vec::new());
    for (level, member) in (0..).zip(option.one_hot.iter().flat_map(|group| &group.members)) {
        let given = member.as_ref().map(switch).transpose()?.flatten();
        is_named |= given.is_some();
        on.extend((given == Some(1)).then_some(level));
    }
    if !is_named {
        return Ok(None);
    }
    let level = on.first().copied().or(option.off);
    require!(
        on.len() < 2
            && level.is_some()
            && switch(&option.name)?.is_none_or(|parent| parent as usize == on.len()),
        "the configuration breaks the rule that {} has exactly one member when it is on",
        quoted(&option.name)
    );
    Ok(level)
}
