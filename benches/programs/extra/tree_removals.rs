// An unbalanced binary search tree of records under inserts, lookups and removals; size is the operation count.
const KEYS: i64 = 50_000;
const MODULUS: i64 = 1_000_000_007;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.state = self.state * 48271 % 2147483647;
        self.state % bound
    }
}

type Tree = Option<Box<Node>>;

struct Node {
    key: i64,
    value: i64,
    left: Tree,
    right: Tree,
}

fn insert(tree: Tree, key: i64, value: i64) -> Box<Node> {
    let Some(mut node) = tree else {
        return Box::new(Node { key, value, left: None, right: None });
    };
    if key < node.key {
        node.left = Some(insert(node.left, key, value));
    } else if key > node.key {
        node.right = Some(insert(node.right, key, value));
    } else {
        node.value = value;
    }
    node
}

fn lookup(mut tree: &Tree, key: i64) -> Option<i64> {
    while let Some(node) = tree {
        if key == node.key {
            return Some(node.value);
        }
        tree = if key < node.key { &node.left } else { &node.right };
    }
    None
}

fn remove(tree: Tree, key: i64) -> Tree {
    let mut node = tree?;
    if key < node.key {
        node.left = remove(node.left, key);
    } else if key > node.key {
        node.right = remove(node.right, key);
    } else if node.left.is_none() {
        return node.right;
    } else if let Some(mut successor) = node.right.as_ref() {
        while let Some(left) = &successor.left {
            successor = left;
        }
        (node.key, node.value) = (successor.key, successor.value);
        node.right = remove(node.right, node.key);
    } else {
        return node.left;
    }
    Some(node)
}

fn digest(tree: &Tree, depth: i64) -> i64 {
    match tree {
        None => 0,
        Some(node) => {
            (digest(&node.left, depth + 1) + node.key * depth + node.value + digest(&node.right, depth + 1)) % MODULUS
        }
    }
}

fn main() {
    let operations: i64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 17 };
    let mut root: Tree = None;
    let mut hits = 0;
    let mut checksum: i64 = 0;
    for step in 0..operations {
        let action = rng.below(10);
        let key = rng.below(KEYS);
        if action < 3 {
            root = Some(insert(root, key, step));
        } else if action < 5 {
            root = remove(root, key);
        } else if let Some(value) = lookup(&root, key) {
            hits += 1;
            checksum = (checksum * 31 + value) % MODULUS;
        }
    }
    println!("{hits} {checksum} {}", digest(&root, 1));
}
