mod made;

use itertools::Itertools;

use self::made::{Maker, Row, texts};
use super::{Fanout, Matcher, Texts};

fn learn(tables: &[Vec<Row>; 2]) -> Option<Matcher> {
    Matcher::learn(texts(tables), &[], None)
}

fn paired(matcher: &Matcher) -> Vec<[u32; 2]> {
    matcher.pairs().iter().filter(|pair| pair.confidence >= 0.5).map(|pair| pair.rows).sorted().collect()
}

fn in_order(rows: std::ops::Range<u32>) -> Vec<[u32; 2]> {
    rows.map(|row| [row, row]).collect()
}

/// Nearly all of the first `shared` rows pair in order, and next to no others.
fn assert_finds(matcher: &Matcher, shared: u32) {
    let pairs = paired(matcher);
    let right = pairs.iter().filter(|&&[left, right]| left == right && left < shared).count();
    let f1 = 2.0 * right as f32 / (pairs.len() as f32 + shared as f32);
    assert!(f1 >= 0.95, "{right} of {} pairs are right, of {shared}", pairs.len());
}

fn column(cells: &[&str]) -> Vec<Row> {
    cells.iter().map(|cell| vec![cell.to_string()]).collect()
}

#[test]
fn companies_pair_through_typos_and_legal_forms_from_either_side() {
    for seed in 0..2 {
        let [left, right] = Maker::new(seed).tables(Maker::company, 150, 120);
        for tables in [[left.clone(), right.clone()], [right, left]] {
            let matcher = learn(&tables).unwrap();
            assert_eq!(matcher.fanout(), Fanout::OneToOne);
            assert_finds(&matcher, 120);
        }
    }
}

#[test]
fn a_few_pairs_are_found_among_rows_with_no_partner() {
    assert_finds(&learn(&Maker::new(1).tables(Maker::person, 200, 25)).unwrap(), 25);
}

#[test]
fn a_full_name_is_compared_with_its_parts_and_other_columns_are_ignored() {
    let matcher = learn(&Maker::new(2).tables(Maker::person, 80, 70)).unwrap();
    let groups = matcher.compared().into_iter().map(|(columns, _)| columns).collect_vec();
    assert!(groups.contains(&[vec![0, 1], vec![1]]) && groups.contains(&[vec![3], vec![0]]), "{groups:?}");
    assert!(groups.iter().all(|[left, right]| !left.contains(&2) && !right.contains(&2)), "{groups:?}");
    assert!(matcher.reasons([0, 0]).iter().all(|reason| reason.weight > 0.0));
    assert!(matcher.reasons([0, 1]).iter().all(|reason| reason.weight < 0.0));
    assert!(matcher.reasons([0, 80]).is_empty());
    assert_eq!(matcher.nearest(1, 3).unwrap().rows, [3, 3]);
    assert!(matcher.nearest(0, 75).unwrap().confidence < 0.5);
    assert_eq!(matcher.nearest(0, 80), None);
}

#[test]
fn different_things_of_one_kind_are_not_linked_even_by_row_counters() {
    for (seed, thing) in (0..3).cartesian_product([Maker::company, Maker::person]) {
        let mut tables = Maker::new(seed).tables(thing, 80, 0);
        for (at, row) in tables.iter_mut().flat_map(|rows| rows.iter_mut().enumerate()) {
            row.push((at + 1).to_string());
        }
        assert!(learn(&tables).is_none(), "seed {seed}");
    }
}

#[test]
fn a_reference_list_is_shared_by_many_rows() {
    let [list, names] = Maker::new(3).tables(Maker::company, 30, 30);
    let many = names.iter().cycle().take(90).cloned().collect_vec();
    let matcher = learn(&[many.clone(), list.clone()]).unwrap();
    assert_eq!(matcher.fanout(), Fanout::ManyLeft);
    assert_eq!(paired(&matcher), (0..90).map(|row| [row, row % 30]).collect_vec());
    let tables = [list, many];
    assert_eq!(learn(&tables).unwrap().fanout(), Fanout::ManyRight);
    let told = Matcher::learn(texts(&tables), &[], Some(Fanout::OneToOne));
    assert!(told.is_none_or(|told| told.pairs().iter().map(|pair| pair.rows[0]).all_unique()));
}

