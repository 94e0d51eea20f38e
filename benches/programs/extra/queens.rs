// Counts the placements of queens by backtracking; size is the side of the board.

fn place(row: usize, columns: &mut [bool], rising: &mut [bool], falling: &mut [bool]) -> u64 {
    let n = columns.len();
    if row == n {
        return 1;
    }
    let mut count = 0;
    for column in 0..n {
        if columns[column] || rising[row + column] || falling[row + n - column] {
            continue;
        }
        (columns[column], rising[row + column], falling[row + n - column]) = (true, true, true);
        count += place(row + 1, columns, rising, falling);
        (columns[column], rising[row + column], falling[row + n - column]) = (false, false, false);
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    println!("{}", place(0, &mut vec![false; size], &mut vec![false; 2 * size], &mut vec![false; 2 * size]));
}
