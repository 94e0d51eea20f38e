//! Bytes to text, as PEP 263 says: UTF-8, unless one of the first two lines declares another encoding.

use encoding_rs::Encoding;

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Err("the file is UTF-16, which Python does not read; save it as UTF-8".into());
    }
    if let Some(at) = bytes.iter().position(|&byte| byte == 0) {
        return Err(format!("this looks like a binary file: line {} has a NUL byte", line_of(bytes, at)));
    }
    let (has_mark, bytes) = bytes.strip_prefix(b"\xEF\xBB\xBF").map_or((false, bytes), |rest| (true, rest));
    let declared = declared_encoding(bytes).unwrap_or_else(|| "utf-8".into());
    match declared.as_str() {
        "utf8" | "u8" | "utf" => utf8(bytes),
        name if name.starts_with("utf-8") => utf8(bytes),
        name if has_mark => Err(format!("the file starts with a UTF-8 byte order mark but declares '{name}'")),
        // The Encoding Standard reads these names as Windows-1252, where Python keeps each byte's number.
        "latin-1" | "latin1" | "latin" | "l1" | "iso-8859-1" | "iso8859-1" | "iso-latin-1" => {
            Ok(bytes.iter().map(|&byte| char::from(byte)).collect())
        }
        "ascii" | "us-ascii" => match bytes.iter().position(|byte| !byte.is_ascii()) {
            Some(at) => Err(format!("line {} is not ASCII, which the file declares", line_of(bytes, at))),
            None => utf8(bytes),
        },
        name => {
            let label = match name {
                "cp932" => "shift_jis",
                "cp936" => "gbk",
                "cp949" => "euc-kr",
                "mac-roman" => "macintosh",
                _ => name,
            };
            let encoding = Encoding::for_label(label.as_bytes())
                .filter(|encoding| encoding.is_ascii_compatible())
                .ok_or_else(|| format!("the file declares an unknown encoding, '{name}'; save it as UTF-8"))?;
            let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
            text.map(Into::into).ok_or_else(|| format!("the file is not valid '{name}', which it declares"))
        }
    }
}

fn utf8(bytes: &[u8]) -> Result<String, String> {
    str::from_utf8(bytes).map(Into::into).map_err(|error| {
        let at = error.valid_up_to();
        format!(
            "line {} is not valid UTF-8 (byte 0x{:02x}); if the file is not binary, save it as UTF-8 or add a \
             `# coding:` line",
            line_of(bytes, at),
            bytes[at]
        )
    })
}

fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(String::from_utf8_lossy);
    lines.take_while(|line| line.trim().is_empty() || line.trim_start().starts_with('#')).find_map(|line| {
        line.match_indices("coding").find_map(|(at, word)| {
            let rest = line[at + word.len()..].strip_prefix([':', '='])?.trim_start_matches([' ', '\t']);
            let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
            (!name.is_empty()).then(|| name.to_ascii_lowercase().replace('_', "-"))
        })
    })
}

fn line_of(bytes: &[u8], at: usize) -> usize {
    bytes[..at].iter().filter(|&&byte| byte == b'\n').count() + 1
}
