//! A call's line, with the lines that belong to it.

use cuda_sys_trace_format::{Call, Data};

use super::noise;

#[derive(Default)]
pub struct Block {
    /// Its first line is a call.
    pub(super) text: String,
}

impl Block {
    /// The call as the trace has it. It is `None` only if the file has changed since it was indexed.
    pub(super) fn try_call(&self) -> Option<Call<'_>> {
        Call::parse(self.text.lines().next()?.trim_end())
    }

    pub fn written_call(&self) -> Call<'_> {
        self.try_call().expect("`TraceFile::read` has checked it")
    }

    /// The call as it is compared.
    pub fn call(&self) -> Call<'_> {
        noise::respelled(self.written_call())
    }

    /// The inputs and results of the call.
    pub fn data(&self) -> Vec<Data<'_>> {
        self.rest().filter_map(Data::parse).collect()
    }

    /// The driver's reasons for a failure, and the claims about it.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.rest().filter(|line| line.starts_with("#  "))
    }

    fn rest(&self) -> impl Iterator<Item = &str> {
        self.text.lines().skip(1).map(str::trim_end)
    }
}
