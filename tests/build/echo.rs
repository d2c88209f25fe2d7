//! Kernels with random parameters, which write back each number that they got.

use crate::generator::declarations::Declarations;
use crate::generator::{Generator, SCALARS};

const KERNELS: usize = 40;

/// A parameter's C++ type, its Rust type, and the name and size of each number in it.
type Parameter = (String, String, Vec<(String, usize)>);

pub struct Echo {
    pub cpp: String,
    kernels: Vec<Vec<Parameter>>,
}

impl Echo {
    pub fn new(seed: u64) -> Self {
        let Generator { mut rng, mut cpp, records, .. } = Generator::new(seed, 80);
        let records: Vec<_> = records.iter().filter(|record| record.depth < 2).collect();
        cpp += "template <class T> __device__ void put(char *&out, T value) { memcpy(out, &value, sizeof value); out += sizeof value; }\n";
        let mut kernels = Vec::new();
        for kernel in 0..KERNELS {
            let mut parameter = || match rng.choice(&records).filter(|_| rng.bool()) {
                Some(record) => {
                    let numbers = record
                        .fields
                        .iter()
                        .filter_map(|field| Some((field.name.clone(), field.size?)));
                    (record.name.clone(), record.name.clone(), numbers.collect())
                }
                None => {
                    let (cpp, rust, size) = SCALARS[rng.usize(..SCALARS.len())];
                    (cpp.to_owned(), rust.to_owned(), vec![(String::new(), size)])
                }
            };
            let parameters: Vec<Parameter> = (0..=kernel % 8).map(|_| parameter()).collect();
            let (mut list, mut body) = (String::new(), String::new());
            for (index, (ty, _, numbers)) in parameters.iter().enumerate() {
                list += &format!(", {ty} a{index}");
                let dot = |name: &String| if name.is_empty() { "" } else { "." };
                body.extend(
                    numbers
                        .iter()
                        .map(|(name, _)| format!("put(out, a{index}{}{name}); ", dot(name))),
                );
            }
            cpp += &format!("__global__ void echo{kernel}(char *out{list}) {{ {body}}}\n");
            kernels.push(parameters);
        }
        Self { cpp, kernels }
    }

    /// A block that checks each kernel that nvcc confirmed. `tests/sources.rs` has its helpers.
    pub fn rust(&self, declarations: &str) -> String {
        let rust = Declarations::new(declarations);
        let mut code = String::new();
        for (kernel, parameters) in self.kernels.iter().enumerate() {
            if rust.left_out.contains(&format!("echo{kernel}")) {
                continue;
            }
            let (mut values, mut arguments) = (String::new(), String::new());
            for (index, (_, ty, numbers)) in parameters.iter().enumerate() {
                let span = |(name, size): &(String, usize)| match rust
                    .place(ty, name)
                    .filter(|_| !name.is_empty())
                {
                    Some(place) => format!("({}, {size}), ", place.offset),
                    None => format!("(0, {size}), "),
                };
                values += &format!(
                    "let a{index}: {ty} = random(&mut sent, &[{}]); ",
                    numbers.iter().map(span).collect::<String>()
                );
                arguments += &format!(", a{index}");
            }
            code += &format!(
                "{{ let mut sent = Vec::new(); {values}echoes({kernel}, sent, |out| launch!(echo{kernel}<<<1, 1>>>(out{arguments}))) }},\n"
            );
        }
        format!("[{code}].len()")
    }
}
