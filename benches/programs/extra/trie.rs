// Keeps words in a trie of arrays, and counts those that start at each place of a text; size is the word count.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

struct Trie {
    children: Vec<Vec<usize>>,
    ends: Vec<usize>,
}

impl Trie {
    fn add(&mut self, word: &[u8]) {
        let mut node = 0;
        for char in word {
            let letter = (char - 97) as usize;
            if self.children[node][letter] == 0 {
                self.children[node][letter] = self.children.len();
                self.children.push(vec![0; 8]);
                self.ends.push(0);
            }
            node = self.children[node][letter];
        }
        self.ends[node] += 1;
    }

    fn words_at(&self, text: &[u8], start: usize) -> usize {
        let (mut node, mut found) = (0, 0);
        for char in &text[start..] {
            node = self.children[node][(char - 97) as usize];
            if node == 0 {
                break;
            }
            found += self.ends[node];
        }
        found
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 113 };
    let mut trie = Trie { children: vec![vec![0; 8]], ends: vec![0] };
    for _ in 0..size {
        trie.add(&(0..2 + rng.below(4)).map(|_| 97 + rng.below(8) as u8).collect::<Vec<_>>());
    }
    let text: Vec<u8> = (0..10 * size).map(|_| 97 + rng.below(8) as u8).collect();
    let starts = (0..60).flat_map(|turn| turn..text.len());
    println!("{}", starts.map(|start| trie.words_at(&text, start)).sum::<usize>());
}
