//! The rows of other data as configurations of one's own. Options are matched by name.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use knobwise_expr::Value;
use knobwise_numeric::{Feature, Features};
use knobwise_space::{Column, ConfigOption, Configurations, Entries};
use knobwise_wording::{listed, quoted, require};

use crate::data::dataset::Dataset;

/// Options that only the other data varies tell its contexts apart, unless they make more than these.
const MOST_IMPLIED_CONTEXTS: usize = 64;

/// A value that lies `share` of the way from one level to the next, or beyond them.
#[derive(Clone, Copy)]
struct Place {
    level: u32,
    share: f64,
}

/// An option that both have.
struct Link {
    /// Its index in the other space.
    option: usize,
    /// For each level that occurs there, unless it has no place here.
    places: BTreeMap<u32, Option<Place>>,
}

pub(crate) struct Translation<'a> {
    pub own: &'a Dataset,
    pub other: &'a Dataset,
    /// For each own option that varies and has a namesake.
    links: Vec<Option<Link>>,
    columns: Vec<Column>,
    /// The levels of the options without a link.
    blank: Vec<u32>,
    /// The ascending indexes of the other's measured rows that have a place here.
    pub rows: Vec<u32>,
    pub left_out: usize,
}

/// Without a model, an option has only the values that its table holds, so a number may be new.
fn between(own: &ConfigOption, number: f64) -> Option<Place> {
    let value = |level: u32| match own.value(level) {
        Value::Number(value) if own.off != Some(level) => Some(value),
        _ => None,
    };
    let nearest = own.nearest_level(number);
    if let Some(range) = own.range() {
        return range.contains(number).then_some(Place { level: nearest, share: 0.0 });
    }
    let level = nearest.saturating_sub(u32::from(number < value(nearest)?)).min(own.levels() - 2);
    let (low, high) = (value(level)?, value(level + 1)?);
    let share = match own.is_log() {
        true => libm::log(number / low) / libm::log(high / low),
        false => (number - low) / (high - low),
    };
    share.is_finite().then_some(Place { level, share })
}

impl<'a> Translation<'a> {
    /// With `by_context`, a context that both know by the same values counts like an option.
    pub fn new(own: &'a Dataset, other: &'a Dataset, by_context: bool) -> Result<Self> {
        let (space, data, measured) = (own.space(), other.data(), other.measured_rows()?);
        let columns = own.encoding().feature_columns(space, &space.all_options());
        let is_cut = own.encoding().restriction(space).is_some();
        let link = |(index, option): (u32, &ConfigOption)| {
            let theirs = other.space().options().iter().find_position(|it| it.name == option.name);
            let (at, theirs) = theirs.filter(|_| option.levels() > 1)?;
            let is_context = own.data().context().contains(&index);
            let has_scale = columns.iter().any(|column| {
                column.option == index
                    && matches!(column.entries, Entries::Numbers(_) | Entries::Range(..))
            });
            let place = |level: u32| match option.same_level(theirs, level) {
                Some(level) => Some(Place { level, share: 0.0 }),
                None if !has_scale || is_cut || is_context => None,
                None => between(option, theirs.text(level).parse().ok()?),
            };
            let levels = measured.iter().map(|&row| data.rows().row(row as usize)[at]);
            let places: BTreeMap<_, _> =
                levels.dedup().unique().map(|level| (level, place(level))).collect();
            let is_shared = || by_context && places.values().all(Option::is_some);
            (!is_context || is_shared()).then_some(Link { option: at, places })
        };
        let links = (0..).zip(space.options()).map(link).collect_vec();
        let names = |data: &Dataset| listed(data.space().options().iter().map(|it| &it.name));
        require!(
            own.data().settable().iter().any(|&option| links[option as usize].is_some()),
            "from" => "the inputs share no option that varies: one has {}, and another {}", names(own), names(other);
            "give them the same names with `rename` in `load`"
        );
        let first = own.data().rows().iter().next();
        let blank = first.map_or_else(|| vec![0; links.len()], <[u32]>::to_vec);
        let mut it = Self { own, other, links, columns, blank, rows: Vec::new(), left_out: 0 };
        let has_place = |&row: &u32| (0..it.links.len()).all(|at| it.place(row, at).is_some());
        it.rows = measured.iter().copied().filter(has_place).collect();
        if is_cut && let Some(shown) = own.encoding().showable(space, &it.nearest(&it.rows)) {
            it.rows = shown.into_iter().map(|at| it.rows[at as usize]).collect();
        }
        it.left_out = measured.len() - it.rows.len();
        Ok(it)
    }

    fn place(&self, row: u32, option: usize) -> Option<Place> {
        match &self.links[option] {
            Some(link) => link.places[&self.other.data().rows().row(row as usize)[link.option]],
            None => Some(Place { level: self.blank[option], share: 0.0 }),
        }
    }

