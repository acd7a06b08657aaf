//! The two promises: a program that follows a release's docs keeps working unless the changelog
//! gives an upgrade step, and what a release stored always opens.
//!
//! `tests/releases` has a folder for each release, whose stores and export are never edited.
//! `MOORLINE_RECORD_RELEASE=NAME` adds one for the present build.

mod interface;
mod stores;
mod tour;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

static RELEASES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases");
    if let Ok(name) = std::env::var("MOORLINE_RECORD_RELEASE") {
        let release = all.join(name);
        fs::create_dir(&release).expect("a release is recorded once");
        let tour = tour::Tour::take();
        interface::Interface::of(&tour).save(&release);
        stores::record(&tour, &release);
    }
    let releases: Vec<_> = fs::read_dir(all).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
});

fn save(file: &Path, value: &impl Serialize) {
    fs::write(file, serde_json::to_string_pretty(value).unwrap() + "\n").unwrap();
}

fn load<T: DeserializeOwned>(file: &Path) -> T {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}
