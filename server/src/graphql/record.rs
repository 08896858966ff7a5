//! A record of a master, and where each of its values came from.

use std::sync::Arc;

use async_graphql::{Context, ID, Object};
use converge_engine::browse::{Filter, Operator, View};
use converge_engine::edits::Operation;
use converge_engine::table::{Column, Row as Number};
use converge_engine::values::BaseType;
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::conflict::Conflict;
use super::edit::Edit;
use super::page::{ExportLink, Page, Window};
use super::relationship::Related;
use super::row::Row;
use super::source::Source;
use super::view::{self, Asked, Slice};
use super::{app, cost};
use crate::error::{Error, Result};
use crate::limits::{DEFAULT_PAGE, PAGE};
use crate::services::{Origin, Part, Snapshot, Table, Way, why_it_won};

#[derive(Clone)]
pub struct Record {
    master: Arc<Master>,
    slice: Arc<Slice>,
    index: usize,
    /// In a feed of changes: the later master and the earlier, whose attributes it also answers to.
    versions: Option<Arc<[Snapshot; 2]>>,
}

/// What the records of one list share.
struct Master {
    snapshot: Snapshot,
    ids: Option<Column>,
    /// The attributes that `values` and `cells` give.
    chosen: Vec<usize>,
    ways: OnceCell<Vec<Way>>,
}

impl Master {
    async fn new(
        context: &Context<'_>,
        snapshot: Snapshot,
        attributes: Option<&[String]>,
    ) -> Result<Arc<Self>> {
        let manifest = snapshot.manifest();
        let chosen = match attributes {
            Some(names) if names.len() > PAGE => {
                return Err(Error::limit("The number of chosen attributes", PAGE));
            }
            Some(names) => names.iter().map(|name| manifest.attribute(name)).try_collect()?,
            None => (0..manifest.attributes.len()).collect(),
        };
        Ok(Arc::new(Self {
            ids: app(context).record_ids(&snapshot).await?,
            chosen,
            snapshot,
            ways: OnceCell::new(),
        }))
    }
}

impl Record {
    pub async fn page(
        context: &Context<'_>,
        snapshot: Snapshot,
        asked: &Asked,
        attributes: Option<&[String]>,
        window: &Window,
    ) -> Result<Page<Self>> {
        let (view, table) = (
            asked.view(|name| snapshot.manifest().attribute(name))?,
            app(context).part(&snapshot, Part::Records).await?,
        );
        let master = Master::new(context, snapshot, attributes).await?;
        let mut page = view::page(context, table, view, window, |slice, index| Self {
            master: Arc::clone(&master),
            slice,
            index,
            versions: None,
        })
        .await?;
        page.columns = master.chosen.iter().map(|&position| page.columns[position].clone()).collect();
        page.export.iter_mut().for_each(|link| link.fields = attributes.map(|_| master.chosen.clone()));
        Ok(page)
    }

    /// The records with these numbers, counted from 0.
    pub async fn at(context: &Context<'_>, snapshot: Snapshot, records: Vec<Number>) -> Result<Vec<Self>> {
        let slice = Slice::new(context, app(context).part(&snapshot, Part::Records).await?.sheet, records);
        let master = Master::new(context, snapshot, None).await?;
        Ok((0..slice.rows.len())
            .map(|index| Self {
                master: Arc::clone(&master),
                slice: Arc::clone(&slice),
                index,
                versions: None,
            })
            .collect())
    }

    pub fn among(self, versions: &Arc<[Snapshot; 2]>) -> Self {
        Self { versions: Some(Arc::clone(versions)), ..self }
    }

    fn position(&self) -> Number {
        self.slice.rows[self.index]
    }

    pub fn at_attribute(&self, attribute: usize) -> Result<Option<&str>> {
        self.slice.cell(self.index, attribute)
    }

    pub fn is_typed(&self, attribute: usize) -> bool {
        self.slice.sheet.fields[attribute].base() != BaseType::Text
    }

