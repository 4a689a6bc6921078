//! The vector code against the method's formulas, written out plainly in double precision.

use std::rc::Rc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use knobwise_numeric::{Feature, Features, Random};

use super::flow::Flow;
use super::layout::Layout;
use super::membership::Membership;
use super::soft_rule::SoftRule;
use super::spline::{BINS, BOUND, FLOOR, SPLIT_MARGIN};
use super::vector::{Block, LANES, Vector};
use super::{Column, Grid, Syflow};

const EPSILON: f64 = 1e-5;

/// The instruction set that every processor of this architecture has.
fn baseline() -> impl Simd {
    #[cfg(target_arch = "x86_64")]
    return Level::baseline().as_sse2().unwrap();
    #[cfg(target_arch = "aarch64")]
    return Level::baseline().as_neon().unwrap();
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return fearless_simd::Fallback::new();
}

fn numbers<S: Simd>(vectors: &[Vector<S>]) -> Vec<f64> {
    vectors.iter().flat_map(|vector| vector.to_array()).map(f64::from).collect()
}

fn vectors<S: Simd>(simd: S, values: &[f64]) -> Vec<Vector<S>> {
    Block::pack(values.iter().map(|&value| value as f32)).iter().map(|it| it.load(simd)).collect()
}

fn assert_gradient(found: &[f64], at: &[f64], function: impl Fn(&[f64]) -> f64) {
    let slope = |place: usize| {
        let moved = |step: f64| {
            let mut moved = at.to_vec();
            moved[place] += step;
            function(&moved)
        };
        (moved(1e-6) - moved(-1e-6)) / 2e-6
    };
    let expected: Vec<f64> = (0..at.len()).map(slope).collect();
    let largest = expected.iter().fold(0.0, |largest, slope| slope.abs().max(largest));
    assert!(largest > 1e-3, "a flat function proves nothing");
    for (place, (found, expected)) in found.iter().zip(expected).enumerate() {
        let tolerance = 1e-3 * expected.abs() + 1e-4 * largest;
        assert!((found - expected).abs() < tolerance, "parameter {place}: {found} for {expected}");
    }
}

/// The spline's inverse at `y` and its derivative, in the terms of its paper.
fn inverse_spline(raw: &[f64], y: f64) -> (f64, f64) {
    let (bound, floor, margin) = (f64::from(BOUND), f64::from(FLOOR), f64::from(SPLIT_MARGIN));
    if y.abs() >= bound {
        return (y, 1.0);
    }
    let knots = |raw: &[f64]| {
        let total: f64 = raw[..BINS].iter().map(|raw| raw.exp()).sum();
        let share = |raw: &f64| floor + (1.0 - floor * BINS as f64) * raw.exp() / total;
        let knot = |bins| raw[..bins].iter().map(share).sum::<f64>() * 2.0 * bound - bound;
        (0..=BINS).map(knot).collect::<Vec<_>>()
    };
    let (ys, xs) = (knots(raw), knots(&raw[LANES..]));
    let bin = ys.partition_point(|&knot| knot <= y) - 1;
    let slope = |knot: usize| {
        if knot.is_multiple_of(BINS) { 1.0 } else { raw[2 * LANES + knot].exp().ln_1p() + floor }
    };
    let split = margin + (1.0 - 2.0 * margin) / (1.0 + (-raw[3 * LANES + bin]).exp());
    let (width, ya, yb) = (xs[bin + 1] - xs[bin], ys[bin], ys[bin + 1]);
    let wb = (slope(bin) / slope(bin + 1)).sqrt();
    let wc = (split * slope(bin) + (1.0 - split) * wb * slope(bin + 1)) * width / (yb - ya);
    let yc = ((1.0 - split) * ya + split * wb * yb) / (1.0 - split + split * wb);
    let (numerator, denominator, rate) = if y <= yc {
        (split * (ya - y), wc * (y - yc) + ya - y, wc * split * (yc - ya))
    } else {
        let numerator = split * wb * (yb - y) + wc * (y - yc);
        (numerator, wb * (yb - y) + wc * (y - yc), wb * wc * (1.0 - split) * (yb - yc))
    };
    (xs[bin] + width * numerator / denominator, width * rate / (denominator * denominator))
}

fn log_density(raw: &[f64], y: f64) -> f64 {
    let (middle, first) = inverse_spline(raw, y);
    let (normal, second) = inverse_spline(&raw[4 * LANES..], middle);
    (first * second).ln() - normal * normal / 2.0
}

