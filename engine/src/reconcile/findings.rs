//! Says each rule in words, with the evidence for it.

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::measure::{Form, Measure, SECOND, key_hashes};
use super::rules::{Condition, Test, duration};
use super::{Reconciliation, both};
use crate::Result;
use crate::convert::{Chain, Conversion};
use crate::table::{Column, Row};
use crate::wording::{count, excerpt, list, percent};

/// Pairs whose times are enough to say how far apart they usually are.
const MEASURED: usize = 2_000;
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Such as "`Unit` is `device_serial` in hex".
    pub claim: String,
    /// Such as "100% of 40 values".
    pub evidence: String,
    /// For a field: the pairs in which it differs.
    pub differing: u64,
}

pub(super) fn of_pass(done: &Reconciliation, position: usize) -> Result<Vec<Finding>> {
    let finding = |claim, evidence| Finding { claim, evidence, differing: 0 };
    if let Some((_, likeness)) = done.likenesses.iter().find(|(pass, _)| *pass == position) {
        let compared = likeness.compared().into_iter().enumerate().map(|(rank, columns)| {
            let [ours, theirs] = [0, 1].map(|side| match columns[side].len() {
                4.. => format!("the text of {} together", count(columns[side].len(), "column")),
                _ => list(done.sides[side].names(&columns[side]).iter().map(|name| format!("`{name}`"))),
            });
            finding(
                format!("{ours} is like {theirs}"),
                if rank == 0 { "counts most" } else { "counts too" }.to_owned(),
            )
        });
        return Ok(compared.collect());
    }
    let pairs = done.pairs.iter().filter(|pair| pair.pass == Some(position as u8)).map(|pair| pair.rows);
    let total = pairs.clone().count();
    let some = pairs.step_by(total.div_ceil(MEASURED).max(1)).collect_vec();
    let one = |condition: &Condition| {
        let evidence = match condition.test {
            Test::Equal => shared_values(done, condition)?,
            Test::Window { seconds: 1.. } => usual_gap(done, condition, &some)?,
            _ => None,
        };
        Ok(finding(
            condition.words(),
            evidence.unwrap_or_else(|| format!("holds in {}", count(total, "pair")))
                + &examples(done, condition),
        ))
    };
    done.rules.passes[position].conditions.iter().map(one).collect()
}

pub(super) fn of_fields(done: &Reconciliation) -> Vec<Finding> {
    let one = |(condition, field): (&Condition, &super::Field)| {
        let differing =
            done.breaks.iter().filter(|&&pair| field.differs(done.pairs[pair as usize].rows)).count() as u64;
        let pairs = done.pairs.len() as u64;
        let evidence = format!(
            "{} of {}{}",
            percent(pairs - differing, pairs),
            count(pairs, "pair"),
            examples(done, condition)
        );
        Finding { claim: condition.words(), evidence, differing }
    };
    done.rules.fields.par_iter().zip(&done.fields).map(one).collect()
}

/// Of the side with fewer different values. There is nothing to say where the values are many.
fn shared_values(done: &Reconciliation, condition: &Condition) -> Result<Option<String>> {
    let is_coded = |side: usize| {
        let own = condition.operands()[side].positions(&done.sides[side]).unwrap_or_default();
        matches!(own[..], [only] if done.sides[side].columns[only].values.shown.dictionary().is_some())
    };
    if !(is_coded(0) && is_coded(1)) {
        return Ok(None);
    }
    let [ours, theirs] = both(|side| {
        let cells = condition.operands()[side].cells(&done.sides[side], None, false)?;
        let values = cells.fold_values(Vec::new, |all, text, _| all.push(text.to_owned()))?.concat();
        Ok(key_hashes(&Column::from_texts(cells.store(), values)?)?.iter().collect::<HashSet<u64>>())
    })?;
    let fewer = ours.len().min(theirs.len());
    Ok(Some(format!(
        "{} of {}",
        percent(ours.intersection(&theirs).count() as u64, fewer as u64),
        count(fewer, "value")
    )))
}

fn usual_gap(done: &Reconciliation, condition: &Condition, pairs: &[[Row; 2]]) -> Result<Option<String>> {
    let rows = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect_vec());
    let measure = Measure::new(
        condition,
        done.sides.each_ref(),
        rows.each_ref().map(|rows| Some(&rows[..])),
        Form::Key,
    )?;
    let Measure::Near(near) = measure else { return Ok(None) };
    let gaps = (0..pairs.len() as Row)
        .filter_map(|place| near.closest([place; 2]))
        .map(|[a, b]| (a.abs_diff(b) / SECOND as u128) as u64);
    let gaps = gaps.sorted().collect_vec();
    Ok(gaps.get(gaps.len() / 2).map(|&usual| {
        format!("half of {} are at most {} apart", count(gaps.len(), "sampled pair"), duration(usual))
    }))
}

/// Spells out a few values that only a table or unpacking makes sense of: ", as 1280265796 is LOND is london".
fn examples(done: &Reconciliation, condition: &Condition) -> String {
    let is_opaque = |step: &Conversion| matches!(step, Conversion::Unpack(_) | Conversion::Lookup(_));
    let spelled = condition.operands().into_iter().zip(&done.sides).find_map(|(operand, dataset)| {
        let steps = Some(&operand.conversions.0).filter(|steps| steps.iter().any(is_opaque))?;
        let cells = operand.conversions.input(&dataset.columns[dataset.find(&operand.columns[0])?].values);
        let texts = cells.find(200, |text| !text.is_empty()).ok()?.into_iter().map(|(_, text)| text).unique();
        let stages = |text: String| {
            (0..=steps.len())
                .map(|end| Chain(steps[..end].to_vec()).of_text(&text))
                .collect::<Option<Vec<_>>>()
        };
        Some(
            texts
                .filter_map(stages)
                .take(EXAMPLES)
                .map(|stages| stages.iter().map(|text| format!("`{}`", excerpt(text))).join(" → "))
                .join(", "),
        )
    });
    spelled.filter(|text| !text.is_empty()).map(|text| format!(", as in {text}")).unwrap_or_default()
}
