//! A table in memory: its numbers and their names.

use std::collections::HashMap;

use ndarray::{Array2, Axis, CowArray, Ix2};

/// Rows of numbers, all of one length.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The numbers. There is at least one.
    pub values: Values,
    /// The name of each row, or nothing.
    pub row_names: Vec<String>,
    /// The name of each column of `values`, or nothing.
    pub column_names: Vec<String>,
    /// The file's columns, from 0, that hold words other than the rows' names and were left out.
    pub ignored_columns: Vec<usize>,
}

/// Numbers in the narrower of the two types that holds the file's.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// From NPY floats of up to 32 bits and integers of up to 16.
    Single(Array2<f32>),
    /// From everything else.
    Double(Array2<f64>),
}

impl Table {
    /// Puts the columns in the order of `names`, if those are its own names, once each. Says whether they are.
    pub fn order_columns(&mut self, names: &[String]) -> bool {
        let mut places: HashMap<&String, usize> = self.column_names.iter().zip(0..).collect();
        let order: Option<Vec<usize>> = names.iter().map(|name| places.remove(name)).collect();
        let Some(order) = order.filter(|order| order.len() == self.values.dim().1) else { return false };
        match &mut self.values {
            Values::Single(values) => *values = values.select(Axis(1), &order),
            Values::Double(values) => *values = values.select(Axis(1), &order),
        }
        self.column_names = names.to_vec();
        true
    }
}

impl Values {
    /// The numbers of rows and of columns.
    pub fn dim(&self) -> (usize, usize) {
        match self {
            Self::Single(values) => values.dim(),
            Self::Double(values) => values.dim(),
        }
    }

    /// The numbers as `f64`, which copies only narrower ones.
    pub fn to_f64(&self) -> CowArray<'_, f64, Ix2> {
        match self {
            Self::Single(values) => values.mapv(f64::from).into(),
            Self::Double(values) => values.view().into(),
        }
    }
}
