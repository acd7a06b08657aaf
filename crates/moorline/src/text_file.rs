//! A small file that people edit too: read however it was saved, and written back in the same way.

use std::io;
use std::path::{Path, PathBuf};

use moorline_atomic_file::{Access, Draft};
use moorline_formats::{Encoding, decode_exactly};

pub(crate) struct TextFile {
    path: PathBuf,
    /// With `\n` line ends and no byte-order mark.
    pub(crate) text: String,
    has_bom: bool,
    has_crlf: bool,
}

impl TextFile {
    /// A missing file is an empty one.
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let bytes = match std::fs::read(path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Vec::new(),
            other => other?,
        };
        Ok(Self {
            path: path.to_owned(),
            text: decode_exactly(&bytes, Encoding::default())
                .map_err(io::Error::other)?
                .into_owned(),
            has_bom: bytes.starts_with("\u{feff}".as_bytes()),
            has_crlf: bytes.contains(&b'\r'),
        })
    }

    /// Replaces the file in one step. It becomes UTF-8, which is what its other readers expect.
    pub(crate) fn replace_with(&self, text: &str) -> io::Result<()> {
        let mark = if self.has_bom { "\u{feff}" } else { "" };
        let text = text.replace('\n', if self.has_crlf { "\r\n" } else { "\n" });
        Draft::holding(&self.path, Access::AsBefore, [mark, &text].concat().as_bytes())?.commit()
    }
}
