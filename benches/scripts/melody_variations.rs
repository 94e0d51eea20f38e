//! The Rust twin of tests/programs/scripts/melody_variations.py.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;
use std::ops::Add;

const NAMES: [&str; 12] = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Note(i32);

impl Note {
    fn named(text: &str) -> Option<Self> {
        let (name, octave) = text.split_at(text.len().checked_sub(1)?);
        let step = NAMES.iter().position(|&known| known == name)?;
        let octave: i32 = octave.parse().ok()?;
        Some(Note(step as i32 + 12 * (octave + 1)))
    }

    fn step(self) -> usize {
        self.0.rem_euclid(12) as usize
    }

    fn hertz(self) -> f64 {
        440.0 * (f64::from(self.0 - 69) / 12.0).exp2()
    }
}

impl Add<i32> for Note {
    type Output = Note;

    fn add(self, semitones: i32) -> Note {
        Note(self.0 + semitones)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", NAMES[self.step()], self.0.div_euclid(12) - 1)
    }
}

#[derive(Clone)]
struct Melody {
    notes: Vec<Note>,
}

impl Melody {
    fn transposed(&self, semitones: i32) -> Melody {
        self.notes.iter().map(|&note| note + semitones).collect()
    }

    fn reversed(&self) -> Melody {
        self.notes.iter().rev().copied().collect()
    }

    fn mirrored(&self) -> Melody {
        self.notes.iter().map(|note| Note(2 * self.notes[0].0 - note.0)).collect()
    }

    /// The mode and tonic that fit best; the first of them, if several fit equally well.
    fn key(&self) -> (Mode, usize) {
        [Mode::Major, Mode::Minor]
            .into_iter()
            .flat_map(|mode| (0..12).map(move |tonic| (mode, tonic)))
            .min_by_key(|&(mode, tonic)| Reverse(mode.fit(tonic, self)))
            .expect("there are keys to choose from")
    }

    /// The commonest notes with their counts; equally common ones stay in the order they are first played.
    fn most_played(&self, limit: usize) -> Vec<(Note, usize)> {
        let mut counts: Vec<(Note, usize)> = Vec::new();
        for &note in &self.notes {
            match counts.iter_mut().find(|(seen, _)| *seen == note) {
                Some((_, count)) => *count += 1,
                None => counts.push((note, 1)),
            }
        }
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.truncate(limit);
        counts
    }
}

impl FromIterator<Note> for Melody {
    fn from_iter<I: IntoIterator<Item = Note>>(notes: I) -> Self {
        Melody { notes: notes.into_iter().collect() }
    }
}

impl fmt::Display for Melody {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<String> = self.notes.iter().map(Note::to_string).collect();
        f.pad(&names.join(" "))
    }
}

#[derive(Clone, Copy)]
enum Mode {
    Major,
    Minor,
}

impl Mode {
    fn name(self) -> &'static str {
        match self {
            Mode::Major => "major",
            Mode::Minor => "minor",
        }
    }

    fn intervals(self) -> [usize; 6] {
        match self {
            Mode::Major => [2, 2, 1, 2, 2, 2],
            Mode::Minor => [2, 1, 2, 2, 1, 2],
        }
    }

    fn fit(self, tonic: usize, melody: &Melody) -> usize {
        let mut scale = HashSet::from([tonic]);
        let mut step = tonic;
        for interval in self.intervals() {
            step = (step + interval) % 12;
            scale.insert(step);
        }
        let ends_on_tonic = melody.notes.last().is_some_and(|note| note.step() == tonic);
        melody.notes.iter().filter(|note| scale.contains(&note.step())).count() + usize::from(ends_on_tonic)
    }
}

fn main() {
    let names = ["G4", "B4", "D5", "C5", "B4", "E4", "F#4", "A4", "G4"];
    let theme: Melody = names.into_iter().map(|text| Note::named(text).expect("a note's name")).collect();
    let variations = [
        ("theme", theme.clone()),
        ("up a fourth", theme.transposed(5)),
        ("backwards", theme.reversed()),
        ("mirrored", theme.mirrored()),
    ];
    for (title, melody) in &variations {
        let (mode, tonic) = melody.key();
        println!("{title:<12} {melody:<34} {} {}", NAMES[tonic], mode.name());
    }
    let piece: Melody = variations.into_iter().flat_map(|(_, melody)| melody.notes).collect();
    let lowest = piece.notes.iter().min().expect("the piece has notes");
    let highest = piece.notes.iter().max().expect("the piece has notes");
    println!("{} notes from {lowest} ({:.1} Hz) to {highest}", piece.notes.len(), lowest.hertz());
    let played: Vec<String> =
        piece.most_played(3).iter().map(|(note, count)| format!("(Note('{note}'), {count})")).collect();
    println!("most played: [{}]", played.join(", "));
    println!("rising steps: {}", piece.notes.windows(2).filter(|pair| pair[1] >= pair[0]).count());
    let uses_middle_c = |melody: &Melody| if melody.notes.contains(&Note(60)) { "True" } else { "False" };
    println!("uses middle C: {} {}", uses_middle_c(&theme), uses_middle_c(&piece));
}
