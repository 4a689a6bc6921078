//! The crate through its public interface, in one test binary.

mod analysis;
mod back_ends;
mod brute_force;
mod conditions;
mod config_space;
mod covering;
mod encodings;
mod formats;
mod properties;
mod published;
mod ranges;
mod samplers;
mod solver_choices;
mod thesis;

use knobwise_space::{Configurations, Encoding, FeatureModel, Sampler, Size, Space};

static AS_GIVEN: std::sync::LazyLock<Encoding> = std::sync::LazyLock::new(Encoding::default);

fn space(model: &str) -> Space {
    Space::from_model(&FeatureModel::read(model.as_bytes()).unwrap(), &[]).unwrap()
}

fn whole(space: &Space) -> Sampler<'_> {
    Sampler::new(space, &AS_GIVEN, &space.all_options())
}

fn size(text: &str) -> Size {
    text.parse().unwrap()
}

/// Each row as its values with spaces between them.
fn shown(space: &Space, rows: &Configurations) -> Vec<String> {
    let text = |(&option, &level): (&u32, &u32)| space.options()[option as usize].text(level);
    let line = |row: &[u32]| rows.options().iter().zip(row).map(text).collect::<Vec<_>>().join(" ");
    rows.iter().map(line).collect()
}

/// Whether counts are too uneven for their chances, at a level of about 10^-5.
fn fails_chi_square(counts: &[usize], chances: &[f64]) -> bool {
    let draws = counts.iter().sum::<usize>() as f64 / chances.iter().sum::<f64>();
    let term = |(&count, chance): (&usize, &f64)| {
        (count as f64 - draws * chance).powi(2) / (draws * chance)
    };
    let freedom = (counts.len() - 1).max(1) as f64;
    // Wilson and Hilferty: the cube root of the mean term is nearly normal.
    let variance = 2.0 / (9.0 * freedom);
    let root = (counts.iter().zip(chances).map(term).sum::<f64>() / freedom).cbrt();
    (root - 1.0 + variance) / variance.sqrt() > 4.3
}
