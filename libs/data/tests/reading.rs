//! A file as people save it reads like the clean one, or fails with its place and a cure.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use knobwise_column::{Column, Values};
use knobwise_data::{Sheet, TypedSheet};

const CLEAN: &str =
    "fast,level,codec,time\ntrue,1,lz4,1200.5\nfalse,2,zstd,3.25\ntrue,3,größe,14.5\n";

fn read(bytes: impl AsRef<[u8]>) -> Vec<Column> {
    Sheet::read("runs", bytes.as_ref()).unwrap().to_columns().unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Sheet::read("runs", bytes.as_ref())
        .and_then(|sheet| sheet.to_columns())
        .unwrap_err()
        .to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar_gz(files: &[(&str, u64, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(path, size, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(size.max(content.len() as u64));
        archive.append_data(&mut header, path, content.as_bytes()).unwrap();
    }
    gzip(&archive.into_inner().unwrap())
}

fn numbers(values: &[f64]) -> Values {
    Values::Float(values.iter().copied().map(Some).collect())
}

fn integers(values: &[i64]) -> Values {
    Values::Int(values.iter().copied().map(Some).collect())
}

fn texts(values: &[&str]) -> Values {
    Values::Text(values.iter().map(|&text| Some(text.into())).collect())
}

fn named<const N: usize>(columns: [(&str, Values); N]) -> Vec<Column> {
    columns.map(|(name, values)| Column { name: name.into(), values }).into()
}

fn typed(rows: usize, columns: Vec<Column>) -> Sheet {
    let mut sheet = TypedSheet::new("runs", rows, columns.len()).unwrap();
    columns.into_iter().for_each(|Column { name, values }| sheet.add(&name, values, false));
    sheet.finish()
}

#[test]
fn columns_get_the_narrowest_type_and_survive_a_round_trip() {
    let expected = named([
        ("fast", Values::Bool(vec![Some(true), Some(false), Some(true)])),
        ("level", integers(&[1, 2, 3])),
        ("codec", texts(&["lz4", "zstd", "größe"])),
        ("time", numbers(&[1200.5, 3.25, 14.5])),
    ]);
    assert_eq!(read(CLEAN), expected);
    assert_eq!(typed(3, read(CLEAN)).to_columns().unwrap(), expected);
}

#[test]
fn habits_of_saving_change_nothing() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    let variants: Vec<Vec<u8>> = vec![
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.trim_end().into(),
        CLEAN.replace("time\n", "time\n,-,,[ms]\n").into(),
        CLEAN.replace('\n', ",\n\n,,,,\n  \n").into(),
        CLEAN.replace(',', " , ").into(),
        CLEAN.replace(",lz4", ", \"lz4\"").into(),
        CLEAN.replace('ö', "o\u{308}").into(),
        CLEAN.replace("1200.5", "\"1,200.5\"").into(),
        format!("Results,,,\nExported:,2026-03-01\n\n{CLEAN}").into(),
        format!("sep=;\nResults, final, March\n{european}").into(),
        european.replace("1200", "1.200").into(),
        european.into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(CLEAN.as_bytes()),
        tar_gz(&[("data/._runs.csv", 0, "junk"), ("data/runs.csv", 0, CLEAN)]),
        include_bytes!("files/runs.xlsx").into(),
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(CLEAN), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn texts_stay_what_they_were() {
    let as_text = typed(2, named([("a", texts(&["0,5", "2.048"]))]));
    assert!(
        as_text
            .to_columns()
            .unwrap_err()
            .to_string()
            .contains("row 2, column `a`: `2.048` could be")
    );
    assert_eq!(
        read("<$performance,'=name,release\n1,'-fast,1.1\n2,'tis,1.10\n"),
        named([
            ("<$performance", integers(&[1, 2])),
            ("=name", texts(&["-fast", "'tis"])),
            ("release", texts(&["1.1", "1.10"])),
        ])
    );
    assert_eq!(read("n,m\n2 048,1\n4,1\n")[0].values, integers(&[2048, 4]));
    assert_eq!(read(",a,b\n0,5,6\n")[0].name, "column 1");
}

#[test]
fn xml_rows_name_their_options_and_average_their_repeats() {
    let xml = r#"<?xml version="1.0"?><results decimalDelimiter="." separator="@">
        <row multipleMeasurements="true"><data columname="Configuration">,a, b&amp;c,</data>
          <data columname="Variable Features">size;4</data><data column="GC Time">1@2,5@5.5</data></row>
        <!-- <row/> -->
        <row><data columname="Configuration">d,a,a</data><data columname="NumericOptions">size 0.5</data>
          <data columname="GC Time"> <![CDATA[7.125]]> </data></row></results>"#;
    let expected = named([
        ("a", integers(&[1, 1])),
        ("b&c", integers(&[1, 0])),
        ("size", numbers(&[4.0, 0.5])),
        ("d", integers(&[0, 1])),
        ("GC Time", numbers(&[3.0, 7.125])),
    ]);
    assert_eq!(read(xml), expected);
    let comma =
        r#"<results><row><data c="Configuration"/><data c="t">1,234</data></row></results>"#;
    assert_eq!(read(comma), named([("t", numbers(&[1.234]))]));
}

#[test]
fn lines_of_selected_options_need_no_header() {
    assert_eq!(
        read("a;b;1,500\n2,5\nb;3\n"),
        named([
            ("a", integers(&[1, 0, 0])),
            ("b", integers(&[1, 0, 1])),
            ("performance", numbers(&[1.5, 2.5, 3.0])),
        ])
    );
}

#[test]
fn refusals_name_the_place_and_the_cause() {
    let mut cut = gzip(CLEAN.as_bytes());
    cut.truncate(cut.len() - 6);
    let cases: Vec<(Vec<u8>, &str)> = vec![
        ("".into(), "runs: the file is empty"),
        ("1,2\n3,4\n".into(), "line 1: found numbers where the header should be"),
        (
            "a,b\r\n\r\n1,2\r\n\r\n1,2,5\r\n".into(),
            "line 5: found 3 fields, but the header in line 1 names 2",
        ),
        ("a,b,c\r1,2,3\r1,2\r".into(), "line 3: found 2 fields"),
        ("a,b\n1,\"x\n2,y\n".into(), "line 2: a quote is never closed"),
        (format!("a{}", ",b".repeat(250_000)).into(), "more than 250000 columns"),
        ("a;b\n1;7\n2;1,200\n".into(), "line 3, column `b`: `1,200` could be 1.200 or 1200"),
        (b"a,b\n1,gr\xf6\xdfe\n".into(), "line 2: found bytes that are not UTF-8"),
        (b"PK\x03\x04 no workbook".into(), "not a readable xlsx workbook"),
        (cut, "the archive is damaged"),
        (tar_gz(&[("a.csv", 0, CLEAN), ("b.csv", 0, CLEAN)]), "holds `a.csv`, `b.csv`"),
        (tar_gz(&[("a.csv", 1 << 40, CLEAN)]), "more than 1 GiB"),
        (
            "<results>\n<row><data c=\"Configuration\">a</data>".into(),
            "line 2: the XML is malformed",
        ),
        ("<vm>\n<binaryOptions><option/></binaryOptions></vm>".into(), "belongs under `model`"),
    ];
    for (bytes, expected) in cases {
        let message = refusal(bytes);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn damaged_files_never_panic() {
    let xml = r#"<results separator="ö"><row m="true"><data c="Configuration">ä,&#228;</data><data c="t">1ö2</data></row></results>"#;
    let mut refused = 0;
    for file in [CLEAN.as_bytes(), xml.as_bytes(), &gzip(CLEAN.as_bytes())] {
        for at in 0..file.len() {
            for byte in *b"\"\n,<&\0" {
                let mut damaged = file.to_vec();
                damaged[at] = byte;
                for bytes in [&damaged[..], &damaged[..=at]] {
                    let columns = Sheet::read("runs", bytes).and_then(|sheet| sheet.to_columns());
                    refused +=
                        usize::from(columns.is_err_and(|error| error.fact.starts_with("runs")));
                }
            }
        }
    }
    assert!(refused > 1000);
}
