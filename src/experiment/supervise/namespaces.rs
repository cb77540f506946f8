//! Puts a supervisor and its descendants in their own network and mount namespaces.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const READ_ONLY: u64 = 1;

fn checked(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

/// Whoever is not root needs a user namespace first.
fn unshare(kind: libc::c_int) -> io::Result<()> {
    // SAFETY: these calls take no pointers, and no other thread runs.
    let (user, group) = unsafe {
        let ids = (libc::getuid(), libc::getgid());
        if libc::unshare(kind) == 0 {
            return Ok(());
        }
        checked(libc::unshare(libc::CLONE_NEWUSER | kind))?;
        ids
    };
    std::fs::write("/proc/self/setgroups", "deny")?;
    std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// Cuts off the network. EvoSuite and PIT use sockets between their own processes, so a private
/// loopback remains.
pub(super) fn leave_network() -> bool {
    if unshare(libc::CLONE_NEWNET).is_err() {
        return false;
    }
    // SAFETY: the socket is ours alone, and the request outlives the call that reads it.
    unsafe {
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM, 0);
        if socket >= 0 {
            let socket = OwnedFd::from_raw_fd(socket);
            let mut request: libc::ifreq = std::mem::zeroed();
            request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
            request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
            libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request);
        }
    }
    true
}

/// Makes all but one folder read-only, and keeps what is written in `/tmp` in memory. A JVM that
/// attaches to itself, as EvoSuite's does, makes a socket there whatever its settings.
pub(super) fn leave_files(folder: &Path) -> io::Result<()> {
    unshare(libc::CLONE_NEWNS)?;
    // Nothing that follows may reach the machine's own mounts.
    mount(c"none", c"/", c"none", libc::MS_REC | libc::MS_PRIVATE, c"")?;
    let real = std::fs::File::open(folder)?;
    mount(c"tmpfs", c"/dev/shm", c"tmpfs", 0, c"size=256m")?;
    ["/dev/shm/upper", "/dev/shm/work"]
        .iter()
        .try_for_each(std::fs::create_dir)?;
    let (source, folder) = (
        CString::new(format!("/proc/self/fd/{}", real.as_raw_fd()))?,
        CString::new(folder.as_os_str().as_bytes())?,
    );
    mount(
        c"overlay",
        c"/tmp",
        c"overlay",
        0,
        c"lowerdir=/tmp,upperdir=/dev/shm/upper,workdir=/dev/shm/work",
    )?;
    mount(&source, &folder, c"none", libc::MS_BIND, c"")?;
    set_attributes(c"/", libc::AT_RECURSIVE, [READ_ONLY, 0])?;
    [c"/tmp", &folder]
        .iter()
        .try_for_each(|it| set_attributes(it, 0, [0, READ_ONLY]))
}

fn mount(
    source: &CStr,
    target: &CStr,
    kind: &CStr,
    flags: libc::c_ulong,
    options: &CStr,
) -> io::Result<()> {
    // SAFETY: the strings outlive the call.
    checked(unsafe {
        libc::mount(
            source.as_ptr(),
            target.as_ptr(),
            kind.as_ptr(),
            flags,
            options.as_ptr().cast(),
        )
    })
}

fn set_attributes(target: &CStr, flags: libc::c_int, [set, clear]: [u64; 2]) -> io::Result<()> {
    let attributes = [set, clear, 0, 0];
    // SAFETY: the array has the layout of the kernel's `mount_attr`, and outlives the call.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            target.as_ptr(),
            flags,
            attributes.as_ptr(),
            size_of_val(&attributes),
        )
    })
}
