//! The exceptions that a docstring says are raised, in the styles of Sphinx, Google and NumPy.

use crate::{Binding, Def, Project};

impl<'a> Project<'a> {
    /// What each of the names means in the function's file.
    pub fn documented_exceptions(&self, def: Def<'a>) -> Vec<Binding<'a>> {
        let first = def.body().first().and_then(|it| it.as_expr_stmt()?.value.as_string_literal_expr());
        let resolve = |name: &str| {
            let mut parts = name.split('.');
            let head = self.lookup(def.file, parts.next()?);
            parts.try_fold(head, |owner, part| self.lookup_in(&owner, part))
        };
        raised_in(first.map_or("", |it| it.value.to_str())).into_iter().filter_map(resolve).collect()
    }
}

fn raised_in(docstring: &str) -> Vec<&str> {
    let lines = Vec::from_iter(docstring.lines().filter(|line| !line.trim().is_empty()));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_rule = |at: usize| lines.get(at).is_some_and(|line| line.trim().chars().all(|c| c == '-'));
    let mut entries = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let text = line.trim();
        if let Some(rest) = [":raises ", ":raise "].iter().find_map(|field| text.strip_prefix(field)) {
            entries.push(rest);
        } else if let Some(rest) = text.strip_prefix(":raises:") {
            entries.push(rest);
        } else if text == "Raises" && is_rule(at + 1) {
            let section = (at + 2..lines.len()).take_while(|next| !is_rule(next + 1)).map(|next| lines[next]);
            entries.extend(section.filter(|entry| indent(entry) == indent(lines[at + 1])));
        } else if text == "Raises:" {
            let depth = lines.get(at + 1).map_or(0, |first| indent(first));
            let section = lines[at + 1..].iter().take_while(|entry| indent(entry) > indent(line));
            entries.extend(section.filter(|entry| indent(entry) == depth));
        }
    }
    entries.into_iter().flat_map(names_that_open).collect()
}

/// Such as `KeyError` and `IndexError` of "KeyError or IndexError: if ...".
fn names_that_open(entry: &str) -> Vec<&str> {
    let entry = entry.trim().trim_start_matches(":exc:").trim_start_matches(":class:");
    let words = entry.split(':').next().unwrap_or("").split([' ', ',', '|', '(', ')']);
    let names = words.map(|word| word.trim_matches(['`', '~', '.'])).filter(|word| !matches!(*word, "" | "or"));
    names.take_while(|word| word.rsplit('.').next().is_some_and(|it| it.starts_with(char::is_uppercase))).collect()
}

#[cfg(test)]
mod tests {
    use super::raised_in;

    #[test]
    fn each_style_is_read() {
        let sphinx = "Does it.\n:raises KeyError: if not.\n:raises: `ValueError` when a TypeError is not\n:param x: y";
        assert_eq!(raised_in(sphinx), ["KeyError", "ValueError"]);
        let google = "It.\n  Raises:\n    KeyError, a.Bad: if\n      IndexError: is not\n  Returns:\n    OSError: no";
        assert_eq!(raised_in(google), ["KeyError", "a.Bad"]);
        let numpy = "It.\n\nRaises\n------\nKeyError or OSError\n    IndexError\n\nReturns\n-------\nValueError";
        assert_eq!(raised_in(numpy), ["KeyError", "OSError"]);
        assert!(raised_in("Never raises KeyError.").is_empty());
    }
}