#[test]
fn a_typo_in_an_id_pairs_but_another_invoice_of_the_customer_does_not() {
    for (seed, customers) in [(0, 5), (1, 40), (2, 500)] {
        let mut maker = Maker::new(seed);
        let customers = (0..customers).map(|_| [maker.word(), maker.word(), maker.word()]).collect_vec();
        let mut tables = [Vec::new(), Vec::new()];
        for (at, customer) in customers.iter().cycle().take(100).enumerate() {
            let left = maker.invoice(1000 + 2 * at, customer);
            let mut right = if at < 85 { left.clone() } else { maker.invoice(1001 + 2 * at, customer) };
            if (80..85).contains(&at) {
                right[0] = maker.typo(&right[0]);
            }
            tables[0].push(left);
            tables[1].push(right);
        }
        let matcher = Matcher::learn(texts(&tables), &in_order(0..80), None).unwrap();
        assert_eq!(paired(&matcher), in_order(80..85), "seed {seed}");
    }
}

#[test]
fn pairs_known_by_equality_do_not_rule_out_variant_spellings() {
    let mut maker = Maker::new(4);
    let mut name = || format!("{} {}", maker.word(), maker.word());
    let left = (0..80).map(|_| vec![name(), name()]).collect_vec();
    let mut right = left.clone();
    right[60..].iter_mut().flatten().for_each(|cell| cell.push('s'));
    let matcher = Matcher::learn(texts(&[left, right]), &in_order(0..60), None).unwrap();
    assert_eq!(paired(&matcher), in_order(60..80));
}

#[test]
fn case_accents_and_scripts_without_spaces_do_not_matter() {
    let left = ["Société Générale", "Großmann & Söhne", "Ørsted A/S", "中国工商银行", "ГАЗПРОМ", "腾讯控股"];
    let right =
        ["SOCIETE GENERALE", "Grossmann Sohne", "orsted as", "工商银行", "Газпром", "腾讯控股有限公司"];
    assert_eq!(paired(&learn(&[column(&left), column(&right)]).unwrap()), in_order(0..6));
}

#[test]
fn a_tie_is_left_for_review() {
    let mut tables = Maker::new(5).tables(Maker::company, 40, 40);
    tables[1].push(tables[1][0].clone());
    let matcher = learn(&tables).unwrap();
    let tied = matcher.pairs().iter().filter(|pair| pair.rows[0] == 0).exactly_one().unwrap();
    assert!(tied.confidence < 0.5, "{tied:?}");
}

#[test]
fn a_repeated_value_and_long_cells_leave_the_other_rows_alone() {
    let mut tables = Maker::new(6).tables(Maker::company, 60, 60);
    for rows in &mut tables {
        rows.extend(column(&["Cash customer"; 100]));
        rows[0][0].push_str(&" ".repeat(10_000));
    }
    assert_finds(&learn(&tables).unwrap(), 60);
}

#[test]
fn the_thread_count_changes_nothing() {
    let tables = Maker::new(7).tables(Maker::company, 300, 200);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| learn(&tables).unwrap().pairs().to_vec())
    });
    assert_eq!(one, three);
}

#[test]
fn empty_tiny_and_ragged_tables_give_nothing() {
    let shapes: [&[&[&str]]; 5] =
        [&[], &[&[]], &[&["", ""]], &[&["Alone Ltd"]], &[&["Same name", "Same name", "Same name"], &["---"]]];
    for ((left, right), known) in shapes.into_iter().cartesian_product(shapes).cartesian_product([0, 9]) {
        let sides = [left, right].map(|columns| Texts {
            columns: columns
                .iter()
                .map(|cells| cells.iter().map(|cell| cell.to_string()).collect())
                .collect(),
        });
        assert!(Matcher::learn(sides, &[[known, known]], None).is_none(), "{left:?} {right:?}");
    }
}

#[test]
fn names_that_differ_only_by_a_year_are_told_apart() {
    let mut maker = Maker::new(8);
    let funds = (0..12).map(|_| maker.word()).collect_vec();
    let vintages = (2010..2020).cartesian_product(&funds);
    let left = vintages.clone().map(|(year, fund)| vec![format!("{fund} Growth Fund {year}")]).collect();
    let right = vintages.take(60).map(|(year, fund)| vec![format!("{year} {fund} Growth LP")]).collect();
    assert_finds(&learn(&[left, right]).unwrap(), 60);
}
