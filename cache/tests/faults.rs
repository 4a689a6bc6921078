//! A cache under damage, sharing and collection.

use std::fs;
use std::path::{Path, PathBuf};

use knobwise_cache::{Access, Cache, Error, Key, Record, Selection};

fn content(number: u8) -> Vec<u8> {
    // Every other one is large enough to be compressed.
    vec![number; if number.is_multiple_of(2) { 9 } else { 2000 }]
}

fn put(cache: &Cache, number: u8) {
    let output = cache.put_blob(&content(number)).unwrap();
    cache
        .put_record(
            Key::of(&[number]),
            Record { output, is_observation: false, detail: [number].into() },
        )
        .unwrap();
    cache.flush().unwrap();
}

/// The numbers that the cache serves, each checked against what was put.
fn served(cache: &Cache) -> Vec<u8> {
    let is_served = |&number: &u8| {
        let blob =
            cache.record(&Key::of(&[number])).and_then(|record| cache.blob(&record.output).ok());
        blob.inspect(|blob| assert_eq!(*blob, content(number))).is_some()
    };
    (0..8).filter(is_served).collect()
}

fn filled(seal: bool) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path(), Access::Write).unwrap();
    (0..3).for_each(|number| put(&cache, number));
    if seal {
        cache.seal().unwrap();
    }
    folder
}

fn pack_files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder.join("format-1/packs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn every_flip_and_cut_is_reported_or_harmless() {
    let folder = filled(true);
    for path in pack_files(folder.path()) {
        let sound = fs::read(&path).unwrap();
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 0x10;
            for damaged in [&flipped, &sound[..at]] {
                fs::write(&path, damaged).unwrap();
                let cache = Cache::open(folder.path(), Access::Read).unwrap();
                let whole = served(&cache).len() == 3;
                assert!(whole || !cache.take_damage().is_empty(), "{path:?} at {at}");
            }
        }
        fs::write(&path, sound).unwrap();
    }
}

#[test]
fn a_torn_end_of_an_unsealed_log_costs_only_the_last_entry() {
    let folder = filled(false);
    let log = pack_files(folder.path())
        .into_iter()
        .find(|path| path.extension().unwrap() == "open")
        .unwrap();
    let bytes = fs::read(&log).unwrap();
    fs::write(&log, &bytes[..bytes.len() - 5]).unwrap();
    let cache = Cache::open(folder.path(), Access::Read).unwrap();
    assert_eq!(served(&cache), [0, 1]);
    assert_eq!(cache.take_damage(), []);
}

#[test]
fn damage_is_reported_once_and_mended_by_putting_again() {
    let folder = filled(true);
    let blobs = pack_files(folder.path())
        .into_iter()
        .find(|path| path.extension().unwrap() == "blobs")
        .unwrap();
    let mut bytes = fs::read(&blobs).unwrap();
    bytes[0] ^= 1;
    fs::write(&blobs, bytes).unwrap();
    let open = || Cache::open(folder.path(), Access::Write).unwrap();

    let finder = open();
    finder.verify().unwrap();
    assert_eq!(finder.take_damage().len(), 1);
    finder.seal().unwrap();

    let mender = open();
    assert!(mender.record(&Key::of(&[0])).is_none());
    put(&mender, 0);
    let later = open();
    assert_eq!(served(&later), [0, 1, 2]);
    assert_eq!(later.take_damage(), []);
}

#[test]
fn writers_share_a_cache_and_hold_off_collection() {
    let folder = filled(true);
    let [first, second] = [(); 2].map(|()| Cache::open(folder.path(), Access::Write).unwrap());
    put(&first, 3);
    put(&second, 4);
    assert!(matches!(Cache::open(folder.path(), Access::Exclusive), Err(Error::Busy(_))));
    drop((first, second));

    let foreign = folder.path().join("format-1/packs/notes.index");
    fs::write(&foreign, "mine").unwrap();
    let keys = [1, 4].map(|number| Key::of(&[number])).into();
    let cache = Cache::open(folder.path(), Access::Exclusive).unwrap();
    cache.retain(&Selection { keys, ..Selection::default() }, undisturbed).unwrap();
    assert_eq!(served(&Cache::open(folder.path(), Access::Read).unwrap()), [1, 4]);
    assert_eq!(fs::read(foreign).unwrap(), b"mine");
    assert_eq!(pack_files(folder.path()).len(), 3);
}

#[test]
fn a_reader_creates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(&folder.path().join("absent"), Access::Read).unwrap();
    put(&cache, 1);
    cache.seal().unwrap();
    assert_eq!(served(&cache), [1]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn collecting_stops_at_damage_and_a_restored_pack_is_served_again() {
    let folder = filled(true);
    let is_blobs = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "blobs");
    let path = pack_files(folder.path()).into_iter().find(is_blobs).unwrap();
    let sound = fs::read(&path).unwrap();
    fs::write(&path, vec![7; sound.len()]).unwrap();
    let cache = Cache::open(folder.path(), Access::Exclusive).unwrap();
    let everything = cache.everything();
    assert_eq!(cache.retain(&everything, undisturbed).unwrap().len(), 3);
    assert!(served(&Cache::open(folder.path(), Access::Read).unwrap()).is_empty());

    fs::write(&path, sound).unwrap();
    assert_eq!(served(&Cache::open(folder.path(), Access::Read).unwrap()), [0, 1, 2]);
}

/// Lends the copy of a collection to no one.
fn undisturbed(_: Vec<PathBuf>) -> Result<fn() -> Result<(), Error>, Error> {
    Ok(|| Ok(()))
}

#[test]
fn a_collection_whose_copy_was_removed_drops_nothing() {
    let (folder, key) = (tempfile::tempdir().unwrap(), Key::of(b"kept"));
    let cache = Cache::open(folder.path(), Access::Exclusive).unwrap();
    let output = cache.put_blob(b"measured").unwrap();
    cache.put_record(key, Record { output, is_observation: true, detail: [].into() }).unwrap();
    cache.seal().unwrap();
    let everything = cache.everything();
    let stopped = cache.retain(&everything, |copy| {
        Ok(move || {
            copy.iter().for_each(|file| drop(fs::remove_file(file)));
            Err(Error::Lost(output))
        })
    });
    assert!(stopped.is_err());
    assert_eq!(
        Cache::open(folder.path(), Access::Read).unwrap().blob(&output).unwrap(),
        b"measured"
    );
}
