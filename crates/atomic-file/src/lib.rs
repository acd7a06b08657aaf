//! Files that are replaced whole or not at all.
//!
//! The new content goes to a [`Draft`] beside its target, and a rename puts it in place. A full disk
//! or a kill therefore leaves the old file as it was. The price is room for both at once, and after
//! a kill a file named `moorline-*.partial`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Who may read a file once it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Its owner alone.
    Private,
    /// Whoever could read the file that it replaces; for a new one, its owner alone.
    AsBefore,
    /// Whoever may read any new file of this user's.
    Usual,
}

/// A file's next content. Dropping it leaves the target as it was.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Starts an empty draft, and makes the target's folder if need be. A link stays a link: the
    /// file that it leads to is replaced. A read-only file is refused.
    pub fn of(target: &Path, access: Access) -> io::Result<Self> {
        let target = fs::canonicalize(target).or_else(|_| std::path::absolute(target))?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix("moorline-").suffix(".partial");
        #[cfg(unix)]
        if access == Access::Usual {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let file = builder.tempfile_in(folder)?;
        if let Some(old) = old.filter(|_| access == Access::AsBefore) {
            copy_access(&old, file.as_file())?;
        }
        Ok(Self { file, target })
    }

    /// A draft that holds `content`.
    pub fn holding(target: &Path, access: Access, content: &[u8]) -> io::Result<Self> {
        let draft = Self::of(target, access)?;
        draft.file().write_all(content)?;
        Ok(draft)
    }

    /// What to write to.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Where it is meanwhile, for a writer that opens files itself.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Takes the target's place, in a way that outlasts a power cut.
    pub fn commit(self) -> io::Result<()> {
        self.file().sync_all()?;
        self.file.persist(&self.target)?;
        sync_folder_of(&self.target);
        Ok(())
    }

    /// The same, but fails with `AlreadyExists` rather than replace a file.
    pub fn commit_new(self) -> io::Result<()> {
        self.file().sync_all()?;
        self.file.persist_noclobber(&self.target)?;
        sync_folder_of(&self.target);
        Ok(())
    }

    /// Takes the target's place without waiting for the disk: for what can be written again.
    pub fn commit_unsynced(self) -> io::Result<()> {
        self.file.persist(&self.target)?;
        Ok(())
    }
}

/// Waits for the turn to read, change and replace `target`, which lasts until the result is dropped.
pub fn lock(target: &Path) -> io::Result<File> {
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Windows enforces locks, so a file that another holds must not be truncated.
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(target.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

fn copy_access(old: &fs::Metadata, new: &File) -> io::Result<()> {
    // Under `sudo` the file would pass to root. Anyone else may not give a file away, and need not.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
    new.set_permissions(old.permissions())
}

/// Makes a rename last. Windows and some file systems cannot, and the file is whole either way.
fn sync_folder_of(file: &Path) {
    if let Some(folder) = file.parent() {
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_link_and_if_asked_its_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o664)).unwrap();
        symlink(&file, &link).unwrap();
        for (access, mode) in [(Access::AsBefore, 0o664), (Access::Private, 0o600)] {
            Draft::holding(&link, access, b"new").unwrap().commit().unwrap();
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, mode);
        }
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }

    #[test]
    fn a_draft_that_is_not_committed_leaves_no_trace() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "old").unwrap();
        let draft = || Draft::holding(&file, Access::Private, b"new");
        drop(draft().unwrap());
        assert_eq!(draft().unwrap().commit_new().unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        fs::set_permissions(&file, PermissionsExt::from_mode(0o444)).unwrap();
        assert_eq!(draft().unwrap_err().to_string(), "it is read-only");
        assert_eq!(fs::read(&file).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
