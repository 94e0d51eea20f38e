// Topples a pile of sand until it is stable; size is the side length.

fn settle(pile: &mut [Vec<i64>]) -> u64 {
    let n = pile.len();
    let (mut topples, mut stable) = (0, false);
    while !stable {
        stable = true;
        for y in 1..n - 1 {
            for x in 1..n - 1 {
                if pile[y][x] >= 4 {
                    let share = pile[y][x] / 4;
                    pile[y][x] %= 4;
                    pile[y - 1][x] += share;
                    pile[y + 1][x] += share;
                    pile[y][x - 1] += share;
                    pile[y][x + 1] += share;
                    topples += 1;
                    stable = false;
                }
            }
        }
    }
    topples
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut pile = vec![vec![6; size]; size];
    println!("{} {}", settle(&mut pile), pile[size / 2][size / 3]);
}
