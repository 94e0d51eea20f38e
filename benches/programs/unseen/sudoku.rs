// Counts the solutions of sudoku puzzles by backtracking; size is the number of puzzles.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn allowed(board: &[Vec<usize>], row: usize, column: usize, digit: usize) -> bool {
    for i in 0..9 {
        if board[row][i] == digit || board[i][column] == digit {
            return false;
        }
    }
    let (top, left) = (row - row % 3, column - column % 3);
    for y in top..top + 3 {
        for x in left..left + 3 {
            if board[y][x] == digit {
                return false;
            }
        }
    }
    true
}

fn solutions(board: &mut [Vec<usize>], cell: usize) -> i64 {
    if cell == 81 {
        return 1;
    }
    let (row, column) = (cell / 9, cell % 9);
    if board[row][column] != 0 {
        return solutions(board, cell + 1);
    }
    let mut count = 0;
    for digit in 1..10 {
        if allowed(board, row, column, digit) {
            board[row][column] = digit;
            count += solutions(board, cell + 1);
            board[row][column] = 0;
        }
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 17 };
    let mut total = 0;
    for _ in 0..size {
        let shift = rng.below(9);
        let mut board: Vec<Vec<usize>> =
            (0..9).map(|y| (0..9).map(|x| (3 * y + y / 3 + x + shift) % 9 + 1).collect()).collect();
        for _ in 0..55 {
            let cell = rng.below(81);
            board[cell / 9][cell % 9] = 0;
        }
        total += solutions(&mut board, 0);
    }
    println!("{total}");
}
