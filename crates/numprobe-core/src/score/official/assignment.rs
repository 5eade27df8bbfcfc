//! The best one-to-one matching, by shortest augmenting paths (Crouse 2016).
//!
//! Ties fall as in SciPy's `linear_sum_assignment`: equally good matchings add up in different
//! orders, which can tip a rounded F1.

/// The (row, column) pairs with the highest total of `scores`.
pub(super) fn best(scores: &[Vec<f64>]) -> Vec<(usize, usize)> {
    let (rows, columns) = (scores.len(), scores.first().map_or(0, Vec::len));
    if rows == 1 && columns == 1 {
        vec![(0, 0)]
    } else if rows <= columns {
        cheapest(rows, columns, |row, column| -scores[row][column]).zip(0..).map(flip).collect()
    } else {
        cheapest(columns, rows, |column, row| -scores[row][column]).zip(0..).collect()
    }
}

fn flip((column, row): (usize, usize)) -> (usize, usize) {
    (row, column)
}

/// Each row's column, where there are no more rows than columns.
fn cheapest(
    rows: usize,
    columns: usize,
    cost: impl Fn(usize, usize) -> f64,
) -> impl Iterator<Item = usize> {
    let mut matching = Matching {
        row_price: vec![0.0; rows],
        column_price: vec![0.0; columns],
        column_of: vec![None; rows],
        row_of: vec![None; columns],
    };
    for row in 0..rows {
        let search = matching.search(row, &cost);
        matching.augment(row, &search);
    }
    matching.column_of.into_iter().flatten()
}

struct Matching {
    row_price: Vec<f64>,
    column_price: Vec<f64>,
    column_of: Vec<Option<usize>>,
    row_of: Vec<Option<usize>>,
}

/// The shortest paths from one row, as far as the nearest free column.
struct Search {
    distance: Vec<f64>,
    came_from: Vec<usize>,
    /// The matched columns on the way, with their rows.
    passed: Vec<(usize, usize)>,
    free_column: usize,
}

impl Matching {
    fn search(&self, mut row: usize, cost: impl Fn(usize, usize) -> f64) -> Search {
        let columns = self.row_of.len();
        let (mut distance, mut came_from) = (vec![f64::INFINITY; columns], vec![row; columns]);
        let mut open: Vec<_> = (0..columns).rev().collect();
        let (mut passed, mut so_far) = (Vec::new(), 0.0);
        loop {
            let (mut nearest, mut lowest) = (0, f64::INFINITY);
            for (index, &column) in open.iter().enumerate() {
                let via =
                    so_far + cost(row, column) - self.row_price[row] - self.column_price[column];
                if via < distance[column] {
                    (distance[column], came_from[column]) = (via, row);
                }
                let is_free = self.row_of[column].is_none();
                if distance[column] < lowest || distance[column] == lowest && is_free {
                    (nearest, lowest) = (index, distance[column]);
                }
            }
            let column = open.swap_remove(nearest);
            let Some(owner) = self.row_of[column] else {
                return Search { distance, came_from, passed, free_column: column };
            };
            passed.push((owner, column));
            (row, so_far) = (owner, lowest);
        }
    }

    fn augment(&mut self, start: usize, search: &Search) {
        let length = search.distance[search.free_column];
        self.row_price[start] += length;
        for &(row, column) in &search.passed {
            self.row_price[row] += length - search.distance[column];
            self.column_price[column] -= length - search.distance[column];
        }
        let mut next = Some(search.free_column);
        while let Some(column) = next {
            let row = search.came_from[column];
            self.row_of[column] = Some(row);
            next = self.column_of[row].replace(column);
        }
    }
}
