//! Thrift values as a tree, so that a call names only the few fields that it uses.

use thrift::protocol::{
    TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier, TOutputProtocol, TStructIdentifier,
    TType,
};

use super::Error;

/// Bounds the memory of a tree, in which one byte on the wire can take 32. A batch has far fewer.
const MAX_VALUES: usize = 4_000_000;
/// The deepest real reply, a column's type, has 11 levels.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    Double(f64),
    /// Text too: Thrift sends both alike.
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<(i16, Value)>),
}

impl Value {
    pub fn record<const N: usize>(fields: [(i16, Value); N]) -> Self {
        Self::Struct(fields.into())
    }

    pub fn text(text: &str) -> Self {
        Self::Bytes(text.into())
    }

    pub fn fields(&self) -> &[(i16, Value)] {
        if let Self::Struct(fields) = self { fields } else { &[] }
    }

    pub fn field(&self, id: i16) -> Option<&Value> {
        self.fields().iter().find(|(own, _)| *own == id).map(|(_, value)| value)
    }

    pub fn entry(&self, key: &str) -> Option<&Value> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(own, _)| own.as_str() == Some(key)).map(|(_, value)| value)
    }

    pub fn as_i32(&self) -> Option<i32> {
        if let Self::I32(number) = self { Some(*number) } else { None }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    fn kind(&self) -> TType {
        match self {
            Self::Bool(_) => TType::Bool,
            Self::I8(_) => TType::I08,
            Self::I16(_) => TType::I16,
            Self::I32(_) => TType::I32,
            Self::I64(_) => TType::I64,
            Self::Double(_) => TType::Double,
            Self::Bytes(_) => TType::String,
            Self::List(_) => TType::List,
            Self::Map(_) => TType::Map,
            Self::Struct(_) => TType::Struct,
        }
    }

    pub fn write(&self, output: &mut impl TOutputProtocol) -> thrift::Result<()> {
        let kind_of = |first: Option<&Value>| first.map_or(TType::String, Value::kind);
        match self {
            Self::Bool(value) => output.write_bool(*value),
            Self::I8(value) => output.write_i8(*value),
            Self::I16(value) => output.write_i16(*value),
            Self::I32(value) => output.write_i32(*value),
            Self::I64(value) => output.write_i64(*value),
            Self::Double(value) => output.write_double(*value),
            Self::Bytes(bytes) => output.write_bytes(bytes),
            Self::List(items) => {
                output.write_list_begin(&TListIdentifier::new(kind_of(items.first()), items.len() as i32))?;
                items.iter().try_for_each(|item| item.write(output))?;
                output.write_list_end()
            }
            Self::Map(entries) => {
                let (key, value) = entries.first().map(|(key, value)| (key, value)).unzip();
                output.write_map_begin(&TMapIdentifier::new(
                    kind_of(key),
                    kind_of(value),
                    entries.len() as i32,
                ))?;
                for (key, value) in entries {
                    key.write(output)?;
                    value.write(output)?;
                }
                output.write_map_end()
            }
            Self::Struct(fields) => {
                // The binary protocol sends no names.
                output.write_struct_begin(&TStructIdentifier::new(""))?;
                for (id, value) in fields {
                    output.write_field_begin(&TFieldIdentifier::new("", value.kind(), *id))?;
                    value.write(output)?;
                    output.write_field_end()?;
                }
                output.write_field_stop()?;
                output.write_struct_end()
            }
        }
    }

    pub fn read_struct(input: &mut impl TInputProtocol) -> Result<Self, Error> {
        Reader { input, allowance: MAX_VALUES }.read(TType::Struct, 0)
    }
}

struct Reader<'a, P> {
    input: &'a mut P,
    allowance: usize,
}

impl<P: TInputProtocol> Reader<'_, P> {
    fn spend(&mut self, values: i32) -> Result<(), Error> {
        let left = usize::try_from(values).ok().and_then(|values| self.allowance.checked_sub(values));
        self.allowance = left.ok_or_else(|| Error::malformed(format!("it has over {MAX_VALUES} values")))?;
        Ok(())
    }

    fn read(&mut self, kind: TType, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::malformed("it is nested too deeply"));
        }
        Ok(match kind {
            TType::Bool => Value::Bool(self.input.read_bool()?),
            TType::I08 => Value::I8(self.input.read_i8()?),
            TType::I16 => Value::I16(self.input.read_i16()?),
            TType::I32 => Value::I32(self.input.read_i32()?),
            TType::I64 => Value::I64(self.input.read_i64()?),
            TType::Double => Value::Double(self.input.read_double()?),
            TType::String => Value::Bytes(self.input.read_bytes()?),
            TType::List => {
                let list = self.input.read_list_begin()?;
                self.spend(list.size)?;
                let items = (0..list.size).map(|_| self.read(list.element_type, depth + 1));
                let items = items.collect::<Result<_, _>>()?;
                self.input.read_list_end()?;
                Value::List(items)
            }
            TType::Map => Value::Map(self.read_entries(depth + 1)?),
            TType::Struct => Value::Struct(self.read_fields(depth + 1)?),
            other => return Err(Error::malformed(format!("it holds a value of the type {other}"))),
        })
    }

    fn read_entries(&mut self, depth: usize) -> Result<Vec<(Value, Value)>, Error> {
        let map = self.input.read_map_begin()?;
        self.spend(map.size.saturating_mul(2))?;
        let mut entries = Vec::new();
        if let (Some(key), Some(value)) = (map.key_type, map.value_type) {
            for _ in 0..map.size {
                entries.push((self.read(key, depth)?, self.read(value, depth)?));
            }
        }
        self.input.read_map_end()?;
        Ok(entries)
    }

    fn read_fields(&mut self, depth: usize) -> Result<Vec<(i16, Value)>, Error> {
        self.input.read_struct_begin()?;
        let mut fields = Vec::new();
        loop {
            let field = self.input.read_field_begin()?;
            if field.field_type == TType::Stop {
                self.input.read_struct_end()?;
                return Ok(fields);
            }
            self.spend(1)?;
            fields.push((field.id.unwrap_or_default(), self.read(field.field_type, depth)?));
            self.input.read_field_end()?;
        }
    }
}
