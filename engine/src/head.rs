//! The start of a text as one number, which is tested or compared whole, with no loop to mispredict.

pub const HEAD_BYTES: usize = 16;

const ONES: u128 = u128::MAX / 0xff;
const TOPS: u128 = ONES << 7;

/// The first 16 bytes, with the first as the lowest, and zeros after the end.
#[inline(always)]
pub fn head(bytes: &[u8]) -> u128 {
    let length = bytes.len();
    if let Some(&whole) = bytes.first_chunk() {
        u128::from_le_bytes(whole)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let rest = u64::from_le_bytes(last) >> 8 >> (8 * (15 - length));
        u128::from(u64::from_le_bytes(first)) | u128::from(rest) << 64
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4)))
            .into()
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        let middle = u32::from(bytes[length / 2]) << (8 * (length / 2));
        (u32::from(first) | middle | u32::from(last) << (8 * (length - 1))).into()
    } else {
        0
    }
}

/// How many digits the bytes start with.
#[inline(always)]
pub fn leading_digits(bytes: &[u8]) -> usize {
    let mut counted = 0;
    loop {
        let values = head(&bytes[counted..]) ^ (ONES * u128::from(b'0'));
        // Adding 118 to a value above 9 sets its top bit.
        let others = (((values & !TOPS) + ONES * 118) | values) & TOPS;
        if others != 0 {
            return counted + others.trailing_zeros() as usize / 8;
        }
        counted += HEAD_BYTES;
    }
}

/// Where a byte other than 0 first is in a head, or else 16.
#[inline(always)]
pub fn position(head: u128, byte: u8) -> usize {
    let differences = head ^ (ONES * u128::from(byte));
    (differences.wrapping_sub(ONES) & !differences & TOPS).trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(1024))]

        #[test]
        fn a_head_says_what_a_loop_over_the_bytes_would(text in "[0-9]{0,35}[0-9./:é\\x00]{0,6}") {
            let (bytes, mut padded) = (text.as_bytes(), [0; HEAD_BYTES]);
            padded.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = *byte);
            prop_assert_eq!(head(bytes), u128::from_le_bytes(padded));
            prop_assert_eq!(leading_digits(bytes), bytes.iter().take_while(|it| it.is_ascii_digit()).count());
            prop_assert_eq!(position(head(bytes), b'.'), padded.iter().position(|&it| it == b'.').unwrap_or(16));
        }
    }
}
