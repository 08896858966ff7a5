//! Small numbers, each in as few bytes as the largest of them needs.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, UInt8Array, UInt16Array, UInt32Array};
use datafusion::arrow::buffer::ScalarBuffer;
use datafusion::arrow::datatypes::{DataType, UInt8Type, UInt16Type, UInt32Type};

#[derive(Clone, Debug)]
pub enum Codes {
    Byte(ScalarBuffer<u8>),
    Short(ScalarBuffer<u16>),
    Wide(ScalarBuffer<u32>),
}

impl Codes {
    pub fn new(codes: &[u32]) -> Self {
        match codes.iter().fold(0, |bits, code| bits | code) {
            ..=0xff => Self::Byte(codes.iter().map(|&code| code as u8).collect::<Vec<_>>().into()),
            0x100..=0xffff => Self::Short(codes.iter().map(|&code| code as u16).collect::<Vec<_>>().into()),
            _ => Self::Wide(codes.to_vec().into()),
        }
    }

    /// From what `into_array` gave.
    pub(super) fn of(array: &dyn Array) -> Self {
        match array.data_type() {
            DataType::UInt8 => Self::Byte(array.as_primitive::<UInt8Type>().values().clone()),
            DataType::UInt16 => Self::Short(array.as_primitive::<UInt16Type>().values().clone()),
            _ => Self::Wide(array.as_primitive::<UInt32Type>().values().clone()),
        }
    }

    pub(super) fn into_array(self) -> ArrayRef {
        match self {
            Self::Byte(codes) => Arc::new(UInt8Array::new(codes, None)),
            Self::Short(codes) => Arc::new(UInt16Array::new(codes, None)),
            Self::Wide(codes) => Arc::new(UInt32Array::new(codes, None)),
        }
    }

    /// Past the end it is 0.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        match self {
            Self::Byte(codes) => codes.get(index).map_or(0, |&code| code.into()),
            Self::Short(codes) => codes.get(index).map_or(0, |&code| code.into()),
            Self::Wide(codes) => codes.get(index).map_or(0, |&code| code),
        }
    }

    /// Adds 1 to the count of each code.
    pub(super) fn count(&self, counts: &mut [u32]) {
        let Self::Byte(codes) = self else {
            return self.widened().iter().for_each(|&code| counts[code as usize] += 1);
        };
        // With few codes, each addition would wait for the last one to the same count.
        let (mut lanes, (whole, rest)) = ([[0; 256]; 4], codes.as_chunks::<4>());
        whole.iter().for_each(|four| (0..4).for_each(|lane| lanes[lane][usize::from(four[lane])] += 1));
        rest.iter().for_each(|&code| lanes[0][usize::from(code)] += 1);
        lanes.iter().for_each(|lane| counts.iter_mut().zip(lane).for_each(|(count, more)| *count += more));
    }

    pub fn widened(&self) -> ScalarBuffer<u32> {
        match self {
            Self::Byte(codes) => codes.iter().map(|&code| code.into()).collect::<Vec<u32>>().into(),
            Self::Short(codes) => codes.iter().map(|&code| code.into()).collect::<Vec<u32>>().into(),
            Self::Wide(codes) => codes.clone(),
        }
    }
}

impl Default for Codes {
    fn default() -> Self {
        Self::new(&[])
    }
}
