#![no_main]

use std::sync::LazyLock;

use knobwise_data::{Load, Sheet};
use knobwise_space::{FeatureModel, Space};

const MODEL: &[u8] = b"options:
  fast: [false, true]
  level: [1, 4, 9]
  codec: [a, b]
  ratio: {low: 0.0, high: 1.0, when: fast}
constraints: ['fast => level < 9']";

static SPACE: LazyLock<Space> =
    LazyLock::new(|| Space::from_model(&FeatureModel::read(MODEL).unwrap(), &[]).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(sheet) = Sheet::read("file", bytes) else { return };
    for (options, drop_invalid) in [(&[0, 1, 2, 3][..], false), (&[0, 1], true)] {
        let load = Load { drop_invalid, ..Load::default() };
        let _ = load.configurations(&SPACE, options, sheet.clone());
    }
});
