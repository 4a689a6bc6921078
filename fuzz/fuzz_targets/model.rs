#![no_main]

use knobwise_space::{FeatureModel, Space};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = FeatureModel::read(bytes) {
        let _ = Space::from_model(&model, &[]).map(|space| space.count());
    }
});
