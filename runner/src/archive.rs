//! A study with its inputs and results as one `.tar.gz`, from which it reruns with nothing recomputed.
//!
//! The archive holds the study's folder as it is to be unpacked: the study, its files, a cache,
//! and [`Imported`], which says where the files from outside that folder now are. Beside them
//! stand a README and the result files.

mod readable;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use knobwise_cache::{Access, Cache, FORMAT, Selection};
use knobwise_cancellation::Cancellation;
use knobwise_engine::{Evaluation, Provenance};
use knobwise_specs::{Imported, folder_of};
use knobwise_wording::{counted, refuse, require};
use serde::{Deserialize, Serialize};

use self::readable::Readable;
use crate::Project;
use crate::collect::{select_run, select_single_runs};
use crate::history::History;
use crate::temporary::removed_on_cancel;

/// The archive's first entry.
const HEADER: &str = "knobwise-archive.json";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    study: PathBuf,
    /// The files and folders that an import leaves out, as they might clash with the user's.
    #[serde(default)]
    for_readers: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct Exported {
    pub cells: usize,
    pub results: usize,
    pub files: usize,
    pub bytes: u64,
}

/// `evaluation` must have looked up every cell.
pub fn export(
    project: &Project,
    evaluation: &Evaluation,
    archive: &Path,
    report: impl FnOnce(&Project, &Evaluation) -> Result<String>,
) -> Result<Exported> {
    if archive.exists() {
        let is_ours = fs_err::File::open(archive)
            .is_ok_and(|file| read_header(&mut tar::Archive::new(GzDecoder::new(file))).is_ok());
        require!(is_ours, "{} exists and is no knobwise archive", archive.display(); "choose another name");
    }
    let completeness = evaluation.completeness(0..project.graph.cell_count());
    require!(completeness.present > 0, "nothing of this study is cached"; "run it first");
    let (staging, cancellation) = (tempfile::tempdir()?, &project.surroundings.cancellation);
    let _staging = removed_on_cancel(cancellation, vec![staging.path().into()])?;
    let (cache, results) = (staging.path().join("cache"), staging.path().join("results"));
    evaluation
        .cache
        .copy_to(&Cache::open(&cache, Access::Write)?, &selection(project, evaluation))?;
    require!(evaluation.cache.losses() == 0, "the cache is damaged"; "run the study to mend it, then export again");

    let study = PathBuf::from(project.study.path.file_name().unwrap_or_default());
    let (places, imported) = places(project);
    let imported = Imported { facts: evaluation.facts(), ..imported };
    let readable = Readable::new(project, &places.keys().chain([&study]).collect::<Vec<_>>());
    let readme = readable.write(project, evaluation, &results, report)?;
    let for_readers = vec![readable.readme.clone(), readable.folder.clone()];

    let partial = tempfile::Builder::new()
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))
        .tempfile_in(folder_of(archive))?;
    let _partial = removed_on_cancel(cancellation, vec![partial.path().into()])?;
    let mut tar = tar::Builder::new(GzEncoder::new(partial, Compression::fast()));
    let mut add = |path: &Path, mode: u32, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode);
        tar.append_data(&mut header, path, bytes)
    };
    add(
        Path::new(HEADER),
        0o644,
        &serde_json::to_vec(&Header { format: FORMAT, study: study.clone(), for_readers })?,
    )?;
    add(&readable.readme, 0o644, readme.as_bytes())?;
    add(&study, 0o644, project.study.text().as_bytes())?;
    add(&Imported::path_for(&study), 0o644, &serde_json::to_vec_pretty(&imported)?)?;
    for (place, file) in places.iter().filter(|(place, _)| **place != study) {
        let is_program =
            std::os::unix::fs::MetadataExt::mode(&fs_err::metadata(&file.path)?) & 0o100 != 0;
        add(place, if is_program { 0o755 } else { 0o644 }, &file.read()?)?;
    }
    tar.append_dir_all(&readable.folder, results)?;
    tar.append_dir_all(Project::CACHE, cache)?;
    let bytes = tar.into_inner()?.finish()?.persist(archive)?.metadata()?.len();
    Ok(Exported {
        cells: completeness.expected,
        results: completeness.present,
        files: places.len(),
        bytes,
    })
}

/// The study's results, its last run, and the single runs that it uses or has ever made.
fn selection(project: &Project, evaluation: &Evaluation) -> Selection {
    let (cache, history) = (evaluation.cache, History::load(evaluation.cache));
    let mut selection = Selection::default();
    selection
        .keys
        .extend((0..project.graph.cell_count()).filter_map(|cell| Some(evaluation.done(cell)?.0)));
    history.of(&project.study.name).next_back().map(|run| select_run(cache, run, &mut selection));
    let mut runs: BTreeSet<_> = (0..project.graph.cell_count())
        .filter_map(|cell| Some(evaluation.provenance(cell)?.run))
        .collect();
    runs.extend(
        history.runs.iter().filter(|run| run.study == project.study.name).map(|run| run.id),
    );
    cache.each_record(|key, record| {
        if record.is_observation
            && Provenance::of(record).is_some_and(|provenance| runs.contains(&provenance.run))
        {
            selection.keys.insert(*key);
        }
    });
    select_single_runs(cache, &history, &mut selection);
    selection
}

