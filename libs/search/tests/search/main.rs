//! Searches of made-up functions.

mod input;
mod outcomes;
mod pareto;
mod quality;
mod sequence;

use knobwise_numeric::Random;
use knobwise_search::{
    Candidates, Dimension, Outcome, Point, Proposal, Search, Settings, Space, Table,
};

/// Every combination of values is valid.
struct Free(Vec<Dimension>);

impl Space for Free {
    fn dimensions(&self) -> &[Dimension] {
        &self.0
    }

    fn draw(&self, random: &mut Random) -> Option<Point> {
        Some(self.0.iter().map(|dimension| Some(dimension.draw(random))).collect())
    }

    fn repair(&self, point: Point, _: usize, _: &mut Random) -> Option<Point> {
        Some(point)
    }
}

fn range(low: f64, high: f64) -> Dimension {
    Dimension::Range { low, high, is_whole: false, is_log: false }
}

fn free(dimensions: Vec<Dimension>, settings: Settings) -> Search {
    Search::new(Candidates::Space(Box::new(Free(dimensions))), settings).unwrap()
}

fn unit_cube(dimensions: usize, settings: Settings) -> Search {
    free(vec![range(0.0, 1.0); dimensions], settings)
}

/// A table of all combinations of the numbers from 1 to each size.
fn grid(sizes: &[u32], settings: Settings) -> Search {
    let values = |size: u32| (1..=size).map(f64::from);
    let mut points: Vec<Point> = vec![Vec::new()];
    for &size in sizes {
        let extend = |point: Point| values(size).map(move |v| [&point[..], &[Some(v)]].concat());
        points = points.into_iter().flat_map(extend).collect();
    }
    let dimensions = sizes.iter().map(|&size| Dimension::Listed(values(size).collect())).collect();
    Search::new(Candidates::Table(Table::new(dimensions, points).unwrap()), settings).unwrap()
}

fn seeded(seed: u64) -> Settings {
    Settings { seed, ..Settings::default() }
}

/// The values of a point, with NaN where it is inactive.
fn numbers(point: &Point) -> Vec<f64> {
    point.iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}

fn run(
    search: &mut Search,
    budget: usize,
    mut measure: impl FnMut(&[f64]) -> Outcome,
) -> Vec<Proposal> {
    let trial = |_| {
        let proposal = search.ask()?;
        search.tell(&proposal.point, measure(&numbers(&proposal.point))).unwrap();
        Some(proposal)
    };
    (0..budget).map_while(trial).collect()
}

fn best_value(search: &Search) -> f64 {
    search.trials()[search.best().unwrap()].outcome.feasible().unwrap()[0]
}

/// The squared distance from the point that has `center` in every dimension.
fn bowl(point: &[f64], center: f64) -> f64 {
    point.iter().map(|value| (value - center) * (value - center)).sum()
}
