#![no_main]

use std::path::Path;
use std::sync::OnceLock;

use knobwise_specs::Study;

libfuzzer_sys::fuzz_target!(|text: &str| {
    static REGISTRY: OnceLock<knobwise_engine::Registry> = OnceLock::new();
    if let Ok(study) = Study::parse(text.to_owned(), Path::new("study.yaml"), &[]) {
        let _ = study.compile(REGISTRY.get_or_init(knobwise_stages::registry));
    }
});