/// Where each file goes: to its own path if that lies inside the study's folder.
fn places(project: &Project) -> (BTreeMap<PathBuf, &knobwise_engine::InputFile>, Imported) {
    let mut imported = Imported { set: project.portable_overrides(), ..Imported::default() };
    let mut places = BTreeMap::new();
    for file in project.files() {
        let place = match inside(Path::new(&file.name)) {
            Some(place) if project.study.folder().join(&file.name) == file.path => place,
            _ => {
                let place = Path::new("inputs")
                    .join(format!("{:.12}", file.digest))
                    .join(file.path.file_name().unwrap_or_default());
                imported.files.insert(file.name.clone(), place.to_string_lossy().into_owned());
                place
            }
        };
        places.insert(place, file);
    }
    (places, imported)
}

/// `path` without its `.` parts, unless it could lead out of the folder that it starts from.
fn inside(path: &Path) -> Option<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts.map(|part| matches!(part, Component::Normal(_)).then_some(part)).collect()
}

fn read_header<R: Read>(archive: &mut tar::Archive<R>) -> Result<(Header, tar::Entries<'_, R>)> {
    let mut entries = archive.entries()?;
    let first = entries
        .next()
        .transpose()?
        .filter(|entry| entry.path().is_ok_and(|path| path == Path::new(HEADER)));
    Ok((
        serde_json::from_reader(first.context("its first entry is not knobwise's")?.take(1 << 16))?,
        entries,
    ))
}

/// Unpacks into `target` and returns the study's path. It replaces no file, writes nothing
/// outside `target` and `cache`, and unless the archive is whole, leaves both as they were.
pub fn import(
    archive: &Path,
    target: &Path,
    cache: &Path,
    cancellation: &Cancellation,
) -> Result<PathBuf> {
    let mut tar = tar::Archive::new(GzDecoder::new(fs_err::File::open(archive)?));
    let name = archive.display();
    let (header, entries) = read_header(&mut tar)
        .with_context(|| format!("{name} was not written by `knobwise cache export`"))?;
    require!(header.format <= FORMAT, "{name} is in format {}, but this knobwise reads format {FORMAT}", header.format; "upgrade knobwise");
    // Asking refuses a cache in a newer format before anything is written.
    Cache::exists(cache)?;
    fs_err::create_dir_all(target)?;
    let staging = tempfile::Builder::new().prefix(".knobwise-import").tempdir_in(target)?;
    let _staging = removed_on_cancel(cancellation, vec![staging.path().into()])?;
    let damaged = || format!("{name} is damaged; nothing was imported");
    let files = unpack(entries, staging.path()).with_context(damaged)?;
    // The checksum of a gzip stream stands at its very end.
    std::io::copy(&mut tar.into_inner(), &mut std::io::sink()).with_context(damaged)?;
    ensure!(files.contains(&header.study), damaged());
    let results = Cache::open(&staging.path().join(Project::CACHE), Access::Read)?;
    results.verify()?;
    ensure!(results.take_damage().is_empty(), damaged());

    let mut new_files = Vec::new();
    let left_out = [header.for_readers, vec![Project::CACHE.into()]].concat();
    for file in files.iter().filter(|file| !left_out.iter().any(|it| file.starts_with(it))) {
        let place = target.join(file);
        if let Some(link) =
            place.ancestors().take(file.components().count()).find(|part| part.is_symlink())
        {
            refuse!("{} is a link, which may lead out of the target", link.display(); "import into an empty folder");
        }
        if !place.exists() {
            new_files.push((staging.path().join(file), place));
        } else if fs_err::read(&place)? != fs_err::read(staging.path().join(file))? {
            refuse!("{} exists and differs from the archive's", place.display(); "import into an empty folder");
        }
    }
    cancellation.check()?;
    let own = Cache::open(cache, Access::Write)?;
    let mut clashes = 0;
    results.each_record(|key, record| {
        let differs = own.record(key).is_some_and(|own| own.output != record.output);
        clashes += usize::from(record.is_observation && differs);
    });
    require!(clashes == 0, "{name} would replace {} in {}", counted(clashes, "measurement"), cache.display(); "import into an empty folder");
    results.copy_to(&own, &results.everything())?;
    let put_in_place = |(staged, place): (PathBuf, PathBuf)| {
        fs_err::create_dir_all(place.parent().unwrap_or(target))?;
        fs_err::rename(staged, place)
    };
    cancellation.undisturbed(|| new_files.into_iter().try_for_each(put_in_place))??;
    Ok(target.join(header.study))
}

fn unpack(entries: tar::Entries<impl Read>, folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in entries {
        let mut entry = entry?;
        let (kind, path) = (entry.header().entry_type(), entry.path()?.into_owned());
        match inside(&path) {
            Some(_) if kind.is_dir() => {}
            Some(path) if kind.is_file() && entry.unpack_in(folder)? => drop(files.insert(path)),
            _ => refuse!("`{}` is not a plain file inside the study's folder", path.display()),
        }
    }
    Ok(files)
}
