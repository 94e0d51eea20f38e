//! What a program that is run may ask of the operating system. The library builds files, clocks and folders on these.

/// Each takes (data, other data, number, other number), and passes over what it does not need. It gives a number that is
/// not negative, or else `-errno`. Paths hold no NUL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// Gives, in place of a number, the bytes that the latest call received.
    Received,
}

impl SystemCall {
    const ALL: [SystemCall; 22] = {
        use SystemCall::*;
        [
            Clock,
            Sleep,
            Open,
            Close,
            Read,
            Write,
            Seek,
            Size,
            Resize,
            Status,
            SetMode,
            Remove,
            Rename,
            MakeFolder,
            RemoveFolder,
            List,
            CurrentFolder,
            ChangeFolder,
            Variable,
            ErrorText,
            ProcessId,
            Received,
        ]
    };

    /// As the variant is spelled.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|call| format!("{call:?}") == name)
    }
}
