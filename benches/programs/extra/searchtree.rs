//! An unbalanced binary search tree of boxed nodes: inserting, finding, removing and walking in order.

use std::cmp::Ordering;

type Tree = Option<Box<Node>>;

struct Node {
    key: i64,
    value: i64,
    left: Tree,
    right: Tree,
}

fn insert(tree: &mut Tree, key: i64, value: i64) {
    match tree {
        None => *tree = Some(Box::new(Node { key, value, left: None, right: None })),
        Some(node) => match key.cmp(&node.key) {
            Ordering::Less => insert(&mut node.left, key, value),
            Ordering::Greater => insert(&mut node.right, key, value),
            Ordering::Equal => node.value = value,
        },
    }
}

fn find(mut tree: &Tree, key: i64) -> Option<i64> {
    while let Some(node) = tree {
        if key == node.key {
            return Some(node.value);
        }
        tree = if key < node.key { &node.left } else { &node.right };
    }
    None
}

fn remove(tree: &mut Tree, key: i64) {
    let Some(node) = tree else {
        return;
    };
    match (key.cmp(&node.key), &node.left, &node.right) {
        (Ordering::Less, _, _) => remove(&mut node.left, key),
        (Ordering::Greater, _, _) => remove(&mut node.right, key),
        (Ordering::Equal, None, _) => *tree = node.right.take(),
        (Ordering::Equal, _, None) => *tree = node.left.take(),
        (Ordering::Equal, _, Some(right)) => {
            let mut successor = right;
            while let Some(left) = &successor.left {
                successor = left;
            }
            (node.key, node.value) = (successor.key, successor.value);
            remove(&mut node.right, node.key);
        }
    }
}

fn height(tree: &Tree) -> i64 {
    tree.as_ref().map_or(0, |node| 1 + height(&node.left).max(height(&node.right)))
}

fn collect(tree: &Tree, keys: &mut Vec<i64>) {
    if let Some(node) = tree {
        collect(&node.left, keys);
        keys.push(node.key);
        collect(&node.right, keys);
    }
}

fn main() {
    let n: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let mut root = None;
    let mut found = 0;
    let mut seed: i64 = 3;
    for step in 0..n {
        seed = seed * 48271 % 2147483647;
        let key = seed % (n / 20 + 1);
        if step % 4 == 0 {
            insert(&mut root, key, step);
        } else if step % 8 == 1 {
            remove(&mut root, key);
        } else if let Some(value) = find(&root, key) {
            found += value;
        }
    }
    let mut keys = Vec::new();
    collect(&root, &mut keys);
    println!("{found} {} {} {}", height(&root), keys.len(), keys.iter().step_by(2).sum::<i64>());
}
