//! What the names of columns say, and how names are kept distinct.

use foldhash::{HashMap, HashSet};

/// The lower-case words of a name: `supplierID_2` has `supplier`, `id` and `2`.
pub fn words(name: &str) -> Vec<String> {
    let symbols: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (index, &symbol) in symbols.iter().enumerate() {
        let (before, after) = (index.checked_sub(1).map(|index| symbols[index]), symbols.get(index + 1));
        let starts_word = before.is_some_and(|before| {
            before.is_numeric() != symbol.is_numeric()
                || symbol.is_uppercase()
                    && (before.is_lowercase() || after.is_some_and(|next| next.is_lowercase()))
        });
        if starts_word || !symbol.is_alphanumeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| symbol.is_alphanumeric()) {
            word.extend(symbol.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether a whole word of the name is in the list: `net` is not in `Network`.
pub fn has_word(name: &str, list: &[impl AsRef<str>]) -> bool {
    words(name).iter().any(|word| list.iter().any(|listed| listed.as_ref().to_lowercase() == *word))
}

/// A name without case and spacing. Symbols that can change its meaning, as in `Change %`, stay.
pub fn folded(name: &str) -> String {
    let kept = name.chars().filter(|symbol| !symbol.is_whitespace() && !"_-.#()[]'\"".contains(*symbol));
    Some(kept.flat_map(char::to_lowercase).collect::<String>())
        .filter(|kept| !kept.is_empty())
        .unwrap_or_else(|| name.to_owned())
}

/// How alike two names are, from 0 to 1: by shared words, a word's abbreviation, or spelling.
pub fn similarity(left: &str, right: &str) -> f64 {
    /// Names are compared by their start, so that a huge header costs no more than a usual one.
    fn start(name: &str) -> &str {
        &name[..name.floor_char_boundary(64)]
    }
    let (left, right) = (start(left), start(right));
    let (ours, theirs) = (words(left), words(right));
    let abbreviates = |short: &str, long: &str| {
        let mut rest = long.chars();
        short.len() > 1
            && short.chars().next() == long.chars().next()
            && short.chars().all(|symbol| rest.any(|other| other == symbol))
    };
    let alike = |a: &String, b: &String| match () {
        () if a == b => 1.0,
        () if abbreviates(a, b) || abbreviates(b, a) => 0.6,
        () => 0.0,
    };
    let found = |from: &[String], to: &[String]| {
        from.iter().map(|a| to.iter().map(|b| alike(a, b)).fold(0.0, f64::max)).sum::<f64>()
    };
    let by_words =
        (found(&ours, &theirs) + found(&theirs, &ours)) / (ours.len() + theirs.len()).max(1) as f64;
    by_words.max(strsim::sorensen_dice(&folded(left), &folded(right)).powi(2))
}

/// Hands out names that differ from all before them.
#[derive(Clone, Debug, Default)]
pub struct Namer {
    taken: HashSet<String>,
    /// The last suffix tried for a name, so that many repeats of it stay cheap.
    suffixes: HashMap<String, usize>,
}

impl Namer {
    pub fn has(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// The name itself if it is free, or else the first free one of `name_2`, `name_3` and so on.
    pub fn claim(&mut self, name: &str) -> String {
        let mut free = name.to_owned();
        while !self.taken.insert(free.clone()) {
            let suffix = self.suffixes.entry(name.to_owned()).or_insert(1);
            *suffix += 1;
            free = format!("{name}_{suffix}");
        }
        free
    }
}

/// Makes names distinct. The first of each keeps its name: `a,a,a_2` becomes `a,a_3,a_2`.
pub fn distinct(names: &[String]) -> Vec<String> {
    let mut namer = Namer::default();
    let firsts: Vec<_> = names.iter().map(|name| (!namer.has(name)).then(|| namer.claim(name))).collect();
    firsts.into_iter().zip(names).map(|(first, name)| first.unwrap_or_else(|| namer.claim(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_end_at_case_digits_and_punctuation() {
        assert_eq!(words("supplierID_2"), ["supplier", "id", "2"]);
        assert_eq!(words("ISINCode (old)"), ["isin", "code", "old"]);
        assert!(!has_word("Network", &["net"]));
    }

    #[test]
    fn a_repeat_never_takes_the_name_of_another_column() {
        assert_eq!(distinct(&["a", "a", "a_2", "A"].map(String::from)), ["a", "a_3", "a_2", "A"]);
    }

    #[test]
    fn an_abbreviation_is_closer_than_another_word() {
        assert!(similarity("Qty", "Quantity") > similarity("Qty", "Price"));
    }
}
