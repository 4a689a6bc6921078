//! A space as the search for covering arrays takes it: clauses over levels, or the rows of a table.

use itertools::Itertools;
use knobwise_covering::{
    Literal, MAX_CELLS, MAX_SHORTER_COMBINATIONS, NO_LEVEL, Refusal, Request, Tally, Valid,
};
use knobwise_wording::message;

use super::{Coverage, Covering};
use crate::error::Result;
use crate::logic::{Cnf, Phase, Solver};
use crate::projection::most_rows;
use crate::sample::stand_ins::FEW;
use crate::space::Listed;
use crate::{Configurations, Error, Sampler, Space};

pub struct Problem<'a> {
    sampler: &'a Sampler<'a>,
    given: &'a Configurations,
    covering: Covering<'a>,
    /// A model with a few values of each range.
    stand_in: Option<Listed>,
}

/// As [`knobwise_covering::Array`], over the sampled options.
pub struct Array {
    pub t: usize,
    pub rows: Configurations,
    pub spare: Configurations,
    pub tally: Option<Tally>,
}

impl<'a> Problem<'a> {
    pub fn new(
        sampler: &'a Sampler<'a>,
        given: &'a Configurations,
        covering: Covering<'a>,
    ) -> Result<Self> {
        let stand_in = if sampler.has_ranges() { sampler.stand_in(FEW, None)? } else { None };
        Ok(Self { sampler, given, covering, stand_in })
    }

    pub fn cover(&self, size: Option<usize>) -> Result<Array> {
        let array = self.pose(size, knobwise_covering::cover)?;
        let places = self.places();
        let sampled = |found: Vec<Vec<u32>>| {
            let mut rows = Configurations::new(self.options().to_vec());
            for row in found {
                rows.push(&places.iter().map(|&place| row[place]).collect_vec());
            }
            self.listed().map(|listed| listed.original_rows(&rows)).unwrap_or(rows)
        };
        let (rows, spare) = (sampled(array.rows), sampled(array.spare));
        Ok(Array { t: array.t, rows, spare, tally: array.tally })
    }

    pub fn tally(&self) -> Result<Tally> {
        self.pose(None, knobwise_covering::tally)
    }

    fn options(&self) -> &[u32] {
        &self.sampler.projection.options
    }

    fn listed(&self) -> Option<&Listed> {
        let of_table = || self.sampler.has_ranges().then(|| self.sampler.space().pieces());
        self.stand_in.as_ref().or_else(of_table)
    }

    /// Without ranges.
    fn space(&self) -> &Space {
        self.listed().map_or(self.sampler.space(), |listed| &listed.space)
    }

    /// The options that the search sets. Rules may tie the sampled ones to any other.
    fn variables(&self) -> Vec<u32> {
        if self.space().rows.is_some() {
            self.options().to_vec()
        } else {
            self.space().all_options()
        }
    }

    /// Of the sampled options among the variables.
    fn places(&self) -> Vec<usize> {
        let variables = self.variables();
        self.options().iter().map(|&own| variables.partition_point(|&other| other < own)).collect()
    }

    fn values(&self, levels: &[u32]) -> Vec<Literal> {
        let places = self.places();
        let each_level = |place: usize| (0..levels[place]).map(move |own| Literal::is(place, own));
        if self.covering.coverage == Coverage::All {
            return places.into_iter().flat_map(each_level).collect();
        }
        let encoding = self.sampler.encoding.without_ranges(self.sampler.space());
        let mut values = Vec::new();
        for column in encoding.rule_columns(self.space(), self.options()) {
            let place = places[column.position];
            match column.switch() {
                Some(switch) => {
                    let level = Literal::is(place, switch.level.min(levels[place]));
                    values.push(if switch.negated { !level } else { level });
                }
                None => values.extend(each_level(place)),
            }
        }
        values
    }

    /// The given rows over the variables. A value of a range that is not listed covers nothing.
    fn given_rows(&self, variables: usize) -> Vec<Vec<u32>> {
        let (places, listed) = (self.places(), self.listed());
        let widened = |row: &[u32]| {
            let mut wide = vec![NO_LEVEL; variables];
            for ((&place, &option), &level) in places.iter().zip(self.options()).zip(row) {
                let exact = |listed: &Listed| listed.exact_level(option as usize, level);
                wide[place] = listed.map_or(Some(level), exact).unwrap_or(NO_LEVEL);
            }
            wide
        };
        self.given.iter().unique().map(widened).collect()
    }

    fn pose<T>(
        &self,
        size: Option<usize>,
        answer: fn(Valid<'_>, &Request<'_>) -> std::result::Result<T, Refusal>,
    ) -> Result<T> {
        let (space, variables) = (self.space(), self.variables());
        let levels =
            variables.iter().map(|&at| space.options()[at as usize].levels()).collect_vec();
        let Covering { t, effort, seed, .. } = self.covering;
        let request = Request {
            values: &self.values(&levels),
            given: &self.given_rows(levels.len()),
            most_rows: most_rows(levels.len()),
            levels: &levels,
            t,
            size,
            effort,
            seed,
        };
        let mut unanswered = None;
        let answered = match space.project(&variables).table() {
            Some(rows) => answer(Valid::Listed(&rows.iter().collect_vec()), &request),
            None => {
                let mut solver = Solver::new(space.cnf(), &variables, Phase::Off);
                let solve = &mut |wanted: &[Literal]| {
                    let level =
                        |own: &Literal| crate::option::Literal::is(own.variable(), own.level());
                    solver.solve(&wanted.iter().map(level).collect_vec()).map_err(|error| {
                        unanswered = Some(error);
                        Refusal::Unanswered
                    })
                };
                let cnf = space.cnf_of_rules();
                let (clauses, helpers) =
                    (&clauses(&cnf, levels.len()), cnf.variables - cnf.atoms.len());
                answer(Valid::Solutions { clauses, helpers, solve }, &request)
            }
        };
        answered.map_err(|refusal| unanswered.unwrap_or_else(|| refused(refusal, &request)))
    }
}

/// Helpers become binary variables after the `options`.
fn clauses(cnf: &Cnf, options: usize) -> Vec<Vec<Literal>> {
    let literal = |&signed: &i32| {
        let index = signed.unsigned_abs() as usize - 1;
        let holds = match cnf.atoms.get(index) {
            Some(&(option, level)) => Literal::is(option as usize, level),
            None => Literal::is(options + index - cnf.atoms.len(), 1),
        };
        if signed > 0 { holds } else { !holds }
    };
    cnf.clauses.iter().map(|clause| clause.iter().map(literal).collect()).collect()
}

fn refused(refusal: Refusal, &Request { t, most_rows, levels, .. }: &Request<'_>) -> Error {
    let fact = match refusal {
        Refusal::Combinations(count) => format!(
            "there are {:.1e} combinations of fewer than {t} values, but the limit is {MAX_SHORTER_COMBINATIONS:e}",
            count.min(f64::MAX)
        ),
        Refusal::Rows => format!(
            "the covering array would take more than {most_rows} rows, which is the limit for {} options",
            levels.len()
        ),
        Refusal::Cells { rows, values } => format!(
            "covering would take {rows} or more rows for {values} values, but the limit for their product is {MAX_CELLS:e}"
        ),
        Refusal::Unanswered => unreachable!("the solver has given its own error"),
    };
    Error::new(message!(
        "t" => "{fact}";
        "lower `t`, sample fewer `options`, or write a long list of numbers as a range"
    ))
}
