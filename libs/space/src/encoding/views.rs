//! The columns that tables, rules and learners see.

use foldhash::HashSet;
use knobwise_numeric::{Feature, Features};

use super::{Column, Encoding, Entries, Resolved, Scale};
use crate::{ConfigOption, Configurations, Domain, Space};

#[derive(Clone, Copy, PartialEq)]
enum View {
    Table,
    Rules,
    Learners,
}

impl Encoding {
    /// The columns that a table over `options` shows.
    pub fn columns(&self, space: &Space, options: &[u32]) -> Vec<Column> {
        self.columns_for(View::Table, space, options)
    }

    /// The columns of [`Self::rule_features`]. Categorical options are one-hot, having no order.
    /// Numbers are those of the table, and an inactive option has one below all others.
    pub fn rule_columns(&self, space: &Space, options: &[u32]) -> Vec<Column> {
        self.columns_for(View::Rules, space, options)
    }

    /// The columns of [`Self::features`]. Unlike those of rules, they hold the logarithm of a log
    /// range. A column of its own says whether an option is active; if not, it has its middle value.
    pub fn feature_columns(&self, space: &Space, options: &[u32]) -> Vec<Column> {
        self.columns_for(View::Learners, space, options)
    }

    /// What learners see. The codes of a range agree only within one call.
    pub fn features(&self, space: &Space, rows: &Configurations) -> Features {
        features(&self.feature_columns(space, rows.options()), rows)
    }

    /// What rules are found in and tested on.
    pub fn rule_features(&self, space: &Space, rows: &Configurations) -> Features {
        features(&self.rule_columns(space, rows.options()), rows)
    }

    fn columns_for(&self, view: View, space: &Space, options: &[u32]) -> Vec<Column> {
        let mut taken: Option<HashSet<String>> = None;
        let mut columns = Vec::new();
        for (position, &index) in options.iter().enumerate() {
            let option = &space.options()[index as usize];
            let mut push = |name, entries| {
                let is_switch = matches!(entries, Entries::Is(_) | Entries::IsNot(_));
                let empty = option.inactive_level().filter(|_| view == View::Table && !is_switch);
                columns.push(Column { name, option: index, position, entries, empty });
            };
            let resolved = self.resolved(index, option);
            let (own, with_members) = match (&option.domain, resolved) {
                (_, Resolved::OneHot) => {
                    let has_parent = option.one_hot.as_ref().is_none_or(|group| group.has_parent);
                    (has_parent.then_some(Entries::IsNot(option.off)), true)
                }
                (Domain::Binary, _) => (Some(Entries::Is(1)), false),
                (Domain::Categorical(_), _) if view != View::Table => {
                    (option.off.map(|off| Entries::IsNot(Some(off))), true)
                }
                (Domain::Categorical(labels), _) => (Some(Entries::Texts(labels.clone())), false),
                (Domain::Numeric(_) | Domain::Range(_), _) => {
                    let (name, scale) = (&option.name, scale(option, resolved, view));
                    let is_logarithm = scale.is_log && scale.ends.is_none();
                    push(
                        if is_logarithm { format!("log10({name})") } else { name.clone() },
                        numbers(option, scale),
                    );
                    if view == View::Learners && option.gap().is_some() {
                        push(format!("{name} is active"), Entries::IsNot(option.gap()));
                    }
                    (None, false)
                }
            };
            own.into_iter().for_each(|entries| push(option.name.clone(), entries));
            for level in option.on_levels().take_while(|_| with_members) {
                let given =
                    option.one_hot.as_ref().and_then(|group| group.members[level as usize].clone());
                let name = given.unwrap_or_else(|| {
                    let taken = taken
                        .get_or_insert_with(|| space.given_names().map(String::from).collect());
                    option.member_name(level, taken)
                });
                push(name, Entries::Is(level));
            }
        }
        columns
    }
}

fn features(columns: &[Column], rows: &Configurations) -> Features {
    // A pass over all rows for each column would leave the processor's cache.
    const BLOCK: usize = 128;
    let mut features: Vec<_> = columns.iter().map(|column| column.feature(rows)).collect();
    for start in (0..rows.len()).step_by(BLOCK) {
        for (column, (Feature { codes, .. }, ranks)) in columns.iter().zip(&mut features) {
            let levels = rows.part_of_column(column.position, start, BLOCK);
            match column.switch() {
                Some(switch) => codes.extend(levels.map(|level| u32::from(switch.admits(level)))),
                None if matches!(column.entries, Entries::Range(..)) => {}
                None => codes.extend(levels.map(|level| ranks[level as usize])),
            }
        }
    }
    Features::new(rows.len(), features.into_iter().map(|(feature, _)| feature).collect())
}

fn numbers(option: &ConfigOption, scale: Scale) -> Entries {
    match option.range() {
        Some(_) => Entries::Range(option.clone().into(), scale),
        None => {
            Entries::Numbers((0..option.levels()).map(|level| scale.apply(option, level)).collect())
        }
    }
}

fn scale(option: &ConfigOption, resolved: Resolved, view: View) -> Scale {
    let between = |(low, high), below_all: Option<u32>| Scale {
        is_log: option.is_log(),
        ends: Some((option.scaled(option.number(low)), option.scaled(option.number(high)))),
        is_rounded: resolved != Resolved::Scaled,
        exception: below_all.map(|level| (level, -1.0)),
    };
    let (first, last) = option.scale_ends();
    let mut scale = match resolved {
        Resolved::Scaled => between((first, last), option.gap()),
        Resolved::Extremes { low, high } => between((low, high), option.off),
        _ => Scale { is_log: option.is_log() && view == View::Learners, ..Scale::default() },
    };
    if let Some(gap) = option.gap().filter(|_| view == View::Learners) {
        let middle = option.level_at(0.5f64.next_down(), first, last);
        scale.exception = Some((gap, scale.apply(option, middle)));
    }
    scale
}
