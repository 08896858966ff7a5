//! A survey as one self-contained page, for someone who decides what to switch off.

use askama::Template;
use converge_engine::survey::{Entity, FeedReport, Survey};
use converge_engine::wording;
use itertools::Itertools;

#[derive(Template)]
#[template(path = "survey.html")]
pub struct SurveyPage<'a> {
    pub title: &'a str,
    pub survey: &'a Survey,
}

impl SurveyPage<'_> {
    /// Those that others repeat most come first.
    fn feeds<'a>(&self, entity: &'a Entity) -> Vec<&'a FeedReport> {
        let share = |feed: &&FeedReport| feed.shared_cells * 1000 / feed.cells.max(1);
        entity.feeds.iter().sorted_by_key(|feed| std::cmp::Reverse((feed.can_retire, share(feed)))).collect()
    }
}