    /// The index in the other space of an own option that is linked.
    pub(super) fn linked(&self, option: u32) -> Option<usize> {
        self.links[option as usize].as_ref().map(|link| link.option)
    }

    /// A row's levels of some own options, if it has exactly those.
    pub(super) fn levels(&self, row: u32, options: &[u32]) -> Option<Vec<u32>> {
        let exact = |&option: &u32| self.place(row, option as usize).filter(|it| it.share == 0.0);
        options.iter().map(|option| Some(exact(option)?.level)).collect()
    }

    /// For some of [`Self::rows`], the nearest own levels. They need not be valid together.
    pub fn nearest(&self, rows: &[u32]) -> Configurations {
        let column = |option: usize| {
            let places = rows.iter().filter_map(|&row| self.place(row, option));
            places.map(|place| place.level + u32::from(place.share > 0.5)).collect_vec()
        };
        Configurations::from_columns(rows.len(), &(0..self.links.len()).map(column).collect_vec())
    }

    /// Some of [`Self::rows`] as a model of the own data sees them.
    pub fn features(&self, rows: &[u32]) -> Features {
        let feature = |column: &Column| {
            let number = |level: u32| match column.value(level) {
                Value::Number(number) => number,
                _ => unreachable!("learners see only numbers"),
            };
            let value = |Place { level, share }| match share {
                0.0 => number(level),
                _ => number(level) + share * (number(level + 1) - number(level)),
            };
            let places = rows.iter().filter_map(|&row| self.place(row, column.option as usize));
            Feature::from_values(&column.name, &places.map(value).collect_vec())
        };
        Features::new(rows.len(), self.columns.iter().map(feature).collect())
    }

    /// Why a row was left out, if any was.
    pub fn unknown_value(&self) -> Option<String> {
        let unknown = self.links.iter().flatten().find_map(|Link { option, places }| {
            let (&level, _) = places.iter().find(|(_, place)| place.is_none())?;
            let option = &self.other.space().options()[*option];
            let (name, value) = (quoted(&option.name), quoted(&option.text(level)));
            Some(format!("{name} is {value}, which the first input does not know"))
        });
        unknown.or((self.left_out > 0).then(|| "an option lies between its extremes".into()))
    }

    /// The own options that vary, and that the other data does not have.
    pub fn missing(&self) -> Vec<&str> {
        self.unlinked(&self.own.data().settable())
    }

    /// The names of those of `options` that vary and have no link.
    pub fn unlinked(&self, options: &[u32]) -> Vec<&str> {
        let rows = self.own.data().rows();
        let varies = |&at: &usize| match rows.is_empty() {
            true => self.own.space().options()[at].levels() > 1,
            false => !rows.column(at).all_equal(),
        };
        let unlinked = options.iter().map(|&at| at as usize).filter(|&at| self.links[at].is_none());
        unlinked.filter(varies).map(|at| &*self.own.space().options()[at].name).collect()
    }

    /// The other's options that have no link.
    pub(super) fn apart(&self) -> Vec<u32> {
        let mut options = self.other.space().all_options();
        options.retain(|&at| self.links.iter().flatten().all(|link| link.option != at as usize));
        options
    }

    /// [`Self::rows`] by their levels of some of the other's options.
    pub(super) fn grouped(&self, options: &[u32]) -> BTreeMap<Vec<u32>, Vec<u32>> {
        let mut groups: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for &row in &self.rows {
            let levels = self.other.data().rows().row(row as usize);
            let key = options.iter().map(|&option| levels[option as usize]).collect();
            groups.entry(key).or_default().push(row);
        }
        groups
    }

    /// Such as `workload w7`, from the `levels` of the other's `options`.
    pub(super) fn name(&self, options: &[u32], levels: &[u32]) -> String {
        let (all, context) = (self.other.space().options(), self.other.data().context());
        let shown = options.iter().zip(levels).filter(|(option, _)| {
            context.contains(option)
                || !self.other.data().rows().column(**option as usize).all_equal()
        });
        let parts = shown.map(|(&at, &level)| (&all[at as usize], level));
        let name = parts.map(|(it, level)| format!("{} {}", it.name, it.text(level))).join(", ");
        if name.is_empty() { "the related data".into() } else { name }
    }

    /// The name of each context, with its part of [`Self::rows`].
    pub fn by_context(&self) -> Vec<(String, Vec<u32>)> {
        let mut options = self.apart();
        let mut groups = self.grouped(&options);
        if groups.len() > MOST_IMPLIED_CONTEXTS {
            options.retain(|option| self.other.data().context().contains(option));
            groups = self.grouped(&options);
        }
        groups.into_iter().map(|(levels, rows)| (self.name(&options, &levels), rows)).collect()
    }
}
