#![no_main]

use knobwise_data::{Load, Sheet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(sheet) = Sheet::read("file", bytes) {
        let _ = Load::default().run(None, vec![sheet]);
    }
});
