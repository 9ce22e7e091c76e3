//! NumPy's array files.

use std::io::{ErrorKind, Read};

use half::f16;
use ndarray::{Array2, ShapeBuilder};
use ndarray_npy::npy::header::Header;

use super::error::TableFault;
use super::values::{Table, Values};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Values are read this many at a time, so that a header which promises too many costs no memory.
const CHUNK: usize = 1 << 14;

pub(super) fn read(mut file: impl Read) -> Result<Table, TableFault> {
    let header = Header::from_reader(&mut file).map_err(damaged)?;
    let unknown = || TableFault::Type(header.type_descriptor.to_string());
    let descriptor = header.type_descriptor.as_string().ok_or_else(unknown)?;
    let body = Body {
        file: &mut file,
        shape: two_axes(&header.shape)?,
        by_columns: header.layout.is_fortran(),
        big_endian: descriptor.starts_with('>'),
    };
    let values = match descriptor.trim_start_matches(['<', '>', '|', '=']) {
        "f2" => Values::Single(body.read(|bytes| f16::from_le_bytes(bytes).to_f32())?),
        "f4" => Values::Single(body.read(f32::from_le_bytes)?),
        "f8" => Values::Double(body.read(f64::from_le_bytes)?),
        "i1" => Values::Single(body.read(|bytes| i8::from_le_bytes(bytes).into())?),
        "i2" => Values::Single(body.read(|bytes| i16::from_le_bytes(bytes).into())?),
        "i4" => Values::Double(body.read(|bytes| i32::from_le_bytes(bytes).into())?),
        "i8" => Values::Double(body.read(|bytes| i64::from_le_bytes(bytes) as f64)?),
        "u1" | "b1" => Values::Single(body.read(|[byte]| byte.into())?),
        "u2" => Values::Single(body.read(|bytes| u16::from_le_bytes(bytes).into())?),
        "u4" => Values::Double(body.read(|bytes| u32::from_le_bytes(bytes).into())?),
        "u8" => Values::Double(body.read(|bytes| u64::from_le_bytes(bytes) as f64)?),
        _ => return Err(unknown()),
    };
    if file.read(&mut [0]).map_err(damaged)? > 0 {
        return Err(damaged("more data follows the array"));
    }
    Ok(Table { values, row_names: Vec::new(), column_names: Vec::new(), ignored_columns: Vec::new() })
}

fn damaged(cause: impl ToString) -> TableFault {
    TableFault::Damaged(cause.to_string().lines().next().unwrap_or_default().to_owned())
}

/// One axis is a column. Of more than two, those of length 1 are dropped, such as a batch of one image.
fn two_axes(shape: &[usize]) -> Result<(usize, usize), TableFault> {
    let long: Vec<usize> = shape.iter().copied().filter(|&length| length != 1).collect();
    match (shape, long.as_slice()) {
        _ if shape.contains(&0) => Err(TableFault::Empty),
        (&[rows], _) => Ok((rows, 1)),
        (&[rows, columns], _) | (_, &[rows, columns]) => Ok((rows, columns)),
        _ => Err(TableFault::Shape(shape.to_vec())),
    }
}

struct Body<'a> {
    file: &'a mut dyn Read,
    shape: (usize, usize),
    by_columns: bool,
    big_endian: bool,
}

impl Body<'_> {
    fn read<T, const SIZE: usize>(self, decode: impl Fn([u8; SIZE]) -> T) -> Result<Array2<T>, TableFault> {
        let total = self.shape.0.saturating_mul(self.shape.1);
        let (mut values, mut buffer) = (Vec::new(), vec![[0; SIZE]; CHUNK]);
        while values.len() < total {
            let chunk = &mut buffer[..CHUNK.min(total - values.len())];
            self.file.read_exact(chunk.as_flattened_mut()).map_err(|cause| match cause.kind() {
                ErrorKind::UnexpectedEof => damaged("it ends before its last value"),
                _ => damaged(cause),
            })?;
            if self.big_endian {
                chunk.iter_mut().for_each(|bytes| bytes.reverse());
            }
            values.extend(chunk.iter().map(|&bytes| decode(bytes)));
        }
        Array2::from_shape_vec(self.shape.set_f(self.by_columns), values).map_err(damaged)
    }
}
