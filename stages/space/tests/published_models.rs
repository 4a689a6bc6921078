use std::path::{Path, PathBuf};

use knobwise_space::{FeatureModel, Space};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

fn model(file: &str) -> FeatureModel {
    let bytes = std::fs::read(shared("data").join(file)).unwrap();
    FeatureModel::read(&bytes).unwrap_or_else(|error| panic!("{file}: {error}"))
}

fn published_counts() -> Vec<(String, String)> {
    let table = std::fs::read_to_string(shared("expected/model-counts.csv")).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split_once(',').unwrap());
    rows.map(|(file, count)| (file.into(), count.into())).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn published_counts_are_reproduced() {
    for (file, count) in published_counts() {
        let model = model(&file);
        assert_eq!(model.count().unwrap().to_string(), count, "{file}");
        let space = Space::from_model(&model, &[]).unwrap();
        assert_eq!(space.count().unwrap().to_string(), count, "{file} with numeric options");
    }
}
