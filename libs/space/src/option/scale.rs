//! Where an option's values lie on its scale, and how one is drawn.

use knobwise_numeric::Random;

use super::{ConfigOption, Domain};

impl ConfigOption {
    /// Whether its values are drawn and learnt by their logarithm.
    pub fn is_log(&self) -> bool {
        self.log
    }

    /// The drawable level nearest to `value`. It is never the inactive one. An option that is not
    /// numeric has its levels for values.
    pub fn nearest_level(&self, value: f64) -> u32 {
        let active = self.active_levels();
        let above = match &self.domain {
            _ if value.is_nan() => return active.start,
            Domain::Range(range) => return range.nearest(value),
            Domain::Numeric(values) => values.partition_point(|&known| known < value) as u32,
            _ => value.ceil() as u32,
        };
        let distance = |&level: &u32| (self.number(level) - value).abs();
        let around =
            [above.saturating_sub(1), above].map(|level| level.clamp(active.start, active.end - 1));
        around[usize::from(distance(&around[1]) < distance(&around[0]))]
    }

    /// A random level that is not the inactive one, evenly on the option's scale.
    pub fn draw_level(&self, random: &mut Random) -> u32 {
        let active = self.active_levels();
        self.level_at(random.unit(), active.start, active.end - 1)
    }

    /// All levels but the inactive one.
    pub(crate) fn active_levels(&self) -> std::ops::Range<u32> {
        u32::from(self.when.is_some())..self.levels()
    }

    /// The value, or the level of an option that has no numbers.
    pub(crate) fn number(&self, level: u32) -> f64 {
        match &self.domain {
            Domain::Numeric(values) => values[level as usize],
            Domain::Range(range) => range.value(level),

            _ => level.into(),
        }
    }

    /// The level whose number is only a placeholder, with no place on the scale.
    pub(crate) fn gap(&self) -> Option<u32> {
        self.off.filter(|_| self.when.is_some() || self.log)
    }

    pub(crate) fn scaled(&self, value: f64) -> f64 {
        if self.log { libm::log10(value) } else { value }
    }

    /// The number that lies `share` of the way from `low` to `high`.
    fn between(&self, low: f64, high: f64, share: f64) -> f64 {
        let place = self.scaled(low) * (1.0 - share) + self.scaled(high) * share;
        if self.log { libm::exp10(place) } else { place }
    }

    /// The level that a draw among `first` to `last` gives for the uniform number `share`.
    pub(crate) fn level_at(&self, share: f64, first: u32, last: u32) -> u32 {
        let level = match self.range() {
            Some(_) if first == last => first,
            Some(range) => {
                let (low, high) = range.stretch(first, last);
                range.nearest(self.between(low, high, share))
            }
            None => first + (share * f64::from(last - first + 1)) as u32,
        };
        level.clamp(first, last)
    }

    /// How likely the levels `first` to `last` are to be drawn, where no rule stands against it.
    /// Being inactive weighs as much as all values, so that it does not favour a condition. So
    /// does being off, for a range.
    pub(crate) fn chance(&self, first: u32, last: u32) -> f64 {
        let Some(range) = self.range() else {
            let is_inactive = Some(first) == self.inactive_level();
            return if is_inactive { 1.0 } else { 1.0 / self.active_levels().len() as f64 };
        };
        let width = |(low, high)| self.scaled(high) - self.scaled(low);
        match self.off {
            Some(off) if off == first => 1.0,
            _ => (width(range.stretch(first, last)) / width(range.stretch(0, range.levels() - 1)))
                .max(f64::EPSILON),
        }
    }

    /// Up to `count` ascending levels of a range, evenly on its scale from `first` to `last`.
    pub(crate) fn spread(&self, count: usize, first: u32, last: u32) -> Vec<u32> {
        let (low, high) = (self.number(first), self.number(last));
        let inner = (1..count.saturating_sub(1)).map(|index| {
            let value = self.between(low, high, index as f64 / (count - 1) as f64);
            self.nearest_level(value).clamp(first, last)
        });
        let mut levels: Vec<u32> = [first].into_iter().chain(inner).chain([last]).collect();
        levels.dedup();
        levels
    }

    /// The least and the greatest level that has a place on the scale.
    pub(crate) fn scale_ends(&self) -> (u32, u32) {
        (u32::from(self.gap().is_some()), self.levels() - 1)
    }
}
