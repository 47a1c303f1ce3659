//! A file with one text a line.

use crate::format::{Format, PLAIN_TEXT};
use crate::source::from_the_start;
use crate::stream::File;
use crate::{Options, Result, Source, counted};
use exnav_item::{Content, Ids, Kind, RawItem};

pub(super) struct Lines;

impl Format for Lines {
    fn extensions(&self) -> &'static [&'static str] {
        PLAIN_TEXT
    }

    fn open(&self, file: File, _options: &Options) -> Result<Source> {
        open(file)
    }
}

fn open(file: File) -> Result<Source> {
    let mut count = 0;
    file.lines(|_, _| {
        count += 1;
        Ok(())
    })?;
    let reader = from_the_start(move |sink| {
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
