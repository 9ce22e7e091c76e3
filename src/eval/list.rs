//! List files: a line with A, B, H and perhaps a name for each pair.

use std::path::Path;

use csv::ReaderBuilder;

use super::case::{Case, name_of};
use super::error::DatasetError;
use crate::io::read_text;

/// Of two that yield as many pairs, the earlier is taken.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// What a header may call each column. With these, the columns may stand in any order among others.
const HEADINGS: [&[&str]; 4] = [
    &["a", "imagea", "photoa", "image1", "img1"],
    &["b", "imageb", "photob", "image2", "img2"],
    &["h", "homography", "truth"],
    &["name", "pair"],
];

/// Paths are relative to the list's own folder.
pub(super) fn read(path: &Path) -> Result<Vec<Case>, DatasetError> {
    parse(&read_text(path)?, path)
}

fn parse(text: &str, path: &Path) -> Result<Vec<Case>, DatasetError> {
    let text = text.replace("\r\n", "\n");
    let lines = || text.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim_start().starts_with('#'));
    let pairs = |delimiter: &u8| lines().filter(|(line, _)| is_pair(&cells(line, *delimiter))).count();
    let delimiter = DELIMITERS.into_iter().rev().max_by_key(pairs).unwrap_or(b' ');
    let folder = path.parent().unwrap_or(path);

    let (mut cases, mut header) = (Vec::new(), None);
    for (line, number) in lines() {
        let cells = cells(line, delimiter);
        let is_words = !cells.iter().any(|cell| is_photo(cell) || folder.join(cell).is_file());
        if cells.is_empty() || cases.is_empty() && is_words {
            header = columns(&cells).or(header);
            continue;
        }
        let [a, b, truth, name] = header.unwrap_or([0, 1, 2, 3].map(Some)).map(|column| {
            cells.get(column?).filter(|cell| !cell.is_empty()).map(|cell| cell.replace('\\', "/"))
        });
        let (Some(a), Some(b), Some(truth), true) = (a, b, truth, header.is_some() || cells.len() <= 4)
        else {
            return Err(DatasetError::Row { path: path.to_owned(), line: number, cells: cells.len() });
        };
        let case = Case::new(folder.join(a), folder.join(b), folder.join(truth));
        let name = name.map(|name| name_of(Path::new(&name))).filter(|name| !name.is_empty());
        cases.push(Case { name: name.unwrap_or_else(|| case.name.clone()), ..case });
    }
    if cases.is_empty() { Err(DatasetError::NoList(path.to_owned())) } else { Ok(cases) }
}

/// A line's cells, without quotes, padding and a closing comment.
fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let line = if delimiter == b' ' { line.replace('\t', " ") } else { line.to_owned() };
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(line.as_bytes());
    let record = reader.records().flatten().next().unwrap_or_default();
    let cells = record.iter().map(|cell| cell.trim().trim_matches('"')).take_while(|cell| *cell != "#");
    let mut cells: Vec<String> =
        cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).map(Into::into).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

fn is_photo(cell: &str) -> bool {
    let ending = Path::new(cell).extension().and_then(|ending| ending.to_str()).unwrap_or_default();
    (3..=4).contains(&ending.len()) && ending.starts_with(char::is_alphabetic)
}

fn is_pair(cells: &[String]) -> bool {
    cells.len() >= 3 && cells.iter().filter(|cell| is_photo(cell)).count() >= 2
}

/// Where A, B, H and the name stand, if the cells are a header that says so.
fn columns(cells: &[String]) -> Option<[Option<usize>; 4]> {
    let plain = |cell: &String| cell.to_lowercase().replace([' ', '_', '-'], "");
    let columns = HEADINGS.map(|names| cells.iter().position(|cell| names.contains(&plain(cell).as_str())));
    columns[..3].iter().all(Option::is_some).then_some(columns)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<Vec<Case>, String> {
        parse(text, Path::new("set/list.txt")).map_err(|error| error.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_pair() {
        for text in [
            "\"my photos/1.png\"  2.png\tH # first\n",
            "# pairs\r\n\r\nmy photos\\1.png\t2.png\tH\r\n",
            "My pairs;;\nfirst;second;matrix\nmy photos/1.png;2.png;H;\n;;\n",
            "Homography, note, B, A\nH, hard, 2.png, \"my photos/1.png\"\n",
        ] {
            assert_eq!(
                read(text),
                Ok(vec![Case::new("set/my photos/1.png", "set/2.png", "set/H")]),
                "{text}"
            );
        }
    }

    #[test]
    fn a_name_cannot_leave_its_folder() {
        assert_eq!(read("1.png 2.png H /../v_wall/2").unwrap()[0].name, "v_wall/2");
    }

    #[test]
    fn a_short_line_is_named() {
        assert!(read("1.png 2.png H\n\n1.png 3.png\n").unwrap_err().contains("line 3 has 2 cells"));
        assert!(read("1 0 0\n0 1 0\n0 0 1.5\n").unwrap_err().contains("no list of pairs"));
    }

    proptest! {
        #[test]
        fn no_text_panics(text in r#"([abh,;#"/\\ \n\t\r]|\.png){0,40}"#) {
            let _ = read(&text);
        }
    }
}
