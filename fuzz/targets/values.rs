//! What a number or a date becomes is read as itself, and the quick ways to compare agree with the exact one.
#![no_main]

use converge_engine::values::number::{self, Plain};
use converge_engine::values::{DecimalMark, KeyForm, Tolerance, agree, date};

fn plain(text: &str, mark: DecimalMark) -> Option<String> {
    let mut out = String::new();
    number::parse(text, mark, &mut out).map(|_| out)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (left, right) = text.split_once('|').unwrap_or((text, "1"));
    assert_eq!(agree(left, right), agree(right, left));
    for form in KeyForm::LOOSER.into_iter().chain(KeyForm::SPLIT) {
        form.of(left, &mut String::new());
    }
    for mark in [DecimalMark::Point, DecimalMark::Comma] {
        let (Some(ours), Some(theirs)) = (plain(left, mark), plain(right, mark)) else { continue };
        assert_eq!(plain(&ours, DecimalMark::Point).as_ref(), Some(&ours));
        let [a, b] = [&ours, &theirs].map(|text| Plain::of(text).expect("it is plain"));
        assert_eq!(a.compare(b).is_eq(), agree(&ours, &theirs));
        assert!(a.compare(b).is_eq() || a.compare(b) == Plain::order(&ours, &theirs));
        assert!(Plain::order(&ours, &theirs).is_ge() || Plain::rank(&ours) <= Plain::rank(&theirs));
        if let Some(units) = a.units(a.fraction.len()) {
            assert!(agree(&number::from_units(units, a.fraction.len()), &ours));
        }
        if let Ok(tolerance) = right.parse::<Tolerance>() {
            assert_eq!(tolerance.allows(&ours, &theirs), tolerance.allows(&theirs, &ours));
        }
    }
    for moment in date::parse(left).into_iter().flat_map(|it| [it.day_first, it.month_first]).flatten() {
        let mut iso = String::new();
        moment.write(moment.has_time(), &mut iso);
        assert_eq!(date::parse(&iso).and_then(|it| it.under(None)).map(|it| it.at), Some(moment.at), "{iso}");
    }
});