    pub fn public_id(&self) -> Result<ID> {
        Ok(ID(self.master.ids.as_ref().map(|ids| ids.cell(self.position())).transpose()?.unwrap_or_default()))
    }
}

/// One thing, as all the datasets describe it. Values travel as strings, so that no client rounds them.
#[Object]
impl Record {
    /// A hash of the key of the row that founded it. It survives rebuilds, later exports and changes of priority.
    async fn id(&self) -> Result<ID> {
        self.public_id()
    }

    /// Its place in this version of the master, from 1.
    async fn number(&self) -> u32 {
        self.position() + 1
    }

    /// One attribute's value, or null if it has none. A renamed attribute still answers to its old name.
    async fn value(&self, attribute: String) -> Result<Option<&str>> {
        let own = self.master.snapshot.manifest();
        let Some([later, earlier]) = self.versions.as_deref() else {
            return self.at_attribute(own.attribute(&attribute)?);
        };
        let id = later
            .manifest()
            .attribute_id(&attribute)
            .or_else(|_| earlier.manifest().attribute_id(&attribute))?;
        own.with_id(&id.0).map_or(Ok(None), |position| self.at_attribute(position))
    }

    /// The values of the list's chosen `attributes`, or of all.
    #[graphql(complexity = 20)]
    async fn values(&self) -> Result<Vec<Option<&str>>> {
        self.master.chosen.iter().map(|&attribute| self.at_attribute(attribute)).collect()
    }

    /// One attribute's value, with its sources.
    async fn cell(&self, attribute: String) -> Result<Cell> {
        Ok(Cell { record: self.clone(), attribute: self.master.snapshot.manifest().attribute(&attribute)? })
    }

    /// The same for the list's chosen `attributes`, or for all.
    #[graphql(complexity = "cost(20, child_complexity)")]
    async fn cells(&self) -> Vec<Cell> {
        self.master.chosen.iter().map(|&attribute| Cell { record: self.clone(), attribute }).collect()
    }

    /// Its values that lost to a different one.
    #[graphql(complexity = "cost(5, child_complexity)")]
    async fn conflicts(&self, context: &Context<'_>) -> Result<Vec<Conflict>> {
        let (app, snapshot) = (app(context), &self.master.snapshot);
        let rows = app.conflicts_of(snapshot, self.position()).await?.map(|row| row as Number).collect();
        let slice = Slice::new(context, app.part(snapshot, Part::Conflicts).await?.sheet, rows);
        Ok((0..slice.rows.len()).map(|index| Conflict::new(snapshot, Arc::clone(&slice), index)).collect())
    }

    /// The edits that apply to it: the master's own, and then those of its rows.
    #[graphql(complexity = "cost(5, child_complexity)")]
    async fn edits(&self, context: &Context<'_>) -> Result<Vec<Edit>> {
        let (app, snapshot) = (app(context), &self.master.snapshot);
        let mut edits = Vec::new();
        for position in snapshot.edits_of(self.position()).collect_vec() {
            edits.push(Edit { book: app.book(snapshot, None).await?, position });
        }
        for (member, stored) in
            snapshot.manifest().datasets.iter().enumerate().filter(|(_, stored)| stored.edits.is_some())
        {
            let (book, row) = (
                app.book(snapshot, Some(stored.id)).await?,
                app.links(snapshot, self.position()).await?[member],
            );
            let positions =
                book.edited.iter().zip(row).flat_map(|(edited, row)| edited.working.edits_in(row - 1));
            edits.extend(positions.map(|position| Edit { book: book.clone(), position }));
        }
        Ok(edits)
    }

    /// For each of its entity's relationships: the records that it names, or that name it.
    #[graphql(complexity = "cost(3, child_complexity)")]
    async fn related(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those of the entity with this name.")] entity: Option<String>,
    ) -> Result<Vec<Related>> {
        let ways = self.master.ways.get_or_try_init(|| app(context).ways(&self.master.snapshot)).await?;
        let name = entity.map(|name| name.trim().to_lowercase());
        let wanted =
            ways.iter().filter(|way| name.as_ref().is_none_or(|name| way.theirs.0.entity.name_key == *name));
        Ok(wanted.map(|way| Related { way: way.clone(), record: self.position() }).collect())
    }

