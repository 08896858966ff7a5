//! A survey as the pages of a workbook.

use std::sync::Arc;

use itertools::Itertools;

use super::{Entity, FeedReport, Survey};
use crate::Result;
use crate::export::{Field, Sheet};
use crate::table::{Column, Store};
use crate::values::{BaseType, Extent};
use crate::wording::list;

/// A header that starts with this is of whole numbers.
const NUMERIC: char = '#';

impl Survey {
    pub fn sheets(&self, store: &Arc<Store>) -> Result<Vec<Sheet>> {
        fn under<'a, T>(
            all: &'a [Entity],
            of: fn(&Entity) -> &Vec<T>,
        ) -> impl Iterator<Item = (String, &'a T)>
        where
            T: 'a,
        {
            all.iter().flat_map(move |entity| of(entity).iter().map(|item| (entity.name.clone(), item)))
        }
        let entities = self.entities.iter().map(|entity| {
            let counts = [
                entity.feeds.len() as u64,
                entity.retired() as u64,
                entity.records,
                entity.cells,
                entity.distinct_cells,
            ];
            [entity.name.clone(), entity.key_label()]
                .into_iter()
                .chain(counts.map(|count| count.to_string()))
                .collect()
        });
        let feeds = || under(&self.entities, |entity| &entity.feeds);
        let retired = feeds()
            .filter(|(_, feed)| feed.can_retire)
            .flat_map(|(entity, feed)| feed.files.iter().map(move |file| vec![file.clone(), entity.clone()]));
        let feed = |(entity, feed): (String, &FeedReport)| {
            let counts = [
                feed.files.len() as u64,
                feed.records,
                feed.cells,
                feed.shared_cells,
                feed.shared_cells * 100 / feed.cells.max(1),
            ];
            let verdict = if feed.can_retire { "can go" } else { "stays" };
            let words = [
                feed.held_by(usize::MAX),
                feed.contribution(),
                feed.reason.clone(),
                feed.warnings.join(". "),
            ];
            let head = [feed.files[0].clone(), entity, verdict.to_owned()];
            head.into_iter().chain(counts.map(|count| count.to_string())).chain(words).collect()
        };
        let misses = under(&self.entities, |entity| &entity.near_misses).map(|(entity, miss)| {
            vec![miss.feed.clone(), entity, list(&miss.columns), miss.to.clone(), miss.cells.to_string()]
        });
        let disputes = under(&self.entities, |entity| &entity.disagreements).map(|(entity, found)| {
            let [ours, theirs] = found.feeds.clone();
            vec![
                ours,
                theirs,
                entity,
                found.compared.to_string(),
                found.differing.to_string(),
                found.places(),
            ]
        });
        let relationships = self.relationships.iter().map(|found| {
            let names = [&found.from, &found.attribute, &found.to, &found.to_attribute].map(String::clone);
            names.into_iter().chain([found.values, found.found].map(|count| count.to_string())).collect()
        });
        let unread = self.unreadable.iter().map(|unread| vec![unread.file.clone(), unread.cause.clone()]);
        let feed_header = "Feed|Entity|Verdict|#Versions|#Records|#Cells|#Cells held elsewhere|#Percent|Held by|It alone has|Why it is in this entity|Warnings";
        [
            sheet(store, "Entities", "Entity|Key|#Feeds|#Can go|#Records|#Cells|#Different cells", entities),
            sheet(store, "Retire", "File|Entity", retired),
            sheet(store, "Feeds", feed_header, feeds().map(feed)),
            sheet(store, "Near misses", "Feed|Entity|Can go if these move|To|#Cells", misses),
            sheet(
                store,
                "Disagreements",
                "Feed|Other feed|Entity|#Cells compared|#Cells that differ|Where",
                disputes,
            ),
            sheet(store, "Relationships", "Entity|Attribute|Refers to|By|#Values|#Found", relationships),
            sheet(store, "Unreadable", "File|Cause", unread),
        ]
        .into_iter()
        .collect()
    }
}

fn sheet(
    store: &Arc<Store>,
    name: &str,
    header: &str,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<Sheet> {
    /// What a workbook's cell holds, with room to spare.
    const LONGEST: usize = 10_000;
    let rows = rows.collect_vec();
    let field = |(position, name): (usize, &str)| {
        let column = Column::from_texts(
            store,
            rows.iter().map(|row| crate::wording::shortened(&row[position], LONGEST)),
        )?;
        Ok(match name.strip_prefix(NUMERIC) {
            Some(name) => Field::typed(name, column, BaseType::Decimal, Extent::default()),
            None => Field::text(name, column),
        })
    };
    Ok(Sheet::new(name, header.split('|').enumerate().map(field).collect::<Result<Vec<_>>>()?))
}
