//! Distributions of standing, on a grid, and how two of them compare.

/// The grid has this many steps from `LOWEST` to 1.
const STEPS: usize = 150;
const LOWEST: f32 = -0.5;
const STEP: f32 = (1.0 - LOWEST) / STEPS as f32;
/// How far a lone value is spread.
const BLUR: f32 = 0.08;
/// Rows that stand lower than this are no evidence of a link, however rarely decoys stand as high.
const LEAST_STANDING: f32 = 0.15;
/// Accidents expected above every decoy, so that one or two lucky rows prove nothing.
const UNSEEN_ACCIDENTS: f32 = 0.1;
/// Decoys only approximate chance. Well beyond this many rows their error exceeds the sampling error, so an
/// excess must be over twice what they give.
const MANY_ROWS: f32 = 100.0;

/// How far to spread each of `count` values: the fewer, the further.
pub fn blur(count: usize) -> f32 {
    STEP + BLUR / (count.max(1) as f32).cbrt()
}

pub fn step(standing: f32) -> usize {
    (((standing - LOWEST) / STEP) as usize).min(STEPS - 1)
}

/// The share of the values at each step, each spread out with exponential tails of the given `width`.
pub fn density(values: &[f32], width: f32) -> Vec<f32> {
    let mut counts = vec![0.0; STEPS];
    values.iter().for_each(|&value| counts[step(value)] += 1.0);
    let decay = (-STEP / width).exp();
    let scale = (1.0 - decay) / (1.0 + decay) / values.len().max(1) as f32;
    let spread = |at: usize| -> f32 {
        counts.iter().enumerate().map(|(from, count)| count * decay.powi(at.abs_diff(from) as i32)).sum()
    };
    (0..STEPS).map(|at| scale * spread(at)).collect()
}

/// One less the ratio of `accidents` to `seen`, with neighbouring steps pooled until it never falls.
pub fn rising(accidents: &[f32], seen: &[f32]) -> Vec<f32> {
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for (&accidents, &seen) in accidents.iter().zip(seen) {
        let mut pool = (f64::from(accidents), f64::from(seen.max(f32::MIN_POSITIVE)), 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 < pool.0 / pool.1) {
            pool = (pool.0 + last.0, pool.1 + last.1, pool.2 + last.2);
        }
        pools.push(pool);
    }
    let steps =
        |(accidents, seen, count): (f64, f64, usize)| vec![(1.0 - accidents / seen).max(0.0) as f32; count];
    pools.into_iter().flat_map(steps).collect()
}

/// The rows at the top that chance explains least.
#[derive(Default)]
pub struct Excess {
    pub rows: usize,
    /// As a log likelihood ratio of binomial counts.
    pub evidence: f32,
}

impl Excess {
    /// `standings` came from `tries` rows, each of which could have drawn its own from the density `chance`.
    pub fn over(chance: &[f32], standings: &[f32], tries: usize) -> Self {
        let mut counts = vec![0; STEPS];
        standings.iter().for_each(|&standing| counts[step(standing)] += 1);
        let (mut rows, mut expected, mut best) = (0, UNSEEN_ACCIDENTS, Self::default());
        let all = tries as f32;
        let slack = 1.0 + all / (all + MANY_ROWS);
        let surprise =
            |seen: f32, expected: f32| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
        for at in (step(LEAST_STANDING)..STEPS).rev() {
            rows += counts[at];
            expected += chance[at] * all * slack;
            let seen = rows as f32;
            let evidence = surprise(seen, expected) + surprise(all - seen, all - expected);
            if seen > expected && evidence > best.evidence {
                best = Self { rows, evidence };
            }
        }
        best
    }
}
