//! Sets of characters: exact within ASCII, an upper bound beyond it, so that no Unicode table is needed.

#[derive(Debug)]
pub struct Class {
    /// Bit `n` stands for the character with code `n`.
    ascii: u128,
    pub beyond: Beyond,
    /// It certainly holds every character.
    pub is_universal: bool,
}

/// What a class may hold outside ASCII.
#[derive(Debug)]
pub enum Beyond {
    Listed(Vec<char>),
    Digits,
    Anything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    /// Inclusive. Codes, not `char`s, as Python allows surrogates.
    Range(u32, u32),
    Category {
        category: Category,
        is_negated: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Digit,
    Space,
    Word,
}

/// The flags that bear on a class.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub ignores_case: bool,
    pub is_ascii: bool,
}

/// The only characters beyond ASCII that equal an ASCII letter under `re.I`.
const FOLDS: [(char, u8); 4] = [('\u{130}', b'i'), ('\u{131}', b'i'), ('\u{17f}', b's'), ('\u{212a}', b'k')];
const MOST_LISTED: usize = 32;

impl Class {
    pub fn of(items: &[Item], mode: Mode) -> Class {
        let mut ascii = mask(|code| items.iter().any(|item| item.holds(code, mode)));
        let mut beyond = beyond(items, mode);
        if mode.ignores_case {
            let folds = if mode.is_ascii { &[][..] } else { &FOLDS };
            for &(wide, letter) in folds {
                let covers = |item: &Item| matches!(*item, Item::Range(a, b) if (a..=b).contains(&u32::from(wide)));
                ascii |= u128::from(items.iter().any(covers)) << letter;
            }
            ascii = mask(|code| has(ascii, code.to_ascii_lowercase()) || has(ascii, code.to_ascii_uppercase()));
            for &(wide, _) in folds.iter().filter(|(_, letter)| has(ascii, *letter)) {
                match &mut beyond {
                    Beyond::Listed(listed) => listed.push(wide),
                    Beyond::Digits | Beyond::Anything => beyond = Beyond::Anything,
                }
            }
        }
        let is_universal = [Category::Digit, Category::Space, Category::Word].into_iter().any(|category| {
            [false, true].into_iter().all(|is_negated| items.contains(&Item::Category { category, is_negated }))
        });
        Class { ascii, beyond, is_universal }
    }

    pub fn all_but(items: &[Item], mode: Mode) -> Class {
        Class { ascii: !Class::of(items, mode).ascii, beyond: Beyond::Anything, is_universal: items.is_empty() }
    }

    pub fn holds(&self, code: u8) -> bool {
        has(self.ascii, code)
    }

    pub fn ascii(&self) -> impl Iterator<Item = u8> {
        (0..128).filter(|&code| self.holds(code))
    }

    /// The first and last code of each unbroken run within ASCII.
    pub fn runs(&self) -> impl Iterator<Item = (u8, u8)> {
        let firsts = self.ascii().filter(|&code| code == 0 || !self.holds(code - 1));
        firsts.zip(self.ascii().filter(|&code| !self.holds(code + 1)))
    }
}

impl Item {
    pub fn single(code: impl Into<u32>) -> Item {
        let code = code.into();
        Item::Range(code, code)
    }

    fn holds(self, code: u8, mode: Mode) -> bool {
        match self {
            Item::Range(first, last) => (first..=last).contains(&u32::from(code)),
            Item::Category { category, is_negated } => {
                let is_member = match category {
                    Category::Digit => code.is_ascii_digit(),
                    // `str.isspace` counts the four information separators.
                    Category::Space => matches!(code, 9..=13 | b' ') || (!mode.is_ascii && matches!(code, 0x1c..=0x1f)),
                    Category::Word => code.is_ascii_alphanumeric() || code == b'_',
                };
                is_member != is_negated
            }
        }
    }
}

fn beyond(items: &[Item], mode: Mode) -> Beyond {
    let mut listed = Vec::new();
    let mut has_digits = false;
    for item in items {
        match *item {
            Item::Range(first, last) => {
                for code in first.max(128)..=last {
                    match char::from_u32(code) {
                        Some(wide) if !mode.ignores_case && listed.len() < MOST_LISTED => listed.push(wide),
                        _ => return Beyond::Anything,
                    }
                }
            }
            Item::Category { is_negated: false, .. } if mode.is_ascii => {}
            Item::Category { is_negated: false, category: Category::Digit } => has_digits = true,
            Item::Category { .. } => return Beyond::Anything,
        }
    }
    match (has_digits, listed.is_empty()) {
        (false, _) => Beyond::Listed(listed),
        (true, true) => Beyond::Digits,
        (true, false) => Beyond::Anything,
    }
}

fn mask(holds: impl Fn(u8) -> bool) -> u128 {
    (0..128).filter(|&code| holds(code)).fold(0, |mask, code| mask | 1 << code)
}

fn has(mask: u128, code: u8) -> bool {
    code < 128 && mask >> code & 1 == 1
}