fn random_flow<'a, S: Simd>(simd: S, points: &'a [Block], random: &mut Random) -> Flow<'a, S> {
    let mut flow = Flow::new(simd, points, random);
    flow.raw.as_flattened_mut().iter_mut().for_each(|raw| *raw *= 700.0);
    flow.evaluate();
    flow
}

#[test]
fn a_flow_follows_the_formulas_and_its_gradient_equals_finite_differences() {
    let (simd, mut random) = (baseline(), Random::new(0, "flow"));
    for _ in 0..5 {
        let points = Block::pack((0..96).map(|_| (random.unit() * 7.0 - 3.5) as f32));
        let ys: Vec<f64> = points.iter().flat_map(|block| block.0).map(f64::from).collect();
        let weights: Vec<f64> = ys.iter().map(|_| random.unit()).collect();
        let mut flow = random_flow(simd, &points, &mut random);
        let raw = numbers(flow.raw.as_flattened());
        for (found, &y) in numbers(&flow.log_density).iter().zip(&ys) {
            assert!((found - log_density(&raw, y)).abs() < 1e-3, "at {y}");
        }
        let gradient = numbers(flow.gradient(&vectors(simd, &weights)).as_flattened());
        assert_gradient(&gradient, &raw, |raw| {
            ys.iter().zip(&weights).map(|(&y, weight)| weight * log_density(raw, y)).sum()
        });
    }
}

#[test]
fn random_and_trained_flows_integrate_to_one() {
    const STEPS: usize = 1 << 17;
    let (simd, mut random) = (baseline(), Random::new(0, "integral"));
    let axis = Block::pack((0..STEPS).map(|step| (step as f32 + 0.5) / STEPS as f32 * 16.0 - 8.0));
    let modes =
        Block::pack((0..256).map(|row| (f64::from(row % 2) + random.normal() / 9.0) as f32));
    for steps in [0, 0, 500] {
        let mut trained = random_flow(simd, &modes, &mut random);
        (0..steps).for_each(|_| trained.step(&vectors(simd, &[1.0 / 256.0; 256])));
        let mut flow = Flow::new(simd, &axis, &mut random);
        flow.raw = trained.raw;
        flow.evaluate();
        let sum: f64 = numbers(&flow.log_density).iter().map(|density| density.exp()).sum();
        let integral = sum * 16.0 / STEPS as f64 / std::f64::consts::TAU.sqrt();
        assert!((integral - 1.0).abs() < 1e-3, "{integral} after {steps} steps");
    }
}

/// Features of 2 to 300 levels, more than one vector of them, and a target that depends on two.
fn mixed_table(rows: usize) -> (Features, Vec<f64>) {
    let mut random = Random::new(0, "table");
    let column = |levels: usize| {
        let values: Vec<_> = (0..rows).map(|_| random.below(levels) as f64).collect();
        Feature::from_values(format!("of{levels}"), &values)
    };
    let columns: Vec<_> = [3, 300, 20, 5].into_iter().chain([2; 14]).map(column).collect();
    let shift = |row| f64::from(columns[0].value(row) > 0.0 && columns[1].value(row) < 150.0);
    let target = (0..rows).map(|row| 3.0 * shift(row) + random.normal()).collect();
    (Features::new(rows, columns), target)
}

/// A row's membership, for parameters in the order of `SoftRule::parameters`.
fn degree(columns: &[Column], parameters: &[f64], temperature: f64, row: usize) -> f64 {
    let (mut weights, mut sum) = (0.0, 0.0);
    for (place, column) in columns.iter().enumerate() {
        let parameter = |kind| parameters[(place / LANES * 3 + kind) * LANES + place % LANES];
        let (x, weight) =
            (f64::from(column.values[column.codes[row] as usize]), parameter(2).max(0.0));
        let outside =
            ((parameter(0) - x) / temperature).exp() + ((x - parameter(1)) / temperature).exp();
        weights += weight;
        sum += weight * (1.0 + EPSILON) / (1.0 / (1.0 + outside) + EPSILON);
    }
    weights / sum
}

