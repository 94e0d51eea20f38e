//! The operating system, for a program that is run. The prover's machines have none.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::time::Duration;

use rustc_hash::FxHashMap;
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit, setrlimit};
use rustix::time::{ClockId, clock_gettime};
use silu_ir::SystemCall;

use crate::Value;

const STANDARD_ERROR: i64 = 2;
const NANOSECONDS: i64 = 1_000_000_000;

#[derive(Default)]
pub struct System {
    files: FxHashMap<i64, File>,
    received: Vec<u8>,
}

impl System {
    pub(crate) fn call(&mut self, call: SystemCall, args: &[Value]) -> Value {
        let [Value::Bytes(data), Value::Bytes(other), first, second] = args else {
            panic!("validated IR gave {call:?} the arguments {args:?}")
        };
        if call == SystemCall::Received {
            return Value::Bytes(std::mem::take(&mut self.received).into());
        }
        let outcome = self.perform(call, [data, other], [first.clamped(), second.clamped()]);
        Value::Int(
            outcome.unwrap_or_else(|error| -i64::from(error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error()))),
        )
    }

    fn perform(&mut self, call: SystemCall, [data, other]: [&[u8]; 2], [first, second]: [i64; 2]) -> io::Result<i64> {
        let path = OsStr::from_bytes(data);
        match call {
            SystemCall::Clock => {
                let now =
                    clock_gettime([ClockId::Realtime, ClockId::Monotonic, ClockId::ProcessCPUTime][first as usize]);
                return Ok(now.tv_sec * NANOSECONDS + now.tv_nsec);
            }
            SystemCall::Sleep => std::thread::sleep(Duration::from_nanos(first as u64)),
            SystemCall::Open => return self.open(path, first, second),
            SystemCall::Close => drop(self.files.remove(&first)),
            SystemCall::Read => {
                let mut bytes = vec![0; second as usize];
                let count = self.file(first)?.read(&mut bytes)?;
                self.received = bytes[..count].into();
            }
            SystemCall::Write if first == STANDARD_ERROR => io::stderr().write_all(data)?,
            SystemCall::Write => self.file(first)?.write_all(data)?,
            SystemCall::Seek => drop(self.file(first)?.seek(SeekFrom::Start(second as u64))?),
            SystemCall::Size => return Ok(self.file(first)?.metadata()?.size() as i64),
            SystemCall::Resize => self.file(first)?.set_len(second as u64)?,
            SystemCall::Status => return status(path, first),
            SystemCall::SetMode => fs::set_permissions(path, Permissions::from_mode(first as u32))?,
            SystemCall::Remove => fs::remove_file(path)?,
            SystemCall::Rename => fs::rename(path, OsStr::from_bytes(other))?,
            SystemCall::MakeFolder => DirBuilder::new().mode(first as u32).create(path)?,
            SystemCall::RemoveFolder => fs::remove_dir(path)?,
            SystemCall::List => {
                let names = fs::read_dir(path)?.map(|entry| Ok([entry?.file_name().as_bytes(), b"\0"].concat()));
                self.received = names.collect::<io::Result<Vec<_>>>()?.concat();
            }
            SystemCall::CurrentFolder => self.received = std::env::current_dir()?.into_os_string().into_vec(),
            SystemCall::ChangeFolder => std::env::set_current_dir(path)?,
            SystemCall::Variable => self.received = std::env::var_os(path).ok_or(Errno::NOENT)?.into_vec(),
            SystemCall::ErrorText => {
                let text = io::Error::from_raw_os_error(first as i32).to_string();
                self.received = text.trim_end_matches(&format!(" (os error {first})")).into();
            }
            SystemCall::ProcessId => return Ok(std::process::id().into()),
            SystemCall::IsTerminal => {
                let streams = [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
                return Ok(streams[first as usize].into());
            }
            SystemCall::Received => unreachable!("it gives no number"),
        }
        Ok(0)
    }

    fn file(&mut self, descriptor: i64) -> io::Result<&mut File> {
        Ok(self.files.get_mut(&descriptor).ok_or(Errno::BADF)?)
    }

    fn open(&mut self, path: &OsStr, ways: i64, permissions: i64) -> io::Result<i64> {
        // A file that the program drops without closing it stays open.
        let limit = getrlimit(Resource::Nofile);
        _ = setrlimit(Resource::Nofile, rustix::process::Rlimit { current: limit.maximum, ..limit });
        let [reads, writes, creates, empties, appends, is_first] = std::array::from_fn(|bit| ways >> bit & 1 == 1);
        let mut options = OpenOptions::new();
        options.read(reads).write(writes).create(creates).truncate(empties).append(appends).create_new(is_first);
        let file = options.mode(permissions as u32).open(path)?;
        let descriptor = file.as_raw_fd().into();
        self.files.insert(descriptor, file);
        Ok(descriptor)
    }
}

fn status(path: &OsStr, field: i64) -> io::Result<i64> {
    let found = if field == 4 { fs::symlink_metadata(path) } else { fs::metadata(path) }?;
    Ok(match field {
        1 => found.size() as i64,
        2 => found.mtime().max(0).saturating_mul(NANOSECONDS).saturating_add(found.mtime_nsec()),
        3 => (found.ino() as i64) & i64::MAX,
        _ => found.mode().into(),
    })
}
