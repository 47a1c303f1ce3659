//! Just enough of ONNX's protobuf schema to write a graph.

use prost::Message;

const FLOAT: i32 = 1;

/// An element type with its number in the schema.
pub(crate) trait Element: bytemuck::Pod {
    const TYPE: i32;
}

impl Element for f32 {
    const TYPE: i32 = FLOAT;
}
impl Element for u8 {
    const TYPE: i32 = 2;
}
impl Element for i8 {
    const TYPE: i32 = 3;
}
impl Element for i32 {
    const TYPE: i32 = 6;
}

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    operator_sets: Vec<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
pub(crate) struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    constants: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    inputs: Vec<Value>,
    #[prost(message, repeated, tag = "12")]
    outputs: Vec<Value>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    inputs: Vec<String>,
    #[prost(string, tag = "2")]
    output: String,
    #[prost(string, tag = "4")]
    operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
pub(crate) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    integers: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

pub(crate) fn integer(name: &str, value: i64) -> Attribute {
    Attribute {
        name: name.into(),
        integer: Some(value),
        integers: Vec::new(),
        kind: 2,
    }
}

pub(crate) fn integers(name: &str, values: &[i64]) -> Attribute {
    Attribute {
        name: name.into(),
        integer: None,
        integers: values.into(),
        kind: 7,
    }
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    element: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes, tag = "9")]
    data: Vec<u8>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, tag = "2")]
    kind: Option<Type>,
}

#[derive(Message)]
struct Type {
    #[prost(message, tag = "1")]
    tensor: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    sides: Vec<Side>,
}

#[derive(Message)]
struct Side {
    #[prost(int64, tag = "1")]
    length: i64,
}

fn floats(name: &str, shape: Option<&[i64]>) -> Value {
    let shape = shape.map(|shape| Shape {
        sides: shape.iter().map(|&length| Side { length }).collect(),
    });
    Value {
        name: name.into(),
        kind: Some(Type {
            tensor: Some(TensorType {
                element: FLOAT,
                shape,
            }),
        }),
    }
}

/// Each method returns the name of the value that it adds.
impl Graph {
    pub fn input(&mut self, name: &str, shape: &[i64]) -> String {
        self.inputs.push(floats(name, Some(shape)));
        name.into()
    }

    pub fn constant<T: Element>(&mut self, shape: &[usize], values: &[T]) -> String {
        let name = format!("constant{}", self.constants.len());
        let shape = shape.iter().map(|&side| side as i64).collect();
        self.constants.push(Tensor {
            shape,
            element: T::TYPE,
            name: name.clone(),
            data: bytemuck::cast_slice(values).into(),
        });
        name
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], attributes: Vec<Attribute>) -> String {
        let output = format!("value{}", self.nodes.len());
        let inputs = inputs.iter().map(|&name| name.into()).collect();
        self.nodes.push(Node {
            inputs,
            output: output.clone(),
            operator: operator.into(),
            attributes,
        });
        output
    }

    /// Encodes the model.
    pub fn finish(mut self, output: &str) -> Vec<u8> {
        self.outputs.push(floats(output, None));
        self.name = "encoder".into();
        Model {
            ir_version: 8,
            graph: Some(self),
            operator_sets: vec![OperatorSet { version: 13 }],
        }
        .encode_to_vec()
    }
}
