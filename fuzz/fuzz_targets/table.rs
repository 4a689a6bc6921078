#![no_main]

use knobwise_data::{Load, Sheet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(sheet) = Sheet::read("file", bytes) {
        let _ = sheet.to_columns();
        let _ = Load::default().run(None, vec![sheet.clone()]);
        let (name, values) = ("build".to_owned(), vec!["old".into(), "new".into()]);
        let of_files = Load {
            target: Some("time".into()),
            context: vec![name.clone()],
            context_of_files: vec![(name, values)],
            ..Load::default()
        };
        let _ = of_files.run(None, vec![sheet.clone(), sheet.clone()]);
        let with_deviations = Load {
            target: Some("time".into()),
            deviations: Some(sheet.clone()),
            ..Load::default()
        };
        let _ = with_deviations.run(None, vec![sheet]);
    }
});
