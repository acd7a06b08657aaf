//! The kernel's list of what changed, read on demand.
//!
//! Linux queues an event before the write that caused it returns, so reading the queue just before
//! an answer misses nothing and needs no thread. Other systems deliver events later, and could only
//! be flushed by writing a marker into the user's tree. There every answer compares stamps instead.

/// Something that happened to the entry `name` of a watched folder.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(super) struct Event<'a> {
    pub(super) folder: &'a str,
    pub(super) name: &'a str,
    pub(super) is_folder: bool,
    /// It was made, removed or renamed, and not only written to.
    pub(super) relists: bool,
}

pub(super) use platform::Watcher;

#[cfg(target_os = "linux")]
mod platform {
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::Path;
    use std::sync::Arc;

    use rustc_hash::FxHashMap;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    use super::Event;

    /// File systems that only this kernel writes: ext4, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS and
    /// bcachefs. A network or virtual-machine share changes without telling it.
    const LOCAL: [u32; 8] = [
        0xEF53,
        0x5846_5342,
        0x9123_683E,
        0x0102_1994,
        0x794C_7630,
        0x2FC1_2FC1,
        0xF2F5_2010,
        0xCA45_1A4E,
    ];

    pub(crate) struct Watcher {
        queue: OwnedFd,
        first: Option<i32>,
        folders: FxHashMap<i32, Arc<str>>,
    }

    impl Watcher {
        pub(crate) fn new() -> Option<Self> {
            let queue = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
            Some(Self { queue, first: None, folders: FxHashMap::default() })
        }

        /// Starts to watch a folder. After an error the watcher no longer sees everything.
        pub(crate) fn add(
            &mut self,
            location: &Path,
            folder: &Arc<str>,
        ) -> std::io::Result<Option<i32>> {
            let content = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
            let names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
            let flags = content | names | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW;
            let id = match inotify::add_watch(&self.queue, location, flags) {
                // Its parent's watch tells when that changes.
                Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => return Ok(None),
                other => other?,
            };
            if rustix::fs::statfs(location)
                .is_ok_and(|system| !LOCAL.contains(&(system.f_type as u32)))
            {
                return Err(std::io::Error::other("not a local file system"));
            }
            self.first.get_or_insert(id);
            self.folders.insert(id, Arc::clone(folder));
            Ok(Some(id))
        }

        /// Stops, unless the same folder has since been watched under a new name.
        pub(crate) fn remove(&mut self, id: i32, folder: &str) {
            if self.folders.get(&id).is_some_and(|watched| **watched == *folder) {
                self.folders.remove(&id);
                // The kernel has already dropped the watch of a deleted folder.
                let _ = inotify::remove_watch(&self.queue, id);
            }
        }

        /// Visits every event so far. False if some were lost.
        pub(crate) fn flush(&mut self, mut visit: impl FnMut(Event<'_>)) -> bool {
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
            loop {
                let event = match reader.next() {
                    Ok(event) => event,
                    Err(error) => return error == Errno::AGAIN,
                };
                let flags = event.events();
                // No watched parent would tell of a new folder in the first one's place.
                let lost_first =
                    flags.contains(ReadFlags::IGNORED) && Some(event.wd()) == self.first;
                if lost_first || flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) {
                    return false;
                }
                if let (Some(folder), Some(name)) =
                    (self.folders.get(&event.wd()), event.file_name())
                {
                    let names = ReadFlags::CREATE
                        | ReadFlags::DELETE
                        | ReadFlags::MOVED_FROM
                        | ReadFlags::MOVED_TO;
                    visit(Event {
                        folder,
                        name: &name.to_string_lossy(),
                        is_folder: flags.contains(ReadFlags::ISDIR),
                        relists: flags.intersects(names),
                    });
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::path::Path;
    use std::sync::Arc;

    /// No value of this type exists.
    pub(crate) enum Watcher {}

    impl Watcher {
        pub(crate) fn new() -> Option<Self> {
            None
        }

        pub(crate) fn add(&mut self, _: &Path, _: &Arc<str>) -> std::io::Result<Option<i32>> {
            match *self {}
        }

        pub(crate) fn remove(&mut self, _: i32, _: &str) {
            match *self {}
        }

        pub(crate) fn flush(&mut self, _: impl FnMut(super::Event<'_>)) -> bool {
            match *self {}
        }
    }
}
