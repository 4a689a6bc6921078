//! Which rows of other data were measured in one's own context.
//!
//! Where both name their context, the names decide. Elsewhere the values do, since two campaigns
//! never agree on nearly all of them.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_data::{Data, Target};

use super::{Translation, counterpart};

/// Of the shared configurations, so many must agree.
const LEAST_SHARE: f64 = 0.9;
/// A copy may be rounded to about four digits.
const TOLERANCE: f64 = 5e-4;
/// A copy may have another unit, but only so many distinct values can show that.
const LEAST_FOR_FACTOR: usize = 8;

/// Rows are indexes in the other data.
#[derive(Default)]
pub(crate) struct Kinship {
    /// The rows of the own context, ascending.
    pub kin: Vec<u32>,
    /// Those of them that have the configuration of an own row that counts, ascending.
    pub twins: Vec<u32>,
    /// The end of a sentence on how the twins were recognised.
    pub reason: String,
    /// The contexts that have other names, but the own values.
    pub copies: Vec<String>,
}

/// A property, with the single runs behind its values.
struct Side<'a> {
    data: &'a Data,
    property: &'a Target,
}

impl Side<'_> {
    fn value(&self, row: u32) -> f64 {
        self.property.values[row as usize]
    }

    /// They show a copy that was averaged in another way.
    fn runs(&self, row: u32) -> &[f64] {
        let of_runs = self.data.runs().and_then(|runs| {
            let own = runs.properties.iter().find(|known| known.name == self.property.name)?;
            let end = |row: u32| runs.rows.partition_point(|&known| known < row);
            Some(&own.values[end(row)..end(row + 1)])
        });
        of_runs.unwrap_or(&self.property.values[row as usize..][..1])
    }
}

/// Whether the `pairs` of an own row and another show the same measurements.
fn are_copies(own: &Side, other: &Side, pairs: &[(u32, u32)]) -> bool {
    let most = |agree: &dyn Fn(u32, u32) -> bool| {
        let count = pairs.iter().filter(|&&(row, twin)| agree(row, twin)).count();
        count > 0 && count as f64 >= LEAST_SHARE * pairs.len() as f64
    };
    let is_within = |some: &[f64], all: &[f64]| some.iter().all(|value| all.contains(value));
    let is_equal = |row: u32, twin: u32| {
        let (runs, others) = (own.runs(row), other.runs(twin));
        own.value(row) == other.value(twin) || is_within(runs, others) || is_within(others, runs)
    };
    let ratio = |row: u32, twin: u32| other.value(twin) / own.value(row);
    let ratios = pairs.iter().map(|&(row, twin)| ratio(row, twin)).filter(|it| it.is_normal());
    let factor = ratios.sorted_by(f64::total_cmp).nth(pairs.len() / 2).unwrap_or(f64::NAN);
    let distinct = pairs.iter().map(|&(row, _)| own.value(row).to_bits()).unique();
    most(&is_equal)
        || (distinct.take(LEAST_FOR_FACTOR).count() == LEAST_FOR_FACTOR
            && most(&|row, twin| (ratio(row, twin) / factor - 1.0).abs() <= TOLERANCE))
}

/// Whether two rows have the same context, if their names say so.
fn by_names(translation: &Translation, row: u32, twin: u32) -> Option<bool> {
    let (own, other) = (translation.own.data(), translation.other.data());
    let (levels, others) = (own.rows().row(row as usize), other.rows().row(twin as usize));
    let (mut shared, mut named) = (0, 0);
    for (index, option) in (0..).zip(own.space().options()) {
        let namesake = other.space().options().iter().find_position(|it| it.name == option.name);
        let Some((at, namesake)) = namesake else { continue };
        let is_named = own.context().contains(&index);
        let is_setting = !is_named && translation.linked(index).is_some();
        if !is_setting && option.same_level(namesake, others[at]) != Some(levels[index as usize]) {
            return Some(false);
        }
        shared += usize::from(is_named);
        named += usize::from(other.context().contains(&(at as u32)));
    }
    let are_complete = shared == own.context().len() && named == other.context().len();
    (are_complete && shared + named > 0).then_some(true)
}

impl Kinship {
    /// `counts` chooses among the rows of the own data.
    pub fn new(translation: &Translation, property: &str, counts: &dyn Fn(u32) -> bool) -> Self {
        let (data, other) = (translation.own.data(), translation.other);
        let own = data.properties().find(|known| known.name == property);
        let mut kinship = Self::default();
        let Some((own, theirs)) = own.zip(counterpart(translation.own, other, property)) else {
            return kinship;
        };
        let own = Side { data, property: own };
        let theirs = Side { data: other.data(), property: theirs };
        let mut shared = data.settable();
        shared.retain(|&option| translation.linked(option).is_some());
        let of_context =
            data.context().iter().filter_map(|&at| Some(translation.linked(at)? as u32));
        let apart = translation.apart().into_iter().chain(of_context).collect_vec();
        let groups = translation.grouped(&apart);
        let levels_of = |row: u32, options: &[u32]| {
            options.iter().map(|&at| data.rows().row(row as usize)[at as usize]).collect_vec()
        };

        let by_context =
            (0..data.rows().len() as u32).into_group_map_by(|&row| levels_of(row, data.context()));
        for rows in by_context.into_values().sorted() {
            // If the other data lacks an option, several own rows look alike to it.
            let mut alike: HashMap<Vec<u32>, (Vec<u32>, bool)> = HashMap::default();
            for &row in rows.iter().sorted_by(|&&a, &&b| own.value(a).total_cmp(&own.value(b))) {
                let (rows, any_counts) = alike.entry(levels_of(row, &shared)).or_default();
                rows.push(row);
                *any_counts |= counts(row);
            }
            for (levels, group) in &groups {
                let (mut pairs, mut twins) = (Vec::new(), Vec::new());
                for &twin in group.iter().filter(|&&twin| !theirs.value(twin).is_nan()) {
                    let found = translation.levels(twin, &shared).and_then(|key| alike.get(&key));
                    let Some((rows, any_counts)) = found else { continue };
                    let at = rows.partition_point(|&row| own.value(row) < theirs.value(twin));
                    pairs.push((rows[at.min(rows.len() - 1)], twin));
                    twins.extend(any_counts.then_some(twin));
                }
                let name = || translation.name(&apart, levels);
                let reason = match by_names(translation, rows[0], group[0]) {
                    Some(true) => format!(": both are of {}", name()),
                    _ if !are_copies(&own, &theirs, &pairs) => continue,
                    None => format!(": {} has the same measurements", name()),
                    Some(false) => {
                        kinship.copies.extend((twins.len() >= LEAST_FOR_FACTOR).then(name));
                        continue;
                    }
                };
                if kinship.twins.is_empty() {
                    kinship.reason = reason;
                }
                kinship.kin.extend(group);
                kinship.twins.extend(twins);
            }
        }
        for rows in [&mut kinship.kin, &mut kinship.twins] {
            rows.sort_unstable();
            rows.dedup();
        }
        kinship
    }
}
