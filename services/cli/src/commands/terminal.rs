//! Questions and answers in the terminal.

use crate::client::Client;
use crate::output::{self, gist, line, printable};
use anyhow::Result;
use console::{Key, Term, style};
use exnav_proto::*;
use std::io::IsTerminal;

const RESULTS_SHOWN: u32 = 50;
const KEYS: &str = "[y]es  [n]o  [s]kip  [u]ndo  [a]udit  [q]uit";

/// One key at a terminal, or else the first letter of a line. The end of the input quits.
fn key() -> Result<char> {
    if std::io::stdin().is_terminal() && Term::stdout().is_term() {
        return Ok(match Term::stdout().read_key_raw()? {
            Key::Char('\u{4}') | Key::CtrlC | Key::Escape => 'q',
            Key::Char(key) => key.to_ascii_lowercase(),
            _ => ' ',
        });
    }
    let line = std::io::stdin().lines().next().transpose()?;
    Ok(line.map_or('q', |line| {
        line.trim()
            .chars()
            .next()
            .unwrap_or(' ')
            .to_ascii_lowercase()
    }))
}

fn reason(example: &Example) -> &'static str {
    match example.reason() {
        Reason::Boundary => "near the boundary",
        Reason::Discovery => "somewhere new",
        Reason::LikelyMatch => "a likely match",
        Reason::SecondLook => "a second look",
        Reason::Audit => "audit",
        Reason::Random | Reason::Unspecified => "at random",
    }
}

pub fn describe_progress(progress: &GetProgressResponse) -> String {
    let advice = match progress.advice() {
        Advice::NothingFound | Advice::Unspecified => "nothing found yet",
        Advice::StillChanging => "go on",
        Advice::MuchUnexplored => "settled, but go on if there may be other kinds",
        Advice::Stop => "you can stop",
    };
    let test = progress
        .stopping_p_value
        .map(|p| format!(", stopping test p = {p:.2}"))
        .unwrap_or_default();
    let GetProgressResponse {
        relevant,
        irrelevant,
        results,
        change,
        unexplored,
        ..
    } = progress;
    let (change, unexplored) = (100.0 * change, 100.0 * unexplored);
    format!(
        "{relevant} yes, {irrelevant} no; {results} results, {change:.0}% changing, {unexplored:.0}% unexplored{test}: {advice}"
    )
}

pub fn describe_audit(audit: &Audit) -> String {
    let range = |range: Option<Interval>| {
        range
            .map(|r| {
                format!(
                    "{:.0}% to {:.0}%",
                    (100.0 * r.low).floor(),
                    (100.0 * r.high).ceil()
                )
            })
            .unwrap_or_default()
    };
    let Audit {
        results,
        answered,
        questions,
        precision,
        recall,
    } = *audit;
    format!(
        "Audit of {results} results, {answered} of {questions} answered: precision {}; recall {} (model-assisted); both at 95%",
        range(precision),
        range(recall)
    )
}

pub async fn explore(mut client: Client, session: Session) -> Result<()> {
    let explorer = &mut client.explorer;
    let id = || session.session_id.clone();
    let mut auditing = false;
    loop {
        let next = explorer
            .next_examples(NextExamplesRequest {
                session_id: id(),
                ..Default::default()
            })
            .await?
            .into_inner()
            .examples
            .pop();
        if auditing
            && next
                .as_ref()
                .is_none_or(|example| example.reason() != Reason::Audit)
        {
            let audit = explorer
                .get_audit(GetAuditRequest { session_id: id() })
                .await?
                .into_inner()
                .audit
                .unwrap_or_default();
            line(format!("\n{}", style(describe_audit(&audit)).bold()))?;
        }
        let Some(example) = next else {
            break line("\nThere is nothing left to ask.")?;
        };
        let progress = explorer
            .get_progress(GetProgressRequest { session_id: id() })
            .await?
            .into_inner();
        let item = example.item.clone().unwrap_or_default();
        auditing = example.reason() == Reason::Audit;
        line(format!("\n{}", style(describe_progress(&progress)).dim()))?;
        line(format!(
            "{} ({})",
            style(printable(&item.item_id)).cyan(),
            reason(&example)
        ))?;
        line(format!(
            "{}\nRelevant?  {KEYS}",
            style(printable(&gist(&item))).bold()
        ))?;
        let key = tokio::task::block_in_place(|| {
            std::iter::repeat_with(key)
                .find(|key| key.as_ref().map_or(true, |key| "ynsuaq".contains(*key)))
        });
        let verdict = match key.transpose()? {
            Some('y') => Verdict::Relevant,
            Some('n') => Verdict::Irrelevant,
            Some('s') => Verdict::Skip,
            Some('u') => {
                match explorer
                    .undo_label(UndoLabelRequest {
                        session_id: id(),
                        ..Default::default()
                    })
                    .await
                {
                    Err(status) if status.code() == tonic::Code::FailedPrecondition => {
                        line("There is nothing to undo.")?
                    }
                    outcome => drop(outcome?),
                }
                continue;
            }
            Some('a') => {
                explorer
                    .start_audit(StartAuditRequest {
                        session_id: id(),
                        ..Default::default()
                    })
                    .await?;
                continue;
            }
            _ => break,
        };
        let labels = vec![Label {
            item_id: item.item_id,
            verdict: verdict.into(),
            ..Default::default()
        }];
        explorer
            .submit_labels(SubmitLabelsRequest {
                session_id: id(),
                labels,
                ..Default::default()
            })
            .await?;
    }
    let page = explorer
        .list_results(ListResultsRequest {
            session_id: id(),
            page_size: RESULTS_SHOWN,
            ..Default::default()
        })
        .await?
        .into_inner();
    line(format!(
        "\nResults: {}{}",
        page.total_size,
        if page.next_page_token.is_empty() {
            ""
        } else {
            ", of which the likeliest are"
        }
    ))?;
    if !page.results.is_empty() {
        results(false, &page.results)?;
    }
    if let Ok(description) = explorer
        .describe_results(DescribeResultsRequest { session_id: id() })
        .await
    {
        line(format!(
            "\nAs SQL: WHERE {}",
            printable(&description.into_inner().where_clause)
        ))?;
    }
    line(format!(
        "\nSave them with `exnav export {0} --output results.csv`, or go on with `exnav explore --terminal --session {0}`.",
        id()
    ))
}

pub fn results(as_json: bool, results: &[RankedItem]) -> Result<()> {
    output::list(as_json, results, ["ID", "PROBABILITY", "ITEM"], |result| {
        let item = result.item.clone().unwrap_or_default();
        [
            item.item_id.clone(),
            format!("{:.2}", result.probability),
            gist(&item),
        ]
    })
}
