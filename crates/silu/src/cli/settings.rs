//! `[tool.silu]` in `pyproject.toml`. Each setting is a flag of `silu verify`, and is checked as one.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

const KEYS: [&str; 13] = [
    "allow-undecided",
    "assume-leading-asserts",
    "baseline",
    "check",
    "exclude",
    "explain",
    "isolated",
    "jobs",
    "no-cache",
    "show",
    "strict",
    "timeout",
    "unroll",
];

pub struct Settings {
    pub file: PathBuf,
    /// Each key, with the word that sets it on a command line.
    pub flags: Vec<(&'static str, String)>,
}

/// From the nearest `pyproject.toml` at or above the path that has the table. An error says which file is at fault.
pub fn find(path: &Path) -> Result<Option<Settings>, String> {
    let Ok(path) = path.canonicalize() else { return Ok(None) };
    for file in path.ancestors().map(|folder| folder.join("pyproject.toml")).filter(|file| file.is_file()) {
        match read(&file) {
            Ok(Some(flags)) => return Ok(Some(Settings { file, flags })),
            Ok(None) => {}
            Err(why) => return Err(format!("{}: {why}", file.display())),
        }
    }
    Ok(None)
}

fn read(file: &Path) -> Result<Option<Vec<(&'static str, String)>>, String> {
    let text = std::fs::read_to_string(file).map_err(|cause| format!("cannot read the file: {cause}"))?;
    let document: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        format!("line {}: {}", line + 1, error.message())
    })?;
    let Some(table) = document.get("tool").and_then(|tool| tool.get("silu")) else { return Ok(None) };
    let mut flags = Vec::new();
    for (name, value) in table.as_table().ok_or("tool.silu is not a table")? {
        let Some(key) = KEYS.into_iter().find(|key| *key == name.replace('_', "-")) else {
            return Err(format!("[tool.silu] has no setting '{name}'; it has {}", KEYS.join(", ")));
        };
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let flag = match item {
                Value::Boolean(false) => continue,
                Value::Boolean(true) => format!("--{key}"),
                Value::Integer(number) => format!("--{key}={number}"),
                Value::Float(number) => format!("--{key}={number}"),
                Value::String(text) => format!("--{key}={text}"),
                _ => return Err(format!("'{name}' in [tool.silu] cannot be a {}", item.type_str())),
            };
            flags.push((key, flag));
        }
    }
    Ok(Some(flags))
}
