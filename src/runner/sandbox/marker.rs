//! Memory that a worker shares with the controller, to say that it lives and which test it runs.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicI32, Ordering};

use memmap2::MmapRaw;

/// The ints in the marker. `testsmith.load.Progress` writes the first three.
#[derive(Clone, Copy)]
pub(in crate::runner) enum Slot {
    Heartbeat,
    Test,
    Statement,
    /// The kernel's number for the thread that runs the tests.
    Thread,
}

pub(in crate::runner) const SIZE: usize = 4 * size_of::<i32>();

pub(in crate::runner) struct Marker(MmapRaw);

impl Marker {
    pub(in crate::runner) fn map(file: &File) -> io::Result<Self> {
        let memory = MmapRaw::map_raw(file)?;
        if memory.len() < SIZE {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Self(memory))
    }

    pub(in crate::runner) fn get(&self, slot: Slot) -> i32 {
        self.int(slot).load(Ordering::Relaxed)
    }

    pub(in crate::runner) fn set(&self, slot: Slot, value: i32) {
        self.int(slot).store(value, Ordering::Relaxed);
    }

    pub(in crate::runner) fn address(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    fn int(&self, slot: Slot) -> &AtomicI32 {
        // SAFETY: the map is page-aligned, holds every slot and lives as long as `self`.
        unsafe { AtomicI32::from_ptr(self.address().cast::<i32>().add(slot as usize)) }
    }
}
