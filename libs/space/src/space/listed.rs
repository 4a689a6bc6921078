//! Spaces without ranges that stand in for one with them. Diagrams and the solver know only those.

use itertools::Itertools;
use knobwise_expr::Expr;

use super::Space;
use crate::error::Result;
use crate::logic::{Builder, Circuit, Gate, Wire};
use crate::model::{Rule, binary};
use crate::option::Literal;
use crate::{ConfigOption, Configurations, Domain};

/// A space in which each range is a list of some of its levels.
pub(crate) struct Listed {
    pub space: Space,
    /// For each range, the ascending levels that are listed.
    levels: Vec<Option<Vec<u32>>>,
}

impl Listed {
    pub fn original(&self, option: usize, level: u32) -> u32 {
        self.levels[option].as_ref().map_or(level, |levels| levels[level as usize])
    }

    /// The listed level at or next below an original one.
    fn level(&self, option: usize, original: u32) -> u32 {
        let place =
            |levels: &Vec<u32>| levels.partition_point(|&level| level <= original).max(1) - 1;
        self.levels[option].as_ref().map_or(original, |levels| place(levels) as u32)
    }

    /// The listed level that is an original one, if there is one.
    pub fn exact_level(&self, option: usize, original: u32) -> Option<u32> {
        Some(self.level(option, original)).filter(|&level| self.original(option, level) == original)
    }

    pub fn original_rows(&self, rows: &Configurations) -> Configurations {
        rows.mapped(|option, level| self.original(option, level))
    }

    pub fn listed_rows(&self, rows: &Configurations) -> Configurations {
        rows.mapped(|option, level| self.level(option, level))
    }

    /// The first and the last level of `whole`'s option in the piece that a listed level starts.
    pub fn piece(&self, whole: &Space, option: usize, level: u32) -> (u32, u32) {
        let Some(levels) = &self.levels[option] else { return (level, level) };
        let end = levels.get(level as usize + 1).copied().unwrap_or(whole.options[option].levels());
        (levels[level as usize], end - 1)
    }
}

impl Space {
    /// Each range cut into the pieces that no bound tells apart, with a level for each piece. Any
    /// other test on ranges becomes a further option that is free. Of a table, the values that occur.
    pub(crate) fn pieces(&self) -> &Listed {
        self.memo.pieces.get_or_init(|| {
            let mut cuts = vec![Vec::new(); self.options.len()];
            for gate in &self.circuit.gates {
                if let &Gate::AtLeast { option, bits } = gate {
                    cuts[option as usize].push(f64::from_bits(bits));
                }
            }
            let starts = |(index, option): (usize, &ConfigOption)| {
                let range = option.range()?;
                let around_off = option.off.into_iter().flat_map(|off| [off, off + 1]);
                let starts = match &self.rows {
                    Some(rows) => rows.column(index).collect_vec(),
                    None => cuts[index]
                        .iter()
                        .map(|&cut| range.below(cut))
                        .chain(around_off)
                        .chain([0])
                        .collect(),
                };
                Some(starts.into_iter().filter(|&start| start < range.levels()).collect())
            };
            let levels = self.options.iter().enumerate().map(starts).collect();
            Box::new(self.listed(levels, true).expect("only translating a test can fail"))
        })
    }

    /// The part of the space in which each range has one of its `levels`, given in any order.
    pub(crate) fn narrowed(&self, levels: Vec<Option<Vec<u32>>>) -> Result<Listed> {
        self.listed(levels, false)
    }

