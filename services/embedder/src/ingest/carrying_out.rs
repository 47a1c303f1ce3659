//! Plans a job and carries the plan out: a batch at a time where ids alone decide, and otherwise as a whole.

use super::gathering::{Gathered, Gatherer};
use super::patience::Patient;
use super::plan::{Action, Fate, Plan, plan};
use super::sides::{Row, Setting};
use super::staging::Stager;
use exnav_item::{Entry, Ids, plain};
use exnav_sources::Source;
use exnav_store::{Job, Profile};
use exnav_wire::Result;
use futures::{Stream, TryStreamExt};
use std::sync::Arc;

pub(super) async fn by_batches(
    gatherer: &mut Gatherer,
    stager: &mut Stager<'_>,
    job: &Job,
    mut batches: impl Stream<Item = Result<Vec<Entry>>> + Unpin,
) -> Result<()> {
    while let Some(entries) = batches.try_next().await? {
        let may_be_outdated = gatherer.corpus.is_some()
            && gatherer
                .patient
                .persist(|store| store.has_other_shards(job))
                .await?;
        let (gathered, items) = gatherer.batch(entries, may_be_outdated).await?;
        let plan = plan(
            &gatherer.setting,
            &gathered.held,
            &gathered.rows,
            gathered.settled.len(),
        )?;

        stager.cover(&gatherer.admission.shape).await?;
        stager.keep(gathered.settled.len(), false).await?;
        let mut items = items.into_iter();
        for (row, fate) in gathered.rows.into_iter().zip(&plan.fates) {
            match row.marks {
                Ok(_) => {
                    stager
                        .take(
                            items.next().expect("each readable row has an item"),
                            fate,
                            &gathered.held,
                        )
                        .await?
                }
                Err(failure) => stager.fail(failure).await?,
            }
        }
    }
    stager.flush().await
}

/// Nothing changes until the whole plan is known. Returns whether the corpus will mirror the source.
pub(super) async fn as_a_whole(
    gatherer: &mut Gatherer,
    stager: &mut Stager<'_>,
    job: &Job,
    source: &Arc<Source>,
) -> Result<bool> {
    let gathered = gatherer.whole(source).await?;
    let plan = plan(
        &gatherer.setting,
        &gathered.held,
        &gathered.rows,
        gathered.settled.len(),
    )?;

    stager.cover(&gatherer.admission.shape).await?;
    rearrange(&gatherer.patient, job, &gatherer.setting, &gathered, &plan).await?;
    stager.keep(gathered.settled.len(), false).await?;

    let planned = || gathered.rows.iter().zip(&plan.fates);
    let needs_item = |fate: &Fate| !matches!(fate.action, Action::Keep | Action::Fail);
    let wanted: Vec<&Row> = planned()
        .filter(|(_, fate)| needs_item(fate))
        .map(|(row, _)| row)
        .collect();
    let mut again = gatherer.reread(source, wanted.into_iter());
    for (row, fate) in planned() {
        match &row.marks {
            Err(failure) => stager.fail(failure.clone()).await?,
            Ok(_) if needs_item(fate) => {
                stager
                    .take(again.item_of(row).await?, fate, &gathered.held)
                    .await?
            }
            Ok(_) => stager.keep(1, fate.renames).await?,
        }
    }
    stager.flush().await?;
    Ok(plan.mirrors_source)
}

/// Removes and renames, so that every id is free for the row that is to have it.
async fn rearrange(
    patient: &Patient,
    job: &Job,
    setting: &Setting,
    gathered: &Gathered,
    plan: &Plan,
) -> Result<()> {
    let removals: Vec<_> = plan
        .removals
        .iter()
        .map(|&at| gathered.held[at].key)
        .collect();
    patient
        .persist(|store| store.remove_items(job, &removals, setting.trusts_ids()))
        .await?;
    if setting.changes_ids() {
        patient
            .persist(|store| store.distrust_departed_ids(job.corpus))
            .await?;
    }

    let mut renames = Vec::new();
    for (row, fate) in gathered.rows.iter().zip(&plan.fates) {
        if let (true, Some(at)) = (fate.renames, fate.item) {
            renames.push((gathered.held[at].key, row.id.clone()));
        }
    }
    let ids = setting.resulting_ids();
    let take_ids = |profile: &mut Profile| {
        if let (true, Ids::Column(column)) = (setting.changes_ids(), &ids) {
            profile.columns.retain(|name| plain(name) != plain(column));
        }
        profile.ids = ids.clone();
    };
    patient
        .persist(|store| store.rename_items(job, &renames, take_ids))
        .await?;
    Ok(())
}
