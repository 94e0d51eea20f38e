//! A report as GitHub's workflow commands.

use std::os::unix::ffi::OsStrExt;

use silu::internal::visible;
use silu::{Location, Report};

use crate::annotations::{Level, annotations};

/// GitHub finds a file only by its exact name, whose control characters a terminal must not get.
pub fn commands(report: &Report, is_for_terminal: bool) -> Vec<u8> {
    let mut lines = Vec::new();
    for annotation in annotations(report) {
        let Location { file, line, column, .. } = annotation.location;
        let file = escaped(file.as_os_str().as_bytes(), b"%\r\n:,");
        let level = match annotation.rule.level() {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let place = if *line > 0 { format!(",line={line},col={column}") } else { String::new() };
        let text = inert(&escaped(annotation.text.as_bytes(), b"%\r\n"));
        lines.extend(format!("::{level} file=").bytes());
        lines.extend(if is_for_terminal { inert(&file).into() } else { file });
        lines.extend(format!("{place},title=silu {}::{text}\n", annotation.rule.id()).bytes());
    }
    lines
}

fn escaped(bytes: &[u8], special: &[u8]) -> Vec<u8> {
    bytes
        .iter()
        .flat_map(|byte| if special.contains(byte) { format!("%{byte:02X}").into() } else { vec![*byte] })
        .collect()
}

fn inert(bytes: &[u8]) -> String {
    visible(&String::from_utf8_lossy(bytes))
}
