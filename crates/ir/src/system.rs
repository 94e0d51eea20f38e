//! What a program that is run may ask of the operating system. The library builds files, clocks and folders on these.

/// Each takes (data, other data, number, other number), and passes over what it does not need. It gives a number that is
/// not negative, or else `-errno`. Paths hold no NUL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
pub enum SystemCall {
    /// (number: 0 for the time of day, 1 for a steady clock, 2 for processor time): nanoseconds.
    Clock,
    /// (nanoseconds)
    Sleep,
    /// (path, ways, permissions): a descriptor. The ways are bits: read, write, create, empty, append, be the first.
    Open,
    /// (descriptor)
    Close,
    /// (descriptor, most): receives bytes, and none only at the end.
    Read,
    /// (data, descriptor): writes it all, as far as any later call can tell.
    Write,
    /// (descriptor, position)
    Seek,
    /// (descriptor)
    Size,
    /// (descriptor, size)
    Resize,
    /// (path, number: 0 for the mode, 1 the size, 2 the nanoseconds of the last change, 3 the inode, 4 a link's own mode)
    Status,
    /// (path, permissions)
    SetMode,
    /// (path)
    Remove,
    /// (path, other path)
    Rename,
    /// (path, permissions)
    MakeFolder,
    /// (path)
    RemoveFolder,
    /// (path): receives the names in it, each followed by a NUL.
    List,
    /// Receives the path.
    CurrentFolder,
    /// (path)
    ChangeFolder,
    /// (name): receives the value of the environment's variable.
    Variable,
    /// (errno): receives its wording.
    ErrorText,
    ProcessId,
    /// (0, 1 or 2): gives 1 if that standard stream is a terminal.
    IsTerminal,
    /// Gives, in place of a number, the bytes that the latest call received.
    Received,
}
