#![no_main]

use knobwise_cache::{Access, Cache};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The input stands once as it is, and once under a checksum, to get past that.
    let length = (bytes.len() as u32).to_le_bytes();
    let checksum = blake3::hash(bytes);
    let log = [b"\xffknobwse", &length[..], &checksum.as_bytes()[..16], bytes, bytes];
    let folder = tempfile::tempdir().unwrap();
    let pack = folder.path().join("format-1/packs/0000000000000000-0000000000000000");
    std::fs::create_dir_all(pack.parent().unwrap()).unwrap();
    std::fs::write(pack.with_extension("index"), log.concat()).unwrap();
    std::fs::write(pack.with_extension("blobs"), bytes).unwrap();
    let cache = Cache::open(folder.path(), Access::Read).unwrap();
    cache.verify().unwrap();
    cache.usage_of(&cache.everything());
});