    fn listed(&self, mut levels: Vec<Option<Vec<u32>>>, frees_tests: bool) -> Result<Listed> {
        let mut options = Vec::new();
        for (option, levels) in self.options.iter().zip(&mut levels) {
            options.push(match levels {
                Some(levels) => {
                    levels.extend(option.off);
                    levels.sort_unstable();
                    levels.dedup();
                    option.with_levels(levels)
                }
                None => option.clone(),
            });
        }
        let tests = self
            .circuit
            .gates
            .iter()
            .filter(|gate| matches!(gate, Gate::Test { .. }))
            .collect_vec();
        options.extend(tests.iter().take_while(|_| frees_tests).map(|_| binary("")));
        let mut space =
            Self { options, rows: None, ..self.with_rows(&Configurations::new(Vec::new())) };
        space.tree_order.extend(self.options.len() as u32..space.options.len() as u32);

        let replace = |builder: &mut Builder<'_>, gate: &Gate| -> Result<Wire> {
            Ok(match gate {
                &Gate::AtLeast { option, bits } => {
                    let (index, option) = (option as usize, &space.options[option as usize]);
                    let above = (0..option.levels())
                        .filter(|&level| option.number(level) >= f64::from_bits(bits));
                    let above =
                        above.map(|level| builder.literal(Literal::is(index, level))).collect_vec();
                    builder.or(above)
                }
                Gate::Test { .. } if frees_tests => {
                    let own =
                        tests.iter().position(|&test| test == gate).expect("one of the tests");
                    builder.literal(Literal::is(self.options.len() + own, 1))
                }
                Gate::Test { text, .. } => {
                    let (bound, terms) =
                        space.bind(&Expr::parse(text).map_err(|error| error.message)?)?;
                    builder
                        .test(&bound, &terms)
                        .map_err(|error| error.message.at(format_args!("`{text}`")))?
                }
                _ => builder.add(gate.clone()),
            })
        };
        let mut builder = Builder::new(Circuit::default(), &space.options);
        let wires = builder.copy(&self.circuit, &self.wires(), replace)?;
        space.circuit = builder.circuit;
        let rule = |(wire, rule): (Wire, &Rule)| Rule { wire, text: rule.text.clone() };
        space.rules = wires.into_iter().zip(&self.rules).map(rule).collect();
        let mut listed = Listed { space, levels };
        listed.space.rows = self.rows.as_ref().map(|rows| listed.listed_rows(rows));
        Ok(listed)
    }

    /// Ascending levels of a range: `count` of them spread evenly over its valid values. With
    /// `every_piece`, also one from each valid piece that would have none.
    pub(crate) fn representatives(
        &self,
        index: usize,
        count: usize,
        every_piece: bool,
    ) -> Result<Vec<u32>> {
        let (option, pieces) = (&self.options[index], self.pieces());
        let live = pieces.space.exact_live_levels()?[index].iter();
        let (off, on): (Vec<_>, Vec<_>) = live
            .map(|&level| pieces.piece(self, index, level))
            .partition(|piece| Some(piece.0) == option.off);
        let mut levels = match (on.first(), on.last()) {
            (Some(first), Some(last)) => option.spread(count, first.0, last.1),
            _ => Vec::new(),
        };
        let is_within = |&(first, last): &(u32, u32), level: &u32| (first..=last).contains(level);
        if every_piece {
            levels.retain(|level| on.iter().any(|piece| is_within(piece, level)));
            let missed =
                on.iter().filter(|piece| !levels.iter().any(|level| is_within(piece, level)));
            let middles =
                missed.map(|&(first, last)| option.level_at(0.5, first, last)).collect_vec();
            levels.extend(middles);
        }
        Ok(levels.into_iter().chain(off.iter().map(|piece| piece.0)).sorted().dedup().collect())
    }
}

impl ConfigOption {
    /// A range as the list of these ascending levels, among which is that for off.
    pub(crate) fn with_levels(&self, levels: &[u32]) -> Self {
        Self {
            domain: Domain::Numeric(levels.iter().map(|&level| self.number(level)).collect()),
            off: self.off.map(|off| levels.partition_point(|&level| level < off) as u32),
            log: self.log,
            when: self.when.clone(),
            ..Self::new(&self.name, Domain::Binary)
        }
    }
}
