//! Exceptional subgroups that are put into data on purpose.

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_numeric::Random;
use knobwise_space::{ConfigOption, Configurations, Encoding};
use knobwise_wording::refuse;

use crate::{Data, Planted, Result, Target};

/// How many rules are tried for each subgroup.
const ATTEMPTS: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Planting {
    pub subgroups: usize,
    /// How many equalities a rule has.
    pub conditions: RangeInclusive<usize>,
    /// The share of the rows that a rule covers.
    pub share: RangeInclusive<f64>,
    /// The share of the target's range that the members' values span.
    pub width: f64,
    /// Whether the target is first shuffled, which leaves no other subgroup to find.
    pub shuffle: bool,
    pub seed: u64,
}

/// An option and its level.
type Condition = (usize, u32);

impl Planting {
    /// The same rows with another target. The subgroups share no row.
    pub fn run(&self, data: &Data, encoding: Encoding) -> Result<Data> {
        let Some(Target { name, values }) = data.target() else {
            refuse!(
                "there is no target to plant subgroups in";
                "load measurements, or synthesize some first"
            );
        };
        if !data.planted().is_empty() {
            refuse!(
                "subgroups" => "these data have planted subgroups already";
                "plant all in one step, with `subgroups`"
            );
        }
        let (low, high) = span(values);
        if !(high - low).is_normal() {
            refuse!("the target has no range to place a subgroup in"; "use one that varies");
        }
        let mut random = Random::new(self.seed, "synthesize planted");
        let mut values = values.clone();
        if self.shuffle {
            random.shuffle(&mut values);
        }
        let options = data.space().options();
        let mut search = Search::new(options, data.rows());
        let mut planted = Vec::new();
        while planted.len() < self.subgroups {
            let Some((rule, members)) =
                (0..ATTEMPTS).find_map(|_| search.attempt(self, &mut random))
            else {
                refuse!(
                    "conditions" => "found no rule for subgroup {} with {} to {} conditions that covers {} to {} of the rows and none of an earlier subgroup",
                    planted.len() + 1,
                    self.conditions.start(),
                    self.conditions.end(),
                    self.share.start(),
                    self.share.end();
                    "widen `conditions` or `share`, or lower `subgroups`"
                );
            };
            let width = self.width * (high - low);
            let start = low + random.unit() * (high - low - width);
            let normal = members.iter().map(|_| random.normal()).collect_vec();
            let (least, most) = span(&normal);
            for (&member, draw) in members.iter().zip(normal) {
                values[member as usize] = start + width * (draw - least) / (most - least);
            }
            let rule = Expr::all(
                rule.into_iter().map(|(option, level)| equality(&options[option], level)),
            );
            planted.push(Planted { rule, members });
        }
        Ok(data.clone().with_planted(encoding, Target { name: name.clone(), values }, planted))
    }
}

fn span(values: &[f64]) -> (f64, f64) {
    values.iter().copied().minmax_by(f64::total_cmp).into_option().unwrap_or_default()
}

fn equality(option: &ConfigOption, level: u32) -> Expr {
    let value = match option.value(level) {
        Value::Number(number) => Expr::Number(number),
        Value::Text(text) => Expr::Text(text.into()),
        other => Expr::Number(f64::from(other == Value::Bool(true))),
    };
    Expr::name(&option.name).compare(Comparison::Equal, value)
}

struct Search<'a> {
    rows: &'a Configurations,
    /// How many rows have each level of each option.
    counts: Vec<HashMap<u32, usize>>,
    /// The rows that satisfy the conditions tried so far.
    satisfying: HashMap<Condition, FixedBitSet>,
    taken: FixedBitSet,
}

impl<'a> Search<'a> {
    fn new(options: &[ConfigOption], rows: &'a Configurations) -> Self {
        let mut counts = vec![HashMap::default(); options.len()];
        for row in rows.iter() {
            counts
                .iter_mut()
                .zip(row)
                .for_each(|(counts, &level)| *counts.entry(level).or_default() += 1);
        }
        // No equality holds for an inactive option.
        for (counts, option) in counts.iter_mut().zip(options) {
            counts.extend(option.inactive_level().map(|level| (level, 0)));
        }
        Self {
            rows,
            counts,
            satisfying: HashMap::default(),
            taken: FixedBitSet::with_capacity(rows.len()),
        }
    }

    /// A rule that some row satisfies and its members, if it is fit to be planted.
    fn attempt(
        &mut self,
        planting: &Planting,
        random: &mut Random,
    ) -> Option<(Vec<Condition>, Vec<u32>)> {
        let (rows, row) = (self.rows, self.rows.row(random.below(self.rows.len())));
        let share = |count: usize| count as f64 / rows.len() as f64;
        let is_useful = |&(option, level): &Condition| {
            let count = self.counts[option][&level];
            (1..rows.len()).contains(&count) && share(count) >= *planting.share.start()
        };
        let mut rule = row.iter().copied().enumerate().filter(is_useful).collect_vec();
        let (fewest, most) =
            (*planting.conditions.start(), rule.len().min(*planting.conditions.end()));
        random.shuffle(&mut rule);
        rule.truncate(fewest + random.below(most.checked_sub(fewest)? + 1));
        rule.sort_unstable();
        for &(option, level) in &rule {
            let find = || rows.column(option).positions(|other| other == level).collect();
            self.satisfying.entry((option, level)).or_insert_with(find);
        }

        let without = |skipped: Option<&Condition>| {
            let mut members = FixedBitSet::with_capacity(rows.len());
            members.insert_range(..);
            rule.iter()
                .filter(|condition| Some(*condition) != skipped)
                .for_each(|condition| members.intersect_with(&self.satisfying[condition]));
            members
        };
        let members = without(None);
        let size = members.count_ones(..);
        // A condition that changes nothing could not be recovered.
        let fits = size > 1
            && planting.share.contains(&share(size))
            && members.is_disjoint(&self.taken)
            && rule.iter().all(|condition| without(Some(condition)).count_ones(..) > size);
        fits.then(|| {
            self.taken.union_with(&members);
            (rule, members.ones().map(|row| row as u32).collect())
        })
    }
}