#[test]
fn the_gradients_over_rows_equal_finite_differences_before_and_after_narrowing() {
    let (simd, mut random) = (baseline(), Random::new(0, "rule"));
    let (features, target) = mixed_table(300);
    let (columns, grid) = (Column::all(&features), Grid::new(&target, 24));
    let bucket = |row: usize| grid.bucket_of_row[row] as usize;
    let layout = Layout::new(&grid, &columns);
    for live in [(0..columns.len()).collect(), vec![0, 1, 17], vec![0, 3]] {
        let mut rule = SoftRule::new(simd, &columns, 0.2);
        for column in 0..columns.len() {
            let [lower, upper, weights] = &mut rule.parameters[column / LANES];
            lower[column % LANES] += random.unit() as f32 - 0.4;
            upper[column % LANES] -= random.unit() as f32 - 0.4;
            weights[column % LANES] =
                if live.contains(&column) { 0.2 + random.unit() as f32 } else { -1.0 };
        }
        let narrowed = Rc::new(layout.narrowed(&columns, rule.live()));
        let mut membership = Membership::new(simd, narrowed, &rule);
        let parameters = numbers(rule.parameters.as_flattened());
        let buckets = grid.points.len() * LANES;
        let by_bucket: Vec<f64> = (0..2 * buckets).map(|_| random.normal()).collect();
        let (first, second) =
            (vectors(simd, &by_bucket[..buckets]), vectors(simd, &by_bucket[buckets..]));

        let objective = |parameters: &[f64]| {
            let degrees: Vec<f64> =
                (0..300).map(|row| degree(&columns, parameters, 0.2, row)).collect();
            let gain: f64 = (0..300).map(|row| degrees[row] * by_bucket[bucket(row)]).sum();
            degrees.iter().sum::<f64>().powf(0.3 - 1.0) * gain
        };
        assert!(
            (f64::from(membership.objective(&first, 0.3)) - objective(&parameters)).abs() < 1e-4
        );
        let mut gradient = rule.parameters.clone();
        membership.gradient(&rule, &first, 0.3, &mut gradient);
        assert_gradient(&numbers(gradient.as_flattened()), &parameters, objective);

        let mut weights = [first.clone(), first.clone()];
        membership.ascribe([&first, &second], 1.0, &mut weights);
        let degrees: Vec<f64> =
            (0..300).map(|row| degree(&columns, &parameters, 0.2, row)).collect();
        assert_gradient(&numbers(&weights.concat()), &by_bucket, |densities| {
            let mixture = |(row, s): (usize, &f64)| {
                let (inside, outside) =
                    (densities[bucket(row)].exp(), densities[buckets + bucket(row)].exp());
                ((s + EPSILON) * inside + (1.0 - s + EPSILON) * outside).ln()
            };
            degrees.iter().enumerate().map(mixture).sum()
        });
        let members: Vec<bool> = degrees.iter().map(|&degree| degree > 0.5).collect();
        assert_eq!(rule.members(&columns, 300), members);
    }
}

#[test]
fn the_grid_is_exact_when_it_can_be_and_close_otherwise() {
    let (_, target) = mixed_table(5000);
    let standardized = crate::target::standardize(&target);
    let mean_error = |buckets| {
        let grid = Grid::new(&target, buckets);
        assert!(grid.points.len() <= buckets.div_ceil(LANES));
        let point = |&bucket: &u32| grid.points[bucket as usize / LANES].0[bucket as usize % LANES];
        let errors = grid.bucket_of_row.iter().map(point).zip(&standardized);
        let inside = errors.filter(|(_, y)| y.abs() < 3.0);
        inside.map(|(point, &y)| (point - y as f32).abs()).sum::<f32>() / 5000.0
    };
    assert_eq!(mean_error(5000), 0.0);
    assert!(mean_error(256) < 0.006, "{}", mean_error(256));
}

#[test]
fn training_gives_the_same_bits_on_every_instruction_set() {
    let (features, target) = mixed_table(400);
    let (columns, grid) = (Column::all(&features), Grid::new(&target, 256));
    let settings = Syflow { epochs: 600, ..Syflow::default() };
    fn densities<S: Simd>(simd: S, settings: &Syflow, columns: &[Column], grid: &Grid) -> Vec<f64> {
        let mut training = super::Training::new(simd, settings, columns, grid);
        assert!(training.next_rule().members.contains(&true));
        training.next_rule();
        numbers(&training.earlier.concat())
    }
    let expected = densities(baseline(), &settings, &columns, &grid);
    let mut levels = vec![Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(|simd| simd.level()));
    for level in levels {
        let found = dispatch!(level, simd => densities(simd, &settings, &columns, &grid));
        assert_eq!(found, expected, "{level:?}");
    }
}
