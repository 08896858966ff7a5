//! An entity's edits, rounds and rules, over all its datasets or for one.

use async_graphql::{Context, ID, Object};
use converge_engine::edits::State;
use itertools::Itertools;

use super::edit::{Edit, EditCounts, EditRound, EditState, Rule};
use super::entity::Entity;
use super::page::{Page, Window};
use super::{app, cost};
use crate::error::Result;
use crate::limits::{DEFAULT_PAGE, PASS_COST};
use crate::services::Book;

pub struct EditLists<'a>(pub &'a Entity);

impl EditLists<'_> {
    async fn books(
        &self,
        context: &Context<'_>,
        list: impl std::fmt::Debug,
        dataset: Option<ID>,
        paging: (u32, Option<String>, u32),
    ) -> Result<(Window, Vec<Book>)> {
        let (window, snapshot) = self.0.window(context, (list, &dataset), paging).await?;
        Ok((window, app(context).books(&snapshot, dataset.map(|id| id.parse()).transpose()?).await?))
    }
}

#[Object]
impl EditLists<'_> {
    /// How many of its edits are in each state, and so how many wait for review.
    async fn edit_counts(&self, context: &Context<'_>) -> Result<EditCounts> {
        Ok(EditCounts(self.0.snapshot(context).await?.manifest().report.edits()))
    }

    /// Its datasets' edits in merge order, and then the master's own.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn edits(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Only those of this dataset.")] dataset: Option<ID>,
        #[graphql(desc = "Only those in these states. By default, all but DROPPED.")] states: Option<
            Vec<EditState>,
        >,
        #[graphql(desc = "Text that the description must contain, in any case.")] search: Option<String>,
    ) -> Result<Page<Edit>> {
        let (window, books) =
            self.books(context, ("edits", &states, &search), dataset, (first, after, offset)).await?;
        let search = search.unwrap_or_default().trim().to_lowercase();
        let is_wanted = |book: &Book, position: usize| {
            let state = book.outcomes()[position].state;
            states.as_ref().map_or(state != State::Dropped, |states| states.contains(&state.into()))
                && (search.is_empty()
                    || book.edits.edits[position].operation().description().to_lowercase().contains(&search))
        };
        let all =
            books.iter().flat_map(|book| (0..book.outcomes().len()).map(move |position| (book, position)));
        let all = all.filter(|&(book, position)| is_wanted(book, position)).collect_vec();
        Ok(window.of(all.len(), |place| Edit { book: all[place].0.clone(), position: all[place].1 }))
    }

    /// What people have done to its edits, newest first.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn edit_rounds(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Only those of this dataset.")] dataset: Option<ID>,
    ) -> Result<Page<EditRound>> {
        let (window, books) = self.books(context, "rounds", dataset, (first, after, offset)).await?;
        let all = books.iter().flat_map(|book| book.edits.rounds.iter().map(move |round| (book, round)));
        let all = all.sorted_by_key(|(_, round)| round.at).rev().collect_vec();
        Ok(window
            .of(all.len(), |place| EditRound { book: all[place].0.clone(), round: all[place].1.clone() }))
    }

    /// The rules that its edits follow: the offered ones first, then the accepted, then the dismissed.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn rules(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Only those of this dataset.")] dataset: Option<ID>,
    ) -> Result<Page<Rule>> {
        let (window, books) = self.books(context, "rules", dataset, (first, after, offset)).await?;
        let all = books.iter().flat_map(|book| book.edits.rules.iter().map(move |rule| (book, rule)));
        let all = all.sorted_by_key(|(_, rule)| rule.state as u8).collect_vec();
        Ok(window.of(all.len(), |place| Rule::new(all[place].0, all[place].1)))
    }
}