    /// Its rows in a dataset that has many for each record.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn details(
        &self,
        context: &Context<'_>,
        dataset: ID,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Row>> {
        let (app, snapshot) = (app(context), &self.master.snapshot);
        let window = Window::new(
            ("details", &dataset, snapshot.version(), self.position()),
            snapshot.version(),
            first,
            after,
            offset,
        )?;
        let member = snapshot.manifest().dataset(dataset.parse()?)?;
        let rows = app.details_of(snapshot, member, self.position()).await?;
        let name = snapshot.manifest().recipe.datasets[member].name.clone();
        let Table { sheet, address, .. } = app.part(snapshot, Part::Details(name)).await?;
        // All these rows, and no others, are filed under one record in the table's first column.
        let filed_under = rows.first().and_then(|&row| Some(sheet.fields.first()?.cells()?.cell(row)));
        let export = filed_under.transpose()?.map(|record| {
            let filters = vec![Filter { field: 0, operator: Operator::Is, values: vec![record] }];
            ExportLink { table: address, view: View { filters, ..View::default() }, fields: None }
        });
        let slice = Slice::new(context, sheet, rows[window.span(rows.len())].to_vec());
        let mut page =
            window.page(rows.len(), (0..slice.rows.len()).map(|index| Row::new(Arc::clone(&slice), index)));
        page.columns = slice.sheet.fields.iter().map(|field| field.name.clone()).collect();
        page.export = export;
        Ok(page)
    }
}

pub struct Cell {
    record: Record,
    attribute: usize,
}

impl Cell {
    async fn origins(&self, context: &Context<'_>) -> Result<Vec<Origin>> {
        let shown = self.record.at_attribute(self.attribute)?;
        app(context)
            .origins(&self.record.master.snapshot, self.record.position(), self.attribute, shown)
            .await
    }
}

/// One value of a record.
#[Object]
impl Cell {
    /// The attribute's name.
    async fn attribute(&self) -> &str {
        &self.record.master.snapshot.manifest().report.attributes[self.attribute].name
    }

    /// The value, or null if there is none.
    async fn value(&self) -> Result<Option<&str>> {
        self.record.at_attribute(self.attribute)
    }

    /// Why the value won, in words. Names stand in backticks. Null if there is no value.
    #[graphql(complexity = 10)]
    async fn reason(&self, context: &Context<'_>) -> Result<Option<String>> {
        let manifest = self.record.master.snapshot.manifest();
        if let Some(position) = self.record.master.snapshot.setter_of(self.record.position(), self.attribute)
        {
            let is_merge =
                matches!(manifest.recipe.edits.edits[position].operation(), Operation::MergeRecords { .. });
            return Ok(Some(
                if is_merge {
                    "The record kept its key when another was merged into it."
                } else {
                    "A person set this value."
                }
                .to_owned(),
            ));
        }
        let rule = &manifest.report.attributes[self.attribute].survivorship;
        Ok(why_it_won(&self.origins(context).await?, rule, &manifest.recipe))
    }

    /// What each dataset with a row for the record said, and which one won.
    #[graphql(complexity = "cost(5, child_complexity)")]
    async fn sources(&self, context: &Context<'_>) -> Result<Vec<Source>> {
        let snapshot = &self.record.master.snapshot;
        Ok(self
            .origins(context)
            .await?
            .into_iter()
            .map(|origin| Source { snapshot: snapshot.clone(), origin })
            .collect())
    }

    /// The edit of the master that set the value, if one did. A source's own edits are its `correction`.
    async fn edit(&self, context: &Context<'_>) -> Result<Option<Edit>> {
        let snapshot = &self.record.master.snapshot;
        let Some(position) = snapshot.setter_of(self.record.position(), self.attribute) else {
            return Ok(None);
        };
        Ok(Some(Edit { book: app(context).book(snapshot, None).await?, position }))
    }
}
