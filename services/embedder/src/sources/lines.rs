//! A file with one text a line.

use super::stream::File;
use super::{Content, RawItem, Result, Source, counted};
use exnav_store::{Ids, Kind};

pub(super) fn open(file: File) -> Result<Source> {
    let mut count = 0;
    file.lines(|_, _| {
        count += 1;
        Ok(())
    })?;
    let reader = Box::new(move |sink: super::Sink| {
        let mut ids = (0usize..).map(|number| number.to_string());
        file.lines(|_, line| {
            let id = ids.next().unwrap_or_default();
            sink(Ok(RawItem {
                id,
                content: Content::Text(line.trim().into()),
                metadata: Default::default(),
            }))
        })
    });
    let summary = format!(
        "{}, one a line; ids are row numbers",
        counted(count, "text")
    );
    Ok(Source {
        kind: Kind::Texts,
        columns: Vec::new(),
        count,
        ids: Ids::RowNumbers,
        summary,
        reader,
    })
}
