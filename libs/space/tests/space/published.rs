//! Real models, against the figures that were published for them.

use std::path::{Path, PathBuf};

use knobwise_space::{Choice, FeatureModel, Format, Space, Ties};

use crate::{size, whole};

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

fn model(file: &str) -> FeatureModel {
    let bytes = std::fs::read(shared("data").join(file)).unwrap();
    FeatureModel::read(&bytes).unwrap_or_else(|error| panic!("{file}: {error}"))
}

pub fn system(name: &str) -> Space {
    Space::from_model(&model(&format!("distance-based/{name}/FeatureModel.xml")), &[]).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn published_counts_are_reproduced_and_survive_conversion() {
    let table = std::fs::read_to_string(shared("expected/model-counts.csv")).unwrap();
    let same_as_dimacs =
        ["models/Tankwar.uvl,4213417192067818800", "models/e_shop.uvl,247496437923840"];
    for (file, count) in
        table.lines().skip(1).chain(same_as_dimacs).map(|line| line.split_once(',').unwrap())
    {
        let model = model(file);
        assert_eq!(model.count().unwrap().to_string(), count, "{file}");
        let space = Space::from_model(&model, &[]).unwrap();
        assert_eq!(space.count().unwrap().to_string(), count, "{file} with numeric options");
        for format in [Format::Uvl, Format::Conqueror, Format::Dimacs] {
            let written = model.write(format).unwrap();
            assert!(!written.text.contains("helper1"), "{file} as {format:?}");
            let copy = FeatureModel::read(written.text.as_bytes()).unwrap();
            assert_eq!(copy.count().unwrap().to_string(), count, "{file} as {format:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn industrial_models_have_the_counts_of_sharpsat_and_give_valid_samples() {
    let table = std::fs::read_to_string(shared("expected/large-model-counts.csv")).unwrap();
    let lines: Vec<Vec<&str>> =
        table.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(lines.len(), 10);
    for fields in lines {
        let (file, count) = (fields[0], fields[4]);
        let model = model(file);
        assert_eq!(model.count().unwrap().to_string(), count, "{file}");
        let space = Space::from_model(&model, &[]).unwrap();
        assert_eq!(space.count().unwrap().to_string(), count, "{file} as rules");
        let rows = whole(&space).random(size("100"), 0).unwrap().rows;
        assert_eq!(space.broken_rules(&rows), [None; 100], "{file}");
    }
}

/// Table 4.2 of the thesis on sampling and subgroup discovery.
#[test]
#[ignore = "needs ../shared"]
fn shares_give_the_published_sample_sizes() {
    let table = [
        ("7z", [686, 3432, 6864, 13728, 34320]),
        ("BerkeleyDBC", [25, 128, 256, 512, 1280]),
        ("Dune", [23, 115, 230, 460, 1152]),
        ("JavaGC", [1935, 9676, 19353, 38707, 96768]),
        ("LLVM", [10, 51, 102, 204, 512]),
        ("Polly", [600, 3000, 6000, 12000, 30000]),
        ("VP9", [2160, 10800, 21600, 43200, 108000]),
        ("x264", [11, 57, 115, 230, 576]),
    ];
    for (name, sizes) in table {
        let space = system(name);
        let rows = |share| whole(&space).random(size(share), 0).unwrap().rows.len();
        assert_eq!(["1%", "5%", "10%", "20%", "50%"].map(rows), sizes, "{name}");
    }
}

/// The sizes that SPL Conqueror's rule gives when ties go to earlier options.
#[test]
#[ignore = "needs ../shared"]
fn option_wise_sizes_follow_the_published_rule() {
    let table = [
        ("x264", [12, 65, 212]),
        ("BerkeleyDBC", [15, 97, 343]),
        ("LLVM", [11, 55, 165]),
        ("lrzip", [17, 90, 178]),
        ("7z", [36, 504, 3566]),
        ("Dune", [21, 179, 771]),
        ("JavaGC", [27, 319, 2191]),
        ("Polly", [24, 252, 1530]),
        ("VP9", [26, 302, 2076]),
    ];
    for (name, sizes) in table {
        let space = system(name);
        assert_eq!(
            [1, 2, 3].map(|t| whole(&space).t_option_wise(t, Ties::First).unwrap().rows.len()),
            sizes,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn with_one_distance_the_distance_sample_is_the_random_one() {
    let space = system("Dune");
    let by_distance = whole(&space).distance(
        size("5%"),
        4,
        knobwise_space::Distribution::Uniform,
        Choice::Uniform,
    );
    assert_eq!(by_distance, whole(&space).random(size("5%"), 4));
}
