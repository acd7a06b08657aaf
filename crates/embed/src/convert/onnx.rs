//! Writes the small part of the ONNX protobuf format that an encoder needs.
//! Field numbers are those of `onnx.proto`.

use std::fmt;

const OPSET: u64 = 23;
const IR_VERSION: u64 = 11;

/// `TensorProto.DataType`.
#[derive(Clone, Copy)]
pub(super) enum Type {
    Float = 1,
    Int8 = 3,
    Int32 = 6,
}

/// An operator's named setting.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Int(&'static str, i64),
    Float(&'static str, f32),
    Text(&'static str, &'static str),
}

/// An input, a constant or an operator's result.
#[derive(Clone, Copy)]
pub(super) enum Value {
    Input(&'static str),
    Inner(usize),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(name) => f.write_str(name),
            Self::Inner(number) => write!(f, "v{number}"),
        }
    }
}

/// A `GraphProto` being written.
#[derive(Default)]
pub(super) struct Graph {
    body: Message,
    values: usize,
}

impl Graph {
    /// Declares an input of one integer for each token.
    pub(super) fn input(&mut self, name: &'static str) -> Value {
        let mut shape = Message::default();
        shape
            .nested(1, Message::default().int(1, 1))
            .nested(1, Message::default().text(2, "tokens"));
        let mut kind = Message::default();
        kind.nested(1, Message::default().int(1, Type::Int32 as u64).nested(2, &shape));
        self.body.nested(11, Message::default().text(1, name).nested(2, &kind));
        Value::Input(name)
    }

    pub(super) fn constant(&mut self, kind: Type, shape: &[usize], little_endian: &[u8]) -> Value {
        let value = self.fresh();
        let mut tensor = Message::default();
        for &size in shape {
            tensor.int(1, size as u64);
        }
        tensor.int(2, kind as u64).text(8, value).header(9, little_endian.len());
        self.body.header(5, tensor.0.len() + little_endian.len());
        self.body.0.extend_from_slice(&tensor.0);
        self.body.0.extend_from_slice(little_endian);
        value
    }

    pub(super) fn floats(&mut self, shape: &[usize], values: &[f32]) -> Value {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(Type::Float, shape, &bytes)
    }

    pub(super) fn int(&mut self, value: i32) -> Value {
        self.constant(Type::Int32, &[], &value.to_le_bytes())
    }

    /// A list of one integer, as operators take their axes and bounds.
    pub(super) fn list(&mut self, value: i32) -> Value {
        self.constant(Type::Int32, &[1], &value.to_le_bytes())
    }

    pub(super) fn op(&mut self, kind: &str, inputs: &[Value]) -> Value {
        self.op_with(kind, inputs, &[])
    }

    pub(super) fn op_with(
        &mut self,
        kind: &str,
        inputs: &[Value],
        attributes: &[Attribute],
    ) -> Value {
        let [output] = self.node(kind, inputs, attributes);
        output
    }

    pub(super) fn node<const N: usize>(
        &mut self,
        kind: &str,
        inputs: &[Value],
        attributes: &[Attribute],
    ) -> [Value; N] {
        let outputs = std::array::from_fn(|_| self.fresh());
        let mut node = Message::default();
        for input in inputs {
            node.text(1, input);
        }
        for output in &outputs {
            node.text(2, output);
        }
        node.text(4, kind);
        for attribute in attributes {
            let mut message = Message::default();
            match *attribute {
                Attribute::Float(name, value) => message.text(1, name).float(2, value).int(20, 1),
                Attribute::Int(name, value) => {
                    message.text(1, name).int(3, value as u64).int(20, 2)
                }
                Attribute::Text(name, value) => message.text(1, name).text(4, value).int(20, 3),
            };
            node.nested(5, &message);
        }
        self.body.nested(1, &node);
        outputs
    }

    /// The bytes of the whole `ModelProto`.
    pub(super) fn finish(mut self, output: Value) -> Vec<u8> {
        self.body.nested(12, Message::default().text(1, output));
        let mut model = Message::default();
        model
            .int(1, IR_VERSION)
            .nested(8, Message::default().int(2, OPSET))
            .header(7, self.body.0.len());
        self.body.0.splice(..0, model.0);
        self.body.0
    }

    fn fresh(&mut self) -> Value {
        self.values += 1;
        Value::Inner(self.values)
    }
}

/// Bytes that may be appended to a model to give it a `doc_string`.
pub(super) fn comment(text: &str) -> Vec<u8> {
    let mut message = Message::default();
    message.text(6, text);
    message.0
}

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(&mut self, mut value: u64) -> &mut Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    fn int(&mut self, field: u64, value: u64) -> &mut Self {
        self.varint(field << 3).varint(value)
    }

    fn float(&mut self, field: u64, value: f32) -> &mut Self {
        self.varint(field << 3 | 5).0.extend(value.to_le_bytes());
        self
    }

    /// Announces `length` bytes that the caller appends.
    fn header(&mut self, field: u64, length: usize) -> &mut Self {
        self.varint(field << 3 | 2).varint(length as u64)
    }

    fn text(&mut self, field: u64, text: impl fmt::Display) -> &mut Self {
        self.nested(field, &Self(text.to_string().into_bytes()))
    }

    fn nested(&mut self, field: u64, message: &Self) -> &mut Self {
        self.header(field, message.0.len()).0.extend_from_slice(&message.0);
        self
    }
}
