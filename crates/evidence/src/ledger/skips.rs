//! A test that passed before and now skips, as when its database is down, is named until it runs.

use greenlatch_model::report::Counts;
use greenlatch_model::text::Names;
use greenlatch_model::verdict::Mention;

use super::failures::Moment;
use super::weakening::{News, Review};

const MAX_SKIPPED: usize = 200;

impl Review<'_> {
    /// Brings a content's `mentions` and the suite's `skipped` tests up to this run.
    pub fn update_mentions(
        &self,
        mentions: &mut Vec<Mention>,
        skipped: &mut Vec<(String, u32)>,
        news: News,
        last_full: &Option<(Moment, Counts)>,
    ) {
        let skips_fewer =
            last_full.as_ref().is_some_and(|(_, it)| self.counts.skipped < it.skipped);
        let is_skipped = |name: &str, ran_before: u32| match self.now(name) {
            Some((0, 0)) if self.by_packages => true,
            Some((0, 0)) | None => self.counts.skipped > 0 && !skips_fewer,
            Some((ran, skipped)) => skipped > 0 && ran < ran_before,
        };
        mentions.retain(|mention| match mention {
            Mention::Skipped(names) | Mention::SkippedUnedited(names) => {
                names.first().iter().any(|name| is_skipped(name, u32::MAX))
            }
            Mention::MoreSkipped(_) => !skips_fewer,
            _ => true,
        });
        if !news.mentions.is_empty() {
            *mentions = news.mentions;
        }
        let had_any = !skipped.is_empty();
        let is_news = |name: &String| news.skipped.iter().any(|(new, _)| new == name);
        skipped.retain(|(name, ran_before)| is_skipped(name, *ran_before) && !is_news(name));
        skipped.splice(..0, news.skipped);
        skipped.truncate(MAX_SKIPPED);
        if had_any {
            let names: Vec<_> = skipped.iter().map(|(name, _)| name).collect();
            mentions.retain(|mention| !matches!(mention, Mention::SkippedUnedited(_)));
            mentions.extend(
                (!names.is_empty()).then(|| Mention::SkippedUnedited(Names::new(&names, 5))),
            );
        }
    }
}
