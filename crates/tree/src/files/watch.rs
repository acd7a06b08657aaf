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
pub(crate) use platform::Watches;

#[cfg(target_os = "linux")]
mod platform {
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::Path;
    use std::sync::{Arc, Weak};

    use parking_lot::Mutex;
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

    /// A walker that has not looked for so many events reads the tree anew instead.
    const MOST_WAITING: usize = 16_384;

    /// The watches of one tree. Its walkers share them, since a user may hold only so many.
    #[derive(Clone, Default)]
    pub(crate) struct Watches(Arc<Mutex<Weak<Mutex<Queue>>>>);

    struct Queue {
        events: OwnedFd,
        walkers: FxHashMap<u64, Walker>,
        joined: u64,
    }

    #[derive(Default)]
    struct Walker {
        first: Option<i32>,
        folders: FxHashMap<i32, Arc<str>>,
        /// The folder, the name and what happened.
        waiting: Vec<(Arc<str>, Arc<str>, ReadFlags)>,
        has_lost_events: bool,
    }

    /// One walker's share of the watches.
    pub(crate) struct Watcher {
        queue: Arc<Mutex<Queue>>,
        key: u64,
    }

    impl Watcher {
        pub(crate) fn new(watches: &Watches) -> Option<Self> {
            let mut shared = watches.0.lock();
            let queue = shared.upgrade().or_else(|| {
                let events = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
                Some(Arc::new(Mutex::new(Queue {
                    events,
                    walkers: FxHashMap::default(),
                    joined: 0,
                })))
            })?;
            *shared = Arc::downgrade(&queue);
            let key = queue.lock().join();
            Some(Self { queue, key })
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
            let mut queue = self.queue.lock();
            // A folder that is watched already keeps its number.
            let id = match inotify::add_watch(&queue.events, location, flags) {
                // Its parent's watch tells when that changes.
                Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => return Ok(None),
                other => other?,
            };
            let walker = queue.walkers.entry(self.key).or_default();
            walker.first.get_or_insert(id);
            walker.folders.insert(id, Arc::clone(folder));
            if rustix::fs::statfs(location)
                .is_ok_and(|system| !LOCAL.contains(&(system.f_type as u32)))
            {
                return Err(std::io::Error::other("not a local file system"));
            }
            Ok(Some(id))
        }

        /// Stops, unless the same folder has since been watched under a new name.
        pub(crate) fn remove(&mut self, id: i32, folder: &str) {
            let mut queue = self.queue.lock();
            let folders = &mut queue.walkers.entry(self.key).or_default().folders;
            if folders.get(&id).is_some_and(|watched| **watched == *folder) {
                folders.remove(&id);
                queue.release(id);
            }
        }

        /// Visits every event so far. False if some were lost.
        pub(crate) fn flush(&mut self, mut visit: impl FnMut(Event<'_>)) -> bool {
            let mut queue = self.queue.lock();
            queue.deliver();
            let walker = queue.walkers.entry(self.key).or_default();
            let names =
                ReadFlags::CREATE | ReadFlags::DELETE | ReadFlags::MOVED_FROM | ReadFlags::MOVED_TO;
            for (folder, name, flags) in std::mem::take(&mut walker.waiting) {
                visit(Event {
                    folder: &folder,
                    name: &name,
                    is_folder: flags.contains(ReadFlags::ISDIR),
                    relists: flags.intersects(names),
                });
            }
            !walker.has_lost_events
        }
    }

    impl Drop for Watcher {
        fn drop(&mut self) {
            let mut queue = self.queue.lock();
            let own = queue.walkers.remove(&self.key).unwrap_or_default();
            for id in own.folders.into_keys() {
                queue.release(id);
            }
        }
    }

    impl Queue {
        fn join(&mut self) -> u64 {
            // What happened before is no news to the newcomer.
            self.deliver();
            self.joined += 1;
            self.joined
        }

        fn release(&self, id: i32) {
            if !self.walkers.values().any(|walker| walker.folders.contains_key(&id)) {
                // The kernel has already dropped the watch of a deleted folder.
                let _ = inotify::remove_watch(&self.events, id);
            }
        }

        /// Hands the kernel's events to each walker that watches their folder.
        fn deliver(&mut self) {
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut reader = inotify::Reader::new(&self.events, &mut buffer);
            let end = loop {
                let event = match reader.next() {
                    Ok(event) => event,
                    Err(error) => break error,
                };
                let (id, flags) = (event.wd(), event.events());
                let name = event.file_name().map(|name| Arc::<str>::from(name.to_string_lossy()));
                for walker in self.walkers.values_mut() {
                    // No watched parent would tell of a new folder in the first one's place.
                    walker.has_lost_events |= (flags.contains(ReadFlags::IGNORED)
                        && Some(id) == walker.first)
                        || flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT)
                        || walker.waiting.len() >= MOST_WAITING;
                    if let Some((folder, name)) = walker.folders.get(&id).zip(name.as_ref())
                        && !walker.has_lost_events
                    {
                        walker.waiting.push((Arc::clone(folder), Arc::clone(name), flags));
                    }
                }
            };
            for walker in self.walkers.values_mut() {
                walker.has_lost_events |= end != Errno::AGAIN;
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::path::Path;
    use std::sync::Arc;

    #[derive(Clone, Default)]
    pub(crate) struct Watches(());

    /// No value of this type exists.
    pub(crate) enum Watcher {}

    impl Watcher {
        pub(crate) fn new(_: &Watches) -> Option<Self> {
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
